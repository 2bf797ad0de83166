"""The error of a mean of samples that are not independent, from the scatter of its replicates.

scatter.hpp has the same formulas, for the stop rule. All that is kept here adds over seeds.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import ClassVar, NamedTuple, Self

from settled.spec.declaration.mixing import FEWEST_AUTOCORRELATION_TIMES, mixing_limits
from settled.spec.declaration.tail_bins import Floats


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


class JudgedChainScatter(ChainScatter):
    leniency = 0


def _too_short(variance: float, between: float) -> str:
    if variance >= FEWEST_AUTOCORRELATION_TIMES * between:
        return ""
    return (
        f"the latest half of a chain lasts at most {variance / between:.2g} autocorrelation times, "
        f"and {FEWEST_AUTOCORRELATION_TIMES} are needed"
    )
