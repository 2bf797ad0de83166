"""The distributions of scipy.stats in their standard forms, for one number each."""

from . import Number, cancels, corrected, kind, log_beta_density, log_poisson_mass, np, special
from .inverses import count_point, positive_point
from .placing import Standard, chance
from .special_functions import log_of_beta, xlog1py, xlogy


def _norm_logpdf(x: Number) -> Number:
    return -(x * x) / 2 - np.log(2 * np.pi) / 2


def _t_logpdf(x: Number, df: Number) -> Number:
    if df == np.inf:
        return _norm_logpdf(x)
    log_scale = log_of_beta("t.pdf", df / 2, 0.5)
    return -(df + 1) / 2 * np.log1p(x * x / df) - np.log(df) / 2 - log_scale


def _t_moments(df: Number) -> tuple[Number, Number]:
    if df <= 2:
        return (0.0, np.inf) if df > 1 else (np.inf, np.nan)
    return 0.0, 1 + 2 / (df - 2)


def _gamma_logpdf(x: Number, a: Number) -> Number:
    if x < 0:
        return -np.inf
    if cancels("gamma.pdf and chi2.pdf", a):
        return log_poisson_mass(a - 1, x)
    return xlogy(a - 1, x) - x - special.gammaln(a)


def _gamma_cdf(x: Number, a: Number) -> Number:
    return special.gammainc(a, max(x, 0))


def _gamma_sf(x: Number, a: Number) -> Number:
    return special.gammaincc(a, max(x, 0))


def _gamma_tail(x: Number, is_lower: bool, a: Number) -> Number:
    return special.gammainc(a, x) if is_lower else special.gammaincc(a, x)


def _gamma_point(below: Number, above: Number, a: Number) -> Number:
    return positive_point(_gamma_tail, _gamma_logpdf, below, above, a, (a + 1) ** -0.5, a)


def _uniform_cdf(x: Number) -> Number:
    return min(max(x, 0), 1)


def _beta_logpdf(x: Number, a: Number, b: Number) -> Number:
    if (cancels("beta.pdf", a) | cancels("beta.pdf", b)) and 0 < x < 1:
        return log_beta_density(x, a, b)
    if 0 <= x <= 1:
        return xlogy(a - 1, x) + xlog1py(b - 1, -x) - log_of_beta("beta.pdf", a, b)
    return -np.inf


def _beta_cdf(x: Number, a: Number, b: Number) -> Number:
    return special.betainc(a, b, _uniform_cdf(x))


def _beta_sf(x: Number, a: Number, b: Number) -> Number:
    # Where the density is high, the rounding of 1 - x would show.
    if cancels("beta.sf", b) or (a < 1 and x > 0 and cancels("beta.sf", 1 / x)):
        return special.betaincc(a, b, _uniform_cdf(x))
    return _beta_cdf(1 - x, b, a)


def odds_tail(odds: Number, is_lower: bool, a: Number, b: Number) -> Number:
    """Of x / (1 - x) for a beta variable. The odds have the digits of x at both its ends."""
    x = min(odds, 1) / (1 + odds)
    if odds > 1:
        is_lower, a, b = not is_lower, b, a
    return special.betainc(a, b, x) if is_lower else special.betaincc(a, b, x)


def _odds_logpdf(odds: Number, a: Number, b: Number) -> Number:
    if not 0 <= odds < np.inf:
        return -np.inf
    if odds > 1:
        a, b = b, a
    return _beta_logpdf(min(odds, 1) / (1 + odds), a, b) - 2 * np.log1p(odds)


def _odds_point(below: Number, above: Number, a: Number, b: Number) -> Number:
    spread = np.sqrt(1 / (a + 1) + 1 / (b + 1))
    return positive_point(odds_tail, _odds_logpdf, below, above, a / b, spread, a, b)


def _beta_point(below: Number, above: Number, a: Number, b: Number) -> Number:
    odds = _odds_point(below, above, a, b)
    return 1.0 if odds == np.inf else odds / (1 + odds)


def _f_check(dfn: Number, dfd: Number) -> None:
    if not (0 < dfn < np.inf and 0 < dfd < np.inf):
        raise ValueError("the degrees of freedom must be positive and finite")


def _f_moments(m: Number, n: Number) -> tuple[Number, Number]:
    mean = n / (n - 2) if n > 2 else np.inf
    return mean, 2 * mean * mean * (m + n - 2) / (m * (n - 4)) if n > 4 else np.inf


def _poisson_check(mu: Number) -> None:
    if not mu >= 0:
        raise ValueError("a Poisson mean cannot be negative")


def _poisson_logpmf(k: Number, mu: Number) -> Number:
    if k < 0 or k != np.floor(k):
        return -np.inf
    if cancels("poisson.pmf", mu) and k > 0:
        return log_poisson_mass(k, mu)
    return xlogy(k, mu) - mu - special.gammaln(k + 1)


