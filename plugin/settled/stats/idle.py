"""Quantities of which further samples are unlikely to tell more: they have no value, or only one.

No tolerance can be met by those, so a chunk that waited for them would run to its cap.
"""

import math
from typing import NamedTuple

from settled.stats.estimates.interval import FEWEST_NONZERO, Estimate
from settled.stats.estimator import Estimator
from settled.stats.moments import MOMENTS
from settled.stats.statistic import Sums

CONSTANT = "constant"  # in place of `converged`


def patience(rtol: float, atol: float, z: float) -> float:
    """The samples after which the share that could yet differ is within the tolerance."""
    tolerance = max(rtol, atol)
    return max(z * z / tolerance, FEWEST_NONZERO) if tolerance else math.inf


def _is_start(estimate: Estimate, estimator: Estimator, sums: Sums) -> bool:
    """Whether it comes before the first item of its array that varies, as a path's start does."""
    if estimate.index is None:
        return False
    items = (sums[MOMENTS][number] for number in estimator.shape.components_named(estimate.name))
    varying = (at for at, each in enumerate(items) if each.count and not each.is_constant)
    return estimate.index < next(varying, 0)


class Support(NamedTuple):
    """What the samples have shown of the outputs that a quantity is made of."""

    values: int  # the count of the one that the fewest samples have
    is_constant: bool  # none has varied, and it is a start or no `range` says how far they could
    is_stuck: bool  # so it has no interval, or else one that an `rtol` may never accept

    @classmethod
    def of(cls, estimate: Estimate, estimator: Estimator, sums: Sums) -> "Support":
        numbers = estimator.components_of(estimate)
        moments = [sums[MOMENTS][number] for number in numbers]
        values = min((each.count for each in moments), default=sums.count)
        if values < 2 or not all(each.is_constant for each in moments):
            return cls(values, False, False)
        if _is_start(estimate, estimator, sums):
            return cls(values, True, True)
        is_bounded = all(estimator.shape.components[number].output.bounds for number in numbers)
        # An output that is always zero may be a rare event.
        is_stuck = math.isnan(estimate.half_width) and math.isfinite(estimate.mean)
        is_stuck &= bool(estimate.mean) or not estimate.moments
        return cls(values, not is_bounded, is_stuck and not is_bounded)

    def count_to_give_up(self, rtol: float, atol: float, z: float) -> float:
        if not self.values:
            return 0
        return patience(rtol, atol, z) if self.is_stuck else math.inf
