"""Sorting, searching and counting."""

import numpy as np

from settled.translator.library.registry import written
from settled.translator.library.written import Array, Number


def _before(x: Number, y: Number) -> Number:
    """NaNs come last."""
    return (x < y) | ((y != y) & (x == x))


def _gaps(length: int) -> int:
    """The first gap of Shell's sort, from Knuth's sequence."""
    gap = 1
    while gap < length // 9:
        gap = 3 * gap + 1
    return gap


def sorted_copy(line: Array) -> Array:
    items = np.array(line)
    gap = _gaps(len(items))
    while gap > 0:
        for i in range(gap, len(items)):
            x, at = items[i], i
            while at >= gap and _before(x, items[at - gap]):
                items[at] = items[at - gap]
                at -= gap
            items[at] = x
        gap //= 3
    return items


def sorting_order(line: Array) -> Array:
    """Equal items keep their order."""
    keys, order = np.asarray(line), np.asarray(np.arange(len(line)))
    gap = _gaps(len(order))
    while gap > 0:
        for i in range(gap, len(order)):
            own, at = order[i], i
            while at >= gap:
                other = order[at - gap]
                x, y = keys[own], keys[other]
                if _before(y, x) or (not _before(x, y) and other < own):
                    break
                order[at] = other
                at -= gap
            order[at] = own
        gap //= 3
    return order


def _quantile(ordered: Array, q: Number) -> Number:
    if not 0 <= q <= 1 or len(ordered) == 0:
        raise ValueError("a quantile needs some data, and a probability from 0 to 1")
    position = q * (len(ordered) - 1)
    below = int(position)
    low, high = ordered[below] * 1.0, ordered[min(below + 1, len(ordered) - 1)] * 1.0
    if ordered[-1] != ordered[-1]:
        return ordered[-1] * 1.0
    return low if position == below else low + (high - low) * (position - below)


def median(line: Array) -> Number:
    return _quantile(sorted_copy(line), 0.5)


def _each(function: Array, given: Array, dtype: Array) -> Array:
    """Of a number, or of each item of an array."""
    if np.ndim(given) == 0:
        return dtype(function(given))
    results = np.empty(np.size(given), dtype)
    for i, x in enumerate(np.ravel(given)):
        results[i] = function(x)
    return results.reshape(np.shape(given))


@written("quantile")
def quantile(a: Array, q: Number) -> Number:
    ordered = sorted_copy(np.ravel(a))
    return _each(lambda each: _quantile(ordered, each), q, np.asarray(1.0).dtype)


@written("percentile")
def percentile(a: Array, q: Number) -> Number:
    return quantile(a, np.divide(q, 100))


def _place(ordered: Array, x: Number, right: bool) -> int:
    low, high = 0, len(ordered)
    while low < high:
        middle = (low + high) // 2
        if not _before(x, ordered[middle]) if right else _before(ordered[middle], x):
            low = middle + 1
        else:
            high = middle
    return low


@written("searchsorted")
def searchsorted(a: Array, v: Number, side: str = "left") -> Number:
    return _each(lambda x: _place(a, x, side == "right"), v, np.asarray(1).dtype)


@written("interp")
def interp(x: Number, xp: Array, fp: Array, left: Number = None, right: Number = None) -> Number:
    def at(x: Number) -> Number:
        above = _place(xp, x, True)
        if x != x:
            return x
        if above == 0:
            return fp[0] if left is None else left
        if above == len(xp):
            return fp[-1] if right is None or x == xp[-1] else right
        slope = (fp[above] - fp[above - 1]) / (xp[above] - xp[above - 1])
        return slope * (x - xp[above - 1]) + fp[above - 1]

    if len(xp) != len(fp):
        raise ValueError("fp and xp differ in length")
    return _each(at, x, np.asarray(1.0).dtype)


@written("flatnonzero")
def flatnonzero(a: Array) -> Array:
    flat = np.ravel(a)
    found, count = np.empty_like(flat, int), 0
    for i, x in enumerate(flat):
        if x:
            found[count] = i
            count += 1
    return found[:count]


@written("unravel_index")
def unravel_index(indices: Number, shape: Array) -> Array:
    if len(shape) == 1:
        return (indices,)
    outer, last = divmod(indices, shape[-1])
    return (*unravel_index(np.asarray(outer), shape[:-1]), np.asarray(last))


@written("nonzero")
def nonzero(a: Array) -> Array:
    return unravel_index(flatnonzero(a), np.shape(a))


@written("bincount")
def bincount(x: Array, weights: Array = None, minlength: int = 0) -> Array:
    x = np.asarray(x)
    if len(x) and x.min() < 0:
        raise ValueError("np.bincount of a negative number")
    length = max(x.max() + 1 if len(x) else 0, minlength)
    counts = np.zeros(max(minlength, length), int if weights is None else float)
    for i, bin in enumerate(x):
        counts[bin] += 1 if weights is None else weights[i]
    return counts


@written("unique")
def unique(ar: Array) -> Array:
    items, count = sorted_copy(np.ravel(ar)), 0
    for i in range(len(items)):
        if count == 0 or _before(items[count - 1], items[i]):
            items[count] = items[i]
            count += 1
    return items[:count]


@written("array_equal")
def array_equal(a1: Array, a2: Array) -> bool:
    return np.shape(a1) == np.shape(a2) and bool(np.all(np.equal(a1, a2)))


@written("isclose")
def isclose(a: Array, b: Array, rtol: float = 1e-5, atol: float = 1e-8) -> Array:
    return ((np.abs(np.subtract(a, b)) <= atol + rtol * np.abs(b)) & np.isfinite(b)) | np.equal(
        a, b
    )


@written("allclose")
def allclose(a: Array, b: Array, rtol: float = 1e-5, atol: float = 1e-8) -> bool:
    return bool(np.all(isclose(a, b, rtol, atol)))
