"""The distributions of scipy.stats in their standard forms, for one number each.

Shapes must be positive, unless the law has a `check` of its own. A replay runs SciPy's own `rvs`,
so each one here asks `rng` for what SciPy's does.
"""

from . import (
    Array,
    Function,
    Number,
    Rng,
    betainc,
    betaincc,
    cancels,
    corrected,
    gammainc,
    gammaincc,
    gammaln,
    kind,
    log_beta_density,
    log_poisson_mass,
    mapped,
    ndtr,
    ndtri,
    np,
    stdtr,
    stdtrit,
    undefined,
)
from .formulas import log_of_beta, xlog1py, xlogy

NAMES = "norm t chi2 expon uniform gamma beta lognorm poisson binom"


def _positive(x: Number) -> Number:
    if not x > 0:
        raise ValueError("a distribution's scale and shape must be positive")
    return x


def all_positive(*shapes: Number) -> None:
    for shape in shapes:
        _positive(shape)


def at_each(check: Function, located: Function, standard: Function, *given: Array) -> Array:
    def at(x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
        check(*shapes)
        return located(standard, x, loc, scale, *shapes)

    return mapped(at, *given)


def probability(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    standard = (x - loc) / _positive(scale)
    return standard if standard != standard else form(standard, *shapes) * 1.0


def log_density(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return probability(form, x, loc, scale, *shapes) - np.log(scale)


def density(form: Function, x: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    return np.exp(probability(form, x, loc, scale, *shapes)) / scale


def point(form: Function, q: Number, loc: Number, scale: Number, *shapes: Number) -> Number:
    with np.errstate():
        standard = form(_chance(q) * 1.0, *shapes)
    undefined(standard != standard, "this distribution has no such point")
    return loc + _positive(scale) * standard


def _broadcast(total: Array, *others: Array) -> Array:
    return _broadcast(np.add(total, others[0]), *others[1:]) if others else total


def _all_zero(scale: Array) -> Number:
    return scale == 0 if np.isscalar(scale) else not np.any(scale)


def variates(
    check: Function, form: Function, rng: Rng, size: Array, loc: Array, scale: Array, *shapes: Array
) -> Array:
    def is_valid(scale: Number, *shapes: Number) -> bool:
        check(*shapes)
        if not scale >= 0:
            raise ValueError("a distribution's scale cannot be negative")
        return True

    mapped(is_valid, scale, *shapes)
    if size is None and np.ndim(_broadcast(loc, scale, *shapes)) > 0:
        size = np.shape(_broadcast(loc, scale, *shapes))
    if _all_zero(scale):  # SciPy then draws nothing
        standard = 0.0 if size is None else np.zeros(size)
    else:
        standard = form(rng, size, *shapes)
    drawn = np.add(np.multiply(standard, scale), loc)
    is_count = kind(standard) != "f"
    return drawn.astype(int) if corrected("rvs", is_count and kind(drawn) == "f") else drawn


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
    if df == np.inf:
        return norm_logpdf(x)
    log_scale = log_of_beta("t.pdf", df / 2, 0.5)
    return -(df + 1) / 2 * np.log1p(x * x / df) - np.log(df) / 2 - log_scale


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
    if x < 0:
        return -np.inf
    if cancels("gamma.pdf and chi2.pdf", a):
        return log_poisson_mass(a - 1, x)
    return xlogy(a - 1, x) - x - gammaln(a)


def gamma_cdf(x: Number, a: Number) -> Number:
    return gammainc(a, max(x, 0))


def gamma_sf(x: Number, a: Number) -> Number:
    return gammaincc(a, max(x, 0))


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
    if (cancels("beta.pdf", a) | cancels("beta.pdf", b)) and 0 < x < 1:
        return log_beta_density(x, a, b)
    if 0 <= x <= 1:
        return xlogy(a - 1, x) + xlog1py(b - 1, -x) - log_of_beta("beta.pdf", a, b)
    return -np.inf


def beta_cdf(x: Number, a: Number, b: Number) -> Number:
    return betainc(a, b, uniform_cdf(x))


def beta_sf(x: Number, a: Number, b: Number) -> Number:
    # Where the density is high, the rounding of 1 - x would show.
    if cancels("beta.sf", b) or (a < 1 and x > 0 and cancels("beta.sf", 1 / x)):
        return betaincc(a, b, uniform_cdf(x))
    return beta_cdf(1 - x, b, a)


def beta_rvs(rng: Rng, size: Array, a: Number, b: Number) -> Number:
    return rng.beta(a, b, size)


def lognorm_logpdf(x: Number, s: Number) -> Number:
    return norm_logpdf(np.log(x) / s) - np.log(s * x) if x > 0 else -np.inf


def lognorm_cdf(x: Number, s: Number) -> Number:
    return ndtr(np.log(x) / s) if x > 0 else 0.0


def lognorm_sf(x: Number, s: Number) -> Number:
    return ndtr(-np.log(x) / s) if x > 0 else 1.0


def lognorm_ppf(q: Number, s: Number) -> Number:
    return np.exp(s * ndtri(q))


def lognorm_isf(q: Number, s: Number) -> Number:
    return np.exp(-s * ndtri(q))


def lognorm_rvs(rng: Rng, size: Array, s: Number) -> Number:
    return np.exp(np.asarray(s) * rng.standard_normal(size))


def poisson_check(mu: Number) -> None:
    if not mu >= 0:
        raise ValueError("a Poisson mean cannot be negative")


def poisson_logpmf(k: Number, mu: Number) -> Number:
    if k < 0 or k != np.floor(k):
        return -np.inf
    if cancels("poisson.pmf", mu) and k > 0:
        return log_poisson_mass(k, mu)
    return xlogy(k, mu) - mu - gammaln(k + 1)


def poisson_cdf(k: Number, mu: Number) -> Number:
    return gammaincc(np.floor(k) + 1, mu) if k >= 0 else 0.0


def poisson_sf(k: Number, mu: Number) -> Number:
    return gammainc(np.floor(k) + 1, mu) if k >= 0 else 1.0


def poisson_rvs(rng: Rng, size: Array, mu: Number) -> Number:
    return rng.poisson(mu, size)


def binom_check(n: Number, p: Number) -> None:
    if n < 0 or corrected("binom", kind(n) == "f" and not (n == np.floor(n) and n < np.inf)):
        raise ValueError("the number of trials must be a whole number, and cannot be negative")
    _chance(p)


def binom_logpmf(k: Number, n: Number, p: Number) -> Number:
    if not (0 <= k <= n and k == np.floor(k)):
        return -np.inf
    if not cancels("binom.pmf", n):
        log_scale = gammaln(k + 1) + gammaln(n - k + 1) - gammaln(k + 1 + (n - k + 1))
        return xlogy(k, p) + xlog1py(n - k, -p) - np.log(n + 1) - log_scale
    if 0 < k < n and 0 < p < 1:
        return log_beta_density(p, k + 1, n - k + 1) - np.log1p(n)
    return xlogy(k, p) + xlog1py(n - k, -p)


def binom_cdf(k: Number, n: Number, p: Number) -> Number:
    if not 0 <= k < n:
        return k >= n
    if cancels("binom.cdf", n):  # which multiplies the rounding of 1 - p
        return betaincc(np.floor(k) + 1, n - np.floor(k), p)
    return betainc(n - np.floor(k), np.floor(k) + 1, 1 - p)


def binom_sf(k: Number, n: Number, p: Number) -> Number:
    if 0 <= k < n:
        return betainc(np.floor(k) + 1, n - np.floor(k), p)
    return k < 0


def binom_rvs(rng: Rng, size: Array, n: Number, p: Number) -> Number:
    return rng.binomial(n, p, size)
