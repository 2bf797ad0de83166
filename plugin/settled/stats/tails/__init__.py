"""The fine bins behind quantile() and tail_mean()."""
