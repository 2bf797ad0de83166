"""The distributions of scipy.stats in their standard forms, for one number each.

A replay runs SciPy's own `rvs`, so each one here asks `rng` for what SciPy's does.
"""

from settled.translator.library.written import (
    Array,
    Function,
    Number,
    Rng,
    betainc,
    gammainc,
    gammaincc,
    gammaln,
    mapped,
    ndtr,
    ndtri,
    np,
    stdtr,
    stdtrit,
)
from settled.translator.library.written.formulas import betaln, xlog1py, xlogy

NAMES = "norm t chi2 expon uniform gamma beta lognorm poisson binom"


def _positive(x: Number) -> Number:
    if not x > 0:
        raise ValueError("a distribution's scale and shape must be positive")
    return x


def at_each(located: Function, standard: Function, *given: Array) -> Array:
    return mapped(lambda *numbers: located(standard, *numbers), *given)


def probability(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    if x != x:
        return x * 1.0
    return form((x - loc) / _positive(scale), *shapes) * 1.0


def log_density(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return probability(form, x, loc, scale, *shapes) - np.log(scale)


def density(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return np.exp(probability(form, x, loc, scale, *shapes)) / scale


def point(form: Function, q: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    with np.errstate():
        standard = form(_chance(q) * 1.0, *shapes)
    if standard != standard:
        raise ValueError("a distribution's shape must be positive")
    return loc + _positive(scale) * standard


def _broadcast(total: Array, *others: Array) -> Array:
    return _broadcast(np.add(total, others[0]), *others[1:]) if others else total


def variates(
    form: Function, rng: Rng, size: Array, loc: Array, scale: Array, *shapes: Array
) -> Array:
    mapped(_positive, scale)
    if size is None and np.ndim(_broadcast(loc, scale, *shapes)) > 0:
        size = np.shape(_broadcast(loc, scale, *shapes))
    return np.add(np.multiply(form(rng, size, *shapes), scale), loc)


def _mean(mu: Number) -> Number:
    if not mu >= 0:
        raise ValueError("a Poisson mean cannot be negative")
    return mu


def _chance(p: Number) -> Number:
    if not 0 <= p <= 1:
        raise ValueError("a probability must be from 0 to 1")
    return p


def norm_logpdf(x: Number) -> Number:
    return -(x * x) / 2 - np.log(2 * np.pi) / 2


def norm_cdf(x: Number) -> Number:
    return ndtr(x)


def norm_sf(x: Number) -> Number:
    return ndtr(-x)


def norm_ppf(q: Number) -> Number:
    return ndtri(q)


def norm_isf(q: Number) -> Number:
    return -ndtri(q)


def norm_rvs(rng: Rng, size: Array) -> Number:
    return rng.standard_normal(size)


def t_logpdf(x: Number, df: Number) -> Number:
    return -(df + 1) / 2 * np.log1p(x * x / _positive(df)) - np.log(df) / 2 - betaln(df / 2, 0.5)


def t_cdf(x: Number, df: Number) -> Number:
    return stdtr(df, x)


def t_sf(x: Number, df: Number) -> Number:
    return stdtr(df, -x)


def t_ppf(q: Number, df: Number) -> Number:
    return stdtrit(df, q)


def t_isf(q: Number, df: Number) -> Number:
    return -stdtrit(df, q)


def t_rvs(rng: Rng, size: Array, df: Number) -> Number:
    return rng.standard_t(df, size)


def gamma_logpdf(x: Number, a: Number) -> Number:
    return xlogy(_positive(a) - 1, x) - x - gammaln(a) if x >= 0 else -np.inf


def gamma_cdf(x: Number, a: Number) -> Number:
    return gammainc(_positive(a), max(x, 0))


def gamma_sf(x: Number, a: Number) -> Number:
    return gammaincc(_positive(a), max(x, 0))


def gamma_rvs(rng: Rng, size: Array, a: Number) -> Number:
    return rng.standard_gamma(a, size)


def chi2_logpdf(x: Number, df: Number) -> Number:
    return gamma_logpdf(x / 2, df / 2) - np.log(2)


def chi2_cdf(x: Number, df: Number) -> Number:
    return gamma_cdf(x / 2, df / 2)


def chi2_sf(x: Number, df: Number) -> Number:
    return gamma_sf(x / 2, df / 2)


def chi2_rvs(rng: Rng, size: Array, df: Number) -> Number:
    return rng.chisquare(df, size)


def expon_logpdf(x: Number) -> Number:
    return -x if x >= 0 else -np.inf


def expon_cdf(x: Number) -> Number:
    return -np.expm1(-max(x, 0))


def expon_sf(x: Number) -> Number:
    return np.exp(-max(x, 0))


def expon_ppf(q: Number) -> Number:
    return -np.log1p(-q)


def expon_isf(q: Number) -> Number:
    return -np.log(q)


def expon_rvs(rng: Rng, size: Array) -> Number:
    return rng.standard_exponential(size)


def uniform_logpdf(x: Number) -> Number:
    return 0.0 if 0 <= x <= 1 else -np.inf


def uniform_cdf(x: Number) -> Number:
    return min(max(x, 0), 1)


def uniform_sf(x: Number) -> Number:
    return 1 - uniform_cdf(x)


def uniform_ppf(q: Number) -> Number:
    return q


def uniform_isf(q: Number) -> Number:
    return 1 - q


def uniform_rvs(rng: Rng, size: Array) -> Number:
    return rng.random(size)


def beta_logpdf(x: Number, a: Number, b: Number) -> Number:
    if 0 <= x <= 1:
        return xlogy(_positive(a) - 1, x) + xlog1py(_positive(b) - 1, -x) - betaln(a, b)
    return -np.inf


def beta_cdf(x: Number, a: Number, b: Number) -> Number:
    return betainc(_positive(a), _positive(b), uniform_cdf(x))


def beta_sf(x: Number, a: Number, b: Number) -> Number:
    return beta_cdf(1 - x, b, a)


def beta_rvs(rng: Rng, size: Array, a: Number, b: Number) -> Number:
    return rng.beta(a, b, size)


def lognorm_logpdf(x: Number, s: Number) -> Number:
    return norm_logpdf(np.log(x) / _positive(s)) - np.log(s * x) if x > 0 else -np.inf


def lognorm_cdf(x: Number, s: Number) -> Number:
    return ndtr(np.log(x) / _positive(s)) if x > 0 else 0.0


def lognorm_sf(x: Number, s: Number) -> Number:
    return ndtr(-np.log(x) / _positive(s)) if x > 0 else 1.0


def lognorm_ppf(q: Number, s: Number) -> Number:
    return np.exp(_positive(s) * ndtri(q))


def lognorm_isf(q: Number, s: Number) -> Number:
    return np.exp(-_positive(s) * ndtri(q))


def lognorm_rvs(rng: Rng, size: Array, s: Number) -> Number:
    return np.exp(mapped(_positive, s) * rng.standard_normal(size))


def poisson_logpmf(k: Number, mu: Number) -> Number:
    if k >= 0 and k == np.floor(k):
        return xlogy(k, _mean(mu)) - mu - gammaln(k + 1)
    return -np.inf


def poisson_cdf(k: Number, mu: Number) -> Number:
    return gammaincc(np.floor(k) + 1, _mean(mu)) if k >= 0 else 0.0


def poisson_sf(k: Number, mu: Number) -> Number:
    return gammainc(np.floor(k) + 1, _mean(mu)) if k >= 0 else 1.0


def poisson_rvs(rng: Rng, size: Array, mu: Number) -> Number:
    return rng.poisson(mu, size)


def binom_logpmf(k: Number, n: Number, p: Number) -> Number:
    if 0 <= k <= n and k == np.floor(k):
        return xlogy(k, _chance(p)) + xlog1py(n - k, -p) - np.log(n + 1) - betaln(k + 1, n - k + 1)
    return -np.inf


def binom_cdf(k: Number, n: Number, p: Number) -> Number:
    if 0 <= k < n:
        return betainc(n - np.floor(k), np.floor(k) + 1, 1 - _chance(p))
    return k >= n


def binom_sf(k: Number, n: Number, p: Number) -> Number:
    if 0 <= k < n:
        return betainc(np.floor(k) + 1, n - np.floor(k), _chance(p))
    return k < 0


def binom_rvs(rng: Rng, size: Array, n: Number, p: Number) -> Number:
    return rng.binomial(n, p, size)
