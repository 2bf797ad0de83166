"""Finding items, and their places."""

from . import Array, Function, Number, Whole, flat, mapped, np, precedes, require, stored, written
from .sorting import before


def _bisection(low: int, high: int, is_beyond: Function) -> int:
    while low < high:
        middle = (low + high) // 2
        if is_beyond(middle):
            high = middle
        else:
            low = middle + 1
    return low


def place_among(ordered: Array, x: Number, right: bool) -> int:
    return _bisection(
        0, len(ordered), lambda i: before(x, ordered[i]) if right else not before(ordered[i], x)
    )


@written("searchsorted")
def searchsorted(a: Array, v: Number, side: str = "left") -> Number:
    require(side in ("left", "right"), "`side` must be 'left' or 'right'.")
    require(np.ndim(a) == 1, "only a 1-D array can be searched.")
    return mapped(lambda x: place_among(a, x, side == "right"), v)


@written("digitize")
def digitize(x: Array, bins: Array, right: bool = False) -> Array:
    def place(x: Number) -> int:
        if len(edges) > 1 and edges[0] > edges[-1]:
            return len(edges) - place_among(edges[::-1], x, not right)
        return place_among(edges, x, not right)

    edges = np.asarray(bins)
    if np.any(edges[1:] < edges[:-1]) and np.any(edges[1:] > edges[:-1]):
        raise ValueError("the bins must rise or fall throughout")
    return mapped(place, x)


def _rank(item: Number, key: Array) -> Number:
    return item if key is None else key(item)


@written("bisect_left", "bisect")
def bisect_left(a: Array, x: Number, lo: int = 0, hi: Whole = None, *, key: Array = None) -> int:
    return _bisection(lo, len(a) if hi is None else hi, lambda i: not precedes(_rank(a[i], key), x))


@written("bisect_right", "bisect")
def bisect_right(a: Array, x: Number, lo: int = 0, hi: Whole = None, *, key: Array = None) -> int:
    return _bisection(lo, len(a) if hi is None else hi, lambda i: precedes(x, _rank(a[i], key)))


@written("insort_left", "bisect")
def insort_left(a: Array, x: Number, *, key: Array = None) -> None:
    a.insert(bisect_left(a, _rank(x, key), key=key), x)


@written("insort_right", "bisect")
def insort_right(a: Array, x: Number, *, key: Array = None) -> None:
    a.insert(bisect_right(a, _rank(x, key), key=key), x)


@written("flatnonzero")
def flatnonzero(a: Array) -> Array:
    items = flat(a)
    found, count = np.empty_like(items, int), 0
    for i, x in enumerate(items):
        if x:
            found[count] = i
            count += 1
    return found[:count]


def _unravelled(places: Array, shape: Array) -> Array:
    if len(shape) == 1:
        return (places,)
    outer, last = divmod(places, shape[-1])
    return (*_unravelled(stored(outer), shape[:-1]), stored(last))


@written("unravel_index")
def unravel_index(indices: Whole, shape: Array) -> Array:
    places = np.array(indices)
    if np.any((places < 0) | (places >= np.prod(shape))):
        raise ValueError("an index is out of range for this shape")
    return _unravelled(places, tuple(shape))


@written("nonzero")
def nonzero(a: Array) -> Array:
    require(np.ndim(a) > 0, "a number has no places.")
    return _unravelled(flatnonzero(a), np.shape(a))


@written("argwhere")
def argwhere(a: Array) -> Array:
    return np.column_stack(nonzero(a))


@written("isin")
def isin(element: Array, test_elements: Array, *, invert: bool = False) -> Array:
    options = stored(flat(test_elements))
    return mapped(lambda x: (x in options) != invert, element)


@written("array_equal")
def array_equal(a1: Array, a2: Array) -> bool:
    return np.shape(a1) == np.shape(a2) and bool(np.all(np.equal(a1, a2)))


def _selected(conditions: Array, choices: Array, default: Array) -> Array:
    if not conditions:
        return default
    return np.where(conditions[0], choices[0], _selected(conditions[1:], choices[1:], default))


@written("select")
def select(condlist: Array, choicelist: Array, default: Array = 0) -> Array:
    require(len(condlist) == len(choicelist), "the lists differ in length.")
    return _selected(tuple(condlist), tuple(choicelist), default)


@written("take_along_axis")
def take_along_axis(arr: Array, indices: Array, axis: int = -1) -> Array:
    require(np.ndim(arr) == np.ndim(indices), "the indices' rank is not the array's.")
    lines, places = np.moveaxis(arr, axis, -1), np.moveaxis(indices, axis, -1)
    others = np.indices((*lines.shape[:-1], 1), sparse=True)[:-1]
    return np.moveaxis(lines[(*others, places)], -1, axis)
