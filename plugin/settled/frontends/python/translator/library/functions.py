"""The functions of numbers: those of `math`, NumPy's elementwise ones, and SciPy's special ones."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from ..form import Operand, constant
from ..meaning import arithmetic
from ..meaning.arithmetic import as_float, cast, compare, number, select, truth
from ..meaning.arrays import elementwise
from ..meaning.binary import OPERATORS
from ..meaning.builder import Builder, kind_of
from ..meaning.values import Lazy, Library, Value
from ..places import Refusal
from ..primitives import ops
from ..primitives.operation import Operation
from ..scalars import BOOL, INT, promoted
from .registry import Handler, Written, enter, handles
from .written import editing, products

OnNumbers = Callable[..., Operand]


def _floats(b: Builder, *given: Operand) -> list[Operand]:
    type = reduce(lambda x, y: promoted(x, y, b.real), (x.type for x in given), b.real)
    return [cast(b, x, type) for x in given]


def _applied(function: Operation, b: Builder, *given: Operand, raising: bool = False) -> Operand:
    def fail_if(undefined: Operand, is_certain: bool = raising) -> None:
        text = f"ValueError: math domain error in {function.name}({{}})"
        b.check_float(b.test(ops.LOGICAL_NOT, undefined), text, x, kind_of(ValueError, is_certain))

    (x, *others), (low, high, is_open) = _floats(b, *given), function.domain
    beyond = ops.LESS_EQUAL if is_open else ops.LESS
    if math.isfinite(low):
        fail_if(compare(b, beyond, x, constant(low, x.type)))
    if math.isfinite(high):
        fail_if(compare(b, beyond, constant(high, x.type), x))
    if function.domain == ops.FINITE:
        fail_if(b.test(ops.ISINF, x))
    if function.divides:
        fail_if(compare(b, ops.EQUAL, others[0], b.number(0)), is_certain=False)
    result = b.op(function, x, *others)
    if function.is_nan_if_undefined:
        fail_if(b.test(ops.ISNAN, result), is_certain=False)
    return result


def _with_arguments(name: str, count: int, function: Handler) -> Handler:
    def handler(b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
        if len(arguments) != count or keywords:
            raise Refusal(f"`{name}` takes {count} here.")
        return function(b, *arguments)

    return handler


def _of_math(function: Operation, b: Builder, *given: Value) -> Operand:
    numbers = [
        cast(b, x, replace(as_float(b, x).type, python=True)) for x in (number(b, x) for x in given)
    ]
    if b.real.dtype == "float64":
        numbers = [cast(b, x, b.real) for x in numbers]
    with b.setting(quiet=False):  # np.errstate has no say in `math`
        result, x = _applied(function, b, *numbers, raising=not b.in_library), numbers[0]
        if function.can_overflow:
            # At their poles the gamma functions raise ValueError.
            is_plain = function not in (ops.LGAMMA, ops.TGAMMA) and x.type.dtype == "float64"
            raises = kind_of(OverflowError, is_plain and not b.in_library)
            test = (
                ops.EXP_STAYS_FINITE if function is ops.EXP and not b.catcher else ops.STAYS_FINITE
            )
            text = f"OverflowError: math range error in {function.name}({{}})"
            b.check_float(b.test(test, x, result), text, x, raises)
    return result


def universal(function: OnNumbers, b: Builder, *given: Value) -> Operand | Lazy:
    """As a NumPy function: over arrays too, and with a NumPy number as its result."""
    result = elementwise(b, function, *given)
    return result if isinstance(result, Lazy) else cast(b, result, result.type.numpy)


def _enter_universal(names: str, count: int, function: OnNumbers, home: str = "numpy") -> None:
    enter(names, _with_arguments(names.split()[0], count, partial(universal, function)), home)


def _rounded(how: Operation, b: Builder, x: Operand) -> Operand:
    return b.op(how, x) if x.type.is_float else as_float(b, x) if how is ops.RINT else x


def _whole(how: Operation, b: Builder, x: Value) -> Operand:
    return arithmetic.converted(b, _rounded(how, b, number(b, x)), INT)


def _fmod(b: Builder, x: Operand, y: Operand) -> Operand:
    if x.type.is_float or y.type.is_float:
        return _applied(ops.FMOD, b, x, y)
    x, y = _promoted(b, x, y)
    if x.type.wraps and x.type.kind == "i":
        b.corrections.add(f"fmod of {x.type.dtype}")
    rest = arithmetic.arithmetic(b, ops.REMAINDER, x, y)  # which has the sign of y
    unlike = b.test(ops.BIT_XOR, *(compare(b, ops.LESS, n, b.number(0)) for n in (x, y)))
    excess = b.op(ops.SELECT, b.both(unlike, truth(b, rest)), y, constant(0, y.type))
    return b.op(ops.SUBTRACT, rest, cast(b, excess, rest.type))


def _tested(how: Operation, b: Builder, x: Operand) -> Operand:
    return b.test(how, as_float(b, x))


def _promoted(b: Builder, x: Operand, y: Operand) -> list[Operand]:
    return [arithmetic.converted(b, each, promoted(x.type, y.type, b.real)) for each in (x, y)]


def extreme(how: Operation, b: Builder, x: Operand, y: Operand) -> Operand:
    """NumPy's kind, which keeps a NaN."""
    x, y = _promoted(b, x, y)
    chosen = b.op(how, x, y)
    return b.op(ops.SELECT, b.test(ops.ISNAN, y), y, chosen) if x.type.is_float else chosen


