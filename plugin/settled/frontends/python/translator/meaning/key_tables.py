"""Finds a key of a large constant dict in tables that are made before the run."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..form import Const, Operand
from ..primitives import ops
from ..scalars import INT
from . import memory
from .arithmetic import cast
from .builder import MINUS_ONE, TRUE, ZERO, Builder
from .values import Key, Value, Word, is_number, options_of

_LARGEST = 2**60
_MOST_GAPS = 4096  # in a table that has a place for every key between the least and the greatest


def _parts(key: Any) -> tuple[Any, ...]:
    return key if type(key) is tuple else (key,)


def _is_alike(column: Sequence[object], wanted: object) -> bool:
    if isinstance(wanted, str | Word):
        return all(type(each) is str for each in (*column, *options_of(wanted)))
    if not (isinstance(wanted, Operand) and wanted.type.is_integer and INT.holds(wanted.type)):
        return False
    return all(isinstance(each, int) and abs(each) < _LARGEST for each in column)


def _columns(b: Builder, keys: Sequence[Key]) -> list[list[int]]:
    def code(part: str | int) -> int:
        return b.words.setdefault(part, len(b.words)) if isinstance(part, str) else int(part)

    return [[*map(code, column)] for column in zip(*map(_parts, keys), strict=True)]


def can_look_up(b: Builder, keys: Sequence[Key], wanted: Value) -> bool:
    """If all are integers, or strings, or tuples of such, and each fits in one number."""
    parts = _parts(wanted)
    forms = {(type(key) is tuple, len(_parts(key))) for key in (*keys, wanted)}
    return (
        len(forms) == 1
        and all(map(_is_alike, zip(*map(_parts, keys), strict=True), parts))
        and math.prod(max(each) - min(each) + 1 for each in _columns(b, keys)) < _LARGEST
    )


def _search(b: Builder, ordered: list[int], wanted: Operand) -> tuple[Operand, Operand]:
    """By bisection, without branches: a place, and whether the number is there."""
    table, left = memory.constant_array(np.array(ordered), INT).storage, len(ordered)
    first: Operand = ZERO
    while half := left // 2:
        middle = b.op(ops.ADD, first, Const(half, INT))
        is_later = b.test(ops.LESS_EQUAL, memory.load(b, table, middle), wanted)
        first, left = b.op(ops.SELECT, is_later, middle, first), left - half
    return first, b.test(ops.EQUAL, memory.load(b, table, first), wanted)


def look_up(b: Builder, keys: Sequence[Key], wanted: Value) -> Operand:
    """Its place among the keys, or -1. Each key becomes a number, whose digits are its parts."""
    numbers, size = [0] * len(keys), 1
    number: Operand = ZERO
    is_there: Operand = TRUE
    for column, part in zip(_columns(b, keys), _parts(wanted), strict=True):
        given = cast(b, part if is_number(part) else b.code_of(part), INT)
        low, high = min(column), max(column)
        nearest = b.op(ops.GREATER, Const(low, INT), b.op(ops.LESSER, given, Const(high, INT)))
        is_there = b.both(is_there, b.test(ops.EQUAL, nearest, given))
        digit = b.op(ops.SUBTRACT, nearest, Const(low, INT))
        number = b.op(ops.ADD, number, b.op(ops.MULTIPLY, digit, Const(size, INT)))
        numbers = [old + (x - low) * size for old, x in zip(numbers, column, strict=True)]
        size *= high - low + 1
    if size <= len(keys) + _MOST_GAPS:
        places = np.full(size, -1)
        places[numbers] = range(len(keys))
    else:
        places = np.argsort(numbers)
        number, is_equal = _search(b, sorted(numbers), number)
        is_there = b.both(is_there, is_equal)
    found = memory.load(b, memory.constant_array(places, INT).storage, number)
    return b.op(ops.SELECT, is_there, found, MINUS_ONE)
