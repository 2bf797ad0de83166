"""Samples that are not independent: Sobol points and chains."""
