"""NumPy's ways to make an array from a shape or a range."""

from functools import partial

from ..form import Const, Operand
from ..meaning import arrays, memory
from ..meaning.arithmetic import arithmetic, as_float, cast, converted, integer, number, select
from ..meaning.arrays import as_array, assignable
from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.indexing import range_length
from ..meaning.values import Array, Index, Numeric, Value, View
from ..places import Refusal
from ..primitives import ops
from ..scalars import BOOL, INT, promoted
from .arguments import shape_given, type_named
from .registry import enter, handles

_FIFTY = Const(50, INT)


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


@handles("arange")
def arange(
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
        raise Refusal("np.arange takes integers for an integer dtype here.")

    def at(index: Index) -> Operand:
        x = arithmetic(b, ops.ADD, first, arithmetic(b, ops.MULTIPLY, index[0], step))
        return assignable(b, x, wanted)

    return memory.lazy(b, wanted, (memory.length_of(b, count),), [], at)


@handles("linspace")
def _linspace(
    b: Builder,
    start: Value,
    stop: Value,
    num: Value = _FIFTY,
    endpoint: Value = ONE,
    *,
    dtype: Value = None,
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
        x = select(b, is_end, last, x)
        if dtype is None:
            return x
        return assignable(b, b.op(ops.FLOOR, x) if wanted.is_integer else x, wanted)

    wanted = step.type if dtype is None else type_named(b, dtype, b.real.numpy)
    return memory.lazy(b, wanted, (count,), [], at)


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
