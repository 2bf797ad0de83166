"""The covariances and correlations of samples, and the line through them."""

from typing import NamedTuple

from . import (
    Array,
    Number,
    Real,
    Result,
    Whole,
    along,
    extended,
    fixed,
    np,
    require,
    special,
    stored,
    undefined,
    written,
)
from .lines import centre_of, is_constant, rounding_of
from .ranks import rankdata
from .testing import Interval, Test, interval, sample, students_p

_NO_CORRELATION = (
    "a variable's data are constant, so it has no correlation. Give such samples a result of "
    "their own first"
)


def _variables(data: Array, in_rows: bool) -> Array:
    require(np.ndim(data) <= 2, "a covariance takes vectors or matrices.")
    rows = np.atleast_2d(np.asarray(data, float))
    return rows if fixed(in_rows, "rowvar") or np.ndim(data) == 1 else rows.T


def _rows(m: Array, y: Array, in_rows: bool) -> Array:
    rows = _variables(m, in_rows)
    return rows if y is None else np.concatenate((rows, _variables(y, in_rows)))


@written("cov")
def cov(
    m: Array, y: Array = None, rowvar: bool = True, bias: bool = False, ddof: Whole = None
) -> Array:
    rows = _rows(m, y, rowvar)
    centred = stored(rows - along(centre_of, rows, 1, True))
    lost = int(not bias) if ddof is None else ddof
    result = centred @ centred.T / max(rows.shape[1] - lost, 0)
    return result[0, 0] if fixed(len(rows), "the number of variables") == 1 else result


@written("corrcoef")
def corrcoef(x: Array, y: Array = None, rowvar: bool = True) -> Array:
    rows = _rows(x, y, rowvar)
    constant = along(lambda line: is_constant(line, rounding_of(line)), rows, 1)
    undefined(constant.any(), _NO_CORRELATION)
    matrix = cov(rows)
    if np.ndim(matrix) == 0:
        return np.where(constant[0], np.nan, matrix / matrix)
    deviations = stored(np.where(constant, np.nan, np.sqrt(np.diagonal(matrix))))
    return np.clip(matrix / deviations[:, None] / deviations, -1, 1)


def _paired(x: Array, y: Array) -> int:
    require(len(sample(x)) == len(sample(y)), "the two samples must have the same length.")
    return len(x)


def _unit_deviations(line: Array) -> Array:
    """The largest is 1, so that no square overflows. Those of constant data are NaN."""
    is_flat = is_constant(line, rounding_of(line))
    undefined(is_flat, _NO_CORRELATION)
    deviations = line - centre_of(line)
    return deviations / (np.abs(deviations).max() * (np.nan if is_flat else 1))


def _correlation(x: Array, y: Array) -> Number:
    u, v = _unit_deviations(np.asarray(x)), _unit_deviations(np.asarray(y))
    return np.clip(np.sum(u * v) / np.sqrt(np.sum(u * u) * np.sum(v * v)), -1, 1)


def _p_of_correlation(r: Number, n: int, alternative: str) -> Number:
    with np.errstate():
        t = r * np.sqrt((n - 2) / ((1 - r) * (1 + r)))
        return students_p(t, n - 2, alternative)


def _fishers_interval(r: Number, n: int, alternative: str, level: Number) -> Interval:
    with np.errstate():
        low, high = interval(
            special.ndtri, np.arctanh(r), np.power(n - 3.0, -0.5), alternative, level
        )
    low = np.where(n <= 3 or alternative == "less", -1, np.tanh(low))
    return Interval(low, np.where(n <= 3 or alternative == "greater", 1, np.tanh(high)))


@written("pearsonr", "scipy.stats")
def pearsonr(x: Real, y: Real, *, alternative: str = "two-sided") -> Result:
    n = _paired(x, y)
    if n < 2:
        raise ValueError("a correlation needs at least two pairs")
    r = _correlation(x, y)
    p = _p_of_correlation(r, n, alternative)
    if n == 2:
        r, p = np.rint(r), abs(np.rint(r))
    return extended(Test(r, p), _fishers_interval, r, n, alternative, correlation=r)


@written("spearmanr", "scipy.stats")
def spearmanr(a: Array, b: Array, *, alternative: str = "two-sided") -> Result:
    n = _paired(a, b)
    r = _correlation(rankdata(a), rankdata(b))
    return extended(Test(r, _p_of_correlation(r, n, alternative)), correlation=r)


class Line(NamedTuple):
    slope: Number
    intercept: Number
    rvalue: Number
    pvalue: Number
    stderr: Number


@written("linregress", "scipy.stats")
def linregress(x: Real, y: Real, alternative: str = "two-sided") -> Result:
    """A constant `y` has a slope, so it is no fault that its correlation is NaN."""
    n, x, y = _paired(x, y), np.asarray(x, float), np.asarray(y, float)
    if is_constant(x, 0):
        raise ValueError("a line cannot be fitted if all the x values are identical")
    middle, level = centre_of(x), centre_of(y)
    u, v = x - middle, y - level
    xx, xy, yy = np.mean(u * u), np.mean(u * v), np.mean(v * v)
    slope = xy / xx
    with np.errstate():
        r = np.clip(xy / np.sqrt(xx * yy), -1, 1)
        p, error = _p_of_correlation(r, n, alternative), np.sqrt((1 - r * r) * yy / xx / (n - 2))
    if n == 2 and slope == slope:
        p, error = float(y[0] == y[1]), 0.0
    line = Line(slope, level - slope * middle, r, p, error)
    return extended(line, intercept_stderr=error * np.sqrt(xx + middle * middle))
