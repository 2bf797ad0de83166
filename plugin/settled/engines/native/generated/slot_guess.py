"""A histogram's slot in float32, and how far from an edge that is sure to be the right one."""

import math

from settled.spec.declaration.parts import Histogram

# Relative to the sizes of the terms: above the errors of a logarithm (2^-22 on a GPU, 2.4 units of
# the last place on a CPU) and of the three roundings around it.
_ERROR = 2.0**-21
_WORTH_TRYING = 0.01  # of a slot, at each edge
_ORDINARY = (1e-30, 1e30)  # sizes at which nothing underflows or overflows


def slot_guess(histogram: Histogram) -> tuple[float, float, float]:
    """The fields of SlotGuess, in histogram.hpp."""
    low, high, bins = histogram.min, histogram.max, histogram.bins
    logarithmic = histogram.spacing == "log"
    sizes = (low, high) if logarithmic else (high - low,)
    if not all(_ORDINARY[0] < size < _ORDINARY[1] for size in sizes):
        return 0.0, 0.0, 0.0
    if logarithmic:
        low, high = math.log2(low), math.log2(high)
    slope = bins / (high - low) if high > low else math.inf
    intercept = 0.5 - low * slope
    reach = max(abs(low), abs(high)) + logarithmic
    error = _ERROR * (slope * reach + abs(intercept) + bins + 2)
    if not error < _WORTH_TRYING:
        return 0.0, 0.0, 0.0
    return slope / (bins + 1), intercept / (bins + 1), 0.5 - error
