"""NumPy's ways to make an array, and its types."""

from dataclasses import replace
from functools import partial

from ..form import Const, Operand
from ..meaning import arrays, indexing, memory
from ..meaning.arithmetic import (
    arithmetic,
    as_float,
    cast,
    converted,
    integer,
    number,
    present,
    select,
)
from ..meaning.arrays import as_array, assignable, elementwise, is_array_like
from ..meaning.builder import ONE, TRUE, ZERO, Builder
from ..meaning.indexing import range_length
from ..meaning.iteration import gathered
from ..meaning.values import (
    Array,
    Counted,
    Index,
    Lazy,
    Listed,
    Maybe,
    Numeric,
    Value,
    View,
    as_listed,
    is_number,
)
from ..places import Refusal
from ..primitives import ops
from ..scalars import BOOL, DTYPES, INT, promoted
from .arguments import flag, shape_given, type_named
from .registry import enter, handles
from .shapes import contiguous

_FIFTY = Const(50, INT)


@handles("astype", "ndarray")
def astype(b: Builder, a: Value, dtype: Value, *, copy: Value = TRUE) -> Numeric:
    type = type_named(b, dtype, b.real.numpy)
    if not flag(b, copy, "copy"):
        a = _plain(b, a)
        if isinstance(a, View) and a.type.dtype == type.dtype:
            return a
    return elementwise(b, lambda b, x: assignable(b, x, type), a)


def _in_type(dtype: str, b: Builder, x: Value, /) -> Value:
    result = astype(b, x, dtype)
    if isinstance(x, View) and x.storage.is_local and isinstance(result, Lazy):
        return replace(result, same_as=x.storage) if x.type.dtype == result.type.dtype else result
    return result


for _name in DTYPES:
    enter(_name, partial(_in_type, _name))


@handles("full")
def _full(b: Builder, shape: Value, fill_value: Value, dtype: Value = None) -> View:
    value = arrays.number_or_array(b, fill_value)
    made = memory.allocate(b, type_named(b, dtype, value.type.numpy), shape_given(b, shape))
    arrays.assign_all(b, made, value)
    return made


@handles("full_like")
def _full_like(b: Builder, a: Value, fill_value: Value, dtype: Value = None) -> View:
    model = as_array(b, a)
    made = memory.allocate(b, type_named(b, dtype, model.type), model.shape)
    arrays.assign_all(b, made, fill_value)
    return made


def _filled(value: Const, b: Builder, shape: Value, dtype: Value = None) -> View:
    return _full(b, shape, value, type_named(b, dtype, b.real.numpy))


def _filled_like(value: Const, b: Builder, a: Value, dtype: Value = None) -> View:
    return _full_like(b, a, value, dtype)


for _name, _value in (("zeros", ZERO), ("empty", ZERO), ("ones", ONE)):
    enter(_name, partial(_filled, _value))
    enter(f"{_name}_like", partial(_filled_like, _value))


@handles("asarray")
def asarray(b: Builder, a: Value, dtype: Value = None) -> Operand | View:
    a = _plain(b, a)
    type = None if dtype is None else type_named(b, dtype, b.real.numpy)
    array = arrays.number_or_array(b, as_array(b, a, type))
    if type and array.type.dtype != type.dtype:
        return memory.stored(b, astype(b, array, type))
    if isinstance(array, View) and array is not a:
        return memory.copied(b, array)  # of a list
    return memory.stored(b, array)


def _plain(b: Builder, given: Value) -> Value:
    """An array that may be None, or that stands for a list, as the array that it is."""
    if isinstance(given, Maybe) and isinstance(given.value, View):
        b.corrections.add("np.asarray")
    given = present(b, given)
    return as_array(b, given) if isinstance(given, View) else given


@handles("ascontiguousarray")
def _ascontiguousarray(b: Builder, a: Value, dtype: Value = None) -> Value:
    if is_number(array := asarray(b, a, dtype)):
        b.corrections.add("np.ascontiguousarray")
        return asarray(b, (array,))
    if (result := contiguous(b, array)) is not array:
        b.parted.update(dict.fromkeys((array.storage, result.storage), "np.ascontiguousarray"))
    return result


@handles("array")
def _array(b: Builder, object: Value, dtype: Value = None, *, copy: Value = TRUE) -> Value:
    if isinstance(object := present(b, object), View):
        object = as_array(b, object)
    elif isinstance(object, Lazy):
        object = replace(object, same_as=None)
    array = asarray(b, object, dtype)
    must_copy = flag(b, copy, "copy") and array is object
    return memory.copied(b, array) if must_copy and isinstance(array, View) else array


enter("copy", lambda b, a: _array(b, a))


@handles("copy", "ndarray")
def _copy(b: Builder, a: Value, /) -> Value:
    """Unlike np.copy's, this one lies by rows."""
    if isinstance(made := _array(b, a), View):
        b.unordered.discard(made.storage)
    return as_listed(made) if isinstance(a, Listed) and isinstance(made, View) else made


