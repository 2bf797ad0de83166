"""Reasons to distrust a weighted histogram: a few large weights carry what was read from it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from settled.stats.estimates.interval import FEWEST_NONZERO
from settled.stats.estimates.trust import NO_VALUES
from settled.stats.histograms.distribution import Distribution, Quantile, effective_samples
from settled.stats.row_warning import RowWarning

_KIND = "poor weights"
_FEWEST_EFFECTIVE = 100
_REMEDY = "draw more samples, or draw them where the weights are large"

POOR_BIN = RowWarning(_KIND, f"fewer than {FEWEST_NONZERO} effective samples")


def poor_bins(found: Distribution) -> NDArray[np.bool_]:
    few = effective_samples(found.weights, found.squared_weights) < FEWEST_NONZERO
    return np.asarray(few & bool(found.histogram.weight))


def quantile_warnings(found: Distribution, quantile: Quantile) -> list[RowWarning]:
    if not found.counts.any():
        return [NO_VALUES]
    if np.isnan(quantile.low):
        return [RowWarning("undefined", "the weights are negative in some bins")]
    if not (found.histogram.weight and quantile.effective_samples < _FEWEST_EFFECTIVE):
        return []
    doubt = ", so the interval may be too narrow" * bool(np.isfinite(quantile[1:3]).all())
    text = (
        f"its tail has an effective sample size of {quantile.effective_samples:.2g}{doubt}; "
        f"{_REMEDY}"
    )
    return [RowWarning(_KIND, text)]


def output_warnings(found: Distribution, quantiles: Mapping[float, Quantile]) -> list[RowWarning]:
    """For the summary, where they are seen."""
    if not (found.histogram.weight and found.counts.any()):
        return []
    # Weights of either sign are as good as their sizes.
    inner = np.abs(found.weights[1:-1]).sum(keepdims=True)
    (effective,) = effective_samples(inner, found.squared_weights[1:-1].sum(keepdims=True))
    poor = [f"{p}" for p, each in quantiles.items() if each.effective_samples < _FEWEST_EFFECTIVE]
    parts = ["its histogram"] * bool(effective < _FEWEST_EFFECTIVE)
    parts += [f"its quantiles at {', '.join(poor)}"] * bool(poor)
    text = f"the effective sample size is below {_FEWEST_EFFECTIVE} in {' and '.join(parts)}"
    return [RowWarning(_KIND, f"{text}; {_REMEDY}")] if parts else []