def _sign(b: Builder, x: Operand) -> Operand:
    minus_one, zero, one = (constant(n, x.type) for n in (-1, 0, 1))
    inner = b.op(ops.SELECT, b.test(ops.LESS, x, zero), minus_one, b.op(ops.ADD, x, zero))
    return b.op(ops.SELECT, b.test(ops.LESS, zero, x), one, inner)


def _logical(how: Operation, b: Builder, x: Operand, y: Operand) -> Operand:
    return b.test(how, truth(b, x), truth(b, y))


def _scaled(factor: float, b: Builder, x: Operand) -> Operand:
    return arithmetic.arithmetic(b, ops.MULTIPLY, as_float(b, x), b.number(factor))


def _operator(how: Operation, b: Builder, x: Operand, y: Operand) -> Operand:
    if x.type.python and y.type.python:
        x, y = cast(b, x, x.type.numpy), cast(b, y, y.type.numpy)
    return arithmetic.arithmetic(b, how, x, y)


def _method_of(method: Written, function: Library, b: Builder, /, *arguments: Value) -> Value:
    return b.call(method, function, *arguments)


def _on_number(function: OnNumbers, b: Builder, x: Value, /) -> Operand:
    return function(b, number(b, x))


def _fill_tables() -> None:
    for how in ops.DECLARED:
        for home, _, name in (each.rpartition(".") for each in how.known_as.split()):
            if home == "math":
                enter(name, _with_arguments(name, how.arity, partial(_of_math, how)), home)
            else:
                _enter_universal(name, how.arity, partial(_applied, how), home)
        if how.compares:
            _enter_universal(how.name, 2, partial(lambda how, b, x, y: compare(b, how, x, y), how))
    _enter_universal("greater", 2, lambda b, x, y: compare(b, ops.LESS, y, x))
    _enter_universal("greater_equal", 2, lambda b, x, y: compare(b, ops.LESS_EQUAL, y, x))
    for how in (ops.FLOOR, ops.CEIL, ops.TRUNC, ops.RINT):
        _enter_universal(how.name, 1, partial(_rounded, how))
    for how in (ops.FLOOR, ops.CEIL, ops.TRUNC):
        enter(how.name, _with_arguments(how.name, 1, partial(_whole, how)), "math")
    for how in (ops.ISNAN, ops.ISINF, ops.ISFINITE):
        _enter_universal(how.name, 1, partial(_tested, how))
        enter(how.name, partial(_on_number, partial(_tested, how)), "math")
    for names, factor in (("radians deg2rad", math.pi / 180), ("degrees rad2deg", 180 / math.pi)):
        _enter_universal(names, 1, partial(_scaled, factor))
        enter(names.split()[0], partial(_on_number, partial(_scaled, factor)), "math")
    for _, name, operation in OPERATORS.values():
        if operation:
            _enter_universal(name, 2, partial(_operator, operation))
    for name, how in (("and", ops.BIT_AND), ("or", ops.BIT_OR), ("xor", ops.BIT_XOR)):
        _enter_universal(f"logical_{name}", 2, partial(_logical, how))
    _enter_universal("absolute", 1, lambda b, x: arithmetic.absolute(b, cast(b, x, x.type.numpy)))
    _enter_universal("fabs", 1, lambda b, x: b.op(ops.ABSOLUTE, as_float(b, x)))
    _enter_universal("negative", 1, arithmetic.negative)
    _enter_universal("invert", 1, lambda b, x: arithmetic.inverted(b, cast(b, x, x.type.numpy)))
    _enter_universal("logical_not", 1, lambda b, x: b.test(ops.LOGICAL_NOT, truth(b, x)))
    _enter_universal("square", 1, lambda b, x: arithmetic.arithmetic(b, ops.MULTIPLY, x, x))
    _enter_universal("sign", 1, _sign)
    for name in ("add", "subtract", "multiply", "minimum", "maximum"):
        ufunc = Library(f"numpy.{name}")
        enter(f"{name}.at", partial(_method_of, Written(editing.at), ufunc))
        enter(f"{name}.outer", partial(_method_of, Written(products.of_pairs), ufunc))
    _enter_universal("fmod", 2, _fmod)
    _enter_universal("minimum", 2, partial(extreme, ops.LESSER))
    _enter_universal("maximum", 2, partial(extreme, ops.GREATER))


