"""Histograms and tallies. sums/histogram.hpp and model/effects.hpp have the same rules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.cpython.accumulators.accumulator import Accumulator, Parts
from settled.engines.cpython.exact_sums import ExactSums, Places
from settled.frontends.python.interpreted.fitting import Samples
from settled.spec.declaration.parts import Histogram
from settled.spec.declaration.shape import TallyBins
from settled.spec.declaration.tail_bins import Floats
from settled.stats.bins import BinnedStatistic, Bins, added
from settled.stats.estimator import Estimator
from settled.stats.histograms.statistic import HISTOGRAMS
from settled.stats.state import Arrays, State, on_demand
from settled.stats.tallies import COARSE_WEIGHTS, TALLIES

_COARSE = 1e-3


def _slots(histogram: Histogram, values: Floats) -> Places:
    low, high, bins = histogram.min, histogram.max, histogram.bins
    within = values.clip(low, high)
    if histogram.spacing == "log":
        positions = np.log(within / low) * bins / np.log(high / low)
    else:
        positions = (within - low) * bins / (high - low)
    inner = 1 + np.minimum(positions.astype(np.int64), bins - 1)
    return np.where(values < low, 0, np.where(values > high, bins + 1, inner))


class _BinsAccumulator(Accumulator):
    statistic: BinnedStatistic[Any]

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._stretch = self.statistic.stretch(self.shape)
        self._bins: Bins = np.zeros((self._stretch.stop - self._stretch.start, 2), np.uint64)

    def restore(self, state: State) -> None:
        self._bins[:] = state[self.statistic.bins_array]

    def totals(self) -> Arrays:
        return {self.statistic.bins_part: on_demand(self._bins.copy())}


class HistogramsAccumulator(_BinsAccumulator):
    statistic = HISTOGRAMS

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._weights = ExactSums(2 * self.shape.weighted_bin_count)  # and squares, by turns

    def restore(self, state: State) -> None:
        super().restore(state)
        if self.shape.weighted_bin_count:
            self._weights.restore(self.stored(state, "weights"))

    def add(self, samples: Samples) -> None:
        for own in self.shape.histograms:
            values = samples.values[:, self.shape.first_component[own.name]]
            slots = _slots(own.histogram, values[is_there := ~np.isnan(values)])
            np.add.at(self._bins.reshape(-1), 2 * (own.first_bin + slots), np.uint64(1))
            if own.histogram.weight and own.first_weighted is not None:
                weights = samples.values[is_there, self.shape.first_component[own.histogram.weight]]
                self._weights.add(places := 2 * (own.first_weighted + slots), weights)
                self._weights.add(places + 1, weights * weights)

    def totals(self) -> Arrays:
        weights = {"weights": self._weights.digits()} if self.shape.weighted_bin_count else {}
        return {**super().totals(), **weights}


def _scaled_weights(rows: Floats, tally: TallyBins) -> Floats:
    return rows[:, -1] * (1 / tally.resolution)


def _sums_by_group(groups: Places, size: int, units: NDArray[np.int64]) -> Bins:
    """Their halves are summed apart, so that nothing overflows."""
    low, high = np.zeros((2, size), np.int64)
    np.add.at(low, groups, units & (1 << 32) - 1)
    np.add.at(high, groups, units >> 32)
    parts = [low, np.zeros_like(low)], [high << 32, high >> 32]
    return added(*(np.column_stack(words).view(np.uint64) for words in parts))


class TalliesAccumulator(_BinsAccumulator):
    statistic = TALLIES

    def add(self, samples: Samples) -> None:
        for tally in self.shape.tallies:
            if len(rows := samples.tallies.get(tally.name, np.zeros(0))):
                flat = np.ravel_multi_index(tuple(rows[:, 1:-1].T.astype(np.int64)), tally.extents)
                bins, groups = np.unique(flat, return_inverse=True)
                bins += tally.first_bin - self._stretch.start
                units = np.rint(_scaled_weights(rows, tally)).astype(np.int64)
                self._bins[bins] = added(self._bins[bins], _sums_by_group(groups, len(bins), units))


class CoarseWeightsAccumulator(Accumulator):
    statistic = COARSE_WEIGHTS
    _count = 0

    def restore(self, state: State) -> None:
        self._count = COARSE_WEIGHTS.read(self.shape, state)

    def add(self, samples: Samples) -> None:
        for tally in self.shape.tallies:
            if len(rows := samples.tallies.get(tally.name, np.zeros(0))):
                scaled = _scaled_weights(rows, tally)
                self._count += int((abs(np.rint(scaled) - scaled) > _COARSE * abs(scaled)).sum())

    def totals(self) -> Parts:
        return {"coarse_weights": np.array(self._count, np.uint64)}
