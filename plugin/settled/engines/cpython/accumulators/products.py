"""The exact sums of each pair's products, over the samples that have both."""

import numpy as np

from settled.engines.cpython.accumulators.accumulator import Accumulator, Parts
from settled.engines.cpython.accumulators.powers import shift_of
from settled.engines.cpython.exact_sums import ExactSums, Factor, tiles
from settled.frontends.python.interpreted.fitting import Samples
from settled.stats.covariances import COVARIANCES, Overlap
from settled.stats.estimator import Estimator
from settled.stats.exact import DIGITS, UNIT_BITS, Exact
from settled.stats.moments import Moments
from settled.stats.state import State


class CovariancesAccumulator(Accumulator):
    statistic = COVARIANCES

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        size, self._count = len(self.shape.pairs), 0
        self._pairs, self._missing = np.array(self.shape.pairs), np.zeros(size, np.int64)
        self._sums = ExactSums(3 * size)  # of a, of b and of their product, by turns
        self.rungs = {
            "rungs": np.zeros((0, size)),
            "factor_rungs": np.zeros((0, size, 2)),
            "missing_rungs": np.zeros((0, size), np.int64),
        }

    def restore(self, state: State) -> None:
        wanted = COVARIANCES.wanted(self.shape, state)
        factors, products = (self.stored(state, part)[wanted] for part in ("factors", "totals"))
        self._sums.restore(np.concatenate([factors, products[:, None]], axis=1))
        self._count, self._missing = state.count, self.stored(state, "missing")[wanted]
        self.rungs = {part: self.stored(state, part)[:, wanted] for part in self.rungs}

    def add(self, samples: Samples) -> None:
        self._count += len(samples.numbers)
        places = 3 * np.arange(len(self._pairs))
        for rows, pairs in tiles(len(samples.numbers), len(places)):
            both = samples.values[rows].T[self._pairs[pairs].T]
            is_missing = np.isnan(both).any(axis=0)
            self._missing[pairs] += is_missing.sum(axis=1)
            a, b = np.where(is_missing, 0.0, both)
            at = [places[pairs] + own for own in (0, 1, 2, 2)]
            self._sums.add_rows(at, [a, b, *Factor(a).times(Factor(b))])

    def labels(self) -> Parts:
        return {"pairs": np.array(self.shape.declaration.pairs)}

    def totals(self) -> Parts:
        digits = self._sums.digits().reshape(-1, 3, DIGITS)
        return {"totals": digits[:, 2], "factors": digits[:, :2], "missing": self._missing.copy()}

    def at_rung(self, moments: list[Moments]) -> Parts:
        sums, rounded = [Exact(each, -UNIT_BITS) for each in self._sums.units()], []
        for at, (a, b) in enumerate(self.shape.pairs):
            own = Overlap(self._count - self._missing.item(at), *sums[3 * at : 3 * at + 3])
            own = own.shifted(-shift_of(moments[a]), -shift_of(moments[b]))
            rounded.append([each.over(1) for each in (own.first, own.second, own.product)])
        row, missing = np.array([rounded]), self._missing[None].copy()
        return {"rungs": row[..., 2], "factor_rungs": row[..., :2], "missing_rungs": missing}
