"""Operators on numbers, with Python's meaning or a fault."""

import ast
from dataclasses import replace

from ..form import Const, Operand, constant
from ..places import Refusal
from ..primitives import ops
from ..primitives.operation import Operation
from ..scalars import BOOL, INT, Type, joined, promoted
from .builder import Builder, Classes, fitting, kind_of
from .families import NUMBER, tag_of
from .values import Either, Maybe, Value, described, is_number

_BY_ZERO = "ZeroDivisionError: division by zero"


def present(b: Builder, value: Value, fault: str = "TypeError: this is None") -> Value:
    if isinstance(value, Maybe):
        b.insist(value.present, fault)
        return value.value
    return value


def number(b: Builder, value: Value) -> Operand:
    if is_number(value := present(b, value)):
        return value
    if isinstance(value, Either) and is_number(option := value.options.get(NUMBER)):
        holds = b.test(ops.EQUAL, value.tag, tag_of(b, NUMBER))
        b.insist(holds, f"TypeError: this must be a number, and may be {described(value)}")
        return option
    raise Refusal(f"this must be a number, and it is {described(value)}.")


def integer(b: Builder, value: Value) -> Operand:
    if (given := number(b, value)).type.is_float:
        raise Refusal(
            "this must be an integer, and it is a float on at least one path.",
            "Use int(...), or `//` in place of `/`.",
        )
    return converted(b, given, INT)


def cast(b: Builder, x: Operand, type: Type) -> Operand:
    """As C does: an integer wraps."""
    if x.type == type:
        return x
    if x.type.is_float and type.is_integer:
        b.depends_on_type("truncation")
    if isinstance(x, Const) and type.is_float and abs(x.value) > 1e308 and x.type.is_integer:
        raise Refusal("this integer is too large for a float.")
    return b.op(ops.CAST, fitting(x) if type == INT.numpy else x, type=type)


def converted(b: Builder, x: Operand, type: Type) -> Operand:
    """With a fault if the value does not fit an integer type."""
    if type.is_integer and x.type.is_float:
        low, high = type.limits
        whole = b.op(ops.TRUNC, x)
        above = b.test(ops.LESS_EQUAL, constant(low, x.type), whole)
        fits = b.both(above, b.test(ops.LESS, whole, constant(high + 1, x.type)))
        b.check(fits, f"ValueError: cannot convert {{}} to an integer of {type.size * 8} bits", x)
    elif type.is_integer and x.type.is_integer and not type.holds(x.type):
        least, most = (Const(limit, INT) for limit in type.limits)
        fits = b.both(compare(b, ops.LESS_EQUAL, least, x), compare(b, ops.LESS_EQUAL, x, most))
        b.check(fits, f"OverflowError: {{}} is out of bounds for {type.dtype}", x)
    return cast(b, x, type)


def as_float(b: Builder, x: Operand) -> Operand:
    return x if x.type.is_float else cast(b, x, replace(b.real, python=x.type.python))


def truth(b: Builder, x: Operand) -> Operand:
    return x if x.type.is_bool else b.test(ops.NOT_EQUAL, x, constant(0, x.type))


def alike(b: Builder, x: Operand, y: Operand) -> tuple[Operand, Operand]:
    """Both in a type that holds either."""
    type = joined(x.type, y.type, b.real)
    return converted(b, x, type), converted(b, y, type)


def select(b: Builder, condition: Operand, x: Operand, y: Operand) -> Operand:
    """A Python integer and a narrow one make a wide one, as the other may not fit."""
    if x.type.is_integer and y.type.is_integer and x.type.python != y.type.python:
        narrow = y if x.type.python else x
        if INT.holds(narrow.type) and not isinstance(x if x.type.python else y, Const):
            x, y = cast(b, x, INT.numpy), cast(b, y, INT.numpy)
    return b.op(ops.SELECT, truth(b, condition), *alike(b, x, y))


def compare(b: Builder, how: Operation, x: Operand, y: Operand) -> Operand:
    result = BOOL if x.type.python and y.type.python else BOOL.numpy
    if x.type.is_float or y.type.is_float:
        type = promoted(x.type, y.type, b.real)
        return b.op(how, cast(b, x, type), cast(b, y, type), type=result)
    for fixed, other, sign in ((x, y, -1), (y, x, 1)):
        if isinstance(fixed, Const) and not isinstance(other, Const):
            low, high = other.type.limits
            if not low <= fixed.value <= high:  # so every value compares as `low` does
                return b.op(how, *(Const(low, INT), fixed)[::sign], type=result)
            return b.op(how, *(other, Const(fixed.value, other.type))[::sign], type=result)
    return b.op(how, x, y, type=result)  # integers of two types compare exactly


def _can_wrap(how: Operation) -> bool:
    return how.can_overflow and not how.divides


def _by_zero(b: Builder, y: Operand) -> Classes:
    """NumPy only warns, and a function may raise something else."""
    return kind_of(ZeroDivisionError, y.type.python and b.is_at(ast.BinOp, ast.AugAssign))


