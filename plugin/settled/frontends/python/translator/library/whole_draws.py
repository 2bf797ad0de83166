"""Generator.integers, over any range that its dtype holds."""

from functools import partial

from .. import scalars
from ..form import Const, Operand
from ..meaning.arithmetic import arithmetic, cast, compare, converted, number, truth
from ..meaning.builder import FALSE, TRUE, ZERO, Builder
from ..meaning.values import Generator, Value
from ..places import Refusal
from ..primitives import laws, ops
from ..scalars import INT, Type
from .arguments import type_named
from .draws import draw, method, sized
from .toolkit import corrected

_WORD = scalars.sized("uint64")


def _is_huge(x: Operand) -> bool:
    """Whether the range's length may be more than an int64 holds."""
    return abs(x.value) >= 2**62 if isinstance(x, Const) else x.type.dtype == _WORD.dtype


def _check_bound(b: Builder, type: Type, name: str, x: Operand, is_drawn: Operand) -> None:
    if not isinstance(x, Const) and type.holds(x.type):
        return
    least, most = (Const(limit, INT) for limit in type.limits)
    inside = b.both(compare(b, ops.LESS_EQUAL, least, x), compare(b, ops.LESS_EQUAL, x, most))
    just_beyond = compare(b, ops.EQUAL, x, Const(most.value + 1, INT))
    fits = b.either(inside, b.both(just_beyond, b.test(ops.LOGICAL_NOT, is_drawn)))
    b.insist(fits, f"ValueError: {name} is out of bounds for {type.dtype}")
    if type.is_bool:
        corrected(b, "integers of bool", b.test(ops.LOGICAL_NOT, fits))


def _over_words(b: Builder, closed: Operand, low: Operand, high: Operand) -> Operand:
    """In arithmetic that wraps. It gives the same draws for a range that `below` can take."""
    ordered = b.either(
        compare(b, ops.LESS, low, high), b.both(closed, compare(b, ops.EQUAL, low, high))
    )
    b.insist(ordered, "ValueError: low >= high")
    first, last, left_out = (
        cast(b, x, _WORD) for x in (low, high, b.test(ops.LOGICAL_NOT, closed))
    )
    most = b.op(ops.SUBTRACT, b.op(ops.SUBTRACT, last, first), left_out)
    return b.op(ops.ADD, first, draw(b, laws.UP_TO, _WORD, most))


def _whole(b: Builder, x: Operand) -> Operand:
    if isinstance(x, Const) and x.type.is_float and abs(x.value) < float("inf"):
        return Const(int(x.value), INT)
    return x if x.type.is_integer else converted(b, x, INT)


def _one(type: Type, closed: Operand, b: Builder, low: Operand, high: Operand) -> Operand:
    low, high = _whole(b, low), _whole(b, high)
    _check_bound(b, type, "low", low, TRUE)
    _check_bound(b, type, "high", high, closed)
    if _is_huge(low) or _is_huge(high):
        return cast(b, _over_words(b, closed, low, high), type)
    first, last = cast(b, low, INT), cast(b, high, INT)
    count = arithmetic(b, ops.ADD, arithmetic(b, ops.SUBTRACT, last, first), cast(b, closed, INT))
    b.insist(b.test(ops.LESS, ZERO, count), "ValueError: low >= high")
    drawn = draw(b, laws.BELOW, INT, count)
    if isinstance(count, Const) and 1 < count.value <= b.options.max_length:
        drawn.most = count.integer - 1  # an array of this length needs no more room
    return cast(b, b.op(ops.ADD, first, drawn), type)


@method("integers")
def integers(
    b: Builder,
    rng: Generator,
    low: Value,
    high: Value = None,
    size: Value = None,
    dtype: Value = None,
    endpoint: Value = FALSE,
) -> Value:
    if (type := type_named(b, dtype, INT.numpy)).is_float:
        raise Refusal("these draws are integers, and this dtype is not.")
    one = partial(_one, type, truth(b, number(b, endpoint)))
    return sized(b, rng, one, size, *((ZERO, low) if high is None else (low, high)))
