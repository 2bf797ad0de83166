"""NumPy's ways to see an array's items in another arrangement, mostly without a copy."""

from dataclasses import replace

from ..form import Const, Operand, Var
from ..meaning import arrays, indexing, memory
from ..meaning.arithmetic import integer
from ..meaning.arrays import as_array, flattened, is_one, reshaped, transposed
from ..meaning.builder import MINUS_ONE, ONE, ZERO, Builder
from ..meaning.values import (
    Array,
    Index,
    Lazy,
    List,
    Ref,
    Value,
    View,
    as_operand,
    as_stride,
)
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT
from .arguments import axes_given, axis_given, one_or_more, shape_given
from .registry import enter, handles

_ALL = slice(None)


def _viewable(b: Builder, given: Value) -> Array:
    """No array shares a list's memory."""
    array = as_array(b, given)
    return memory.copied(b, array) if isinstance(given, List | Ref) else array


def contiguous(b: Builder, view: View) -> View:
    """The array itself if it lies by rows without gaps in NumPy, and otherwise a copy."""
    if memory.is_contiguous(b, view):
        return view
    # An axis may turn out to have one item, and ours have gaps where NumPy's lengths vary.
    if view.storage in b.unordered or any(isinstance(n, Var) for n in (*view.shape, *view.strides)):
        return memory.perhaps_copied(b, view, view)
    memory.copy_into(b, made := memory.allocate(b, view.type, view.shape), view)
    return made


def _unpacked(b: Builder, given: tuple[Value, ...]) -> list[Value]:
    """f(2, 3) is f((2, 3))."""
    return one_or_more(b, given[0]) if len(given) == 1 else list(given)


def _in_shape(b: Builder, array: Array, shape: Index) -> Array:
    if isinstance(array, View) and len(array.shape) > 1 and array.storage in b.unordered:
        # NumPy may have to copy where we do not.
        result = reshaped(b, array, shape)
        return memory.perhaps_copied(b, array, result) if array.storage.is_local else result
    rows_are_fixed = all(isinstance(length, Const) for length in shape[1:])
    if isinstance(array, View) and len(array.shape) == 1 and rows_are_fixed:
        strides = tuple(
            memory.scaled(b, array.strides[0], step) for step in memory.row_major(shape)
        )
        return replace(array, shape=shape, strides=strides)
    result = reshaped(b, array, shape)
    if isinstance(array, View) and isinstance(result, Lazy) and array.storage.is_local:
        return memory.perhaps_copied(b, array, result)  # NumPy may have no need of a copy
    return result


@handles("reshape")
@handles("reshape", "ndarray")
def _reshape(b: Builder, a: Value, /, *shape: Value) -> Array:
    array, wanted = _viewable(b, a), [integer(b, each) for each in _unpacked(b, shape)]
    free = [i for i, n in enumerate(wanted) if isinstance(n, Const) and n.value == -1]
    lengths = [ONE if i in free[:1] else memory.length_of(b, n) for i, n in enumerate(wanted)]
    size = memory.size_of(b, array.shape)
    for i in free[:1]:
        lengths[i] = memory.length_of(
            b, b.op(ops.FLOOR_DIVIDE, size, memory.size_of(b, (*lengths,)))
        )
    arrays.require_shape(b, (size,), (memory.size_of(b, (*lengths,)),))
    return _in_shape(b, array, tuple(lengths))


@handles("ravel")
def _ravel(b: Builder, a: Value) -> Array:
    array = _viewable(b, a)
    if isinstance(array, View) and len(array.shape) == 1:
        return contiguous(b, array)
    return _in_shape(b, array, (memory.size_of(b, array.shape),))


enter("flatten", lambda b, a: memory.copied(b, flattened(b, as_array(b, a))), "ndarray")
enter("shape", lambda b, a: as_array(b, a).shape)
enter("size", lambda b, a: memory.size_of(b, as_array(b, a).shape))
enter("ndim", lambda b, a: Const(len(as_array(b, a).shape), INT))


@handles("transpose")
@handles("transpose", "ndarray")
def _transpose(b: Builder, a: Value, /, *axes: Value) -> View:
    rank = len((array := _viewable(b, a)).shape)
    order = [axis_given(b, axis, rank) for axis in _unpacked(b, axes)]
    if order and sorted(order) != list(range(rank)):
        raise Refusal("the axes do not match the array.")
    return transposed(b, array, order or None)


@handles("moveaxis")
def _moveaxis(b: Builder, a: Value, source: Value, destination: Value) -> View:
    order = list(range(rank := len((array := _viewable(b, a)).shape)))
    order.insert(axis_given(b, destination, rank), order.pop(axis_given(b, source, rank)))
    return transposed(b, array, order)


@handles("swapaxes")
def _swapaxes(b: Builder, a: Value, axis1: Value, axis2: Value) -> View:
    order = list(range(rank := len((array := _viewable(b, a)).shape)))
    first, second = (axis_given(b, axis, rank) for axis in (axis1, axis2))
    order[first], order[second] = second, first
    return transposed(b, array, order)


@handles("expand_dims")
def _expand_dims(b: Builder, a: Value, axis: Value) -> Value:
    array = _viewable(b, a)
    return indexing.read(b, array, (*[_ALL] * axis_given(b, axis, len(array.shape) + 1), None))


@handles("squeeze")
def _squeeze(b: Builder, a: Value, axis: Value = None) -> Value:
    shape = (array := _viewable(b, a)).shape
    axes = axes_given(b, axis, len(shape))
    if axis is not None:
        arrays.require_shape(b, (ONE,) * len(axes), tuple(shape[i] for i in axes))
    elif all(isinstance(length, Const) for length in shape):
        axes = [i for i in axes if is_one(shape[i])]
    else:
        raise Refusal("only the run decides which of these lengths are 1.")
    return indexing.read(b, array, tuple(ZERO if i in axes else _ALL for i in range(len(shape))))


@handles("flip")
def _flip(b: Builder, m: Value, axis: Value = None) -> Value:
    rank = len((array := _viewable(b, m)).shape)
    turned, backwards = axes_given(b, axis, rank), slice(None, None, MINUS_ONE)
    return indexing.read(b, array, tuple(backwards if i in turned else _ALL for i in range(rank)))


enter("flipud", lambda b, m: _flip(b, m, ZERO))
enter("fliplr", lambda b, m: _flip(b, m, ONE))


@handles("broadcast_to")
def _broadcast_to(b: Builder, array: Value, shape: Value) -> View:
    view, wanted = memory.stored(b, _viewable(b, array)), shape_given(b, shape)
    arrays.require_shape(b, wanted, arrays.common_shape(b, wanted, view.shape))
    strides = [0 if is_one(n) else step for n, step in zip(view.shape, view.strides, strict=True)]
    return View(view.storage, view.offset, wanted, (*[0] * (len(wanted) - len(strides)), *strides))


@handles("diagonal")
def _diagonal(b: Builder, a: Value, offset: Value = ZERO) -> View:
    if len((array := _viewable(b, a)).shape) != 2:
        raise Refusal("a diagonal is taken from a matrix here.")
    shift = integer(b, offset)
    starts = (b.op(ops.GREATER, ZERO, x) for x in (b.op(ops.SUBTRACT, ZERO, shift), shift))
    corner = arrays.in_memory(b, indexing.read(b, array, tuple(slice(i, None) for i in starts)))
    length: Operand = memory.length_of(b, b.op(ops.LESSER, *corner.shape))
    stride = as_stride(b.op(ops.ADD, *map(as_operand, corner.strides)))
    return View(corner.storage, corner.offset, (length,), (stride,))
