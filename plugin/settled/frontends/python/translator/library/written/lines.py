"""Reductions and running results of a 1-D array."""

from . import Array, Function, Number, datum, kind, np

_ROUNDINGS = 8  # last places by which data may differ, and still count as constant


def folded(line: Array, function: Function, result: Number) -> Number:
    for x in line:
        result = function(result, x)
    return result


def accumulated(line: Array, function: Function, result: Number) -> Array:
    results = np.empty_like(line, result.dtype)
    for i, x in enumerate(line):
        results[i] = result = function(result, x)
    return results


def running(line: Array, function: Function) -> Array:
    results = np.array(line)
    for i in range(1, len(results)):
        results[i] = function(results[i - 1], results[i])
    return results


def _first(line: Array) -> Number:
    if len(line) == 0:
        raise ValueError("an empty array has no least or greatest item")
    return line[0]


def extreme(line: Array, function: Function) -> Number:
    return folded(line, function, _first(line))


def extent(line: Array) -> Number:
    return extreme(line, np.maximum) - extreme(line, np.minimum)


def place_of_extreme(line: Array, is_beyond: Function) -> int:
    best, place = _first(line), 0
    for i, x in enumerate(line):
        if is_beyond(x, best) or (x != x and best == best):
            best, place = x, i
    return place


def count_true(line: Array) -> int:
    count = 0
    for x in line:
        count += int(x != 0)
    return count


def any_true(line: Array) -> bool:
    return count_true(line) > 0


def all_true(line: Array) -> bool:
    return count_true(line) == len(line)


def mean(line: Array) -> Number:
    if len(line) == 0:
        raise ValueError("an empty array has no mean")
    return folded(line, np.add, 0.0) / len(line)


def centre_of(line: Array) -> Number:
    """The mean. That of equal numbers is exact, so they do not deviate from it in any unit."""
    centre = mean(line)
    if kind(line) != "f":
        return centre
    is_near = abs(centre - line[0]) <= len(line) * np.finfo(centre.dtype).eps * abs(centre)
    return line[0] if is_near and is_constant(line, 0) else centre


def variance(line: Array, ddof: Number) -> Number:
    centre = centre_of(line)
    return folded((line - centre) ** 2, np.add, 0.0) / max(len(line) - ddof, 0)


def deviation(line: Array, ddof: Number) -> Number:
    return np.sqrt(variance(line, ddof))


def rounding_of(data: Array) -> Number:
    """How far apart the rounding of a few operations can leave equal numbers of this size."""
    if kind(data) != "f":
        return 0
    size = np.abs(data).max()
    return _ROUNDINGS * np.finfo(size.dtype).eps * size if np.isfinite(size) else 0


def is_constant(line: Array, rounding: Number) -> Number:
    low = high = _first(line) * 1.0
    for x in line:
        low, high = np.minimum(low, datum(x)), np.maximum(high, x)
    return high - low <= rounding


def without_nans(line: Array) -> Array:
    kept, count = np.empty_like(line), 0
    for x in line:
        if x == x:
            kept[count] = x
            count += 1
    return kept[:count]
