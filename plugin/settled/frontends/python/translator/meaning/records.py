"""Blocks of the heap: records, which have fields, and buffers, which have items."""

from functools import partial

from ..form import Const, Operand, Region, Store
from ..primitives import ops
from ..scalars import INT
from . import memory
from .builder import FALSE, ZERO, Builder, Ended
from .slots import Slot, Words
from .values import UNBOUND, Pool, Ref, Value

ITEM = object()  # the key of the slot for a buffer's items
Places = dict[Region, int]


def slot_of(thing: Ref | Pool, key: object, keeps_numbers: bool = False) -> Slot:
    slots: dict[object, Slot] = (thing.pool if isinstance(thing, Ref) else thing).root.slots
    return slots.get(key) or slots.setdefault(key, Slot(keeps_numbers))


def fields_in(pool: Pool) -> dict[object, Slot]:
    return {key: slot for key, slot in pool.root.slots.items() if key is not ITEM}


def _places(*slots: Slot) -> Places:
    regions = (region for slot in slots if slot.is_read for region in slot.regions())
    return {region: place for place, region in enumerate(regions)}


def _read(b: Builder, address: Operand, places: Places, region: Region) -> Operand:
    return memory.load(b, region, b.op(ops.ADD, address, Const(places[region], INT), type=INT))


def _write(b: Builder, address: Operand, places: Places, words: Words) -> None:
    for region in (each for each in words if each in places):
        at = b.op(ops.ADD, address, Const(places[region], INT), type=INT)
        b.block.append(Store((at, words[region]), region))
        region.version += 1


def _reader(b: Builder, record: Ref, key: object) -> tuple[Slot, partial[Operand]]:
    b.heap.learn(slot := slot_of(record, key), "is_read", True)
    return slot, partial(_read, b, record.address, _places(*fields_in(record.pool).values()))


def new_record(b: Builder, pool: Pool, holds_addresses: bool = False) -> Operand:
    """Gives its address. The fields that may stay unbound start so."""
    fields = fields_in(pool)
    holds_addresses |= any(slot.holds_addresses for slot in fields.values())
    address = b.allocate(Const(len(_places(*fields.values())) or 1, INT), holds_addresses)
    for key in (key for key, slot in fields.items() if slot.may_be_unbound):
        set_field(b, Ref(pool, address), key, UNBOUND)
    return address


def has_field(b: Builder, record: Ref, key: object) -> Operand:
    if key not in record.pool.root.slots:
        return FALSE
    slot, read = _reader(b, record, key)
    return slot.is_bound(b, read)


def field_of(b: Builder, record: Ref, key: object) -> Value:
    """Which is known to be bound."""
    slot, read = _reader(b, record, key)
    _end_if_empty(b, slot)
    return slot.unpack(b, read)


def set_field(b: Builder, record: Ref, key: object, value: Value) -> None:
    words = slot_of(record, key).pack(b, value)
    _write(b, record.address, _places(*fields_in(record.pool).values()), words)


def _end_if_empty(b: Builder, slot: Slot) -> None:
    """No sample gets here, unless a later part of the walk fills the slot for the next walk."""
    if slot.is_empty:
        b.insist(FALSE, "IndexError: the list is empty")
        raise Ended


def item_width(pool: Pool) -> Const:
    return Const(len(_places(slot_of(pool, ITEM))), INT)


def new_buffer(b: Builder, pool: Pool, count: Operand) -> Operand:
    """Items that nothing reads need no room, so a history of any length is free."""
    if not (width := item_width(pool)).value:
        return ZERO
    return b.allocate(b.op(ops.MULTIPLY, count, width), slot_of(pool, ITEM).holds_addresses)


def item_address(b: Builder, pool: Pool, buffer: Operand, position: Operand) -> Operand:
    return b.op(ops.ADD, buffer, b.op(ops.MULTIPLY, position, item_width(pool)), type=INT)


def item_of(b: Builder, pool: Pool, buffer: Operand, position: Operand) -> Value:
    b.heap.learn(slot := slot_of(pool, ITEM), "is_read", True)
    _end_if_empty(b, slot)
    return slot.unpack(b, partial(_read, b, item_address(b, pool, buffer, position), _places(slot)))


def set_item(b: Builder, pool: Pool, buffer: Operand, position: Operand, value: Value) -> None:
    words = (slot := slot_of(pool, ITEM)).pack(b, value)
    _write(b, item_address(b, pool, buffer, position), _places(slot), words)
