"""When an interval that has met its tolerance is still not to be believed."""

import math
from collections.abc import Iterable

from settled.stats.row_warning import RowWarning

DOUBTFUL = "doubtful"  # in place of `converged`
RARE_BRANCH = "rare branch"
HEAVY_TAIL = RowWarning(
    "heavy tail", "a few samples carry the variance, so the interval may be too narrow"
)
NO_VALUES = RowWarning(
    "no values", "no sample has a value for it; if one is rare, raise `stop.min_samples`"
)

_DISTRUSTING = {
    *(HEAVY_TAIL.kind, RARE_BRANCH, "seeds disagree", "not mixed", "burn-in"),
    *("poor weights", "unnormalised weights", "wrong control", "rounding"),
}

_LEAST_KURTOSIS = 10  # which a small normal sample does not reach; an exponential's is 9
# Limits on M4 / M2^2, which is 1 / k when k equal samples carry the variance.
_FEW, _FEW_WITHOUT_THE_FARTHEST, _VERY_FEW = 0.02, 0.015, 0.25
_ALIKE = 0.95


def distrusts(warnings: Iterable[RowWarning]) -> bool:
    return any(warning.kind in _DISTRUSTING for warning in warnings)


def few_carry_variance(count: float, second: float, fourth: float, farthest: float) -> bool:
    """From the sums of `count` distances' squares and fourth powers, and the largest of them.

    A moderate tail has the odd outlier too, so the rest must look heavy without it.
    """
    if not second > 0:
        return False
    share = fourth / second / second
    if count * share <= max(_LEAST_KURTOSIS, 1 + _FEW * count):
        return False
    second, fourth = second - farthest**2, max(fourth - farthest**4, 0)
    if share > _VERY_FEW or not second > 0:
        return True
    rest = fourth / second / second
    # Jumps of one size are a count, which the interval's guard is made for.
    is_count = math.sqrt(fourth / second) > _ALIKE * farthest
    return rest > _FEW_WITHOUT_THE_FARTHEST and not is_count
