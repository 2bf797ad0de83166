"""Built-in functions and list methods that loop."""

import numpy as np

from settled.translator.library.registry import written
from settled.translator.library.written import Array, Number


@written("sum", "builtins")
@written("fsum", "math")
def total(iterable: Array, /, start: Number = 0) -> Number:
    for item in iterable:
        start = start + item
    return start


@written("prod", "math")
def product(iterable: Array, /, start: Number = 1) -> Number:
    for item in iterable:
        start = start * item
    return start


@written("any", "builtins")
def any_true(iterable: Array, /) -> bool:
    for item in iterable:  # noqa: SIM110
        if item:
            return True
    return False


@written("all", "builtins")
def all_true(iterable: Array, /) -> bool:
    for item in iterable:  # noqa: SIM110
        if not item:
            return False
    return True


def extreme(items: Array, key: Array, greatest: bool, default: Number) -> Number:
    best = best_rank = None
    for item in items:
        rank = item if key is None else key(item)
        if best_rank is None or (rank > best_rank if greatest else rank < best_rank):
            best, best_rank = item, rank
    if best is None:
        if default is None:
            raise ValueError("min() or max() of nothing")
        return default
    return best


@written("sorted", "builtins")
def sorted_list(iterable: Array, /, *, key: Array = None, reverse: bool = False) -> Array:
    items = list(iterable)
    ranks = np.array(items if key is None else [key(item) for item in items])
    # Turned before and after, so that equal items keep their order.
    order = len(ranks) - 1 - np.argsort(ranks[::-1])[::-1] if reverse else np.argsort(ranks)
    return [items[i] for i in order]


def sort_list(items: Array, /, *, key: Array = None, reverse: bool = False) -> None:
    for i, item in enumerate(sorted(items, key=key, reverse=reverse)):
        items[i] = item


@written("contains", "list")
def contains(items: Array, wanted: Number, /) -> bool:
    return any(item == wanted for item in items)


@written("count", "list")
def count(items: Array, wanted: Number, /) -> int:
    return sum(item == wanted for item in items)


@written("index", "list")
def index(items: Array, wanted: Number, /) -> int:
    for i, item in enumerate(items):
        if item == wanted:
            return i
    raise ValueError("the item is not in the list")


@written("remove", "list")
def remove(items: Array, wanted: Number, /) -> None:
    items.pop(items.index(wanted))


@written("insert", "list")
def insert(items: Array, at: int, item: Number, /) -> None:
    at = min(max(at + len(items) if at < 0 else at, 0), len(items))
    items.append(item)
    for i in range(len(items) - 1, at, -1):
        items[i] = items[i - 1]
    items[at] = item


@written("reverse", "list")
def reverse(items: Array, /) -> None:
    for i in range(len(items) // 2):
        items[i], items[-1 - i] = items[-1 - i], items[i]


@written("joined", "list")
def joined(first: Array, second: Array, /) -> Array:
    return [
        first[i] if i < len(first) else second[i - len(first)]
        for i in range(len(first) + len(second))
    ]


@written("gcd", "math")
def gcd(a: int, b: int, /) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


@written("isqrt", "math")
def isqrt(n: int, /) -> int:
    root = min(int(np.sqrt(np.float64(n))), 3037000499)
    while root * root > n:
        root -= 1
    while root < 3037000499 and (root + 1) * (root + 1) <= n:
        root += 1
    return root


@written("factorial", "math")
def factorial(n: int, /) -> int:
    if n < 0:
        raise ValueError("factorial() of a negative number")
    result = 1
    for factor in range(2, n + 1):
        result *= factor
    return result


@written("comb", "math")
def comb(n: int, k: int, /) -> int:
    if n < 0 or k < 0:
        raise ValueError("comb() of a negative number")
    result = int(k <= n)
    for i in range(min(k, n - k)):
        result = result * (n - i) // (i + 1)
    return result


@written("isclose", "math")
def isclose(a: float, b: float, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    close = abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol)
    return bool(a == b or (close and np.isfinite(a - b)))
