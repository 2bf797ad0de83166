"""The error of a mean of samples that are not independent, from the scatter of its replicates.

scatter.hpp has the same formulas, for the stop rule. All that is kept here adds over seeds.
"""

import math
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from settled.modelling.mixing import FEWEST_AUTOCORRELATION_TIMES, mixing_limits
from settled.statistics.state import State

Floats = NDArray[np.float64]
Pairs = list[tuple[int, int]]

# A stop rule can wait for a better rung. A warning has one look, and should seldom be false.
_LENIENCY_OF_A_WARNING = 2


class Noise(NamedTuple):
    """What an interval needs besides the samples' own moments."""

    variance: float  # of the mean
    lopsidedness: float = 0  # how much further one extreme lies from the mean than the other
    jumps: float = 1  # how many samples an unseen jump would last
    r_hat: float = math.nan
    unmixed: str = ""  # why the chains do not seem to have mixed


@dataclass(frozen=True)
class Scatter:
    """Of Sobol replicates."""

    variances: Floats  # of each component's total
    covariances: Floats  # of each pair's

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def noise(self, number: int, n: int, variance: float, lopsidedness: float) -> Noise:
        return Noise(float(self.variances[number]) / n / n, lopsidedness)


@dataclass(frozen=True)
class ChainScatter(Scatter):
    chains: int
    # By component, and each times the count:
    between: Floats  # the variance of the chains' means
    earlier: Floats  # the same at the previous rung
    remembered: Floats  # the covariance of those two
    moved: Floats  # the mean's change since then
    moved_variance: Floats  # times the count again

    def noise(self, number: int, n: int, variance: float, lopsidedness: float) -> Noise:
        of_mean, between = float(self.variances[number]) / n / n, float(self.between[number]) / n
        length = n / self.chains
        inside = (n - 1) * variance - length * (self.chains - 1) * between  # a sum of squares
        ratio = between * (n - self.chains) / inside if inside > 0 < length - 1 else math.nan
        return Noise(
            of_mean,
            jumps=max(n * of_mean / variance, 1) if variance > 0 else 1,
            r_hat=math.sqrt(1 - 1 / length + ratio),
            unmixed=self._doubt(number, variance, between),
        )

    def _doubt(self, at: int, variance: float, between: float) -> str:
        limits = mixing_limits(self.chains, len(self.between), _LENIENCY_OF_A_WARNING)
        if math.isnan(self.earlier[at]):
            return "the chains have only just started"
        if not variance > 0:
            return "it has not changed, so nothing shows how slowly it does"
        if variance < FEWEST_AUTOCORRELATION_TIMES * between:
            return (
                f"the latest half of a chain lasts at most {variance / between:.2g} "
                f"autocorrelation times, and {FEWEST_AUTOCORRELATION_TIMES} are needed"
            )
        if abs(self.moved[at]) > limits.drift * math.sqrt(self.moved_variance[at]):
            return "its mean has moved since the chains were half as long"
        spreads = math.sqrt(self.between[at]) * math.sqrt(self.earlier[at])
        if self.remembered[at] > limits.memory * spreads:
            return "the chains that were high when half as long are still high"
        return ""


def covered(state: State, place: int) -> int:
    """How many samples the sums of this rung cover."""
    forgets = state.replicates and state.replicates.are_chains and place > 0
    return int(state.rungs["samples"][place]) // (2 if forgets else 1)


def replicate_means(state: State, place: int) -> Floats:
    """By component and replicate, about the rung's shift."""
    assert state.replicates
    sums = state.replicates.sums[place, :, :-1]
    return np.asarray(sums * (sums.shape[1] / covered(state, place)))


def _deviations(state: State, place: int) -> tuple[Any, Any]:
    """Each component's mean; and its replicates' distances from that, scaled for a variance."""
    assert state.replicates
    if place < 0:
        _, components, width = state.replicates.sums.shape
        return np.full(components, np.nan), np.full((components, width - 1), np.nan)
    means = replicate_means(state, place)
    centres = means.mean(axis=1)
    scaled = (means - centres[:, None]) / math.sqrt(means.shape[1] - 1)
    return state.rungs["components"]["shift"][place] + centres, scaled


def scatter_at(state: State, place: int, n: int, pairs: Pairs) -> Scatter | None:
    """For `n` samples. Those of a checkpoint go by its last rung."""
    if not state.replicates:
        return None
    (mean, now), at_rung = _deviations(state, place), covered(state, place) if place >= 0 else n
    count, between = now.shape[1], (now * now).sum(axis=1)
    products = np.array([now[a] @ now[b] for a, b in pairs])
    # Each bit of a count stands for one even block of points, none noisier than the largest.
    growth = n / at_rung if state.replicates.are_chains else n.bit_count()
    scale = growth * at_rung * at_rung / count
    if not state.replicates.are_chains:
        return Scatter(between * scale, products * scale)
    earlier_mean, before = _deviations(state, place - 1)
    earlier, remembered = (before * before).sum(axis=1), (now * before).sum(axis=1)
    terms = np.array([between, earlier, remembered, mean - earlier_mean]) * float(n)
    of_move = (between + earlier) * (n * n / count)
    return ChainScatter(between * scale, products * scale, count, *(*terms, of_move))
