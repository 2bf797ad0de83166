"""The error of a mean of samples that are not independent, from the scatter of its replicates.

scatter.hpp has the same formulas, for the stop rule. All that is kept here adds over seeds.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from settled.spec.declaration.mixing import CANCELLED, FEWEST_AUTOCORRELATION_TIMES, mixing_limits
from settled.spec.declaration.tail_bins import Floats
from settled.stats.state import State

Pairs = list[tuple[int, int]]


class Noise(NamedTuple):
    """What an interval needs besides the samples' own moments."""

    variance: float  # of the mean
    lopsidedness: float = 0  # how much further one extreme lies from the mean than the other
    jumps: float = 1  # how many samples an unseen jump would last
    r_hat: float = math.nan
    unmixed: str = ""  # why the chains do not seem to have mixed


@dataclass(frozen=True)
class Scatter:
    """Of Sobol replicates. An *entry* is a component with itself, or after those a pair."""

    of_totals: Floats  # each entry's covariance

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def noise(self, number: int, n: int, variance: float, lopsidedness: float) -> Noise:
        return Noise(float(self.of_totals[number]) / n / n, lopsidedness)

    def noise_of_bins(self, number: int, n: int, own: Noise) -> Noise:
        return own

    def as_judged(self) -> "Scatter":
        """With the stop rule's own tests of mixing."""
        return self


@dataclass(frozen=True)
class ChainScatter(Scatter):
    # A stop rule can wait for a better rung. A warning has one look, and should seldom be false.
    leniency: ClassVar[int] = 2

    chains: int
    # Each of these is times the count. By entry, covariances of the chains' means:
    between: Floats
    earlier: Floats  # at the previous rung
    remembered: Floats  # of this rung's with that one's
    # By component:
    moved: Floats  # the mean's change since then
    squares_between: Floats  # the variance of the chains' mean squares
    squares_variance: Floats  # of all squares

    def noise(self, number: int, n: int, variance: float, lopsidedness: float) -> Noise:
        of_mean, between = float(self.of_totals[number]) / n / n, float(self.between[number]) / n
        length = n / self.chains
        inside = (n - 1) * variance - length * (self.chains - 1) * between  # a sum of squares
        ratio = between * (n - self.chains) / inside if inside > 0 < length - 1 else math.nan
        return Noise(
            of_mean,
            jumps=max(n * of_mean / variance, 1) if variance > 0 else 1,
            r_hat=math.sqrt(1 - 1 / length + ratio),
            unmixed=self.doubt({number: 1}, {number: 1}, n, variance),
        )

    def noise_of_bins(self, number: int, n: int, own: Noise) -> Noise:
        """A chain that swings from side to side has a quick mean, and slow tails."""
        between, variance = self.squares_between[number], self.squares_variance[number]
        if not variance > 0:
            return own
        jumps = max(own.jumps, float(n / self.chains * between / variance))
        short = _too_short(float(variance), float(between))
        return own._replace(
            jumps=jumps, unmixed=own.unmixed or (short and f"for its square, {short}")
        )

    def doubt(
        self, weights: Mapping[int, float], slopes: Mapping[int, float], n: int, variance: float
    ) -> str:
        """Of a linear function, with the weight of each entry in its variance."""
        between, earlier, remembered, moved = (
            sum(factor * float(terms[at]) for at, factor in factors.items()) / n
            for terms, factors in (
                *((each, weights) for each in (self.between, self.earlier, self.remembered)),
                (self.moved, slopes),
            )
        )
        if math.isnan(earlier):
            return "the chains have only just started"
        if not variance > 0:
            return "it has not changed, so nothing shows how slowly it does"
        if short := _too_short(variance, between):
            return short
        limits = mixing_limits(self.chains, len(self.moved), self.leniency)
        between, earlier = max(between, 0), max(earlier, 0)
        if abs(moved) > limits.drift * math.sqrt((between + earlier) / self.chains):
            return "its mean has moved since the chains were half as long"
        if remembered > limits.memory * math.sqrt(between) * math.sqrt(earlier):
            return "the chains that were high when half as long are still high"
        return ""

    def as_judged(self) -> Scatter:
        return _JudgedChainScatter(**vars(self))


class _JudgedChainScatter(ChainScatter):
    leniency = 0


def _too_short(variance: float, between: float) -> str:
    if variance >= FEWEST_AUTOCORRELATION_TIMES * between:
        return ""
    return (
        f"the latest half of a chain lasts at most {variance / between:.2g} autocorrelation times, "
        f"and {FEWEST_AUTOCORRELATION_TIMES} are needed"
    )


def covered(state: State, place: int) -> int:
    """How many samples the sums of this rung cover."""
    forgets = state.replicates and state.replicates.are_chains and place > 0
    return int(state.rungs["samples"][place]) // (2 if forgets else 1)


def replicate_means(state: State, place: int, power: int = 0) -> Floats:
    """By component and replicate, about the rung's shift. With `power` 1, of the squares."""
    assert state.replicates
    count = state.replicates.count
    if place < 0:
        return np.full((state.replicates.sums.shape[1], count), np.nan)
    sums = state.replicates.sums[place, :, power * count : (power + 1) * count]
    return np.asarray(sums * (count / covered(state, place)))


def _covariances(first: Floats, second: Floats, pairs: Pairs) -> Floats:
    """By entry."""
    x, y = (means - means.mean(axis=1, keepdims=True) for means in (first, second))
    of_pairs = [(x[a] @ y[b] + x[b] @ y[a]) / 2 for a, b in pairs]
    return np.asarray(np.append((x * y).sum(axis=1), of_pairs) / (x.shape[1] - 1))


def _of_chains(state: State, place: int, pairs: Pairs, now: Floats) -> list[Any]:
    """The fields of a ChainScatter from `earlier` on, for one sample."""
    before, squares = replicate_means(state, place - 1), replicate_means(state, place, 1)
    across = [_covariances(each, before, pairs) for each in (before, now)]
    if place <= 0:
        unknown = np.full(len(now), np.nan)
        return [*across, unknown, squares.var(axis=1, ddof=1), unknown]
    earlier, latest = state.rungs["components"][place - 1 : place + 1]
    moved = now.mean(axis=1) - before.mean(axis=1) + (latest["shift"] - earlier["shift"])
    _, second, _, fourth = latest["power"].T / covered(state, place)
    spread = np.where(fourth - second**2 > CANCELLED * fourth, fourth - second**2, 0)
    return [*across, moved, squares.var(axis=1, ddof=1), spread]


def scatter_at(state: State, place: int, n: int, pairs: Pairs) -> Scatter | None:
    """For `n` samples. Those of a checkpoint go by its last rung."""
    if not (replicates := state.replicates):
        return None
    now, at_rung = replicate_means(state, place), covered(state, place) if place >= 0 else n
    between = _covariances(now, now, pairs)
    # Each bit of a count stands for one even block of points, none noisier than the largest.
    growth = n / at_rung if replicates.are_chains else n.bit_count()
    of_totals = between * (growth * at_rung * at_rung / replicates.count)
    if not replicates.are_chains:
        return Scatter(of_totals)
    terms = (float(n) * term for term in (between, *_of_chains(state, place, pairs, now)))
    return ChainScatter(of_totals, replicates.count, *terms)