def _on_integers(b: Builder, how: Operation, x: Operand, y: Operand) -> Operand:
    type, zero = x.type, constant(0, x.type)
    overflow = f"OverflowError: the result does not fit in {type.size * 8} bits"
    if type.wraps and _can_wrap(how):
        b.depends_on_type(f"wrapping in {type.dtype}")
    if how is ops.INTEGER_POWER and not isinstance(y, Const):
        b.depends_on_type("integer power")
    if how.divides and not b.quiet:
        b.check(truth(b, y), _BY_ZERO, raises=_by_zero(b, y))
    elif how in (ops.SHIFT_LEFT, ops.SHIFT_RIGHT):
        b.check(b.test(ops.LESS_EQUAL, zero, y), "ValueError: negative shift count")
    elif how is ops.INTEGER_POWER:
        text = "ValueError: an integer to the power {}; make the base a float, as in 2.0 ** n"
        b.check(b.test(ops.LESS_EQUAL, zero, y), text, y)
    if not type.wraps and how.can_overflow:
        b.check(b.test(how.fits, x, y), overflow)
    return b.op(how, x, y)


def _power(b: Builder, x: Operand, y: Operand) -> Operand:
    zero = constant(0, x.type)
    if not (isinstance(y, Const) and y.value >= 0):
        undefined = b.both(b.test(ops.EQUAL, x, zero), b.test(ops.LESS, y, zero))
        text = "ZeroDivisionError: zero to a negative power"
        b.check_float(b.test(ops.LOGICAL_NOT, undefined), text)
    fractional = b.both(b.test(ops.LESS, x, zero), b.test(ops.LESS, b.op(ops.FLOOR, y), y))
    text = "ValueError: the negative number {} to a fractional power"
    b.check_float(b.test(ops.LOGICAL_NOT, fractional), text, x)
    result = b.op(ops.POWER, x, y)
    if x.type.python:
        given = b.either(b.test(ops.ISINF, x), b.test(ops.ISINF, y))
        finite = b.either(b.test(ops.LOGICAL_NOT, b.test(ops.ISINF, result)), given)
        b.check_float(finite, "OverflowError: the power is too large for a float")
    return result


def arithmetic(b: Builder, how: Operation, x: Operand, y: Operand) -> Operand:
    type = promoted(x.type, y.type, b.real)
    if type.is_bool:
        if "b" in how.kinds:
            return b.op(how, x, y, type=type)
        if not type.python and how in (ops.ADD, ops.MULTIPLY):
            if how is ops.ADD:
                b.needs_its_type("bools are added as `or`")
            return b.op(ops.BIT_OR if how is ops.ADD else ops.BIT_AND, x, y, type=type)
        if not type.python and how is ops.SUBTRACT:
            raise Refusal("NumPy cannot subtract bools.")
        type = INT if type.python else INT.numpy
    negative = how is ops.POWER and isinstance(y, Const) and y.value < 0
    if (how is ops.DIVIDE or (negative and type.python)) and not type.is_float:
        sizes = [abs(z.value) for z in (x, y) if isinstance(z, Const)]
        if len(sizes) == 2 and max(sizes) > 2**63:
            x, y = as_float(b, x), as_float(b, y)
        type = replace(b.real, python=type.python)
    if how is ops.POWER and type.is_integer:
        how = ops.INTEGER_POWER
    # A sum that starts as Python's 0 may well become wider, and loses nothing by that.
    starts = any(z.type.python and not (isinstance(z, Const) and z.value) for z in (x, y))
    if type.wraps and type.size < 4 and _can_wrap(how) and not starts:
        b.needs_its_type(f"integers wrap in {type.dtype}")
    x, y = converted(b, x, type), converted(b, y, type)
    with b.setting(quiet=b.quiet and not type.python):  # NumPy cannot silence Python's own errors
        if type.is_integer:
            return _on_integers(b, how, x, y)
        return _on_floats(b, how, x, y)


def _on_floats(b: Builder, how: Operation, x: Operand, y: Operand) -> Operand:
    if "f" not in how.kinds:
        raise Refusal("this operator takes integers or bools, and not floats.")
    if how is ops.POWER:
        return _power(b, x, y)
    if how.divides:
        b.check_float(truth(b, y), _BY_ZERO, raises=_by_zero(b, y))
    by_zero = isinstance(x, Const) and isinstance(y, Const) and not y.value
    if by_zero and how in (ops.FLOOR_DIVIDE, ops.REMAINDER) and (b.quiet or not b.options.checked):
        b.corrections.add("constants divided by zero")
    return b.op(how, x, y)


def negative(b: Builder, x: Operand) -> Operand:
    if x.type.is_bool and not x.type.python:
        raise Refusal("NumPy cannot negate a bool.")
    if x.type.is_float:
        return b.op(ops.NEGATIVE, x)
    return arithmetic(b, ops.SUBTRACT, constant(0, INT if x.type.is_bool else x.type), x)


def positive(b: Builder, x: Operand) -> Operand:
    return cast(b, x, INT) if x.type == BOOL else x


def inverted(b: Builder, x: Operand) -> Operand:
    if x.type == BOOL:
        raise Refusal("`~` makes -1 or -2 of a Python bool.")
    if x.type.is_float:
        raise Refusal("`~` takes an integer or a bool.")
    if x.type.is_bool:
        b.needs_its_type("`~` takes a bool")
    return b.op(ops.LOGICAL_NOT if x.type.is_bool else ops.INVERT, x)


def absolute(b: Builder, x: Operand) -> Operand:
    if x.type.kind in "bu":
        return positive(b, x)
    if x.type.is_integer and not x.type.wraps:
        above = b.test(ops.NOT_EQUAL, x, Const(x.type.limits[0], x.type))
        b.check(above, f"OverflowError: the result does not fit in {x.type.size * 8} bits")
    return b.op(ops.ABSOLUTE, x)
