"""Counters of 128 bits, which add exactly and in any order."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.shape import Shape
from settled.stats.statistic import Statistic, Value

Bins = NDArray[np.uint64]  # a row for each bin: its low word, then its high word


def added(first: Bins, second: Bins) -> Bins:
    total = first + second
    total[:, 1] += total[:, 0] < second[:, 0]
    return total


def as_floats(bins: Bins) -> NDArray[np.float64]:
    # With the low word signed, a small negative sum is not the difference of two huge numbers.
    low = bins[:, 0].view(np.int64)
    return np.asarray((bins[:, 1].view(np.int64) + (low < 0)) * 2.0**64 + low)


class BinnedStatistic(Statistic[Value]):
    """One that has a stretch of a shape's bins."""

    in_summary = False

    @property
    def bins_part(self) -> str:
        return "bins"

    @cached_property
    def bins_array(self) -> str:
        return self.array(self.bins_part)

    @abstractmethod
    def stretch(self, shape: Shape) -> slice: ...
