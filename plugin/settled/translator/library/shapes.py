"""NumPy's ways to rearrange and join arrays."""

from dataclasses import replace
from functools import partial, reduce

from settled.translator.form import Const, Operand
from settled.translator.library.registry import enter, handles
from settled.translator.places import Refusal
from settled.translator.scalars import INT, promoted
from settled.translator.typing import arrays, indexing, memory
from settled.translator.typing.arithmetic import integer
from settled.translator.typing.arrays import as_array, flattened, reshaped, transposed
from settled.translator.typing.builder import MINUS_ONE, ONE, ZERO, Builder
from settled.translator.typing.iteration import spelt_out
from settled.translator.typing.values import Array, Index, Value, View, bound, is_number


def axis_given(b: Builder, given: Value, rank: int) -> int:
    fixed = b.known(integer(b, given)) if is_number(given) else None
    if not fixed or not -rank <= fixed.value < rank:
        raise Refusal(f"`axis` must be one constant, from {-rank} to {rank - 1}. Use such a one.")
    return int(fixed.value % rank)


def _unpacked(b: Builder, given: tuple[Value, ...]) -> list[Value]:
    """f(2, 3) is f((2, 3))."""
    return spelt_out(b, given[0] if len(given) == 1 and not is_number(given[0]) else given)


@handles("reshape")
@handles("reshape", "ndarray")
def _reshape(b: Builder, a: Value, /, *shape: Value) -> Array:
    array, wanted = as_array(b, a), [integer(b, each) for each in _unpacked(b, shape)]
    free = [i for i, n in enumerate(wanted) if isinstance(n, Const) and n.value == -1]
    lengths = [ONE if i in free[:1] else memory.length_of(b, n) for i, n in enumerate(wanted)]
    size = memory.size_of(b, array.shape)
    for i in free[:1]:
        lengths[i] = memory.length_of(b, b.op("floor_divide", size, memory.size_of(b, (*lengths,))))
    arrays.require_shape(b, (size,), (memory.size_of(b, (*lengths,)),))
    return reshaped(b, array, tuple(lengths))


enter("ravel", lambda b, a: flattened(b, as_array(b, a)))
enter("flatten", lambda b, a: memory.copied(b, flattened(b, as_array(b, a))), "ndarray")
enter("shape", lambda b, a: as_array(b, a).shape)
enter("size", lambda b, a: memory.size_of(b, as_array(b, a).shape))
enter("ndim", lambda b, a: Const(len(as_array(b, a).shape), INT))
enter("take", lambda b, a, indices: indexing.read(b, flattened(b, as_array(b, a)), indices))


@handles("transpose")
@handles("transpose", "ndarray")
def _transpose(b: Builder, a: Value, /, *axes: Value) -> View:
    rank = len((array := as_array(b, a)).shape)
    order = [axis_given(b, axis, rank) for axis in _unpacked(b, axes)]
    if order and sorted(order) != list(range(rank)):
        raise Refusal("the axes do not match the array. Name each of them once.")
    return transposed(b, array, order or None)


@handles("expand_dims")
def _expand_dims(b: Builder, a: Value, axis: Value) -> View:
    view = memory.stored(b, as_array(b, a))
    at = axis_given(b, axis, len(view.shape) + 1)
    return indexing.read(b, view, (*[slice(None)] * at, None))  # type: ignore[no-any-return]


@handles("squeeze")
def _squeeze(b: Builder, a: Value) -> Value:
    array = as_array(b, a)
    return indexing.read(
        b, array, tuple(ZERO if arrays.is_one(n) else slice(None) for n in array.shape)
    )


@handles("flip")
def _flip(b: Builder, m: Value, axis: Value = None) -> Value:
    axes = range(len((array := as_array(b, m)).shape))
    turned = axes if axis is None else [axis_given(b, axis, len(axes))]
    return indexing.read(
        b, array, tuple(slice(None, None, MINUS_ONE if i in turned else None) for i in axes)
    )


