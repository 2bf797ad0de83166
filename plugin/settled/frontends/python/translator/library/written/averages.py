"""The standard library's `statistics`."""

from statistics import StatisticsError

from . import Array, Number, along, corrected, np, require, typed_as, written
from .lines import centre_of


def _items(data: Array) -> Array:
    items = list(data)
    if len(items) == 0:
        raise StatisticsError("this statistic needs at least one data point")
    return items


def _is_cut(item: Number) -> Number:
    """CPython converts a result to its data's type, which cuts it off for NumPy's integers."""
    return corrected("statistics of NumPy integers", isinstance(item, np.integer))


@written("fmean", "statistics")
def fmean(data: Array) -> float:
    return float(np.mean(_items(data)))


@written("mean", "statistics")
def mean(data: Array) -> Number:
    items = _items(data)
    centre = along(centre_of, items, None)
    return typed_as(items[0], float(np.trunc(centre) if _is_cut(items[0]) else centre))


@written("median", "statistics")
def median(data: Array) -> Number:
    items = _items(data)
    return typed_as(items[0], float(np.median(items)))


@written("median_low", "statistics")
def median_low(data: Array) -> Number:
    items = sorted(_items(data))
    return items[(len(items) - 1) // 2]


@written("median_high", "statistics")
def median_high(data: Array) -> Number:
    items = sorted(_items(data))
    return items[len(items) // 2]


@written("multimode", "statistics")
def multimode(data: Array) -> Array:
    items = list(data)
    require(np.ndim(items) == 1, "a mode is taken of numbers here.")
    values, firsts, counts = np.unique(items, return_index=True, return_counts=True)
    if np.any(values != values):
        raise ValueError("a mode takes no NaN here")
    return [items[i] for i in np.sort(firsts[counts == (counts.max() if len(items) else 0)])]


@written("mode", "statistics")
def mode(data: Array) -> Number:
    return multimode(_items(data))[0]


def _freedom(items: Array, lost: int) -> int:
    if len(items) <= lost:
        raise StatisticsError("this statistic needs at least two data points")
    return len(items) - lost


def _variance(items: Array, centre: Number, lost: int) -> Number:
    df = _freedom(items, lost)
    if centre is None:
        return np.var(items, ddof=lost)
    return np.sum((np.asarray(items) - float(centre)) ** 2) / df


def _typed_variance(items: Array, centre: Number, lost: int) -> Number:
    """With a centre, the type is that of the deviations from it."""
    if not _is_cut(items[0] if centre is None else items[0] - centre):
        return typed_as(items[0], float(_variance(items, centre, lost)))
    # In integers, since rounding could leave a whole variance just below itself.
    n, df = len(items), _freedom(items, lost)
    gaps = np.asarray(items, int) - int(items[0] if centre is None else centre)
    drift = np.sum(gaps) ** 2 if centre is None else 0
    return typed_as(items[0], float((n * np.sum(gaps * gaps) - drift) // (n * df)))


@written("variance", "statistics")
def variance(data: Array, xbar: Number = None) -> Number:
    return _typed_variance(_items(data), xbar, 1)


@written("pvariance", "statistics")
def pvariance(data: Array, mu: Number = None) -> Number:
    return _typed_variance(_items(data), mu, 0)


@written("stdev", "statistics")
def stdev(data: Array, xbar: Number = None) -> float:
    return float(np.sqrt(_variance(_items(data), xbar, 1)))


@written("pstdev", "statistics")
def pstdev(data: Array, mu: Number = None) -> float:
    return float(np.sqrt(_variance(_items(data), mu, 0)))
