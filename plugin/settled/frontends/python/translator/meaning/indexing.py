"""Subscripts, read and assigned."""

import ast
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import TypeGuard

from ..form import Const, Operand, Var
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from . import arrays, enums, lists, memory, records, texts
from .arithmetic import integer, present
from .builder import FALSE, MINUS_ONE, ONE, ZERO, Builder, Ended, kind_of
from .cases import for_each_form
from .complexes import by_parts, write_parts
from .control import when
from .dicts import constant_key
from .families import LIST, family_of
from .iteration import spelt_out
from .objects import call_own, own_method
from .picking import has_places, picked, place_of
from .sharing import on_heap
from .values import (
    UNBOUND,
    Array,
    Buffer,
    Complex,
    Counted,
    Enumeration,
    HeapList,
    Index,
    Items,
    Lazy,
    Library,
    List,
    Listed,
    Method,
    Numeric,
    Record,
    Slice,
    Stride,
    Value,
    View,
    as_listed,
    bound,
    described,
    is_number,
    refuse_as_sequence,
)
from .widening import refuse_widened


def position_in(b: Builder, given: Value, length: Operand, alone: bool = True) -> Operand:
    """NumPy checks the items of an index array before it uses any, so these are not `alone`."""
    index = integer(b, given)
    if isinstance(index, Const):
        position = b.op(ops.ADD, index, length, type=INT) if index.value < 0 else index
    else:
        position = b.op(ops.FROM_EITHER_END, index, length, type=INT)
    inside = b.both(b.test(ops.LESS_EQUAL, ZERO, position), b.test(ops.LESS, position, length))
    text = "IndexError: index {} is out of range"
    text += f" for a length of {length.value}" if isinstance(length, Const) else ""
    b.check(
        inside, text, index, kind_of(IndexError, alone and b.is_at(ast.Subscript, ast.AugAssign))
    )
    return position


