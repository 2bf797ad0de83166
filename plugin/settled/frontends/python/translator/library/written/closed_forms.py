"""More distributions of scipy.stats in their standard forms. Their points are short formulas."""

from . import Array, Number, Rng, np, special
from .placing import Standard, chance
from .special_functions import xlogy


def inverted_exponential(rng: Rng, size: Array) -> Array:
    """SciPy inverts a uniform draw for several laws that NumPy has: see Standard."""
    return -np.log1p(-rng.random(size))


def _cauchy_ppf(q: Number) -> Number:
    if 0.25 < q < 0.75:
        return np.tan(np.pi * (q - 0.5))
    return np.sign(q - 0.5) / np.tan(np.pi * min(q, 1 - q))


def _laplace_cdf(x: Number) -> Number:
    return np.exp(x) / 2 if x < 0 else 1 - np.exp(-x) / 2


def _laplace_ppf(q: Number) -> Number:
    return np.log(2 * q) if q <= 0.5 else -np.log(2 * (1 - q))


def _logistic_cdf(x: Number) -> Number:
    return np.exp(min(x, 0)) / (1 + np.exp(-abs(x)))


def _gumbel_depth(x: Number) -> Number:
    with np.errstate():
        return np.exp(-x)


def _weibull_depth(x: Number, c: Number) -> Number:
    with np.errstate():
        return np.power(max(x, 0.0), c)


def _weibull_logpdf(x: Number, c: Number) -> Number:
    if not 0 <= x < np.inf:
        return -np.inf
    return np.log(c) + xlogy(c - 1, x) - _weibull_depth(x, c)


def _weibull_moments(c: Number) -> tuple[Number, Number]:
    mean = special.gamma(1 + 1 / c)
    return mean, special.gamma(1 + 2 / c) - mean * mean


def _pareto_moments(b: Number) -> tuple[Number, Number]:
    return b / (b - 1) if b > 1 else np.inf, b / (b - 2) / (b - 1) ** 2 if b > 2 else np.inf


def _triang_logpdf(x: Number, c: Number) -> Number:
    if not 0 <= x <= 1:
        return -np.inf
    return xlogy(1, 2 * (1.0 if x == c else x / c if x < c else (1 - x) / (1 - c)))


def _triang_cdf(x: Number, c: Number) -> Number:
    if not 0 < x < 1:
        return x >= 1
    return x * x / c if x < c else c + (x - c) * (2 - x - c) / (1 - c)


def _triang_ppf(q: Number, c: Number) -> Number:
    return np.sqrt(c * q) if q <= c else (c + q - c * q) / (1 + np.sqrt((1 - c) * (1 - q)))


CLOSED_FORMS = {
    "cauchy": Standard(
        logpdf=lambda x: -np.log(np.pi) - 2 * np.log(np.hypot(1, x)),
        cdf=lambda x: np.arctan2(1, -x) / np.pi,
        sf=lambda x: np.arctan2(1, x) / np.pi,
        ppf=_cauchy_ppf,
        isf=lambda q: -_cauchy_ppf(q),
        moments=lambda: (np.nan, np.nan),
        rvs=lambda rng, size: np.tan(np.pi * (rng.random(size) - 0.5)),
    ),
    "laplace": Standard(
        logpdf=lambda x: -abs(x) - np.log(2),
        cdf=_laplace_cdf,
        sf=lambda x: _laplace_cdf(-x),
        ppf=_laplace_ppf,
        isf=lambda q: -_laplace_ppf(q),
        moments=lambda: (0.0, 2.0),
        rvs=lambda rng, size: rng.laplace(size=size),
    ),
    "logistic": Standard(
        logpdf=lambda x: -abs(x) - 2 * np.log1p(np.exp(-abs(x))),
        cdf=_logistic_cdf,
        sf=lambda x: _logistic_cdf(-x),
        ppf=lambda q: special.logit(q),
        isf=lambda q: -special.logit(q),
        moments=lambda: (0.0, np.pi**2 / 3),
        rvs=lambda rng, size: rng.logistic(size=size),
    ),
    "gumbel_r": Standard(
        logpdf=lambda x: -x - _gumbel_depth(x),
        cdf=lambda x: np.exp(-_gumbel_depth(x)),
        sf=lambda x: -np.expm1(-_gumbel_depth(x)),
        ppf=lambda q: -np.log(-np.log(q)),
        isf=lambda q: -np.log(-np.log1p(-q)),
        moments=lambda: (np.euler_gamma, np.pi**2 / 6),
        rvs=lambda rng, size: -np.log(-np.log(rng.random(size))),
    ),
    "weibull_min": Standard(
        logpdf=_weibull_logpdf,
        cdf=lambda x, c: -np.expm1(-_weibull_depth(x, c)),
        sf=lambda x, c: np.exp(-_weibull_depth(x, c)),
        ppf=lambda q, c: np.power(-np.log1p(-q), 1 / c),
        isf=lambda q, c: np.power(-np.log(q), 1 / c),
        moments=_weibull_moments,
        rvs=lambda rng, size, c: np.power(inverted_exponential(rng, size), np.divide(1.0, c)),
    ),
    "pareto": Standard(
        logpdf=lambda x, b: np.log(b) - (b + 1) * np.log(x) if x >= 1 else -np.inf,
        cdf=lambda x, b: -np.expm1(-b * np.log(max(x, 1))),
        sf=lambda x, b: np.power(max(x, 1.0), -b),
        ppf=lambda q, b: np.power(1 - q, -1 / b),
        isf=lambda q, b: np.power(q, -1 / b),
        moments=_pareto_moments,
        rvs=lambda rng, size, b: np.power(1 - rng.random(size), np.divide(-1.0, b)),
    ),
    "triang": Standard(
        check=chance,
        logpdf=_triang_logpdf,
        cdf=_triang_cdf,
        sf=lambda x, c: _triang_cdf(1 - x, 1 - c),
        ppf=_triang_ppf,
        isf=lambda q, c: 1 - _triang_ppf(q, 1 - c),
        moments=lambda c: ((c + 1) / 3, (1 - c + c * c) / 18),
        rvs=lambda rng, size, c: rng.triangular(0, c, 1, size),
    ),
}