@handles("atleast_1d")
def _atleast_1d(b: Builder, a: Value, /) -> Value:
    return asarray(b, a if is_array_like(a := _plain(b, a)) else (a,))


@handles("atleast_2d")
def _atleast_2d(b: Builder, a: Value, /) -> Value:
    rank = len((array := as_array(b, _atleast_1d(b, a))).shape)
    return array if rank > 1 else indexing.read(b, array, (None,) * (2 - rank))


@handles("fromiter")
def _fromiter(b: Builder, iter: Value, dtype: Value, count: Value = None) -> Value:
    array = arrays.in_memory(b, asarray(b, gathered(b, iter), dtype))
    if count is None or ((fixed := b.known(integer(b, count))) and fixed.value < 0):
        return array
    # NumPy stops early, and so would not make the later items' draws.
    arrays.require_shape(b, shape := shape_given(b, count), array.shape)
    return View(array.storage, array.offset, shape, array.strides)


@handles("arange")
def _arange(
    b: Builder, start: Value, stop: Value = None, step: Value = ONE, dtype: Value = None
) -> Array:
    first, last = (ZERO, start) if stop is None else (start, stop)
    first, last, step = (number(b, each) for each in (first, last, step))
    type = promoted(
        promoted(first.type, last.type, b.real), promoted(step.type, INT, b.real), b.real
    )
    if type.is_float:
        steps = arithmetic(b, ops.DIVIDE, arithmetic(b, ops.SUBTRACT, last, first), step)
        count = b.op(ops.GREATER, ZERO, converted(b, b.op(ops.CEIL, steps), INT))
        # NumPy takes the step from its first two items.
        step = arithmetic(b, ops.SUBTRACT, arithmetic(b, ops.ADD, as_float(b, first), step), first)
    else:
        first, last, step = (integer(b, each) for each in (first, last, step))
        b.insist(b.test(ops.NOT_EQUAL, step, ZERO), "ZeroDivisionError: the step is zero")
        count = range_length(b, first, last, step)
    wanted = type_named(b, dtype, type.numpy if type.is_float else INT.numpy)
    if type.is_float and not wanted.is_float:
        raise Refusal("NumPy would round the step too. Give integers, or use .astype(int).")

    def at(index: Index) -> Operand:
        x = arithmetic(b, ops.ADD, first, arithmetic(b, ops.MULTIPLY, index[0], step))
        return assignable(b, x, wanted)

    return memory.lazy(b, wanted, (memory.length_of(b, count),), [], at)


@handles("linspace")
def _linspace(
    b: Builder, start: Value, stop: Value, num: Value = _FIFTY, endpoint: Value = ONE
) -> Array:
    first, last = (as_float(b, number(b, each)) for each in (start, stop))
    count, closed = memory.length_of(b, integer(b, num)), cast(b, number(b, endpoint), BOOL)
    gaps = b.op(ops.SUBTRACT, count, cast(b, closed, INT))
    step = arithmetic(
        b, ops.DIVIDE, arithmetic(b, ops.SUBTRACT, last, first), b.op(ops.GREATER, ONE, gaps)
    )

    def at(index: Index) -> Operand:
        x = arithmetic(b, ops.ADD, arithmetic(b, ops.MULTIPLY, index[0], step), first)
        is_end = b.both(b.test(ops.EQUAL, index[0], gaps), b.test(ops.LESS, ZERO, gaps))
        return select(b, is_end, last, x)

    return memory.lazy(b, step.type, (count,), [], at)


@handles("eye")
def _eye(b: Builder, N: Value, M: Value = None, k: Value = ZERO, dtype: Value = None) -> Array:
    type, shift = type_named(b, dtype, b.real.numpy), integer(b, k)

    def at(index: Index) -> Operand:
        return cast(b, b.test(ops.EQUAL, b.op(ops.ADD, index[0], shift), index[1]), type)

    return memory.lazy(b, type, shape_given(b, (N, N if M is None else M)), [], at)


enter("identity", lambda b, n, dtype=None: _eye(b, n, dtype=dtype))


@handles("fill", "ndarray")
def _fill(b: Builder, a: Numeric, value: Value, /) -> None:
    arrays.assign_all(b, memory.stored(b, a), number(b, value))


@handles("tolist", "ndarray")
def _tolist(b: Builder, a: Numeric, /) -> Value:
    if is_number(a):
        return _item(b, a)
    if len(a.shape) != 1:
        raise Refusal("only a 1-D array becomes a list here. Keep the array.")
    return gathered(b, Counted(lambda: a.shape[0], lambda i: _item(b, memory.item(b, a, (i,)))))


@handles("item", "ndarray")
def _item(b: Builder, a: Value, /) -> Operand:
    array = arrays.flattened(b, as_array(b, a))
    arrays.require_shape(b, (ONE,), array.shape)
    x = memory.item(b, array, (ZERO,))
    return converted(b, x, BOOL if x.type.is_bool else INT if x.type.is_integer else b.real)
