"""The range of each operation's result, from those of its arguments."""

import math
import operator
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from settled.frontends.python.translator.scalars import Type

# Both ends are included. A float's range that is not ANY has no NaN in it.
Range = tuple[Any, Any]

ANY: Range = (-math.inf, math.inf)
NO, YES, EITHER = (0, 0), (1, 1), (0, 1)


class _Uncountable(int):
    """Further than small steps can go: 2^56 of them would take a thread years."""


FAR, FAR_BELOW = _Uncountable(2**61), _Uncountable(-(2**61))
_SMALL_STEP = 32

_MONOTONE: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "lesser": min,
    "greater": max,
}
_MONOTONE_ON_FLOATS: dict[str, Callable[..., Any]] = {
    **_MONOTONE,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "rint": np.rint,
}


def whole(type: Type) -> Range:
    return ANY if type.is_float else type.limits


def clear_of_far(found: Range) -> Range:
    """FAR holds a count only if that starts well below it, so a nearer end is put beyond it."""
    low, high = found
    if isinstance(low, int) and low is not FAR_BELOW and FAR_BELOW <= low < FAR_BELOW // 2:
        low = FAR_BELOW - 1
    if isinstance(high, int) and high is not FAR and FAR // 2 < high <= FAR:
        high = FAR + 1
    return low, high


def union(a: Range, b: Range) -> Range:
    return min(a[0], b[0]), max(a[1], b[1])


def within(inner: Range, outer: Range) -> bool:
    return bool(outer[0] <= inner[0] and inner[1] <= outer[1])


def _corners(function: Callable[..., Any], args: list[Range]) -> Range:
    values = [function(*corner) for corner in product(*args)]
    return min(values), max(values)


def _compared(operation: str, a: Range, b: Range) -> Range:
    if ANY in (a, b):
        return EITHER
    if operation in ("equal", "not_equal"):
        apart = a[1] < b[0] or b[1] < a[0]
        return (YES if operation == "not_equal" else NO) if apart else EITHER
    holds = operator.lt if operation == "less" else operator.le
    return YES if holds(a[1], b[0]) else EITHER if holds(a[0], b[1]) else NO


def _stepped(operation: str, a: Range, b: Range) -> Range:
    low, high = _corners(_MONOTONE[operation], [a, b])
    for total, step in ((a, b), (b, a))[: 2 if operation == "add" else 1]:
        if within(step, (-_SMALL_STEP, _SMALL_STEP)):
            return total[0] if total[0] is FAR_BELOW else low, total[1] if total[1] is FAR else high
    return low, high


def _exact(operation: str, args: list[Range]) -> Range:
    """On integers without end."""
    a, b = args[0], args[-1]
    if operation in ("add", "subtract"):
        return _stepped(operation, a, b)
    if operation in _MONOTONE:
        return _corners(_MONOTONE[operation], args)
    size, natural = max(-a[0], a[1]), a[0] >= 0 and b[0] >= 0
    match operation:
        case "absolute":
            return 0, size
        case "floor_divide":
            return (
                _corners(operator.floordiv, args) if b[0] > 0 else (0 if natural else -size, size)
            )
        case "remainder":
            return min(b[0] + 1, 0), max(b[1] - 1, 0)
        case "from_either_end":
            return a if a[0] >= 0 else union((a[0] + b[0], b[1] - 1), (0, max(a[1], 0)))
        case "bit_and" if a[0] >= 0 or b[0] >= 0:
            return 0, min(each[1] for each in args if each[0] >= 0)
        case "bit_or" | "bit_xor" if natural:
            return 0, 2 ** max(a[1], b[1]).bit_length() - 1
        case "shift_right":
            return min(a[0], 0), max(a[1], 0)
        case "shift_left" if within(b, (0, 64)):
            return _corners(operator.lshift, args)
        case "integer_power" if within(b, (0, 64)):
            return -(max(size, 1) ** b[1]), max(size, 1) ** b[1]
    return ANY


def _of_floats(operation: str, args: list[Range], type: Type) -> Range:
    """Rounding keeps the order of numbers, so the ends can be rounded as the kernel does."""
    if ANY in args:
        return ANY
    with np.errstate(all="ignore"):
        typed = [tuple(map(np.dtype(type.dtype).type, each)) for each in args]
        a, b = typed[0], typed[-1]
        if operation in _MONOTONE_ON_FLOATS:
            found = _corners(_MONOTONE_ON_FLOATS[operation], typed)
        elif operation == "divide" and (b[0] > 0 or b[1] < 0):
            found = _corners(operator.truediv, typed)
        elif operation == "sqrt" and a[0] >= 0:
            found = _corners(np.sqrt, typed)
        elif operation in ("absolute", "cast"):
            found = a if operation == "cast" else (0, max(-a[0], a[1]))
        else:
            return ANY
    return (float(found[0]), float(found[1])) if np.isfinite(found).all() else ANY


def _of_bools(operation: str, args: list[Range], given: Type) -> Range:
    a, b = args[0], args[-1]
    match operation:
        case "less" | "less_equal" | "equal" | "not_equal":
            return _compared(operation, a, b)
        case "logical_not":
            return 1 - a[1], 1 - a[0]
        case "bit_and" | "bit_or":
            return _corners(min if operation == "bit_and" else max, args)
        case "isnan" | "isinf" if a != ANY:
            return NO
        case "cast" if given.is_bool:
            return a
    if operation.endswith("_fits") and within(_exact(operation[:-5], args), given.limits):
        return YES
    return EITHER


def result_range(operation: str, args: list[Range], given: Type, type: Type) -> Range:
    """`given` is the first argument's type."""
    if operation == "copy":
        return args[0]
    if operation == "select":
        return union(args[1], args[2])
    if type.is_bool:
        return _of_bools(operation, args, given)
    if type.is_float:
        return _of_floats(operation, args, type)
    if operation != "cast":
        found = _exact(operation, args)
    elif given.is_float and args[0] != ANY:
        found = int(args[0][0]), int(args[0][1])
    else:
        found = args[0]
    return clear_of_far(found) if within(found, type.limits) else type.limits
