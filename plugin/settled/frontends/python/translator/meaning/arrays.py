"""NumPy's arrays: making them from other values, broadcasting, and changing their shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import reduce
from typing import NoReturn, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from ..form import Const, Operand, Var
from ..places import Refusal
from ..primitives import ops
from ..reading.capsule import FAMILY
from ..scalars import INT, Type, promoted
from . import heap_lists, lists, memory, records
from .arithmetic import cast, converted, number, present
from .builder import ONE, ZERO, Builder
from .values import (
    Array,
    Counted,
    HeapList,
    Index,
    Lazy,
    List,
    Listed,
    Numeric,
    Ref,
    Value,
    View,
    as_operand,
    bound,
    described,
    is_number,
    refuse_as_sequence,
)
from .widening import note_assignment, refuse_widened

_MISMATCH = "ValueError: the arrays' lengths differ; one is {}"


def is_long_tuple(value: Value) -> TypeGuard[Ref]:
    """One whose length only the run knows."""
    return isinstance(value, Ref) and bool(value.cls and value.cls.find(FAMILY) == "tuple")


def is_array_like(value: Value) -> bool:
    return isinstance(value, View | Lazy | List | HeapList | tuple | Counted) or is_long_tuple(
        value
    )


def is_one(length: Operand) -> bool:
    return isinstance(length, Const) and length.value == 1


def as_array(b: Builder, value: Value, type: Type | None = None) -> Array:
    """Without a copy where none is needed. `type` is for numbers that have no array yet."""
    refuse_as_sequence(value := present(b, value))
    match value:
        case Ref() if is_long_tuple(value):
            return as_array(b, records.field_of(b, value, "items"), type)
        case Listed():
            return View(value.storage, value.offset, value.shape, value.strides)
        case List(form=form) if not form.is_numeric:
            raise Refusal("this list does not hold plain numbers.")
        case View() | Lazy():
            return value
        case List() if value.form.fields is None:
            return lists.filled(b, value)[0]
        case List():
            columns = [as_array(b, column) for column in lists.filled(b, value)]
            return transposed(b, _stacked(b, columns, type))
        case HeapList():
            return heap_lists.as_view(b, value) or _of_rows(b, value, type)
        case tuple():
            return _stacked(b, value, type)
        case Counted() if not value.once:
            count = memory.length_of(b, value.count())
            return memory.lazy(b, INT, (count,), [], lambda index: number(b, value.item(index[0])))
        case Const() | Var():
            return memory.lazy(b, value.type, (), [], lambda _: value)
    raise Refusal(f"this must be an array, and it is {described(value)}.")


def in_memory(b: Builder, value: Value) -> View:
    return memory.stored(b, as_array(b, value))


def _constants(value: Numeric) -> ArrayLike | None:
    if isinstance(value, Const):
        return value.value
    if not isinstance(value, View) or value.storage.content is None or not value.shape:
        return None
    strides = list(map(as_operand, value.strides))
    if not all(isinstance(n, Const) for n in (value.offset, *value.shape, *strides)):
        return None
    grids = np.indices([bound(length) for length in value.shape], sparse=True)
    offsets = bound(value.offset) + sum(g * bound(s) for g, s in zip(grids, strides, strict=True))
    return np.take(value.storage.content, offsets)


def _stacked(b: Builder, items: Sequence[Value], type: Type | None) -> View:
    items = [present(b, each) for each in items]
    rows: list[Numeric] = [x if is_number(x) else as_array(b, x, type) for x in items]
    types = [each.type.numpy for each in rows] or [b.real.numpy]
    type = type or reduce(lambda x, y: promoted(x, y, b.real), types)
    shapes = [() if is_number(each) else each.shape for each in rows] or [()]
    for shape in shapes[1:]:
        require_shape(b, shapes[0], shape)
    rows = [converted(b, each, type) if is_number(each) else each for each in rows]
    known = [_constants(each) for each in rows]
    if rows and all(each is not None for each in known):
        return memory.constant_array(np.array([*map(np.asarray, known)]).astype(type.dtype), type)
    made = memory.allocate(b, type, (Const(len(rows), INT), *shapes[0]))
    for position, each in enumerate(rows):
        if is_number(each):
            memory.put(b, made, (Const(position, INT),), each)
        else:
            memory.copy_into(b, lists.row(b, made, Const(position, INT)), each)
    return made


def _of_rows(b: Builder, given: HeapList, type: Type | None) -> View:
    """Its items are sequences, or numbers where they might have been None."""

    def row(position: Operand) -> Array:
        return as_array(b, heap_lists.read_item(b, given, position), type)

    count = heap_lists.length(b, given)
    with b.setting(block=[]):
        model = row(ZERO)
    if not all(isinstance(length, Const) for length in model.shape):
        b.insist(b.test(ops.LESS, ZERO, count), "ValueError: an empty list has no rows")
        model = row(ZERO)
    with b.setting(site=(*b.site, "the rows")):
        made = memory.allocate(b, type or model.type, (count, *model.shape))

    def copy(index: Index) -> None:
        require_shape(b, model.shape, (own := row(index[0])).shape)
        memory.copy_into(b, lists.row(b, made, index[0]), own)

    memory.each_index(b, (count,), copy)
    return made


def _common_length(b: Builder, x: Operand, y: Operand) -> Operand:
    if x is not y and not (isinstance(x, Const) and isinstance(y, Const)):
        b.insist(b.test(ops.EQUAL, x, y), _MISMATCH, x)
    return y if isinstance(y, Const) or (isinstance(x, Var) and bound(y) < bound(x)) else x


def _refuse_shapes(first: Index, second: Index) -> NoReturn:
    a, c = (described(Lazy(INT, shape, lambda _: ZERO, ())) for shape in (first, second))
    raise Refusal(f"{a} does not go with {c}.")


def _differ(x: Operand, y: Operand) -> bool:
    return isinstance(x, Const) and isinstance(y, Const) and x.value != y.value


def require_shape(b: Builder, wanted: Index, found: Index) -> None:
    if len(wanted) != len(found) or any(map(_differ, wanted, found)):
        _refuse_shapes(wanted, found)
    for pair in zip(wanted, found, strict=True):
        _common_length(b, *pair)


def common_shape(b: Builder, first: Index, second: Index) -> Index:
    rank = max(len(first), len(second))
    shape = []
    for x, y in zip(*((ONE,) * (rank - len(s)) + s for s in (first, second)), strict=True):
        if is_one(x) or is_one(y):
            shape.append(y if is_one(x) else x)
        elif _differ(x, y):
            _refuse_shapes(first, second)
        else:
            shape.append(_common_length(b, x, y))
    return tuple(shape)


def reader(b: Builder, value: Numeric, shape: Index) -> Callable[[Index], Operand]:
    """Gives the value's items as if it had this shape."""
    if is_number(value):
        return lambda _: value
    array, own, skipped = value, value.shape, len(shape) - len(value.shape)
    if skipped or [*map(is_one, own)] != [*map(is_one, shape)]:
        array = memory.stored(b, array)  # each item is going to be read several times
    return lambda index: memory.item(
        b, array, tuple(ZERO if is_one(n) else i for n, i in zip(own, index[skipped:], strict=True))
    )


