"""Fine bins, of which only the occupied ones are held. sums/tail_bins.hpp has the same rules."""

import math

import numpy as np
from numpy.typing import NDArray

from settled.engines.cpython.accumulators.accumulator import Accumulator, Parts
from settled.engines.cpython.exact_sums import Places
from settled.frontends.python.interpreted.fitting import Samples
from settled.spec.declaration.tail_bins import UNIT_BITS, WEIGHT_WORDS, Floats, TailTable
from settled.stats.estimator import Estimator
from settled.stats.moments import MOMENTS, Moments
from settled.stats.state import State
from settled.stats.statistic import Sums
from settled.stats.tails.counts import TailCounts
from settled.stats.tails.statistic import TAILS

_MOST_WAITING = 1 << 15  # samples


def _summed_words(groups: Places, size: int, weights: Floats) -> NDArray[np.uint64]:
    """Each weight is rounded up to whole units, and summed in halves of words."""
    rest = np.maximum(np.ceil(np.ldexp(weights, UNIT_BITS)), 1)
    halves, carried = np.zeros((size, 2 * WEIGHT_WORDS), "<u4"), np.zeros(size, np.uint64)
    for half in halves.T:
        higher = np.floor(rest / 2**32)
        np.add.at(carried, groups, (rest - higher * 2**32).astype(np.uint64))
        half[:], rest = carried.astype(np.uint32), higher
        carried >>= np.uint64(32)
    return halves.view("<u8")


def _counts_of(table: TailTable, values: Floats, weights: Floats) -> TailCounts:
    counted = ~np.isnan(values) & (weights != 0)
    values, weights = values[counted], weights[counted]
    slots, groups = np.unique(table.slots_of(values), return_inverse=True)
    if table.weight:
        sums = [_summed_words(groups, len(slots), own) for own in (weights, weights * weights)]
    else:
        sums = [np.bincount(groups).astype(np.uint64)[:, None]]
    return TailCounts(slots, np.hstack(sums), bool((values == np.floor(values)).all()))


class TailsAccumulator(Accumulator):
    """A merge takes as long as there are occupied bins, so small blocks wait for later ones."""

    statistic = TAILS

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._estimator, tables, none = estimator, self.shape.tail_tables, np.zeros(0)
        self._counts = {table.key: _counts_of(table, none, none) for table in tables}
        self._names = sorted({name for t in tables for name in (t.name, t.weight) if name})
        self._waiting: list[Floats] = []  # with a column for each of those
        self._waiting_samples = 0
        tails = self.shape.declaration.tails
        self._tails = {f"readings/{estimator.reading_key(tail)}": tail for tail in tails}
        self.rungs = {part: np.zeros((0, 2)) for part in self._tails}

    def restore(self, state: State) -> None:
        """Readings that its rungs lack are not kept later either."""
        self._counts = TAILS.read(self.shape, state)
        if len(state.rungs):
            kept = (part for part in self._tails if TAILS.array(part) in state)
            self.rungs = {part: self.stored(state, part) for part in kept}

    def add(self, samples: Samples) -> None:
        self._waiting.append(
            samples.values[:, [self.shape.first_component[n] for n in self._names]]
        )
        self._waiting_samples += len(samples.numbers)
        if self._waiting_samples >= _MOST_WAITING:
            self._merge()

    def totals(self) -> Parts:
        self._merge()
        found: Parts = {}
        for key, own in self._counts.items():
            found |= {f"slots/{key}": own.slots, f"words/{key}": own.words}
            found[f"integers/{key}"] = np.array(own.has_only_integers)
        return found

    def at_rung(self, moments: list[Moments]) -> Parts:
        self._merge()
        count, found = max(own.count for own in moments), {}
        sums = Sums(count, {MOMENTS: moments, TAILS: self._counts})
        for part, tail in self._tails.items():
            own = self._estimator.of_tail(tail, sums)
            found[part] = np.array([[own.mean, own.half_width if own.trusted else math.inf]])
        return found

    def _merge(self) -> None:
        if not self._waiting:
            return
        columns = dict(zip(self._names, np.concatenate(self._waiting).T, strict=True))
        for table in self.shape.tail_tables:
            weights = columns[table.weight] if table.weight else np.ones(self._waiting_samples)
            self._counts[table.key] += _counts_of(table, columns[table.name], weights)
        self._waiting, self._waiting_samples = [], 0