def _moved(b: Builder, array: Array, axis: int, length: Operand, source: Value) -> Array:
    """Position i of the axis has the item from source(i)."""

    def at(index: Index) -> Operand:
        return memory.item(b, array, (*index[:axis], source(index[axis]), *index[axis + 1 :]))

    shape = (*array.shape[:axis], length, *array.shape[axis + 1 :])
    return memory.lazy(b, array.type, shape, arrays.scattered([array]), at)


@handles("roll")
def _roll(b: Builder, a: Value, shift: Value, axis: Value = None) -> Array:
    whole = as_array(b, a)
    array = flattened(b, whole) if axis is None else whole
    at = 0 if axis is None else axis_given(b, axis, len(array.shape))
    length = array.shape[at]
    steps = b.op("remainder", integer(b, shift), length)
    rolled = _moved(
        b, array, at, length, lambda i: b.op("from_either_end", b.op("subtract", i, steps), length)
    )
    return reshaped(b, rolled, whole.shape) if axis is None else rolled


def _copies(operation: str, b: Builder, a: Value, repeats: Value) -> Array:
    array, times = as_array(b, a), integer(b, repeats)
    if operation == "remainder" and len(array.shape) > 1:
        raise Refusal("np.tile takes a 1-D array here. Use broadcasting.")
    (size,) = (array := flattened(b, array)).shape
    length = memory.length_of(b, b.op("multiply", size, times))
    by = size if operation == "remainder" else times
    return _moved(b, array, 0, length, lambda i: b.op(operation, i, by))


enter("tile", partial(_copies, "remainder"))
enter("repeat", partial(_copies, "floor_divide"))


@handles("concatenate concat")
def _concatenate(b: Builder, seq: Value, axis: Value = ZERO) -> View:
    parts = [as_array(b, each) for each in spelt_out(b, seq)]
    if not parts or not all(part.shape for part in parts):
        raise Refusal("only arrays can be joined. Put a number in a list, as in [0.0].")
    at = axis_given(b, axis, len(parts[0].shape))
    lengths = [part.shape[at % len(part.shape)] for part in parts]
    total = b.bounded(reduce(partial(b.op, "add"), lengths), sum(map(bound, lengths)))
    type = reduce(lambda x, y: promoted(x, y, b.real), (part.type for part in parts))
    made = memory.allocate(b, type, (*parts[0].shape[:at], total, *parts[0].shape[at + 1 :]))
    offset: Operand = ZERO
    for part, length in zip(parts, lengths, strict=True):
        place = replace(
            made, offset=offset, shape=(*made.shape[:at], length, *made.shape[at + 1 :])
        )
        arrays.require_shape(b, place.shape, part.shape)
        memory.fill(b, place, partial(memory.item, b, part))
        offset = b.op("add", offset, b.op("multiply", length, Const(made.strides[at], INT)))
    return made


@handles("stack")
def _stack(b: Builder, arrays: Value, axis: Value = ZERO) -> View:
    whole = as_array(b, arrays)
    at, rank = axis_given(b, axis, len(whole.shape)), len(whole.shape)
    return memory.copied(b, transposed(b, whole, [*range(1, at + 1), 0, *range(at + 1, rank)]))


def _with_rank(b: Builder, parts: Value, rank: int, key: Value) -> tuple[Array, ...]:
    given = [as_array(b, (x,) if is_number(x) else x) for x in spelt_out(b, parts)]
    return tuple(x if len(x.shape) >= rank else indexing.read(b, x, key) for x in given)


@handles("hstack")
def _hstack(b: Builder, tup: Value) -> View:
    parts = _with_rank(b, tup, 1, None)
    return _concatenate(b, parts, ONE if parts and len(parts[0].shape) > 1 else ZERO)


enter("vstack", lambda b, tup: _concatenate(b, _with_rank(b, tup, 2, None)))
enter("column_stack", lambda b, tup: _concatenate(b, _with_rank(b, tup, 2, (..., None)), ONE))
enter(
    "append",
    lambda b, arr, values: _concatenate(
        b, tuple(flattened(b, as_array(b, x)) for x in (arr, values))
    ),
)