def number_or_array(b: Builder, value: Value) -> Numeric:
    if not is_array_like(value := present(b, value)):
        return number(b, value)
    array = as_array(b, value)
    return array if array.shape else memory.item(b, array, ())


def elementwise(b: Builder, function: Callable[..., Operand], *given: Value) -> Operand | Lazy:
    """function(b, *numbers), on numbers or over arrays."""
    values = [number_or_array(b, value) for value in given]
    arrays = [value for value in values if isinstance(value, Array)]
    if not arrays:
        return function(b, *values)
    shape = reduce(lambda x, y: common_shape(b, x, y), (array.shape for array in arrays))
    with b.setting(block=[]):
        type = function(b, *(x if is_number(x) else Var(x.type) for x in values)).type
    readers = [reader(b, value, shape) for value in values]
    return memory.lazy(b, type, shape, arrays, lambda i: function(b, *(r(i) for r in readers)))


def scattered(arrays: list[Array]) -> list[Array]:
    """For a lazy array that reads these at other indices than its own."""
    return [replace(view, strides=()) for array in arrays for view in memory.reads(array)]


def assignable(b: Builder, value: Operand, type: Type) -> Operand:
    """NumPy refuses a Python integer that does not fit, and wraps one of its own."""
    note_assignment(b, value.type, type)
    wraps = value.type.is_integer and not value.type.python and type.wraps
    return cast(b, value, type) if wraps else converted(b, value, type)


def assign_all(b: Builder, to: Numeric, value: Value) -> None:
    if not isinstance(to, View):
        raise Refusal(f"{described(to)} cannot be changed in place.")
    given = number_or_array(b, value)
    if isinstance(given, Array):
        while len(given.shape) > len(to.shape) and is_one(given.shape[0]):
            given = lists.row(b, memory.stored(b, given), ZERO)
        require_shape(b, to.shape, common_shape(b, to.shape, given.shape))
        if any(view.storage is to.storage and view is not to for view in memory.reads(given)):
            given = memory.copied(b, given)
    refuse_widened(b, to, given)
    read = reader(b, given, to.shape)
    memory.fill(b, to, lambda index: assignable(b, read(index), to.type))
    memory.note_change(b, to.storage)


def transposed(b: Builder, array: Array, axes: list[int] | None = None) -> View:
    view = memory.stored(b, array)
    order = range(len(view.shape))[::-1] if axes is None else axes
    shape = tuple(view.shape[axis] for axis in order)
    return View(view.storage, view.offset, shape, tuple(view.strides[axis] for axis in order))


def reshaped(b: Builder, array: Array, shape: Index) -> Array:
    """To a shape of the same size. It shares the array's memory if that has no gaps."""
    if len(shape) == len(array.shape) == 1:
        return array
    fixed = all(isinstance(length, Const) for length in (*array.shape[1:], *shape[1:]))
    if isinstance(array, View) and fixed and array.strides == memory.row_major(array.shape):
        return View(array.storage, array.offset, shape, memory.row_major(shape))

    def at(index: Index) -> Operand:
        position: Operand = ZERO
        for length, inner in zip(shape, index, strict=True):
            position = b.op(ops.ADD, b.op(ops.MULTIPLY, position, length), inner, type=INT)
        return memory.item(b, array, memory.unravelled(b, position, array.shape))

    return memory.lazy(b, array.type, shape, scattered([array]), at)


def flattened(b: Builder, array: Array) -> Array:
    return array if len(array.shape) == 1 else reshaped(b, array, (memory.size_of(b, array.shape),))