def _span(b: Builder, given: Slice, length: Operand) -> tuple[Operand, Operand, int]:
    """The first position, the count and the step."""
    step = ONE if given.step is None else b.known(integer(b, given.step))
    if not step or not step.value:
        raise Refusal("a slice's step must be a constant or a parameter, and not zero.")
    low, high = (ZERO, length) if step.value > 0 else (MINUS_ONE, b.op(ops.SUBTRACT, length, ONE))

    def end(value: Value, default: Operand) -> Operand:
        if value is None:
            return default
        at = integer(b, value)
        at = b.known(at) or at
        if isinstance(at, Var):
            at = b.op(ops.FROM_EITHER_END, at, length, type=INT)
        elif at.value < 0:
            at = b.op(ops.ADD, Const(max(at.value, -(2**62)), INT), length)
        else:
            at = Const(min(at.value, 2**62), INT)
        return b.op(ops.GREATER, low, b.op(ops.LESSER, at, high, type=INT), type=INT)

    ends = (low, high) if step.value > 0 else (high, low)
    first, last = end(given.start, ends[0]), end(given.stop, ends[1])
    count = range_length(b, first, last, step)
    return first, b.bounded(count, -(-bound(length) // abs(step.integer))), step.integer


def range_length(b: Builder, first: Operand, last: Operand, step: Operand) -> Operand:
    if isinstance(step, Const) and step.value == 1:
        distance = last if first is ZERO else b.op(ops.SUBTRACT, last, first, type=INT)
    else:
        distance = b.op(ops.FLOOR_DIVIDE, b.op(ops.SUBTRACT, first, last, type=INT), step, type=INT)
        distance = b.op(ops.SUBTRACT, ZERO, distance, type=INT)
    return b.op(ops.GREATER, ZERO, distance, type=INT)


def _is_mask(key: Value) -> TypeGuard[Array]:
    return isinstance(key, Array) and key.type.is_bool


def _keys(b: Builder, given: Value, rank: int) -> list[Value]:
    if arrays.is_long_tuple(given):
        given = tuple(spelt_out(b, given, rank))
    listed = given if isinstance(given, tuple) and not isinstance(given, Items) else (given,)
    keys = [arrays.as_array(b, k) if arrays.is_array_like(k) else k for k in listed]
    if any(is_number(key) and key.type.is_bool for key in keys):
        raise Refusal("NumPy takes a bool as a mask, and not as 0 or 1.")
    if sum(key is ... for key in keys) > 1:
        raise Refusal("an index can have only one `...`.")
    used = sum(len(k.shape) if _is_mask(k) else k is not None and k is not ... for k in keys)
    if used > rank:
        raise Refusal(f"this array has {rank} axes, and there are {used} indices.")
    rest = [slice(None)] * (rank - used)
    at = next((i for i, key in enumerate(keys) if key is ...), len(keys))
    return [*keys[:at], *rest, *keys[at + 1 :]]


def _selection(b: Builder, view: View, given: Value) -> tuple[View, dict[int, Value]]:
    """The view that numbers and slices leave, and the index arrays by its axes."""
    keys = _keys(b, given, len(view.shape))
    fancy = any(isinstance(key, Array) for key in keys)
    offset, axes = view.offset, iter(zip(view.shape, view.strides, strict=True))
    shape: list[Operand] = []
    strides: list[Stride] = []
    chosen: dict[int, Value] = {}
    for key in keys:
        if key is None:
            shape, strides = [*shape, ONE], [*strides, 0]
        elif _is_mask(key):
            b.needs_its_type("the index is a mask")
            lengths, steps = zip(*(next(axes) for _ in key.shape), strict=True)
            arrays.require_shape(b, lengths, key.shape)
            places = spelt_out(b, b.call(Library("numpy.nonzero"), key))
            chosen |= dict(enumerate(places, len(shape)))
            shape, strides = [*shape, *lengths], [*strides, *steps]
        else:
            length, stride = next(axes)
            if fancy and not isinstance(key, slice):
                chosen[len(shape)], key = memory.stored(b, key), slice(None)
            if isinstance(key, slice):
                whole = key == slice(None)
                first, count, step = (ZERO, length, 1) if whole else _span(b, key, length)
                shape, strides = [*shape, count], [*strides, memory.scaled(b, stride, step)]
            else:
                first = position_in(b, key, length)
            offset = b.op(ops.ADD, offset, memory.times(b, stride, first), type=INT)
    return View(view.storage, offset, tuple(shape), tuple(strides)), chosen


def _gathering(
    b: Builder, view: View, chosen: dict[int, Value]
) -> tuple[Index, Callable[[Index], Index]]:
    """The shape that index arrays give, and the view's index for each index of that."""
    shapes = (key.shape for key in chosen.values() if isinstance(key, View))
    picked = reduce(lambda x, y: arrays.common_shape(b, x, y), shapes)
    readers = {
        axis: arrays.reader(b, arrays.number_or_array(b, key), picked)
        for axis, key in chosen.items()
    }
    others = [length for axis, length in enumerate(view.shape) if axis not in chosen]
    # NumPy puts the picked axes in place if they were neighbours, and otherwise first.
    start = min(chosen) if max(chosen) - min(chosen) + 1 == len(chosen) else 0

    def source(index: Index) -> Index:
        own = index[start : start + len(picked)]
        rest = iter(index[:start] + index[start + len(picked) :])
        return tuple(
            position_in(b, readers[axis](own), length, alone=False)
            if axis in chosen
            else next(rest)
            for axis, length in enumerate(view.shape)
        )

    return (*others[:start], *picked, *others[start:]), source


def _from_array(b: Builder, array: Array, key: Value) -> Numeric:
    if isinstance(array, Lazy) and b.in_library and is_number(key) and len(array.shape) == 1:
        return array.item((position_in(b, key, array.shape[0]),))
    view, chosen = _selection(b, memory.stored(b, array), key)
    if not chosen:
        return view if view.shape else memory.item(b, view, ())
    shape, source = _gathering(b, view, chosen)
    given: list[Array] = [view, *(k for k in chosen.values() if isinstance(k, View))]
    sources = arrays.scattered(given)
    found = memory.lazy(b, view.type, shape, sources, lambda i: memory.item(b, view, source(i)))
    # In NumPy's memory the picked axes come first.
    return replace(found, in_order=0 in chosen and all(memory.is_in_order(b, x) for x in given))


def _from_record(b: Builder, owner: Record, key: Value) -> Value:
    if (name := constant_key(b, key)) is not UNBOUND:
        if name not in owner.entries and owner.counts:
            return ZERO
        if name not in owner.entries:
            if b.catcher and b.catcher.awaits(kind_of(KeyError)) and not owner.has_default:
                b.insist(FALSE, "KeyError: the dict has no such key", raises=kind_of(KeyError))
                raise Ended
            raise Refusal(f"the dict has no key {name!r}.")
        return owner.entries[name]
    if owner.counts or owner.has_default or not (owner.entries and has_places(b, owner, key)):
        return read(b, on_heap(b, owner), key)
    place = place_of(b, owner, key)
    b.insist(
        b.test(ops.LESS_EQUAL, ZERO, place),
        "KeyError: the dict has no such key",
        raises=kind_of(KeyError),
    )
    return picked(b, tuple(owner.entries.values()), place)


def read(b: Builder, owner: Value, key: Value) -> Value:
    return _item_of(b, present(b, owner), (key,))


@for_each_form
def _item_of(b: Builder, owner: Value, keys: tuple[Value]) -> Value:
    """The key may keep its several forms, as a dict takes any."""
    (key,) = keys
    if own_method(owner, "getitem"):
        return call_own(b, "getitem", owner, key)
    refuse_as_sequence(owner)
    match owner:
        case Enumeration():
            return enums.by_name(b, owner, key)
        case Listed() if is_number(key) or isinstance(key, slice):
            return as_listed(x) if isinstance(x := _from_array(b, owner, key), View) else x
        case View() | Lazy():
            return _from_array(b, owner, key)
        case Complex():
            return by_parts(b, owner, lambda part: read(b, part, key))
        case Record():
            return _from_record(b, owner, key)
        case _ if texts.is_text(owner):
            return b.call(Library("toolkit.part_of_text"), owner, key)
        case Library("numpy.r_" | "numpy.c_" as name):
            return b.call(Library(f"toolkit.{name}"), key)
        case Buffer():
            return records.item_of(b, owner.pool, owner.address, integer(b, key))
        case tuple() if isinstance(key, slice):
            ends = (key.start, key.stop, key.step)
            fixed = [None if end is None else b.known(integer(b, end)) for end in ends]
            if fixed.count(None) > ends.count(None) or (fixed[2] and not fixed[2].value):
                return read(b, lists.as_table(b, owner), key)
            part = owner[slice(*[end.integer if end else None for end in fixed])]
            return lists.list_of(b, list(part)) if isinstance(owner, Items) else part
        case tuple():
            position = integer(b, key)
            if isinstance(position, Var) and not lists.common_form(b, owner):
                position = b.known(position) or position
            if isinstance(position, Const) and -len(owner) <= position.value < len(owner):
                return owner[position.integer]
            return picked(b, owner, position_in(b, position, Const(len(owner), INT)))
        case List() | HeapList() if isinstance(key, slice):
            first, count, step = _span(b, key, lists.length(b, owner))

            def at(i: Operand) -> Value:
                moved = b.op(ops.MULTIPLY, i, Const(step, INT))
                return lists.read_item(b, owner, b.op(ops.ADD, first, moved, type=INT))

            return b.call(Library("builtins.list"), Counted(lambda: count, at))
        case List() | HeapList():
            return lists.read_item(b, owner, position_in(b, key, lists.length(b, owner)))
        case Counted() if not owner.once and is_number(key):
            return owner.item(position_in(b, key, owner.count()))
    raise Refusal(f"{described(owner)} cannot be indexed.")


def _write_masked(b: Builder, view: View, mask: Array, value: Operand) -> None:
    arrays.require_shape(b, view.shape, mask.shape)
    if any(each.storage is view.storage and each is not view for each in memory.reads(mask)):
        mask = memory.copied(b, mask)

    def write(index: Index) -> None:
        when(b, memory.item(b, mask, index), lambda: memory.put(b, view, index, value))

    memory.each_index(b, view.shape, write)
    memory.note_change(b, view.storage)


def _into_array(b: Builder, whole: View, key: Value, value: Value) -> None:
    refuse_widened(b, whole, value := arrays.number_or_array(b, value))
    if _is_mask(key) and is_number(value) and len(key.shape) == len(whole.shape):
        b.needs_its_type("the index is a mask")
        return _write_masked(b, whole, key, arrays.assignable(b, value, whole.type))
    view, chosen = _selection(b, whole, key)
    if not chosen:
        if not view.shape and not is_number(value):
            raise Refusal(f"one item of an array cannot hold {described(value)}.")
        return arrays.assign_all(b, view, value)
    chosen = {
        axis: memory.copied(b, k) if isinstance(k, View) and k.storage is view.storage else k
        for axis, k in chosen.items()
    }
    shape, source = _gathering(b, view, chosen)
    if not is_number(value):
        value = memory.copied(b, value)
        arrays.require_shape(b, shape, arrays.common_shape(b, shape, value.shape))
    given = arrays.reader(b, value, shape)
    memory.note_change(b, view.storage)

    def write(index: Index) -> None:
        memory.put(b, view, source(index), arrays.assignable(b, given(index), view.type))

    return memory.each_index(b, shape, write)


def write(b: Builder, owner: Value, key: Value, value: Value) -> None:
    _set_item(b, present(b, owner), (key, value))


@for_each_form
def _set_item(b: Builder, owner: Value, entry: tuple[Value, Value]) -> None:
    key, value = entry
    match owner:
        case _ if own_method(owner, "setitem"):
            call_own(b, "setitem", owner, key, value)
        case Record():
            write(b, on_heap(b, owner), key, value)
        case Buffer():
            records.set_item(b, owner.pool, owner.address, integer(b, key), value)
        case View() | Lazy():
            _into_array(b, memory.stored(b, owner), key, value)
        case Complex():
            key = memory.stored(b, key)
            write_parts(b, owner, value, lambda part, given: write(b, part, key, given))
        case List() | Items() | HeapList() if not isinstance(key, slice):
            given = lists.changeable(b, owner)
            lists.write_item(b, given, position_in(b, key, lists.length(b, given)), value)
        case List() | Items() | HeapList() if isinstance(key, slice) and key.step is None:
            b.call(Library("list.set_slice"), owner, key.start, key.stop, value)
        case _:
            raise Refusal(f"an item of {described(owner)} cannot be assigned.")


def delete(b: Builder, owner: Value, key: Value) -> None:
    if family_of(owner := present(b, owner)) != LIST:
        b.call(Method(owner, "__delitem__"), key)
    elif not isinstance(key, slice):
        b.call(Method(owner, "pop"), key)
    else:
        write(b, owner, key, ())
