"""Exact pooling of sums, and the intervals that follow from them."""
