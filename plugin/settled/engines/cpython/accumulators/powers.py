"""The exact sums of the first four powers of outputs and of contrasts, and their extremes."""

import numpy as np

from settled.engines.cpython.accumulators.accumulator import Accumulator, Parts
from settled.engines.cpython.exact_sums import ExactSums, Factor, tiles
from settled.frontends.python.interpreted.fitting import Samples
from settled.spec.declaration.tail_bins import Floats
from settled.stats.contrasts import CONTRASTS
from settled.stats.estimator import Estimator
from settled.stats.exact import DIGITS
from settled.stats.moments import AT_RUNG, COMPONENT, MOMENTS, Moments, about_zero
from settled.stats.state import State

_SCALARS = np.dtype([(name, COMPONENT[name]) for name in COMPONENT.names or () if name != "power"])


def _terms(values: Floats) -> list[tuple[int, Floats]]:
    """Each with the place of the power that it is a part of."""
    x = Factor(values)
    square = x.times(x)
    high, low = map(Factor, square)
    cube = *high.times(x), *low.times(x)
    fourth = *high.times(high), *(2 * each for each in high.times(low)), *low.times(low)
    return [(k, each) for k, terms in enumerate([[values], square, cube, fourth]) for each in terms]


def shift_of(moments: Moments) -> float:
    """About which a rung's sums lose nothing that matters when they are rounded."""
    return moments.mean if moments.count else 0.0


def _rounded(moments: Moments) -> tuple[list[float], float, int, float]:
    """An AT_RUNG."""
    spread = moments.highest[0] - moments.lowest[0] if moments.count else 0.0
    return moments.about(shift := shift_of(moments)), shift, moments.nonzero, spread


class PowersAccumulator(Accumulator):
    """The powers are about zero, and are not rounded. So a search's parts add up to its whole."""

    def _begin(self, size: int) -> None:
        self._seen, self._count = np.zeros(size, _SCALARS), 0
        self._seen["lowest"] = self._seen["highest"] = np.nan
        self._missing, self._sums = np.zeros(size, np.int64), ExactSums(4 * size)
        self.rungs = {
            "rungs": np.zeros((0, size), AT_RUNG),
            "missing_rungs": np.zeros((0, size), np.int64),
        }

    def _take_over(self, state: State, places: list[int]) -> None:
        totals, self._count = self.stored(state, "totals")[places], state.count
        for name in _SCALARS.names or ():
            self._seen[name] = totals[name]
        self._sums.restore(totals["power"])
        self._missing = self.stored(state, "missing")[places]
        self.rungs = {part: self.stored(state, part)[:, places] for part in self.rungs}

    def _add(self, values: Floats, first_sample: int) -> None:
        self._count += len(values)
        places = 4 * np.arange(values.shape[1])
        for rows, columns in tiles(*values.shape):
            own = np.ascontiguousarray(values[rows, columns].T)
            self._note_extremes(own, columns, first_sample + rows.start)
            is_missing = np.isnan(own)
            own = np.where(is_missing, 0.0, own)
            self._missing[columns] += is_missing.sum(axis=1)
            self._seen["nonzero"][columns] += (own != 0).sum(axis=1, dtype=np.uint64)
            powers, terms = zip(*_terms(own), strict=True)
            self._sums.add_rows([places[columns] + power for power in powers], terms)

    def _note_extremes(self, values: Floats, columns: slice, first_sample: int) -> None:
        for name, extreme in (("lowest", np.fmin), ("highest", np.fmax)):
            before = self._seen[name][columns]
            now = extreme(before, extreme.reduce(values, axis=1)) + 0.0  # which has no -0
            if (is_new := (now != before) & ~np.isnan(now)).any():
                at = (values[is_new] == now[is_new, None]).argmax(axis=1)
                self._seen[f"{name}_at"][columns][is_new] = first_sample + at
                before[:] = now

    def moments(self) -> list[Moments]:
        units, found = self._sums.units(), []
        counts = (self._count - self._missing).tolist()
        for at, (_, nonzero, low, low_at, high, high_at) in enumerate(self._seen.tolist()):
            bits, powers = about_zero(counts[at], 0.0, units[4 * at : 4 * at + 4])
            found.append(Moments(counts[at], nonzero, bits, powers, (low, low_at), (high, high_at)))
        return found

    def totals(self) -> Parts:
        totals = np.zeros(len(self._seen), COMPONENT)
        for name in _SCALARS.names or ():
            totals[name] = self._seen[name]
        totals["power"] = self._sums.digits().reshape(-1, 4, DIGITS)
        return {"totals": totals, "missing": self._missing.copy()}

    def at_rung(self, moments: list[Moments]) -> Parts:
        rungs = np.array(list(map(_rounded, moments)), AT_RUNG)[None]
        return {"rungs": rungs, "missing_rungs": self._missing[None].copy()}


class MomentsAccumulator(PowersAccumulator):
    statistic = MOMENTS

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._begin(len(self.shape.components))

    def restore(self, state: State) -> None:
        self._take_over(state, list(range(len(self.shape.components))))

    def add(self, samples: Samples) -> None:
        self._add(samples.values, samples.numbers.start)

    def labels(self) -> Parts:
        lengths = self.shape.array_lengths
        return {"lengths": np.array(lengths, np.int64)} if lengths else {}


class ContrastsAccumulator(PowersAccumulator):
    """One that a restored state lacks has missed its first samples, and is left out."""

    statistic = CONTRASTS

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self._weights = {weighted.key: weighted.weights for _, weighted in estimator.contrasts}
        self._begin(len(self._weights))

    def restore(self, state: State) -> None:
        stored = CONTRASTS.keys(state)
        self._weights = {key: own for key, own in self._weights.items() if key in stored}
        self._begin(len(self._weights))
        if self._weights:
            self._take_over(state, list(map(stored.index, self._weights)))

    @property
    def is_empty(self) -> bool:
        return not self._weights

    def add(self, samples: Samples) -> None:
        values = np.zeros((len(self._weights), len(samples.numbers)))
        for total, weights in zip(values, self._weights.values(), strict=True):
            for name, weight in weights.items():
                total += weight * samples.values[:, self.shape.first_component[name]]
        self._add(values.T, samples.numbers.start)

    def labels(self) -> Parts:
        return {"keys": np.array(list(self._weights), str)}

    def at_rung(self, moments: list[Moments]) -> Parts:
        return super().at_rung(self.moments())
