"""Applies the written functions of one axis to arrays of any rank."""

from collections.abc import Callable
from functools import partial

from settled.translator.form import Const, Operand
from settled.translator.library.making import astype
from settled.translator.library.registry import Written, enter, handles
from settled.translator.library.shapes import axis_given
from settled.translator.library.written import along, searching
from settled.translator.operations import constant
from settled.translator.scalars import INT, sized
from settled.translator.typing import arrays, memory
from settled.translator.typing.arithmetic import cast
from settled.translator.typing.arrays import as_array, flattened
from settled.translator.typing.builder import FALSE, MINUS_ONE, ONE, ZERO, Builder
from settled.translator.typing.values import Array, Index, Lazy, Library, Value, View, is_number


def _lane(b: Builder, array: Array, axis: int, others: Index) -> Array:
    if isinstance(array, View):
        offset = memory.offset_of(b, array, (*others[:axis], ZERO, *others[axis:]))
        return View(array.storage, offset, (array.shape[axis],), (array.strides[axis],))

    def at(index: Index) -> Operand:
        return array.item((*others[:axis], *index, *others[axis:]))

    return Lazy(array.type, (array.shape[axis],), at, array.reads)


def along_axis(
    b: Builder, function: Callable[[Array], Value], a: Value, axis: Value, keepdims: Value = FALSE
) -> Value:
    """The function gives a number, or a new array, for each line along the axis."""
    array = as_array(b, a)
    rank = len(array.shape)
    keep = bool((fixed := b.known(keepdims)) and fixed.value)
    at = None if axis is None else axis_given(b, axis, rank)
    if at is None or rank == 1:
        result = function(flattened(b, array))
        result = cast(b, result, result.type.numpy) if is_number(result) else result
        return arrays.reshaped(b, as_array(b, result), (ONE,) * rank) if keep else result
    others = array.shape[:at] + array.shape[at + 1 :]
    with b.setting(block=[], variables=dict(b.variables)):
        model = function(_lane(b, array, at, (ZERO,) * len(others)))
    if is_number(model):
        made = memory.allocate(b, model.type.numpy, others)
        memory.fill(b, made, lambda index: function(_lane(b, array, at, index)))
        return b.call(Library("numpy.expand_dims"), made, Const(at, INT)) if keep else made
    made = memory.allocate(b, model.type, array.shape)

    def write(index: Index) -> None:
        line = function(_lane(b, array, at, index))
        memory.copy_into(b, memory.stored(b, _lane(b, made, at, index)), line)

    memory.each_index(b, others, write)
    return made


def _start(b: Builder, array: Array, value: int) -> Const:
    """NumPy sums small integers in 64 bits."""
    kinds = {"f": array.type, "u": sized("uint64")}
    return constant(
        value, kinds.get(array.type.kind, sized("int64") if array.type.wraps else INT.numpy)
    )


def _accumulating(
    function: Value,
    start: int,
    b: Builder,
    a: Value,
    axis: Value = None,
    dtype: Value = None,
    keepdims: Value = FALSE,
) -> Value:
    array = as_array(b, a if dtype is None else astype(b, a, dtype))
    first = _start(b, array, start)
    return along_axis(b, lambda line: b.call(Written(function), line, first), array, axis, keepdims)


def _plain(
    function: Value, b: Builder, a: Value, axis: Value = None, *, keepdims: Value = FALSE
) -> Value:
    return along_axis(b, partial(b.call, Written(function)), a, axis, keepdims)


def _spread(
    function: Value,
    b: Builder,
    a: Value,
    axis: Value = None,
    *,
    ddof: Value = ZERO,
    keepdims: Value = FALSE,
) -> Value:
    return along_axis(b, lambda line: b.call(Written(function), line, ddof), a, axis, keepdims)


def _with_default_axis(function: Value, default: Const) -> Callable[..., Value]:
    return lambda b, a, axis=default, *, kind=None: _plain(function, b, a, axis)


def _fill_tables() -> None:
    for names, function, start in (
        ("sum", along.total, 0),
        ("prod", along.product, 1),
        ("cumsum", along.running_total, 0),
        ("cumprod", along.running_product, 1),
    ):
        enter(names, partial(_accumulating, function, start))
    for names, plain in (
        ("min amin", along.least),
        ("max amax", along.greatest),
        ("argmin", along.place_of_least),
        ("argmax", along.place_of_greatest),
        ("any", along.any_true),
        ("all", along.all_true),
        ("count_nonzero", along.count_true),
        ("mean", along.mean),
        ("ptp", along.extent),
        ("median", searching.median),
    ):
        enter(names, partial(_plain, plain))
    enter("var", partial(_spread, along.variance))
    enter("std", partial(_spread, along.deviation))
    enter("sort", _with_default_axis(searching.sorted_copy, MINUS_ONE))
    enter("argsort", _with_default_axis(searching.sorting_order, MINUS_ONE))
    enter("minimum.accumulate", _with_default_axis(along.running_least, ZERO))
    enter("maximum.accumulate", _with_default_axis(along.running_greatest, ZERO))


_fill_tables()


@handles("sort", "ndarray")
def _sort(b: Builder, a: Value, axis: Value = MINUS_ONE) -> None:
    arrays.assign_all(b, memory.stored(b, a), b.call(Library("numpy.sort"), a, axis))
