"""The commonest parts of scipy.special and scipy.stats. SciPy itself is not needed."""

from typing import NamedTuple

import numpy as np

from settled.translator.library.registry import written
from settled.translator.library.written import Array, Number
from settled.translator.typing.values import Library

ndtr: Array = Library("scipy.special.ndtr")
ndtri: Array = Library("scipy.special.ndtri")
stdtr: Array = Library("scipy.special.stdtr")
stdtrit: Array = Library("scipy.special.stdtrit")
gammainc: Array = Library("scipy.special.gammainc")
gammaincc: Array = Library("scipy.special.gammaincc")


@written("expit", "scipy.special")
def expit(x: Number, /) -> Number:
    return 1 / (1 + np.exp(np.negative(x)))


@written("logit", "scipy.special")
def logit(p: Number, /) -> Number:
    return np.log(np.divide(p, np.subtract(1, p)))


@written("logsumexp", "scipy.special")
def logsumexp(a: Array) -> Number:
    greatest = np.max(a)
    return (
        greatest + np.log(np.sum(np.exp(np.subtract(a, greatest))))
        if np.isfinite(greatest)
        else greatest
    )


def _standard(x: Number, loc: Number, scale: Number) -> Number:
    if np.any(np.less_equal(scale, 0)):
        raise ValueError("a scale must be positive")
    return np.subtract(x, loc) / scale


@written("cdf", "scipy.stats.norm")
def normal_cdf(x: Number, loc: Number = 0, scale: Number = 1) -> Number:
    return ndtr(_standard(x, loc, scale))


@written("sf", "scipy.stats.norm")
def normal_sf(x: Number, loc: Number = 0, scale: Number = 1) -> Number:
    return ndtr(-_standard(x, loc, scale))


@written("ppf", "scipy.stats.norm")
def normal_ppf(q: Number, loc: Number = 0, scale: Number = 1) -> Number:
    return loc + scale * ndtri(q)


@written("isf", "scipy.stats.norm")
def normal_isf(q: Number, loc: Number = 0, scale: Number = 1) -> Number:
    return loc - scale * ndtri(q)


@written("logpdf", "scipy.stats.norm")
def normal_logpdf(x: Number, loc: Number = 0, scale: Number = 1) -> Number:
    return -(_standard(x, loc, scale) ** 2) / 2 - np.log(scale * np.sqrt(2 * np.pi))


@written("pdf", "scipy.stats.norm")
def normal_pdf(x: Number, loc: Number = 0, scale: Number = 1) -> Number:
    return np.exp(normal_logpdf(x, loc, scale))


@written("cdf", "scipy.stats.t")
def t_cdf(x: Number, df: Number) -> Number:
    return stdtr(df, x)


@written("sf", "scipy.stats.t")
def t_sf(x: Number, df: Number) -> Number:
    return stdtr(df, np.negative(x))


@written("ppf", "scipy.stats.t")
def t_ppf(q: Number, df: Number) -> Number:
    return stdtrit(df, q)


@written("isf", "scipy.stats.t")
def t_isf(q: Number, df: Number) -> Number:
    return -stdtrit(df, q)


@written("cdf", "scipy.stats.chi2")
def chi2_cdf(x: Number, df: Number) -> Number:
    return gammainc(df / 2, np.maximum(x, 0) / 2)


@written("sf", "scipy.stats.chi2")
def chi2_sf(x: Number, df: Number) -> Number:
    return gammaincc(df / 2, np.maximum(x, 0) / 2)


class Test(NamedTuple):
    statistic: Number
    pvalue: Number


def _t_test(t: Number, df: Number, alternative: str) -> Test:
    if alternative == "two-sided":
        return Test(t, 2 * stdtr(df, -abs(t)))
    if alternative not in ("less", "greater"):
        raise ValueError("`alternative` is 'two-sided', 'less' or 'greater'")
    return Test(t, stdtr(df, t if alternative == "less" else -t))


def _count(a: Array) -> int:
    if np.ndim(a) != 1:
        raise ValueError("a t-test takes 1-D arrays")
    return len(a)


@written("ttest_1samp", "scipy.stats")
def ttest_1samp(a: Array, popmean: Number, *, alternative: str = "two-sided") -> Test:
    t = (np.mean(a) - popmean) / np.sqrt(np.var(a, ddof=1) / _count(a))
    return _t_test(t, len(a) - 1, alternative)


@written("ttest_rel", "scipy.stats")
def ttest_rel(a: Array, b: Array, *, alternative: str = "two-sided") -> Test:
    return ttest_1samp(np.subtract(a, b), 0, alternative=alternative)


@written("ttest_ind", "scipy.stats")
def ttest_ind(
    a: Array, b: Array, *, equal_var: bool = True, alternative: str = "two-sided"
) -> Test:
    m, n, u, v = _count(a), _count(b), np.var(a, ddof=1), np.var(b, ddof=1)
    if equal_var:
        df = m + n - 2.0
        square = ((m - 1) * u + (n - 1) * v) / df * (1 / m + 1 / n)
    else:
        square = u / m + v / n
        df = square**2 / ((u / m) ** 2 / (m - 1) + (v / n) ** 2 / (n - 1))
    return _t_test((np.mean(a) - np.mean(b)) / np.sqrt(square), df, alternative)
