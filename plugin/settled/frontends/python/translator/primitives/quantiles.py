"""The quantiles of the laws, on arrays. python/tilt.hpp has them too."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

LARGEST_MEAN_COUNT = 16  # that is found by inversion, here and in Tilt
_LARGEST_COUNT = 4 * LARGEST_MEAN_COUNT

_normal = np.vectorize(NormalDist().inv_cdf, otypes=[float])


class Tail(NamedTuple):
    """A place in a law, by the chance that lies beyond it."""

    chance: Floats
    is_upper: NDArray[np.bool_]

    @property
    def below(self) -> Floats:
        return np.where(self.is_upper, 1 - self.chance, self.chance)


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


def by_scipy(name: str, *args: ArrayLike) -> Floats:
    from scipy import special  # slow to import

    return np.asarray(getattr(special, name)(*args))


def normal(at: Tail) -> Floats:
    return np.asarray(_normal(at.below))


def exponential(at: Tail) -> Floats:
    return -np.log(np.where(at.is_upper, at.chance, 1 - at.chance))


def below(at: Tail, n: Floats) -> Floats:
    return np.where(at.is_upper, n - 1 - np.floor(at.chance * n), np.floor(at.chance * n))


def poisson(at: Tail, mean: Floats) -> Floats:
    return _count(mean, np.zeros(()), at.below)


def binomial(at: Tail, n: Floats, p: Floats) -> Floats:
    rarer = np.minimum(p, 1 - p)
    found = np.minimum(_count(n * rarer, rarer, at.below), n)
    return np.where(p > 0.5, n - found, found)
