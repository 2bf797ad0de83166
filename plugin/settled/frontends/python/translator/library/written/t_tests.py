"""SciPy's t-tests. Constant data have no variance here, whatever rounding error they carry."""

from . import Array, Number, Result, extended, np, special, undefined, written
from .lines import is_constant, rounding_of
from .testing import Interval, Test, interval, sample, students_p

_NO_RESULT = (
    "the data are constant and show no difference, so the t-test has no result. Give such samples "
    "one of their own first"
)


def _t_test(t: Number, df: Number, alternative: str) -> Test:
    return Test(t, students_p(t, df, alternative))


def _interval(centre: Number, square: Number, df: Number, sides: str, level: Number) -> Interval:
    return interval(special.stdtrit, centre, np.sqrt(square), sides, level, df)


def _of_constants(first: Number, second: Number, rounding: Number) -> Number:
    """The statistic, whose standard error is zero."""
    gap = first * 1.0 - second
    undefined(abs(gap) <= rounding, _NO_RESULT)
    return gap * (np.nan if abs(gap) <= rounding else np.inf)


def _one_sample(a: Array, popmean: Number, rounding: Number, alternative: str) -> Result:
    centre, square, df = np.mean(a), np.var(a, ddof=1) / len(a), len(a) - 1
    if is_constant(a, rounding):
        test = _t_test(_of_constants(a[0], popmean, rounding), df, alternative)
    else:
        test = _t_test((centre - popmean) / np.sqrt(square), df, alternative)
    return extended(test, _interval, centre, square, df, alternative, df=np.add(df, 0))


@written("ttest_1samp", "scipy.stats")
def ttest_1samp(a: Array, popmean: Number, *, alternative: str = "two-sided") -> Result:
    a = sample(a)
    return _one_sample(a, popmean, rounding_of(a), alternative)


@written("ttest_rel", "scipy.stats")
def ttest_rel(a: Array, b: Array, *, alternative: str = "two-sided") -> Result:
    rounding = max(rounding_of(a), rounding_of(b))
    return _one_sample(sample(np.subtract(a, b)), 0, rounding, alternative)


def _squares(a: Array) -> Number:
    """About the mean. A group of one has none, and can still be pooled."""
    return (len(a) - 1) * np.var(a, ddof=int(len(a) > 1))


@written("ttest_ind", "scipy.stats")
def ttest_ind(
    a: Array, b: Array, *, equal_var: bool = True, alternative: str = "two-sided"
) -> Result:
    a, b = sample(a), sample(b)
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
        test = _t_test(_of_constants(a[0], b[0], rounding), 1.0, alternative)
    else:
        test = _t_test(gap / np.sqrt(square), df, alternative)
    df = np.where(df != df, 1.0, df)  # as SciPy has it, where Welch's formula has no value
    return extended(test, _interval, gap, square, df, alternative, df=df)