def _poisson_cdf(k: Number, mu: Number) -> Number:
    return special.gammaincc(np.floor(k) + 1, mu) if k >= 0 else 0.0


def _poisson_sf(k: Number, mu: Number) -> Number:
    return special.gammainc(np.floor(k) + 1, mu) if k >= 0 else 1.0


def _poisson_point(q: Number, is_below: bool, mu: Number) -> Number:
    return count_point(_poisson_cdf, _poisson_sf, np.inf, mu, mu, q, is_below, mu)


def _binom_check(n: Number, p: Number) -> None:
    if n < 0 or corrected("binom", kind(n) == "f" and not (n == np.floor(n) and n < np.inf)):
        raise ValueError("the number of trials must be a whole number, and cannot be negative")
    chance(p)


def binom_logpmf(k: Number, n: Number, p: Number) -> Number:
    if not (0 <= k <= n and k == np.floor(k)):
        return -np.inf
    if not cancels("binom.pmf", n):
        log_scale = special.gammaln(k + 1) + special.gammaln(n - k + 1)
        log_scale -= special.gammaln(k + 1 + (n - k + 1))
        return xlogy(k, p) + xlog1py(n - k, -p) - np.log(n + 1) - log_scale
    if 0 < k < n and 0 < p < 1:
        return log_beta_density(p, k + 1, n - k + 1) - np.log1p(n)
    return xlogy(k, p) + xlog1py(n - k, -p)


def binom_cdf(k: Number, n: Number, p: Number) -> Number:
    if not 0 <= k < n:
        return k >= n
    if cancels("binom.cdf", n):  # which multiplies the rounding of 1 - p
        return special.betaincc(np.floor(k) + 1, n - np.floor(k), p)
    return special.betainc(n - np.floor(k), np.floor(k) + 1, 1 - p)


def binom_sf(k: Number, n: Number, p: Number) -> Number:
    if 0 <= k < n:
        return special.betainc(np.floor(k) + 1, n - np.floor(k), p)
    return k < 0


def _binom_point(q: Number, is_below: bool, n: Number, p: Number) -> Number:
    return count_point(binom_cdf, binom_sf, n, n * p, n * p * (1 - p), q, is_below, n, p)


def _nbinom_check(n: Number, p: Number) -> None:
    if not (0 < n < np.inf and 0 < p <= 1):
        raise ValueError("this distribution needs n > 0 and 0 < p <= 1")


def _nbinom_logpmf(k: Number, n: Number, p: Number) -> Number:
    if not (0 <= k < np.inf and k == np.floor(k)):
        return -np.inf
    return _beta_logpdf(p, n, k + 1) + np.log(p / (n + k))


def _nbinom_cdf(k: Number, n: Number, p: Number) -> Number:
    return special.betainc(n, np.floor(k) + 1, p) if 0 <= k < np.inf else k > 0


def _nbinom_sf(k: Number, n: Number, p: Number) -> Number:
    return special.betaincc(n, np.floor(k) + 1, p) if 0 <= k < np.inf else k < 0


def _nbinom_point(q: Number, is_below: bool, n: Number, p: Number) -> Number:
    mean = n * (1 - p) / p
    return count_point(_nbinom_cdf, _nbinom_sf, np.inf, mean, mean / p, q, is_below, n, p)


