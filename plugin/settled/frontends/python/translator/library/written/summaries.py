"""SciPy's statistics of one sample."""

from . import Array, Number, Real, along, np, undefined, written
from .lines import is_constant, mean, rounding_of
from .sorting import sorted_copy


@written("sem", "scipy.stats")
def sem(a: Array, axis: Number = 0, ddof: int = 1) -> Number:
    def of(line: Array) -> Number:
        return np.std(line, ddof=ddof) / len(line) ** 0.5

    return along(of, np.atleast_1d(a), axis)


def _trimmed_mean(line: Array, share: Number) -> Number:
    ordered, cut = sorted_copy(line), int(share * len(line))
    if not 0 <= 2 * cut <= len(line):
        raise ValueError("the proportion to cut must be from 0 to a half")
    centre = mean(ordered[cut : len(line) - cut])
    return centre * np.nan if np.isnan(ordered[-1]) else centre


@written("trim_mean", "scipy.stats")
def trim_mean(a: Array, proportiontocut: Number, axis: Number = 0) -> Number:
    return along(_trimmed_mean, a, axis, False, proportiontocut)


def _scores(line: Array, ddof: int) -> Array:
    is_flat = is_constant(line, rounding_of(line))
    undefined(is_flat, "the data are constant, so they cannot be scaled by their deviation")
    deviation = np.std(line, ddof=ddof)
    return np.array((line - mean(line)) / (deviation * np.nan if is_flat else deviation))


@written("zscore", "scipy.stats")
def zscore(a: Real, axis: Number = 0, ddof: int = 0) -> Array:
    return np.reshape(along(_scores, a, axis, False, ddof), np.shape(a))


@written("skew", "scipy.stats")
def skew(a: Real, axis: Number = 0, bias: bool = True) -> Number:
    def of(line: Array) -> Number:
        moment, n = mean(_scores(line, 0) ** 3), len(line)
        return moment if bias or n <= 2 else moment * (n * (n - 1.0)) ** 0.5 / (n - 2)

    return along(of, a, axis)


@written("kurtosis", "scipy.stats")
def kurtosis(a: Real, axis: Number = 0, fisher: bool = True, bias: bool = True) -> Number:
    def of(line: Array) -> Number:
        moment, n = mean(_scores(line, 0) ** 4), len(line)
        if not bias and n > 3:
            moment = 3 + ((n + 1) * moment - 3 * (n - 1)) * (n - 1) / ((n - 2) * (n - 3))
        return moment - 3 if fisher else moment

    return along(of, a, axis)
