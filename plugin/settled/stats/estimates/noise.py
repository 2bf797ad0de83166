"""How far the means can be off, where the samples are not independent."""

from collections.abc import Mapping
from itertools import combinations_with_replacement

from settled.spec.declaration.mixing import CANCELLED
from settled.stats.covariances import COVARIANCES, central_product
from settled.stats.doubts.statistic import DoubtKind, doubt_of
from settled.stats.moments import MOMENTS
from settled.stats.replicates.scatter import ChainScatter, JudgedChainScatter, Noise
from settled.stats.replicates.statistic import CHAINS, scatter_of
from settled.stats.statistic import Sums


def _entry(sums: Sums, a: int, b: int) -> int:
    """Its place in a Scatter."""
    if a == b:
        return a
    return len(sums[MOMENTS]) + list(sums[COVARIANCES]).index((min(a, b), max(a, b)))


def noise_product(sums: Sums, a: int, b: int) -> float:
    """The covariance of two means, times n (n - 1)."""
    if not (scatter := scatter_of(sums)):
        return central_product(sums, a, b)
    return float(scatter.of_totals[_entry(sums, a, b)]) * (1 - 1 / sums.count)


def noise_of(sums: Sums, number: int) -> Noise | None:
    """Of one component. None for independent samples."""
    if not (scatter := scatter_of(sums)):
        return None
    own = sums[MOMENTS][number]
    lopsidedness = abs(own.highest[0] - own.mean - (own.mean - own.lowest[0]))
    noise = scatter.noise(number, sums.count, own.std**2, lopsidedness)
    drift = doubt_of(sums, number, DoubtKind.DRIFT)
    return noise._replace(unmixed=noise.unmixed or str(drift or ""))


def noise_of_bins(sums: Sums, number: int) -> Noise | None:
    """For what is read from a component's histogram or fine bins."""
    scatter, own = scatter_of(sums), noise_of(sums, number)
    return scatter.noise_of_bins(number, sums.count, own) if scatter and own else None


def as_judged(sums: Sums) -> Sums:
    """With the stop rule's tests of mixing, which are stricter than those of a warning."""
    chains = sums.get(CHAINS)
    return sums | Sums(sums.count, {CHAINS: JudgedChainScatter(**vars(chains))}) if chains else sums


def doubt_of_mixing(sums: Sums, slopes: Mapping[int, float], std: float) -> str:
    """Of a function of components. It can cancel the noise that hid a slow part of them."""
    if not isinstance(scatter := scatter_of(sums), ChainScatter):
        return ""
    uncancelled = sum((slope * sums[MOMENTS][a].std) ** 2 for a, slope in slopes.items())
    if not std**2 > CANCELLED * uncancelled:
        return ""
    weights = {
        _entry(sums, a, b): slopes[a] * slopes[b] * (1 + (a != b))
        for a, b in combinations_with_replacement(slopes, 2)
    }
    return scatter.doubt(weights, slopes, sums.count, std**2)
