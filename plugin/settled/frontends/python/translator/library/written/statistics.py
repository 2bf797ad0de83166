"""Statistics of samples, from NumPy, SciPy and the standard library."""

from . import (
    Array,
    Number,
    Real,
    Whole,
    along,
    corrected,
    fixed,
    kind,
    np,
    real,
    require,
    stored,
    undefined,
    written,
)
from .lines import centre_of, is_constant, rounding_of, without_nans

_NO_CORRELATION = (
    "a variable's data are constant, so it has no correlation. Give such samples a result of "
    "their own first"
)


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
    if kind(a) != "f" and kind(weights) != "f":
        a = real(a, "average")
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


def _log_sum_exp(line: Array) -> Number:
    greatest = np.max(line) * 1.0
    return greatest + np.log(np.exp(line - greatest).sum()) if np.isfinite(greatest) else greatest


@written("logsumexp", "scipy.special")
def logsumexp(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
    return along(_log_sum_exp, a, axis, keepdims)


@written("softmax", "scipy.special")
def softmax(x: Real, axis: Number = None) -> Array:
    weights = stored(np.exp(np.subtract(x, np.max(x, axis, keepdims=True))))
    return weights / weights.sum(axis, keepdims=True)


def _in_type_of(items: Array, result: Number) -> float:
    """CPython converts a result to its data's type, which cuts it off for NumPy's integers."""
    cut = corrected("statistics of NumPy integers", isinstance(items[0], np.integer))
    return float(np.trunc(result) if cut else result)


@written("fmean", "statistics")
def fmean(data: Array) -> float:
    return float(np.mean(list(data)))


@written("mean", "statistics")
def mean(data: Array) -> float:
    items = list(data)
    return _in_type_of(items, along(centre_of, items, None))


@written("median", "statistics")
def median(data: Array) -> float:
    return float(np.median(list(data)))


@written("variance", "statistics")
def variance(data: Array) -> float:
    items = list(data)
    return _in_type_of(items, np.var(items, ddof=1))


@written("stdev", "statistics")
def stdev(data: Array) -> float:
    return float(np.std(list(data), ddof=1))


@written("pstdev", "statistics")
def pstdev(data: Array) -> float:
    return float(np.std(list(data)))
