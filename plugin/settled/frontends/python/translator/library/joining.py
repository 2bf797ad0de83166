"""NumPy's ways to make an array from the items of others."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from ..form import Const, Operand
from ..meaning import arrays, indexing, memory
from ..meaning.arithmetic import converted, integer
from ..meaning.arrays import as_array, flattened, reshaped, transposed
from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.iteration import spelt_out
from ..meaning.values import Array, Index, Value, View, bound, is_number
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT, promoted
from .arguments import axis_given, one_or_more, shape_given
from .registry import Written, enter, handles
from .written import editing


def _moved(
    b: Builder, array: Array, axis: int, length: Operand, source: Callable[[Operand], Operand]
) -> Array:
    """Position i of the axis has the item from source(i)."""

    def at(index: Index) -> Operand:
        return memory.item(b, array, (*index[:axis], source(index[axis]), *index[axis + 1 :]))

    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    return memory.lazy(b, array.type, shape, arrays.scattered([array]), at)


def _with_axis(b: Builder, a: Value, axis: Value) -> tuple[Array, int]:
    array = as_array(b, a)
    if axis is None:
        return flattened(b, array), 0
    return array, axis_given(b, axis, len(array.shape))


def _rolled(b: Builder, a: Value, shift: Value, axis: Value) -> Array:
    array, at = _with_axis(b, a, axis)
    steps = b.op(ops.REMAINDER, integer(b, shift), length := array.shape[at])

    def source(i: Operand) -> Operand:
        return b.op(ops.FROM_EITHER_END, b.op(ops.SUBTRACT, i, steps), length)

    return _moved(b, array, at, length, source)


@handles("roll")
def _roll(b: Builder, a: Value, shift: Value, axis: Value = None) -> Array:
    array = as_array(b, a)
    if axis is None:
        return reshaped(b, _rolled(b, array, shift, None), array.shape)
    shifts, axes = one_or_more(b, shift), one_or_more(b, axis)
    if len(shifts) not in (1, len(axes)):
        raise Refusal("the shifts do not match the axes.")
    for pair in zip(shifts * len(axes), axes, strict=False):
        array = _rolled(b, array, *pair)
    return array


def _copies(b: Builder, array: Array, axis: int, times: Operand, whole: bool) -> Array:
    size = array.shape[axis]
    length = memory.size_of(b, (size, times))
    if not isinstance(times, Const) and bound(length) > b.room:
        length = memory.length_of(b, b.op(ops.MULTIPLY, size, times))
    operation, by = (ops.REMAINDER, size) if whole else (ops.FLOOR_DIVIDE, times)
    return _moved(b, array, axis, length, lambda i: b.op(operation, i, by))


@handles("tile")
def _tile(b: Builder, A: Value, reps: Value) -> Array:
    array, counts = as_array(b, A), shape_given(b, reps)
    array = reshaped(b, array, (ONE,) * (len(counts) - len(array.shape)) + array.shape)
    for axis, times in enumerate(counts, len(array.shape) - len(counts)):
        array = _copies(b, array, axis, times, whole=True)
    return array


@handles("repeat")
def _repeat(b: Builder, a: Value, repeats: Value, axis: Value = None) -> Value:
    array, at = _with_axis(b, a, axis)
    if is_number(repeats):
        return _copies(b, array, at, shape_given(b, repeats)[0], whole=False)
    arrays.require_shape(b, (array.shape[at],), as_array(b, repeats).shape)
    return _take(b, array, b.call(Written(editing.repeated_places), repeats), Const(at, INT))


@handles("take")
def _take(b: Builder, a: Value, indices: Value, axis: Value = None) -> Value:
    array, at = _with_axis(b, a, axis)
    if as_array(b, indices).type.is_float:
        raise Refusal("the indices must be integers.")
    places = arrays.elementwise(b, lambda b, x: converted(b, x, INT), indices)
    taken = indexing.read(b, array, (*[slice(None)] * at, places))
    return memory.copied(b, taken) if isinstance(taken, View) else taken


@handles("concatenate")
def _concatenate(b: Builder, seq: Value, axis: Value = ZERO) -> View:
    parts = [as_array(b, each) for each in spelt_out(b, seq)]
    if axis is None:
        parts, axis = [flattened(b, part) for part in parts], ZERO
    if not parts or not all(part.shape for part in parts):
        raise Refusal("only arrays can be joined.")
    at = axis_given(b, axis, len(parts[0].shape))
    lengths = [part.shape[at % len(part.shape)] for part in parts]
    total = b.bounded(reduce(partial(b.op, ops.ADD), lengths), sum(map(bound, lengths)))
    type = reduce(lambda x, y: promoted(x, y, b.real), (part.type for part in parts))
    made = memory.allocate(b, type, (*parts[0].shape[:at], total, *parts[0].shape[at + 1 :]))
    offset = made.offset
    for part, length in zip(parts, lengths, strict=True):
        place = replace(
            made, offset=offset, shape=(*made.shape[:at], length, *made.shape[at + 1 :])
        )
        arrays.require_shape(b, place.shape, part.shape)
        memory.fill(b, place, partial(memory.item, b, part))
        offset = b.op(ops.ADD, offset, memory.times(b, made.strides[at], length))
    return made


@handles("stack")
def _stack(b: Builder, arrays: Value, axis: Value = ZERO) -> View:
    whole = as_array(b, arrays)
    at, rank = axis_given(b, axis, len(whole.shape)), len(whole.shape)
    return memory.copied(b, transposed(b, whole, [*range(1, at + 1), 0, *range(at + 1, rank)]))


def _with_rank(b: Builder, parts: Value, rank: int, key: Value) -> tuple[Array, ...]:
    given = [as_array(b, (x,) if is_number(x) else x) for x in spelt_out(b, parts)]
    return tuple(
        x if len(x.shape) >= rank else as_array(b, indexing.read(b, x, key)) for x in given
    )


@handles("hstack")
def _hstack(b: Builder, tup: Value) -> View:
    parts = _with_rank(b, tup, 1, None)
    return _concatenate(b, parts, ONE if parts and len(parts[0].shape) > 1 else ZERO)


enter("vstack", lambda b, tup: _concatenate(b, _with_rank(b, tup, 2, None)))
enter("column_stack", lambda b, tup: _concatenate(b, _with_rank(b, tup, 2, (..., None)), ONE))
enter("append", lambda b, arr, values, axis=None: _concatenate(b, (arr, values), axis))
