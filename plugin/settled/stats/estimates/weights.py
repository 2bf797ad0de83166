"""Weighted quantiles are not normalised, so they are wrong unless the weights average 1."""

from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.warnings import has_heavy_tail
from settled.stats.row_warning import RowWarning

_CLEARLY = 3  # half-widths
_ROUNDING = 1e-6


def weight_warnings(weight: Estimate) -> list[RowWarning]:
    assert weight.moments
    constant = weight.moments.lowest[0] == weight.moments.highest[0]
    # A deep tail's sampler seldom draws its largest weights, and their mean then falls short.
    # When it does draw one, the interval grows faster than the mean.
    heavy = has_heavy_tail(weight.moments)
    margin = _ROUNDING + (0 if constant else weight.half_width * (1 if heavy else _CLEARLY))
    if (heavy and weight.mean < 1) or not abs(weight.mean - 1) > margin:
        return []
    text = (
        f"`{weight.name}` averages {weight.mean:.3g}, and a weighted quantile takes it to average "
        "1; unless the samples leave out the law's other end on purpose, it lacks a constant factor"
    )
    return [RowWarning("unnormalised weights", text)]
