"""Statistics of samples, from NumPy."""

from . import Array, Function, Number, along, fixed, kind, np, real, require, written
from .lines import without_nans


@written("cumulative_sum")
def cumulative_sum(x: Array, /, *, axis: Number = None, include_initial: bool = False) -> Array:
    require(axis is not None or np.ndim(x) <= 1, "an array of several axes needs `axis`.")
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
        require(len(weights) == np.shape(a)[axis], "the weights do not match the axis.")
        return np.sum(np.moveaxis(a, axis, -1) * np.asarray(weights), -1) / np.sum(weights)
    require(np.shape(a) == np.shape(weights), "the weights do not match the array.")
    return np.sum(np.multiply(a, weights), axis) / np.sum(weights, axis)


def _declare_without_nans(function: Function) -> None:
    @written(f"nan{function.__name__}")
    def reduced(a: Array, axis: Number = None, *, keepdims: bool = False) -> Number:
        return along(lambda line: function(without_nans(line)), a, axis, keepdims)


for _function in (np.sum, np.mean, np.min, np.max, np.median):
    _declare_without_nans(_function)


@written("nanvar")
def nanvar(a: Array, axis: Number = None, *, ddof: int = 0, keepdims: bool = False) -> Number:
    return along(lambda line: without_nans(line).var(ddof=ddof), a, axis, keepdims)


@written("nanstd")
def nanstd(a: Array, axis: Number = None, *, ddof: int = 0, keepdims: bool = False) -> Number:
    return np.sqrt(nanvar(a, axis, ddof=ddof, keepdims=keepdims))
