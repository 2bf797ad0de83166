"""Draws of an index, or of a vector."""

from . import Array, Number, Rng, np


def total_of(p: Array, rounding: Number) -> Number:
    """NumPy divides by the probabilities' sum. That is 1 if only its own rounding differs."""
    total = p.sum() * 1.0
    if p.min() < 0 or not abs(total - 1) <= rounding:
        raise ValueError("the probabilities must not be negative, and must sum to 1")
    return total if abs(total - 1) > len(p) * np.finfo(total.dtype).eps else 1.0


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


def multinomial(rng: Rng, counts: Array, p: Array, n: int) -> None:
    if n < 0:
        raise ValueError("the number of trials cannot be negative")
    rounding = 1e-12 + (len(p) + 8) * np.finfo(float).eps  # NumPy's, and that of the sum
    if not (p.min() >= 0 and p.max() <= 1 and p[:-1].sum(dtype=float) <= 1 + rounding):
        raise ValueError("the probabilities must not be negative, or sum to more than 1")
    left = 1.0
    for i in range(len(p) - 1):
        counts[i] = rng.binomial(n, p[i] / left if p[i] < left else 1.0)
        n, left = n - counts[i], left - p[i]
    counts[-1] = n


def dirichlet(rng: Rng, shares: Array, alpha: Array) -> None:
    for i, shape in enumerate(alpha):
        shares[i] = -np.inf if shape == 0 else rng.log_gamma(shape)
    if not np.any(alpha):
        shares[:] = 0
        return
    shares[:] = np.exp(shares - shares.max())
    shares /= shares.sum()


def multivariate_normal(rng: Rng, x: Array, mean: Array, factor: Array) -> None:
    x[:] = mean + factor @ rng.standard_normal(len(x))


def brownian(rng: Rng, path: Array) -> None:
    """By the bridge, in the order of random/bridge.hpp."""
    n, gap = len(path), 1
    path[n - 1] = rng.standard_normal()
    while 2 * gap < n:
        gap *= 2
    while 0 < gap < n:
        left, deviation = 0.0, np.sqrt(gap / (2 * n))
        for at in range(gap, n - gap + 1, 2 * gap):
            right = path[at + gap - 1]
            path[at - 1] = (left + right) / 2 + deviation * rng.standard_normal()
            left = right
        at = n - n % (2 * gap) + gap
        if at < n:
            share = gap / (n - at + gap)
            spread = np.sqrt(share * (n - at) / n)
            path[at - 1] = left + share * (path[n - 1] - left) + spread * rng.standard_normal()
        gap //= 2
