"""SciPy's t-tests. Constant data have no variance here, whatever rounding error they carry."""

from typing import NamedTuple

from . import Array, Number, np, require, special, undefined, written
from .lines import is_constant, rounding_of

_NO_RESULT = (
    "the data are constant and show no difference, so the t-test has no result. Give such samples "
    "one of their own first"
)


class Test(NamedTuple):
    statistic: Number
    pvalue: Number


def _t_test(t: Number, df: Number, alternative: str) -> Test:
    if alternative == "two-sided":
        return Test(t, 2 * special.stdtr(df, -abs(t)))
    require(
        alternative in ("less", "greater"),
        "`alternative` must be 'two-sided', 'less' or 'greater'.",
    )
    return Test(t, special.stdtr(df, t if alternative == "less" else -t))


def _sample(a: Array) -> Array:
    require(np.ndim(a) == 1, "a t-test takes 1-D arrays here.")
    return np.asarray(a)


def _of_constants(first: Number, second: Number, rounding: Number) -> Number:
    """The statistic, whose standard error is zero."""
    gap = first * 1.0 - second
    undefined(abs(gap) <= rounding, _NO_RESULT)
    return gap * (np.nan if abs(gap) <= rounding else np.inf)


def _one_sample(a: Array, popmean: Number, rounding: Number, alternative: str) -> Test:
    gap, square = np.mean(a) - popmean, np.var(a, ddof=1) / len(a)
    if is_constant(a, rounding):
        return _t_test(_of_constants(a[0], popmean, rounding), len(a) - 1, alternative)
    return _t_test(gap / np.sqrt(square), len(a) - 1, alternative)


@written("ttest_1samp", "scipy.stats")
def ttest_1samp(a: Array, popmean: Number, *, alternative: str = "two-sided") -> Test:
    a = _sample(a)
    return _one_sample(a, popmean, rounding_of(a), alternative)


@written("ttest_rel", "scipy.stats")
def ttest_rel(a: Array, b: Array, *, alternative: str = "two-sided") -> Test:
    rounding = max(rounding_of(a), rounding_of(b))
    return _one_sample(_sample(np.subtract(a, b)), 0, rounding, alternative)


def _squares(a: Array) -> Number:
    """About the mean. A group of one has none, and can still be pooled."""
    return (len(a) - 1) * np.var(a, ddof=int(len(a) > 1))


@written("ttest_ind", "scipy.stats")
def ttest_ind(
    a: Array, b: Array, *, equal_var: bool = True, alternative: str = "two-sided"
) -> Test:
    a, b = _sample(a), _sample(b)
    m, n, gap = len(a), len(b), np.mean(a) - np.mean(b)
    if equal_var:
        df = m + n - 2.0
        square = (_squares(a) + _squares(b)) / df * (1 / m + 1 / n)
    else:
        u, v = np.var(a, ddof=1) / m, np.var(b, ddof=1) / n
        square = u + v
        with np.errstate():
            df = square**2 / (u**2 / (m - 1) + v**2 / (n - 1))
    rounding = max(rounding_of(a), rounding_of(b))
    if is_constant(a, rounding) and is_constant(b, rounding):
        return _t_test(_of_constants(a[0], b[0], rounding), 1.0, alternative)
    return _t_test(gap / np.sqrt(square), df, alternative)