DISTRIBUTIONS = {
    "norm": Standard(
        logpdf=_norm_logpdf,
        cdf=lambda x: special.ndtr(x),
        sf=lambda x: special.ndtr(-x),
        ppf=lambda q: special.ndtri(q),
        isf=lambda q: -special.ndtri(q),
        moments=lambda: (0.0, 1.0),
        rvs=lambda rng, size: rng.standard_normal(size),
    ),
    "t": Standard(
        logpdf=_t_logpdf,
        cdf=lambda x, df: special.stdtr(df, x),
        sf=lambda x, df: special.stdtr(df, -x),
        ppf=lambda q, df: special.stdtrit(df, q),
        isf=lambda q, df: -special.stdtrit(df, q),
        moments=_t_moments,
        rvs=lambda rng, size, df: rng.standard_t(df, size),
    ),
    "gamma": Standard(
        logpdf=_gamma_logpdf,
        cdf=_gamma_cdf,
        sf=_gamma_sf,
        ppf=lambda q, a: _gamma_point(q, 1 - q, a),
        isf=lambda q, a: _gamma_point(1 - q, q, a),
        moments=lambda a: (a, a),
        rvs=lambda rng, size, a: rng.standard_gamma(a, size),
    ),
    "chi2": Standard(
        logpdf=lambda x, df: _gamma_logpdf(x / 2, df / 2) - np.log(2),
        cdf=lambda x, df: _gamma_cdf(x / 2, df / 2),
        sf=lambda x, df: _gamma_sf(x / 2, df / 2),
        ppf=lambda q, df: 2 * _gamma_point(q, 1 - q, df / 2),
        isf=lambda q, df: 2 * _gamma_point(1 - q, q, df / 2),
        moments=lambda df: (df, 2 * df),
        rvs=lambda rng, size, df: rng.chisquare(df, size),
    ),
    "expon": Standard(
        logpdf=lambda x: -x if x >= 0 else -np.inf,
        cdf=lambda x: -np.expm1(-max(x, 0)),
        sf=lambda x: np.exp(-max(x, 0)),
        ppf=lambda q: -np.log1p(-q),
        isf=lambda q: -np.log(q),
        moments=lambda: (1.0, 1.0),
        rvs=lambda rng, size: rng.standard_exponential(size),
    ),
    "uniform": Standard(
        logpdf=lambda x: 0.0 if 0 <= x <= 1 else -np.inf,
        cdf=_uniform_cdf,
        sf=lambda x: 1 - _uniform_cdf(x),
        ppf=lambda q: q,
        isf=lambda q: 1 - q,
        moments=lambda: (0.5, 1 / 12),
        rvs=lambda rng, size: rng.random(size),
    ),
    "beta": Standard(
        logpdf=_beta_logpdf,
        cdf=_beta_cdf,
        sf=_beta_sf,
        ppf=lambda q, a, b: _beta_point(q, 1 - q, a, b),
        isf=lambda q, a, b: _beta_point(1 - q, q, a, b),
        moments=lambda a, b: (a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))),
        rvs=lambda rng, size, a, b: rng.beta(a, b, size),
    ),
    "f": Standard(
        check=_f_check,
        logpdf=lambda x, m, n: _odds_logpdf(x * m / n, m / 2, n / 2) + np.log(m / n),
        cdf=lambda x, m, n: odds_tail(max(x, 0) * m / n, True, m / 2, n / 2),
        sf=lambda x, m, n: odds_tail(max(x, 0) * m / n, False, m / 2, n / 2),
        ppf=lambda q, m, n: _odds_point(q, 1 - q, m / 2, n / 2) * n / m,
        isf=lambda q, m, n: _odds_point(1 - q, q, m / 2, n / 2) * n / m,
        moments=_f_moments,
        rvs=lambda rng, size, dfn, dfd: rng.f(dfn, dfd, size),
    ),
    "lognorm": Standard(
        logpdf=lambda x, s: _norm_logpdf(np.log(x) / s) - np.log(s * x) if x > 0 else -np.inf,
        cdf=lambda x, s: special.ndtr(np.log(x) / s) if x > 0 else 0.0,
        sf=lambda x, s: special.ndtr(-np.log(x) / s) if x > 0 else 1.0,
        ppf=lambda q, s: np.exp(s * special.ndtri(q)),
        isf=lambda q, s: np.exp(-s * special.ndtri(q)),
        moments=lambda s: (np.exp(s * s / 2), np.exp(s * s) * np.expm1(s * s)),
        rvs=lambda rng, size, s: np.exp(np.asarray(s) * rng.standard_normal(size)),
    ),
    "poisson": Standard(
        is_count=True,
        check=_poisson_check,
        logpmf=_poisson_logpmf,
        cdf=_poisson_cdf,
        sf=_poisson_sf,
        ppf=lambda q, mu: _poisson_point(q, True, mu),
        isf=lambda q, mu: _poisson_point(q, False, mu),
        moments=lambda mu: (mu, mu),
        rvs=lambda rng, size, mu: rng.poisson(mu, size),
    ),
    "binom": Standard(
        is_count=True,
        check=_binom_check,
        logpmf=binom_logpmf,
        cdf=binom_cdf,
        sf=binom_sf,
        ppf=lambda q, n, p: _binom_point(q, True, n, p),
        isf=lambda q, n, p: _binom_point(q, False, n, p),
        moments=lambda n, p: (n * p, n * p * (1 - p)),
        rvs=lambda rng, size, n, p: rng.binomial(n, p, size),
    ),
    "nbinom": Standard(
        is_count=True,
        check=_nbinom_check,
        logpmf=_nbinom_logpmf,
        cdf=_nbinom_cdf,
        sf=_nbinom_sf,
        ppf=lambda q, n, p: _nbinom_point(q, True, n, p),
        isf=lambda q, n, p: _nbinom_point(q, False, n, p),
        moments=lambda n, p: (n * (1 - p) / p, n * (1 - p) / p**2),
        rvs=lambda rng, size, n, p: rng.negative_binomial(n, p, size),
    ),
}
