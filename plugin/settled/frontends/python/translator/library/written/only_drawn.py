"""The distributions of scipy.stats that have only `rvs` here, in their standard forms."""

from functools import partial

from . import Array, Number, Rng, mapped, np, special
from .closed_forms import inverted_exponential
from .placing import Standard


def _left_to_rng(*shapes: Number) -> None:
    """The draw itself checks these."""


def _whole(*shapes: Number) -> None:
    for shape in shapes:
        if shape % 1 != 0:
            raise ValueError("this distribution's shapes must be whole numbers")


def _positive_and_ordered(a: Number, b: Number) -> None:
    if not 0 < a < b:
        raise ValueError("this distribution needs 0 < a < b")


def _loguniform(rng: Rng, size: Array, a: Array, b: Array) -> Array:
    return np.exp(np.log(a) + rng.random(size) * (np.log(b) - np.log(a)))


def _loggamma(rng: Rng, size: Array, c: Array) -> Array:
    return np.log(rng.standard_gamma(np.add(c, 1), size)) + np.divide(np.log(rng.random(size)), c)


def _ordered(a: Number, b: Number) -> None:
    if not a < b:
        raise ValueError("this distribution needs a < b")


def _truncated_point(q: Number, a: Number, b: Number) -> Number:
    """From the smaller of the normal law's tails, which has its digits."""
    q, a, b = np.float64(q), np.float64(a), np.float64(b)
    below = (1 - q) * special.ndtr(a) + q * special.ndtr(b)
    above = (1 - q) * special.ndtr(-a) + q * special.ndtr(-b)
    if a > 35 or b < -35:
        raise ValueError("truncnorm must reach to within 35 standard deviations of `loc` here")
    point = special.ndtri(below) if below < above else -special.ndtri(above)
    return float(min(max(point, a), b))


def _hypergeom(rng: Rng, size: Array, M: Array, n: Array, N: Array) -> Array:
    return rng.hypergeometric(n, np.subtract(M, n), N, size)


_count = partial(Standard, is_count=True)

ONLY_DRAWN = {
    "chi": Standard(lambda rng, size, df: np.sqrt(rng.chisquare(df, size))),
    "erlang": Standard(lambda rng, size, a: rng.standard_gamma(a, size)),
    "gumbel_l": Standard(lambda rng, size: np.log(inverted_exponential(rng, size))),
    "halfnorm": Standard(lambda rng, size: np.abs(rng.standard_normal(size))),
    "invgauss": Standard(lambda rng, size, mu: rng.wald(mu, 1.0, size)),
    "loggamma": Standard(_loggamma),
    "loguniform": Standard(_loguniform, check=_positive_and_ordered),
    "lomax": Standard(lambda rng, size, c: np.expm1(np.divide(inverted_exponential(rng, size), c))),
    "ncf": Standard(
        lambda rng, size, dfn, dfd, nc: rng.noncentral_f(dfn, dfd, nc, size), check=_left_to_rng
    ),
    "ncx2": Standard(
        lambda rng, size, df, nc: rng.noncentral_chisquare(df, nc, size), check=_left_to_rng
    ),
    "powerlaw": Standard(lambda rng, size, a: np.power(rng.random(size), np.divide(1.0, a))),
    "rayleigh": Standard(lambda rng, size: np.sqrt(rng.chisquare(2, size))),
    "truncnorm": Standard(
        lambda rng, size, a, b: mapped(_truncated_point, rng.random(size), a, b), check=_ordered
    ),
    "vonmises": Standard(
        lambda rng, size, kappa: rng.vonmises(0.0, kappa, size), check=_left_to_rng, is_angle=True
    ),
    "wald": Standard(lambda rng, size: rng.wald(1.0, 1.0, size)),
    "bernoulli": _count(lambda rng, size, p: rng.binomial(1, p, size), check=_left_to_rng),
    "geom": _count(lambda rng, size, p: rng.geometric(p, size)),
    "hypergeom": _count(_hypergeom, check=_whole),
    "logser": _count(lambda rng, size, p: rng.logseries(p, size)),
    "randint": _count(lambda rng, size, low, high: rng.integers(low, high, size), check=_whole),
    "zipf": _count(lambda rng, size, a: rng.zipf(a, size)),
}
