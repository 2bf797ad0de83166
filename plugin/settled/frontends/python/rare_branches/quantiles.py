"""The quantiles of a translated model's draws, on arrays. python/tilt.hpp has them too."""

from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.spec.declaration.tail_bins import Floats

LARGEST_MEAN_COUNT = 16  # that is found by inversion, here and in Tilt
_LARGEST_COUNT = 4 * LARGEST_MEAN_COUNT

_normal = np.vectorize(NormalDist().inv_cdf, otypes=[float])


def _count(mean: Floats, chance: Floats | float, below: Floats) -> Floats:
    """Of successes whose trials each have this chance. A Poisson count's have none."""
    other, z = 1 - chance, _normal(below)
    rough = np.floor(mean + z * np.sqrt(mean * other) + (other - chance) * (z * z - 1) / 6 + 0.5)
    is_small = mean <= LARGEST_MEAN_COUNT
    mass = np.exp(np.where(chance, mean * np.log1p(-chance) / chance, -mean))
    found, left = np.zeros(rough.shape), np.where(is_small, below - mass, 0)
    for k in range(_LARGEST_COUNT):
        if not (left > 0).any():
            break
        found += left > 0
        mass = mass * (mean - k * chance) / (other * (k + 1))
        left = left - mass
    return np.where(is_small, found, np.maximum(rough, 0))


def _by_scipy(law: str, below: Floats, *args: Floats) -> Any:
    from scipy import special  # slow to import

    match law, args:
        case "standard_t", (df,):
            return special.stdtrit(df, below)
        case "chisquare", (df,):
            return 2 * special.gammaincinv(df / 2, below)
    return (special.gammaincinv if law == "gamma" else special.betaincinv)(*args, below)


def quantile(law: str, tail: Floats, upper: NDArray[np.bool_], *args: Floats) -> Any:
    """The value beyond which lies the chance `tail`."""
    below, exponential = np.where(upper, 1 - tail, tail), -np.log(np.where(upper, tail, 1 - tail))
    match law, args:
        case "uniform", ():
            return below
        case "normal", ():
            return _normal(below)
        case "exponential", ():
            return exponential
        case "weibull", (a,):
            return exponential ** (1 / a)
        case "below", (n,):
            return np.where(upper, n - 1 - np.floor(tail * n), np.floor(tail * n))
        case "geometric", (p,):
            return 1 + np.floor(exponential / -np.log1p(-p))
        case "poisson", (mean,):
            return _count(mean, np.zeros(()), below)
        case "binomial", (n, p):
            rarer = np.minimum(p, 1 - p)
            found = np.minimum(_count(n * rarer, rarer, below), n)
            return np.where(p > 0.5, n - found, found)
    return _by_scipy(law, below, *args)
