"""Built-in functions and list methods that loop."""

from . import (
    Array,
    Function,
    Number,
    catchable,
    in_any_order,
    matches,
    np,
    open_gap,
    precedes,
    stored,
    written,
)
from .deques import is_full, like
from .sorting import stable_order

_MOST_PARTIALS = 64


@written("sum", "builtins")
def total(iterable: Array, /, start: Number = 0) -> Number:
    if isinstance(iterable, np.ndarray) and iterable.ndim > 1:
        start = stored(start + np.zeros(iterable.shape[1:], iterable.dtype))
    for item in in_any_order(iterable, "added", start):
        start = stored(start + item)
    return start


@written("fsum", "math")
def fsum(seq: Array, /) -> float:
    """The exact sum, as partials that do not overlap (Shewchuk, 1997), rounded once."""
    partials, count, not_finite = np.empty(_MOST_PARTIALS), 0, 0.0
    for item in seq:
        x, kept = float(item), 0
        if not np.isfinite(x):
            not_finite += x
            continue
        for i in range(count):
            x, error = _two_sum(x, float(partials[i]))
            if error:
                partials[kept] = error
                kept += 1
        partials[kept], count = x, kept + 1
    high = low = 0.0
    while count and not low:
        count -= 1
        high, low = _two_sum(high, float(partials[count]))
    # What looks like a tie is none if smaller partials lie on the same side.
    if count and (low < 0) == (partials[count - 1] < 0) and high + 2 * low - high == 2 * low:
        high += 2 * low
    return not_finite or high


def _two_sum(x: float, y: float) -> tuple[float, float]:
    """Knuth's: the rounded sum, and its error."""
    rounded = x + y
    share = rounded - x
    return rounded, (x - (rounded - share)) + (y - share)


@written("prod", "math")
def product(iterable: Array, /, *, start: Number = 1) -> Number:
    for item in iterable:
        start = stored(start * item)
    return start


@written("any", "builtins")
def any_true(iterable: Array, /) -> bool:
    for item in in_any_order(iterable):  # noqa: SIM110
        if item:
            return True
    return False


@written("all", "builtins")
def all_true(iterable: Array, /) -> bool:
    for item in in_any_order(iterable):  # noqa: SIM110
        if not item:
            return False
    return True


def extreme(items: Array, key: Function, greatest: bool, defaults: Array) -> Number:
    best = best_rank = None
    for item in in_any_order(items, "ranked", key):
        rank = item if key is None else key(item)
        if best_rank is None or (
            precedes(best_rank, rank, "gt") if greatest else precedes(rank, best_rank)
        ):
            best, best_rank = item, rank
    if best is None:
        if not defaults:
            raise catchable(ValueError("min() or max() of nothing"))
        return defaults[0]
    return best


@written("sorted", "builtins")
def sorted_list(iterable: Array, /, *, key: Function = None, reverse: bool = False) -> Array:
    items = list(in_any_order(iterable, "ranked", key))
    ranks = items if key is None else [key(item) for item in items]
    order = stable_order(ranks, lambda x, y: precedes(y, x) if reverse else precedes(x, y))
    return [items[i] for i in order]


@written("sort", "list")
def sort(items: Array, /, *, key: Function = None, reverse: bool = False) -> None:
    for i, item in enumerate(sorted(items, key=key, reverse=reverse)):
        items[i] = item


@written("contains", "list")
def contains(items: Array, wanted: Number, /) -> bool:
    return any(matches(item, wanted) for item in items)


@written("count", "list")
def count(items: Array, wanted: Number, /) -> int:
    return sum(matches(item, wanted) for item in items)


@written("index", "list")
def index(items: Array, wanted: Number, /) -> int:
    for i, item in enumerate(items):
        if matches(item, wanted):
            return i
    raise catchable(ValueError("the item is not in the list"))


@written("remove", "list")
def remove(items: Array, wanted: Number, /) -> None:
    items.pop(items.index(wanted))


@written("insert", "list")
def insert(items: Array, at: int, item: Number, /) -> None:
    if is_full(items):
        raise catchable(IndexError("deque already at its maximum size"))
    at = min(max(at + len(items) if at < 0 else at, 0), len(items))
    items.append(item)
    open_gap(items, at)
    items[at] = item


@written("reverse", "list")
def reverse(items: Array, /) -> None:
    for i in range(len(items) // 2):
        items[i], items[-1 - i] = items[-1 - i], items[i]


@written("joined", "list")
def joined(first: Array, second: Array, /) -> Array:
    count = len(first) + len(second)
    return like(
        first, [first[i] if i < len(first) else second[i - len(first)] for i in range(count)]
    )


@written("repeated", "list")
def repeated(items: Array, times: int, /) -> Array:
    return like(items, [items[i % len(items)] for i in range(len(items) * times)])


@written("compared", "list")
def compared(first: Array, second: Array, how: str, /) -> Number:
    """The first items that differ decide, or else the lengths."""
    if how == "eq" and len(first) != len(second):
        return False
    for i in range(min(len(first), len(second))):
        if not matches(first[i], second[i]):
            return False if how == "eq" else _in_order(first[i], second[i], how)
    return how == "eq" or _in_order(len(first), len(second), how)


def _in_order(x: Number, y: Number, how: str) -> Number:
    return x < y if how == "lt" else x <= y if how == "le" else x > y if how == "gt" else x >= y


@written("set_slice", "list")
def set_slice(items: Array, start: Number, stop: Number, new: Array, /) -> None:
    first = len(items[:start]) if start is not None else 0
    last = max(len(items[:stop]), first)
    rest = list(new) + items[last:]
    for _ in range(len(items) - first):
        items.pop()
    items.extend(rest)


@written("accumulate", "itertools")
def accumulate(iterable: Array, func: Function = None, *, initial: Number = None) -> Array:
    results = [] if initial is None else [initial]
    for item in iterable:
        if results:
            item = results[-1] + item if func is None else func(results[-1], item)
        results.append(item)
    return results


@written("pairwise", "itertools")
def pairwise(iterable: Array, /) -> Array:
    items = list(iterable)
    return [(items[i], items[i + 1]) for i in range(len(items) - 1)]
