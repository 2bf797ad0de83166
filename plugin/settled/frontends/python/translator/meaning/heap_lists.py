"""Lists on the heap. They hold anything, and get more room as they grow."""

from collections.abc import Sequence
from functools import partial

from ..form import Const, If, Move, Operand, Region, Var
from ..primitives import ops
from ..scalars import INT
from . import records
from .arithmetic import converted, number
from .builder import ANY_LENGTH, ONE, ZERO, Builder
from .sharing import refuse_if_constant
from .values import Buffer, HeapList, Items, Library, List, Value, View, is_number

_LENGTH, _ROOM, _ITEMS = "length", "room", "items"
_START = "start"  # of the buffer, which may have free room before the items
LIMIT = "maxlen"  # of a deque
# Many lists stay tiny. A short queue uses its room up again and again.
_FIRST_ROOM, _LEAST_LATER_ROOM = Const(4, INT), Const(16, INT)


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
    for key, value in (
        (_LENGTH, length),
        (_ROOM, length),
        (_ITEMS, items),
        (_START, items),
        (LIMIT, None),
    ):
        records.set_field(b, made, key, converted(b, value, INT) if value else None)
    return made


def list_of(b: Builder, items: Sequence[Value]) -> HeapList:
    made = new_list(b, Const(len(items), INT) if items else ZERO)
    for position, each in enumerate(items):
        write_item(b, made, Const(position, INT), each)
    return made


def length(b: Builder, given: HeapList) -> Operand:
    found = b.bounded(_number(b, given, _LENGTH), ANY_LENGTH)
    if isinstance(found, Var) and records.item_width(given.pool).value:  # so memory limits it
        found.is_bounded = True
    return found


def read_item(b: Builder, given: HeapList, position: Operand) -> Value:
    return records.item_of(b, given.pool, _number(b, given, _ITEMS), position)


def write_item(b: Builder, given: HeapList, position: Operand, value: Value) -> None:
    records.set_item(b, given.pool, _number(b, given, _ITEMS), position, value)


def buffer_of(b: Builder, given: HeapList) -> Buffer:
    refuse_if_constant(b, given)
    return Buffer(given.pool, _number(b, given, _ITEMS))


def set_length(b: Builder, given: HeapList, count: Operand) -> None:
    refuse_if_constant(b, given)
    records.set_field(b, given, _LENGTH, count)


def append(b: Builder, given: HeapList, value: Value) -> None:
    pool, before = given.pool.root, length(b, given)
    if records.item_width(pool).value:
        b.block.append(
            full := If((b.test(ops.LESS_EQUAL, _number(b, given, _ROOM), before),), [], [])
        )
        with b.setting(block=full.then):
            is_first = b.test(ops.EQUAL, _number(b, given, _ITEMS), ZERO)
            least = b.op(ops.SELECT, is_first, _FIRST_ROOM, _LEAST_LATER_ROOM)
            room = b.op(ops.GREATER, least, b.op(ops.ADD, before, before))
            items, used = (
                records.new_buffer(b, pool, room),
                records.item_address(b, pool, ZERO, before),
            )
            b.block.append(Move((items, _number(b, given, _ITEMS), used)))
            records.set_field(b, given, _ITEMS, items)
            records.set_field(b, given, _START, items)
            records.set_field(b, given, _ROOM, room)
    write_item(b, given, before, value)
    set_length(b, given, b.op(ops.ADD, before, ONE))
    if (limit := records.field_of(b, given, LIMIT)) is not None:
        b.call(Library("toolkit.keep_latest"), given, limit)


def move_items(b: Builder, given: HeapList, to: Operand, start: Operand, count: Operand) -> None:
    if records.item_width(given.pool).value:
        items, address = _number(b, given, _ITEMS), partial(records.item_address, b, given.pool)
        b.block.append(Move((address(items, to), address(items, start), address(ZERO, count))))


def start_later(b: Builder, given: HeapList) -> None:
    """By one item. That takes the first one out without moving the others."""
    items = records.item_address(b, given.pool, _number(b, given, _ITEMS), ONE)
    records.set_field(b, given, _ITEMS, items)
    records.set_field(b, given, _ROOM, b.op(ops.SUBTRACT, _number(b, given, _ROOM), ONE))


def prepend(b: Builder, given: HeapList, value: Value) -> None:
    pool, before = given.pool.root, length(b, given)
    if (width := records.item_width(pool)).value:
        old = _number(b, given, _ITEMS)
        b.block.append(full := If((b.test(ops.EQUAL, old, _number(b, given, _START)),), [], []))
        with b.setting(block=full.then):
            free = b.op(ops.GREATER, _LEAST_LATER_ROOM, before)
            room = b.op(ops.ADD, before, free)
            start = records.new_buffer(b, pool, b.op(ops.ADD, room, free))
            items = records.item_address(b, pool, start, free)
            used = records.item_address(b, pool, ZERO, before)
            b.block.append(Move((items, _number(b, given, _ITEMS), used)))
            for key, x in ((_START, start), (_ITEMS, items), (_ROOM, room)):
                records.set_field(b, given, key, x)
        records.set_field(b, given, _ITEMS, b.op(ops.SUBTRACT, _number(b, given, _ITEMS), width))
        records.set_field(b, given, _ROOM, b.op(ops.ADD, _number(b, given, _ROOM), ONE))
    write_item(b, given, ZERO, value)
    set_length(b, given, b.op(ops.ADD, before, ONE))


def as_view(b: Builder, given: HeapList) -> View | None:
    """If its items are plain numbers."""
    count, items = length(b, given), _number(b, given, _ITEMS)
    b.heap.learn(slot := records.slot_of(given, records.ITEM), "is_read", True)
    if slot.is_empty:
        return View(Region(b.real.numpy), items, (count,), (1,))
    with b.setting(block=[]):
        is_plain = is_number(read_item(b, given, ZERO))
    return View(next(slot.regions()), items, (count,), (1,)) if is_plain else None


def may_be_a_deque(b: Builder, value: Value) -> bool:
    if isinstance(value, HeapList):
        pools = (b.heap.pools.get((site, HeapList)) for site in b.heap.deques)
        return any(pool and pool.root is value.pool.root for pool in pools)
    return isinstance(value, List | Items) and bool(value.sites & b.heap.deques)
