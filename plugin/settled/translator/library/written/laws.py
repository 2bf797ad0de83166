"""Draws that are made of simpler ones."""

import numpy as np

from settled.translator.library.written import Array, Number, Rng


def _not_negative(x: Number) -> Number:
    if not x >= 0:
        raise ValueError("a scale cannot be negative")
    return x


def laplace(rng: Rng, loc: Number = 0.0, scale: Number = 1.0) -> Number:
    size = rng.exponential(scale)
    return loc + size if rng.random() < 0.5 else loc - size


def logistic(rng: Rng, loc: Number = 0.0, scale: Number = 1.0) -> Number:
    u = rng.random()
    return loc + _not_negative(scale) * np.log(u / (1 - u))


def gumbel(rng: Rng, loc: Number = 0.0, scale: Number = 1.0) -> Number:
    return loc - _not_negative(scale) * np.log(-np.log(rng.random()))


def rayleigh(rng: Rng, scale: Number = 1.0) -> Number:
    return _not_negative(scale) * np.sqrt(2 * rng.standard_exponential())


def pareto(rng: Rng, a: Number) -> Number:
    return np.expm1(rng.standard_exponential() / _not_negative(a))


def standard_cauchy(rng: Rng) -> Number:
    return rng.standard_t(1.0)


def triangular(rng: Rng, left: Number, mode: Number, right: Number) -> Number:
    if not (left <= mode <= right and left < right):
        raise ValueError("a triangular draw needs left <= mode <= right, and left < right")
    u, base = rng.random(), right - left
    if u * base <= mode - left:
        return left + np.sqrt(u * base * (mode - left))
    return right - np.sqrt((1 - u) * base * (right - mode))


def negative_binomial(rng: Rng, n: Number, p: Number) -> Number:
    if not (n > 0 and 0 < p <= 1):
        raise ValueError("a negative binomial draw needs n > 0 and 0 < p <= 1")
    return rng.poisson(rng.gamma(n, (1 - p) / p))


OF_NUMBERS = (
    laplace,
    logistic,
    gumbel,
    rayleigh,
    pareto,
    standard_cauchy,
    triangular,
    negative_binomial,
)


def check_probabilities(p: Array) -> None:
    rounding = 1e-4 if (p[0] * 0 + 1) + 1e-10 == 1 else 1.5e-8  # float32, or float64
    if p.min() < 0 or not abs(p.sum() - 1) <= rounding:
        raise ValueError("the probabilities must not be negative, and must sum to 1")


def by_weight(rng: Rng, weights: Array, total: Number) -> int:
    position, chosen = rng.random() * total, 0
    for i, weight in enumerate(weights):
        if weight > 0:
            chosen = i
        position -= weight
        if position < 0:
            break
    return chosen


def distinct(rng: Rng, options: int, count: int, p: Array) -> Array:
    if count > (options if p is None else np.count_nonzero(p)):
        raise ValueError("there are too few options to choose from without replacement")
    chosen = np.empty(count, int)
    if p is not None:
        left = np.array(p)
        for i in range(count):
            chosen[i] = by_weight(rng, left, left.sum())
            left[chosen[i]] = 0
        return chosen
    # Floyd's method, with each item put at a random place: no memory for the options is needed.
    for i in range(count):
        newest = options - count + i
        item, place = rng.integers(newest + 1), rng.integers(i + 1)
        item = newest if item in chosen[:i] else item
        chosen[i] = chosen[place]
        chosen[place] = item
    return chosen


def multinomial(rng: Rng, counts: Array, n: int, p: Array) -> None:
    if p.min() < 0 or not p[:-1].sum() <= 1 + 1e-6:
        raise ValueError("the probabilities must not be negative, or sum to more than 1")
    left = 1.0
    for i in range(len(p) - 1):
        counts[i] = rng.binomial(n, p[i] / left if p[i] < left else 1.0)
        n, left = n - counts[i], left - p[i]
    counts[-1] = n


def dirichlet(rng: Rng, shares: Array, alpha: Array) -> None:
    shares[:] = rng.log_gamma(alpha)
    shares[:] = np.exp(shares - shares.max())
    shares /= shares.sum()


def covariance_factor(cov: Array) -> Array:
    """Cholesky's, for a matrix that may be singular."""
    factor = np.zeros(np.shape(cov))
    for i in range(len(factor)):
        for j in range(i + 1):
            rest = cov[i][j] - (factor[i, :j] * factor[j, :j]).sum()
            noise = 1e-6 * np.sqrt(abs(cov[i][i] * cov[j][j]))
            if i > j and factor[j, j] > 0:
                factor[i, j] = rest / factor[j, j]
            elif i == j and rest > 0:
                factor[i, j] = np.sqrt(rest)
            elif not abs(rest) <= noise:
                raise ValueError("the covariance is not positive semidefinite")
    return factor


def multivariate_normal(rng: Rng, x: Array, mean: Array, factor: Array) -> None:
    x[:] = mean + factor @ rng.standard_normal(len(x))
