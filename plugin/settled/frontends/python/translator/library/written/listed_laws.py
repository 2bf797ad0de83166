"""`rv_discrete(values=(xk, pk))`. Its methods take the sorted values, and their chances."""

from . import Array, Number, Rng, flat, mapped, np, require, stored


def in_order(xk: Array, pk: Array) -> tuple[Array, Array]:
    require(np.shape(xk) == np.shape(pk), "`xk` and `pk` must have the same shape.")
    order = np.argsort(flat(xk))
    values, chances = stored(flat(xk)[order]), stored(flat(pk)[order])
    if np.any(chances < 0) or not np.isclose(chances.sum(), 1):
        raise ValueError("`pk` must be probabilities whose sum is 1")
    if np.any(values[1:] == values[:-1]):
        raise ValueError("`xk` cannot have a value twice")
    return values, chances


def rvs(xk: Array, pk: Array, rng: Rng, size: Array) -> Array:
    def point(q: Number) -> Number:
        below = 0.0
        for i in range(len(pk)):
            below += pk[i]
            if below >= q:
                return xk[i]
        return xk[0]  # as in SciPy, where the sum falls short of 1

    return np.multiply(mapped(point, rng.random(size)), np.int64(1))


def pmf(xk: Array, pk: Array, k: Array) -> Array:
    return mapped(lambda x: min(np.sum(pk * (xk == x)), 1.0) if x == x else np.nan, k)


def cdf(xk: Array, pk: Array, k: Array) -> Array:
    def at(x: Number) -> Number:
        return 1.0 if x >= xk[-1] else min(np.sum(pk * (xk <= x)), 1.0) if x == x else np.nan

    return mapped(at, k)


def mean(xk: Array, pk: Array) -> Number:
    return np.sum(xk * 1.0 * pk)
