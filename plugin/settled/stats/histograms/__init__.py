"""Histograms of outputs, and the quantiles that follow from them."""
