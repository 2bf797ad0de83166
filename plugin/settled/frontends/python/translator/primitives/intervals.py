"""The range of each operation's result, from those of its arguments."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from ..scalars import Type

# Both ends are included. A float's range that is not ANY has no NaN in it.
Range = tuple[float, float]
Rule = Callable[[list[Range], Type, Type], Range]  # with the first argument's type and the result's
OfRanges = Callable[..., Range]

ANY: Range = (-math.inf, math.inf)
NO, YES, EITHER = (0, 0), (1, 1), (0, 1)


class _Uncountable(int):
    """Further than small steps can go: 2^56 of them would take a thread years."""


FAR, FAR_BELOW = _Uncountable(2**61), _Uncountable(-(2**61))
_SMALL_STEP = 32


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


def _held(exact: Range, type: Type) -> Range:
    return clear_of_far(exact) if within(exact, type.limits) else type.limits


def _rounded(rule: OfRanges, args: list[Range], type: Type) -> Range:
    """Rounding keeps the order of numbers, so the ends can be rounded as the kernel does."""
    if ANY in args:
        return ANY
    with np.errstate(all="ignore"):
        found = rule(*(tuple(map(np.dtype(type.dtype).type, each)) for each in args))
    return (float(found[0]), float(found[1])) if np.isfinite(found).all() else ANY


@dataclass(frozen=True)
class ByKind:
    """A rule with a part for each kind of result."""

    integers: OfRanges | None = None  # as if they had no end
    floats: OfRanges | None = None
    bools: OfRanges | None = None

    def __call__(self, args: list[Range], given: Type, type: Type) -> Range:
        if type.is_bool:
            return self.bools(*args) if self.bools else EITHER
        if type.is_float:
            return _rounded(self.floats, args, type) if self.floats else ANY
        return _held(self.integers(*args), type) if self.integers else type.limits


def _corners(function: Callable[..., float], *args: Range) -> Range:
    values = [function(*corner) for corner in product(*args)]
    return min(values), max(values)


def monotone(function: Callable[..., float]) -> ByKind:
    return ByKind(partial(_corners, function), partial(_corners, function))


def ordering(holds: Callable[[float, float], bool]) -> ByKind:
    def rule(a: Range, b: Range) -> Range:
        if ANY in (a, b):
            return EITHER
        return YES if holds(a[1], b[0]) else EITHER if holds(a[0], b[1]) else NO

    return ByKind(bools=rule)


def equality(when_apart: Range) -> ByKind:
    return ByKind(bools=lambda a, b: when_apart if a[1] < b[0] or b[1] < a[0] else EITHER)


def of_choice(args: list[Range], given: Type, type: Type) -> Range:
    return union(args[1], args[2])


def of_cast(args: list[Range], given: Type, type: Type) -> Range:
    (a,) = args
    if type.is_bool:
        return a if given.is_bool else EITHER
    if type.is_float:
        return _rounded(lambda ends: ends, args, type)
    return _held((int(a[0]), int(a[1])) if given.is_float and a != ANY else a, type)


def _size(a: Range) -> float:
    return max(-a[0], a[1])


def _stepped(found: Range, *totals_and_steps: tuple[Range, Range]) -> Range:
    for (low, high), step in totals_and_steps:
        if within(step, (-_SMALL_STEP, _SMALL_STEP)):
            return low if low is FAR_BELOW else found[0], high if high is FAR else found[1]
    return found


def _floor_quotient(a: Range, b: Range) -> Range:
    if b[0] > 0:
        return _corners(operator.floordiv, a, b)
    return 0 if a[0] >= 0 and b[0] >= 0 else -_size(a), _size(a)


def _from_either_end(a: Range, b: Range) -> Range:
    return a if a[0] >= 0 else union((a[0] + b[0], b[1] - 1), (0, max(a[1], 0)))


def _common_bits(a: Range, b: Range) -> Range:
    natural = [high for low, high in (a, b) if low >= 0]
    return (0, min(natural)) if natural else ANY


def _any_bits(a: Range, b: Range) -> Range:
    return (0, 2 ** int(max(a[1], b[1])).bit_length() - 1) if a[0] >= 0 and b[0] >= 0 else ANY


def _power(a: Range, b: Range) -> Range:
    return (-(most := max(_size(a), 1) ** b[1]), most) if within(b, (0, 64)) else ANY


_sum, _difference = partial(_corners, operator.add), partial(_corners, operator.sub)

SUM = ByKind(lambda a, b: _stepped(_sum(a, b), (a, b), (b, a)), _sum)
DIFFERENCE = ByKind(lambda a, b: _stepped(_difference(a, b), (a, b)), _difference)
QUOTIENT = ByKind(floats=lambda a, b: ANY if b[0] <= 0 <= b[1] else _corners(np.divide, a, b))
FLOOR_QUOTIENT = ByKind(_floor_quotient)
REMAINDER = ByKind(lambda a, b: (min(b[0] + 1, 0), max(b[1] - 1, 0)))
POWER = ByKind(_power)
ROOT = ByKind(floats=lambda a: _corners(np.sqrt, a) if a[0] >= 0 else ANY)
SIZE = ByKind(lambda a: (0, _size(a)), lambda a: (0, _size(a)))
POSITION = ByKind(_from_either_end)
AND = ByKind(_common_bits, bools=partial(_corners, min))
OR = ByKind(_any_bits, bools=partial(_corners, max))
XOR = ByKind(_any_bits)
NOT = ByKind(bools=lambda a: (1 - a[1], 1 - a[0]))
LEFT_SHIFT = ByKind(lambda a, b: _corners(operator.lshift, a, b) if within(b, (0, 64)) else ANY)
RIGHT_SHIFT = ByKind(lambda a, b: (min(a[0], 0), max(a[1], 0)))
NOT_FINITE = ByKind(bools=lambda a: EITHER if a == ANY else NO)
