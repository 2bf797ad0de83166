"""Lists on the heap. They hold anything, and get more room as they grow."""

import math
from collections.abc import Sequence
from itertools import takewhile

from ..form import Const, If, Move, Operand, Region
from ..primitives import ops
from ..scalars import INT
from . import records
from .arithmetic import converted, number
from .builder import ANY_LENGTH, ONE, ZERO, Builder, Level
from .sharing import refuse_if_constant
from .values import HeapList, Library, Pool, Value, View, is_number

_LENGTH, _ROOM, _ITEMS = "length", "room", "items"
LIMIT = "maxlen"  # of a deque
_LEAST_ROOM = Const(4, INT)


def _number(b: Builder, given: HeapList, key: str) -> Operand:
    return number(b, records.field_of(b, given, key))


def new_list(b: Builder, length: Operand = ZERO) -> HeapList:
    """Its items are still to be written."""
    pool = b.heap.pool((b.site, HeapList))
    # A length that never changes stays known, as arrays and outputs need it to be.
    records.slot_of(pool, _LENGTH, keeps_numbers=isinstance(length, Const) and length.value > 0)
    records.slot_of(pool, LIMIT, keeps_numbers=True)
    items = ZERO if length is ZERO else records.new_buffer(b, pool, length)
    made = HeapList(pool, records.new_record(b, pool, holds_addresses=True))
    for key, value in ((_LENGTH, length), (_ROOM, length), (_ITEMS, items), (LIMIT, None)):
        records.set_field(b, made, key, converted(b, value, INT) if value else None)
    b.growth[pool, None] = length, b.levels
    return made


def list_of(b: Builder, items: Sequence[Value]) -> HeapList:
    made = new_list(b, Const(len(items), INT) if items else ZERO)
    for position, each in enumerate(items):
        write_item(b, made, Const(position, INT), each)
    return made


def length(b: Builder, given: HeapList) -> Operand:
    found = b.bounded(_number(b, given, _LENGTH), ANY_LENGTH)
    b.lengths_of_lists[found] = given.pool.root
    return found


def read_item(b: Builder, given: HeapList, position: Operand) -> Value:
    return records.item_of(b, given.pool, _number(b, given, _ITEMS), position)


def write_item(b: Builder, given: HeapList, position: Operand, value: Value) -> None:
    records.set_item(b, given.pool, _number(b, given, _ITEMS), position, value)


def set_length(b: Builder, given: HeapList, count: Operand) -> None:
    refuse_if_constant(b, given)
    records.set_field(b, given, _LENGTH, count)
    b.growth[given.pool.root, b.site] = ZERO, [Level()]


def append(b: Builder, given: HeapList, value: Value) -> None:
    pool, before = given.pool.root, length(b, given)
    if records.item_width(pool).value:
        b.block.append(
            full := If((b.test(ops.LESS_EQUAL, _number(b, given, _ROOM), before),), [], [])
        )
        with b.setting(block=full.then):
            room = b.op(ops.GREATER, _LEAST_ROOM, b.op(ops.ADD, before, before))
            items, used = (
                records.new_buffer(b, pool, room),
                records.item_address(b, pool, ZERO, before),
            )
            b.block.append(Move((items, _number(b, given, _ITEMS), used)))
            records.set_field(b, given, _ITEMS, items)
            records.set_field(b, given, _ROOM, room)
    write_item(b, given, before, value)
    set_length(b, given, b.op(ops.ADD, before, ONE))
    if (limit := records.field_of(b, given, LIMIT)) is not None:
        b.call(Library("toolkit.keep_latest"), given, limit)
    else:
        b.growth[pool, b.site] = ONE, b.levels


def start_later(b: Builder, given: HeapList) -> None:
    """By one item. That takes the first one out without moving the others."""
    items = records.item_address(b, given.pool, _number(b, given, _ITEMS), ONE)
    records.set_field(b, given, _ITEMS, items)
    records.set_field(b, given, _ROOM, b.op(ops.SUBTRACT, _number(b, given, _ROOM), ONE))


def as_view(b: Builder, given: HeapList) -> View | None:
    """If its items are plain numbers."""
    count, items = length(b, given), _number(b, given, _ITEMS)
    b.heap.learn(slot := records.slot_of(given, records.ITEM), "is_read", True)
    if slot.is_empty:
        return View(Region(b.real.numpy), items, (count,), (1,))
    with b.setting(block=[]):
        is_plain = is_number(read_item(b, given, ZERO))
    return View(next(slot.regions()), items, (count,), (1,)) if is_plain else None


def likely_length(b: Builder, pool: Pool) -> int | None:
    """At the sample's end, if only loops of known lengths append to the list."""
    if (pool, None) not in b.growth:
        return None
    around, total = b.growth[pool, None][1], 0
    for count, levels in (each for (own, _), each in b.growth.items() if own is pool):
        shared = takewhile(lambda two: two[0] is two[1], zip(levels, around, strict=False))
        factors = [count, *(level.trips for level in levels[len([*shared]) :])]
        known = [b.known(factor) if factor else None for factor in factors]
        if not all(known):
            return None
        total += math.prod(max(factor.integer, 0) for factor in known if factor)
    return total
