"""Quantities of which further samples are unlikely to tell more: they have no value, or only one.

A function that CPython calls is slow, so its chunk does not wait for them until its cap.
"""

import math
from typing import NamedTuple

from settled.stats.estimates.interval import FEWEST_NONZERO, Estimate
from settled.stats.estimator import Estimator
from settled.stats.moments import MOMENTS
from settled.stats.statistic import Sums

CONSTANT = "constant"  # in place of `converged`


class Support(NamedTuple):
    """What the samples have shown of the outputs that a quantity is made of."""

    values: int  # the count of the one that the fewest samples have
    is_constant: bool  # none has varied, and no `range` says how far they could

    @classmethod
    def of(cls, estimate: Estimate, estimator: Estimator, sums: Sums) -> "Support":
        numbers = estimator.components_of(estimate)
        moments = [sums[MOMENTS][number] for number in numbers]
        is_bounded = all(estimator.shape.components[number].output.bounds for number in numbers)
        values = min((each.count for each in moments), default=sums.count)
        return cls(values, values > 1 and not is_bounded and all(e.is_constant for e in moments))

    def count_to_give_up(self, estimate: Estimate, rtol: float, atol: float, z: float) -> float:
        """A constant has no interval. The share of samples that could differ stands in for it."""
        if not self.values:
            return 0
        tolerance = max(atol, rtol if estimate.mean else 0)
        is_stuck = self.is_constant and math.isnan(estimate.half_width)
        if not (is_stuck and tolerance and math.isfinite(estimate.mean)):
            return math.inf
        return max(z * z / tolerance, FEWEST_NONZERO)