_fill_tables()


@handles("log", "math")
def _log(b: Builder, x: Value, base: Value = None, /) -> Operand:
    natural = _of_math(ops.LOG, b, x)
    if base is None:
        return natural
    with b.setting(quiet=False):
        return arithmetic.arithmetic(b, ops.DIVIDE, natural, _of_math(ops.LOG, b, base))


@handles("hypot", "math")
def _hypot(b: Builder, first: Value, /, *others: Value) -> Operand:
    return reduce(partial(_of_math, ops.HYPOT, b), others, _fabs(b, first))


@handles("fabs", "math")
def _fabs(b: Builder, x: Value, /) -> Operand:
    return b.op(ops.ABSOLUTE, cast(b, number(b, x), b.real))


@handles("pow", "math")
def _pow(b: Builder, x: Value, y: Value, /) -> Operand:
    base, exponent = (cast(b, number(b, each), b.real) for each in (x, y))
    with b.setting(quiet=False):
        return arithmetic.arithmetic(b, ops.POWER, base, exponent)


@handles("clip")
def _clip(
    b: Builder,
    a: Value,
    min: Value = None,
    max: Value = None,
    *,
    a_min: Value = None,
    a_max: Value = None,
) -> Value:
    a = universal(lambda b, x: x, b, a)  # a new array, even without limits
    for how, limits in ((ops.GREATER, (min, a_min)), (ops.LESSER, (max, a_max))):
        for limit in limits:
            a = a if limit is None else universal(partial(extreme, how), b, a, limit)
    return a


def rounded_to(b: Builder, x: Operand, digits: Value, operation: Operation) -> Operand:
    if not (fixed := b.known(arithmetic.integer(b, digits))) or not 0 <= fixed.value <= 10:
        raise Refusal("the number of digits must be a constant from 0 to 10.")
    return b.op(operation, x, constant(10**fixed.integer, x.type)) if x.type.is_float else x


@handles("round around")
def _round(b: Builder, a: Value, decimals: Value = None) -> Value:
    digits = b.number(0) if decimals is None else decimals
    return universal(lambda b, x: rounded_to(b, x, digits, ops.ROUND_SCALED), b, a)


@handles("where")
def _where(b: Builder, condition: Value, x: Value = None, y: Value = None, /) -> Value:
    if x is None and y is None:
        return b.call(Library("numpy.nonzero"), condition)
    return universal(
        lambda b, c, x, y: select(b, cast(b, c, BOOL), *_promoted(b, x, y)), b, condition, x, y
    )
