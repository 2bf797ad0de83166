"""Each replicate's own sums at every rung, whose scatter gives the error."""

import hashlib
import math
from abc import abstractmethod

import numpy as np

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.mixing import CANCELLED
from settled.spec.declaration.shape import Shape
from settled.spec.declaration.tail_bins import Floats
from settled.stats.moments import MOMENTS
from settled.stats.replicates.scatter import ChainScatter, Scatter
from settled.stats.report import SummaryRow
from settled.stats.state import State
from settled.stats.statistic import Imprint, Statistic, Sums

Pairs = list[tuple[int, int]]


def _covariances(first: Floats, second: Floats, pairs: Pairs) -> Floats:
    """By entry."""
    x, y = (means - means.mean(axis=1, keepdims=True) for means in (first, second))
    of_pairs = [(x[a] @ y[b] + x[b] @ y[a]) / 2 for a, b in pairs]
    return np.asarray(np.append((x * y).sum(axis=1), of_pairs) / (x.shape[1] - 1))


def as_independent(row: SummaryRow, z: float) -> float:
    """How many independent samples would give this interval. `z` is the normal quantile."""
    return (z * row.std / row.half_width) ** 2 if row.half_width > 0 else math.nan


class Replicates(Statistic[Scatter]):
    """`replicate_rungs` has, by rung and component, each replicate's sum of each of the `powers`
    about the shift, and then the highest value."""

    powers: int

    def covered(self, state: State, place: int) -> int:
        """How many samples the sums of this rung cover."""
        return int(state.rungs["samples"][place])

    def means(self, state: State, place: int, power: int = 1) -> Floats:
        """By component and replicate, about the rung's shift. NaN before the first rung."""
        rungs = state[self.array("replicate_rungs")]
        count = (rungs.shape[2] - 1) // self.powers
        if place < 0:
            return np.full((rungs.shape[1], count), np.nan)
        sums = rungs[place, :, (power - 1) * count : power * count]
        return np.asarray(sums * (count / self.covered(state, place)))

    def highest(self, state: State, place: int) -> Floats:
        return state[self.array("replicate_rungs")][place, :, -1]

    @abstractmethod
    def scatter(self, state: State, place: int, n: int, pairs: Pairs) -> Scatter:
        """For `n` samples, going by this rung."""

    def latest(self, state: State, pairs: Pairs) -> Scatter:
        return self.scatter(state, len(state.rungs) - 1, state.count, pairs)

    def read(self, shape: Shape, state: State) -> Scatter:
        return self.latest(state, shape.pairs)

    def merge(self, first: Scatter, second: Scatter) -> Scatter:
        return first + second

    def imprint(self, value: Scatter, state: State, into: Imprint) -> None:
        last = state[self.array("replicate_rungs")][: len(state.rungs)][-1:]
        into.entries.append([hashlib.sha256(last.tobytes()).hexdigest()])


class Sobol(Replicates):
    """`replicate_totals` has the exact sum of each component and replicate, to go on from."""

    name, powers = "sobol", 1
    summary_columns = ("effective_samples",)

    def applies_to(self, declaration: Declaration) -> bool:
        return declaration.sampler == "sobol"

    def scatter(self, state: State, place: int, n: int, pairs: Pairs) -> Scatter:
        now, at_rung = self.means(state, place), self.covered(state, place) if place >= 0 else n
        # Each bit of a count stands for one even block of points, none noisier than the largest.
        scale = n.bit_count() * at_rung * at_rung / now.shape[1]
        return Scatter(_covariances(now, now, pairs) * scale)

    def summary_cells(self, row: SummaryRow, count: int, z: float) -> tuple[float | None, ...]:
        return (as_independent(row, z),)


class Chains(Replicates):
    """`states` has the chains' states as the kernel does, and `layout` names that layout.

    `replicate_rungs` has one more row, with the sums since the last rung.
    """

    name, powers = "chains", 2
    summary_columns = ("effective_samples", "autocorrelation_time", "r_hat")

    def applies_to(self, declaration: Declaration) -> bool:
        return declaration.kind.has_chains

    def layout(self, state: State) -> str | None:
        return str(state[self.array("layout")]) if self.array("layout") in state else None

    def covered(self, state: State, place: int) -> int:
        return super().covered(state, place) // (2 if place > 0 else 1)

    def scatter(self, state: State, place: int, n: int, pairs: Pairs) -> Scatter:
        now, at_rung = self.means(state, place), self.covered(state, place) if place >= 0 else n
        before, squares = self.means(state, place - 1), self.means(state, place, 2)
        between, chains = _covariances(now, now, pairs), now.shape[1]
        across = [_covariances(each, before, pairs) for each in (before, now)]
        moved = spread = np.full(len(now), np.nan)
        if place > 0:
            earlier, latest = state[MOMENTS.array("rungs")][place - 1 : place + 1]
            moved = now.mean(axis=1) - before.mean(axis=1) + (latest["shift"] - earlier["shift"])
            _, second, _, fourth = latest["power"].T / at_rung
            spread = np.where(fourth - second**2 > CANCELLED * fourth, fourth - second**2, 0)
        of_one_sample = (between, *across, moved, squares.var(axis=1, ddof=1), spread)
        of_totals = between * (n / at_rung * at_rung * at_rung / chains)
        return ChainScatter(of_totals, chains, *(float(n) * term for term in of_one_sample))

    def summary_cells(self, row: SummaryRow, count: int, z: float) -> tuple[float | None, ...]:
        effective = (row.std / row.stderr) ** 2 if row.stderr > 0 and row.std > 0 else math.nan
        return effective, count / effective, row.r_hat


SOBOL, CHAINS = Sobol(), Chains()


def scatter_of(sums: Sums) -> Scatter | None:
    """None for independent samples."""
    return sums.get(SOBOL) or sums.get(CHAINS)
