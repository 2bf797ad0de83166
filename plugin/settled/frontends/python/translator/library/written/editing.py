"""Removing, inserting and updating an array's items."""

from . import Array, Function, Number, Whole, flat, kind, np, require, stored, whole, written


def repeated_places(repeats: Array) -> Array:
    counts = np.asarray(repeats)
    require(kind(counts) != "f", "the repeats must be integers.")
    if np.any(counts < 0):
        raise ValueError("an item cannot be repeated a negative number of times")
    places, filled = np.empty(counts.sum(), int), 0
    for i, count in enumerate(counts):
        places[filled : filled + int(count)] = i
        filled += int(count)
    return places


@written("delete")
def delete(arr: Array, obj: Array, axis: Number = None) -> Array:
    lines = np.moveaxis(flat(arr) if axis is None else arr, axis or 0, 0)
    if np.ndim(obj) == 0:
        obj = whole(obj, "delete")
        require(-len(lines) <= obj < len(lines), "the index to delete is out of range.")
        places = np.arange(len(lines) - 1)
        return np.moveaxis(lines[places + (places >= obj % len(lines))], 0, axis or 0)
    kept = np.ones(len(lines), bool)
    if np.size(obj):
        kept[np.asarray(obj)] = False
    return np.moveaxis(lines[kept], 0, axis or 0)


@written("insert")
def insert(arr: Array, obj: int, values: Array) -> Array:
    require(np.ndim(obj) == 0, "np.insert takes one index here.")
    old, new = stored(flat(arr)), flat(values)
    require(-len(old) <= obj <= len(old), "the index to insert at is out of range.")
    result, at = np.empty(len(old) + len(new), old.dtype), obj + len(old) if obj < 0 else obj
    result[:at], result[at : at + len(new)], result[at + len(new) :] = old[:at], new, old[at:]
    return result


def _source_places(length: int, ahead: int, behind: int, mode: str) -> Array:
    places = np.arange(ahead + length + behind) - ahead
    if mode == "wrap":
        return places % length
    if mode == "reflect":
        return length - 1 - np.abs(places % max(2 * length - 2, 1) - length + 1)
    if mode == "symmetric":
        return np.minimum(places % (2 * length), (-1 - places) % (2 * length))
    return np.clip(places, 0, length - 1)


def _pair(given: Array, axis: int) -> Array:
    """What NumPy reads for the two ends of this axis."""
    if np.ndim(given) == 0:
        return given, given
    own = given if np.ndim(given) == 1 else given[axis if len(given) > 1 else 0]
    require(len(own) <= 2, "an axis has two ends.")
    return own[0], own[-1]


def _padded(array: Array, axis: int, widths: Array, mode: str, values: Array) -> Array:
    if axis == array.ndim:
        return array
    (ahead, behind), lines = _pair(widths, axis), np.moveaxis(array, axis, 0)
    require(min(ahead, behind) >= 0, "a width cannot be negative.")
    if mode == "constant":
        wider = np.empty((ahead + len(lines) + behind, *lines.shape[1:]), lines.dtype)
        wider[:ahead], wider[ahead + len(lines) :] = _pair(values, axis)
        wider[ahead : ahead + len(lines)] = lines
    else:
        wider = lines[_source_places(len(lines), ahead, behind, mode)]
    return _padded(np.moveaxis(wider, 0, axis), axis + 1, widths, mode, values)


@written("pad")
def pad(
    array: Array, pad_width: Whole, mode: str = "constant", *, constant_values: Array = 0
) -> Array:
    require(
        mode in ("constant", "edge", "wrap", "reflect", "symmetric"),
        "this `mode` is not supported.",
    )
    return _padded(np.asarray(array), 0, pad_width, mode, constant_values)


def at(function: Function, a: Array, indices: Array, b: Array) -> None:
    keys = indices if isinstance(indices, tuple) else (indices,)
    require(
        len(keys) == a.ndim and all(tuple(kind(key) in ("i", "u") for key in keys)),
        "`at` takes integer indices for every axis here.",
    )
    shape = np.shape(a[keys])
    places = tuple(np.broadcast_to(key, shape).flatten() for key in keys)
    for i, value in enumerate(np.broadcast_to(b, shape).flatten()):
        place = tuple(line[i] for line in places)
        a[place] = function(a[place], value)
