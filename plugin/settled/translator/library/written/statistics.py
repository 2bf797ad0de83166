"""Statistics of samples, from NumPy, SciPy and the standard library."""

from typing import NamedTuple

from settled.translator.library.registry import written
from settled.translator.library.written import (
    Array,
    Number,
    along,
    fixed,
    np,
    require,
    stdtr,
    stored,
)
from settled.translator.library.written.lines import without_nans


@written("cumulative_sum")
def cumulative_sum(x: Array, /, *, axis: Number = None, include_initial: bool = False) -> Array:
    require(axis is not None or np.ndim(x) <= 1, "this array has several axes. Give `axis`.")
    if not fixed(include_initial, "include_initial"):
        return np.cumsum(x, axis)
    return along(lambda line: np.cumsum(np.insert(line, 0, 0)), x, axis)


@written("average")
def average(a: Array, axis: Number = None, weights: Array = None) -> Number:
    if weights is None:
        return np.mean(a, axis)
    if axis is not None and np.ndim(weights) == 1 and np.ndim(a) > 1:
        require(len(weights) == np.shape(a)[axis], "the weights do not match the axis. Check them.")
        return np.sum(np.moveaxis(a, axis, -1) * np.asarray(weights), -1) / np.sum(weights)
    require(np.shape(a) == np.shape(weights), "the weights do not match the array. Give `axis`.")
    return np.sum(np.multiply(a, weights), axis) / np.sum(weights, axis)


@written("nansum")
def nansum(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(lambda line: without_nans(line).sum(), a, axis, keepdims)


@written("nanmean")
def nanmean(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(lambda line: without_nans(line).mean(), a, axis, keepdims)


@written("nanmin")
def nanmin(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(lambda line: without_nans(line).min(), a, axis, keepdims)


@written("nanmax")
def nanmax(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(lambda line: without_nans(line).max(), a, axis, keepdims)


@written("nanmedian")
def nanmedian(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(lambda line: np.median(without_nans(line)), a, axis, keepdims)


@written("nanvar")
def nanvar(a: Array, axis: Number = None, *, ddof: int = 0, keepdims: bool = False) -> Number:
    return along(lambda line: without_nans(line).var(ddof=ddof), a, axis, keepdims)


@written("nanstd")
def nanstd(a: Array, axis: Number = None, *, ddof: int = 0, keepdims: bool = False) -> Number:
    return np.sqrt(nanvar(a, axis, ddof=ddof, keepdims=keepdims))


def _variables(data: Array, in_rows: bool) -> Array:
    require(np.ndim(data) <= 2, "a covariance takes vectors or matrices. Loop over the other axes.")
    rows = np.atleast_2d(np.asarray(data, float))
    return rows if fixed(in_rows, "rowvar") or np.ndim(data) == 1 else rows.T


@written("cov")
def cov(
    m: Array, y: Array = None, rowvar: bool = True, bias: bool = False, ddof: Number = None
) -> Array:
    rows = _variables(m, rowvar)
    if y is not None:
        rows = np.concatenate((rows, _variables(y, rowvar)))
    centred = stored(rows - rows.mean(axis=1, keepdims=True))
    lost = int(not bias) if ddof is None else ddof
    result = centred @ centred.T / max(rows.shape[1] - lost, 0)
    return result[0, 0] if fixed(len(rows), "the number of variables") == 1 else result


@written("corrcoef")
def corrcoef(x: Array, y: Array = None, rowvar: bool = True) -> Array:
    matrix = cov(x, y, rowvar)
    if np.ndim(matrix) == 0:
        return matrix / matrix
    deviations = stored(np.sqrt(np.diagonal(matrix)))
    return np.clip(matrix / deviations[:, None] / deviations, -1, 1)


def _log_sum_exp(line: Array) -> Number:
    greatest = np.max(line) * 1.0
    return greatest + np.log(np.exp(line - greatest).sum()) if np.isfinite(greatest) else greatest


@written("logsumexp", "scipy.special")
def logsumexp(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(_log_sum_exp, a, axis, keepdims)


@written("softmax", "scipy.special")
def softmax(x: Array, axis: Number = None) -> Array:
    weights = stored(np.exp(np.subtract(x, np.max(x, axis, keepdims=True))))
    return weights / weights.sum(axis, keepdims=True)


@written("mean fmean", "statistics")
def mean(data: Array) -> float:
    return float(np.mean(list(data)))


@written("median", "statistics")
def median(data: Array) -> float:
    return float(np.median(list(data)))


@written("variance", "statistics")
def variance(data: Array) -> float:
    return float(np.var(list(data), ddof=1))


@written("stdev", "statistics")
def stdev(data: Array) -> float:
    return float(np.std(list(data), ddof=1))


@written("pstdev", "statistics")
def pstdev(data: Array) -> float:
    return float(np.std(list(data)))


class Test(NamedTuple):
    statistic: Number
    pvalue: Number


def _t_test(t: Number, df: Number, alternative: str) -> Test:
    if alternative == "two-sided":
        return Test(t, 2 * stdtr(df, -abs(t)))
    require(
        alternative in ("less", "greater"),
        "this is no alternative. Use 'two-sided', 'less' or 'greater'.",
    )
    return Test(t, stdtr(df, t if alternative == "less" else -t))


def _count(a: Array) -> int:
    require(np.ndim(a) == 1, "a t-test takes 1-D arrays here. Loop over the other axes.")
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
