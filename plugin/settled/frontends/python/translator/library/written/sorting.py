"""Sorting, and the statistics of order."""

from . import Array, Function, Number, along, mapped, np, require, written


def before(x: Number, y: Number) -> Number:
    """NaNs come last."""
    return (x < y) | ((y != y) & (x == x))


def _first_gap(length: int) -> int:
    """Of Shell's sort, from Knuth's sequence."""
    gap = 1
    while gap < length // 9:
        gap = 3 * gap + 1
    return gap


def _sort(items: Array, is_before: Function) -> Array:
    gap = _first_gap(len(items))
    while gap > 0:
        for i in range(gap, len(items)):
            x, at = items[i], i
            while at >= gap and is_before(x, items[at - gap]):
                items[at] = items[at - gap]
                at -= gap
            items[at] = x
        gap //= 3
    return items


def sorted_copy(line: Array) -> Array:
    return _sort(np.array(line), before)


def stable_order(keys: Array, is_before: Function) -> Array:
    def comes_first(i: int, j: int) -> Number:
        x, y = keys[i], keys[j]
        return is_before(x, y) or (i < j and not is_before(y, x))

    return _sort(np.array(np.arange(len(keys))), comes_first)


def sorting_order(line: Array) -> Array:
    return stable_order(np.asarray(line), before)


def _check_place(a: Array, kth: Array, axis: int) -> None:
    length = np.size(a) if axis is None else np.shape(a)[axis]
    require(-length <= np.min(kth) and np.max(kth) < length, "`kth` is out of range.")


@written("partition")
def partition(a: Array, kth: Array, axis: int = -1) -> Array:
    """A sorted array is partitioned at every place."""
    _check_place(a, kth, axis)
    return np.sort(a, axis)


@written("argpartition")
def argpartition(a: Array, kth: Array, axis: int = -1) -> Array:
    _check_place(a, kth, axis)
    return np.argsort(a, axis)


def _sorted_data(line: Array) -> Array:
    if len(line) == 0:
        raise ValueError("an empty array has no median or quantile")
    ordered = sorted_copy(np.multiply(line, 1.0))
    if ordered[-1] != ordered[-1]:
        ordered[:] = np.nan
    return ordered


def median(line: Array) -> Number:
    ordered, middle = _sorted_data(line), len(line) // 2
    return ordered[middle] if len(line) % 2 else (ordered[middle - 1] + ordered[middle]) / 2


def _quantiles(line: Array, q: Number) -> Number:
    def at(q: Number) -> Number:
        if not 0 <= q <= 1:
            raise ValueError("a quantile's probability must be from 0 to 1, or 0 to 100 per cent")
        position = q * (len(ordered) - 1)
        below = int(position)
        low, high = ordered[below], ordered[min(below + 1, len(ordered) - 1)]
        return low if position == below else low + (high - low) * (position - below)

    ordered = _sorted_data(line)
    return mapped(at, q)


@written("quantile")
def quantile(a: Array, q: Number, axis: Number = None) -> Number:
    require(
        np.ndim(q) <= 1 and (axis is None or np.ndim(axis) == 0),
        "a quantile takes one axis, and a number or a 1-D array of probabilities.",
    )
    found = along(_quantiles, a, axis, False, q)
    return found if axis is None or np.ndim(q) == 0 else np.moveaxis(found, axis, 0)


@written("percentile")
def percentile(a: Array, q: Number, axis: Number = None) -> Number:
    return quantile(a, q / 100 if np.ndim(q) == 0 else np.divide(q, 100), axis)
