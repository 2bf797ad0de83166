"""Complex numbers and arrays, as pairs of real ones."""

import ast
from collections.abc import Callable
from functools import partial

from ..form import Const, Operand
from ..places import Refusal
from ..primitives import ops
from . import arrays
from .arithmetic import arithmetic, as_float, present
from .binary import How, on_numbers
from .builder import Builder
from .memory import stored
from .values import Complex, Library, Numeric, Value, numeric

_MOST_FACTORS = 8
# These treat the two parts apart, and give a new array or a number.
LINEAR = "array copy cumsum diff flatten mean roll sum zeros_like"


def paired(b: Builder, real: Value, imag: Value) -> Complex:
    """Both parts get one shape and one type."""

    def part(which: int) -> Numeric:
        def pick(b: Builder, *numbers: Operand) -> Operand:
            type = arithmetic(b, ops.ADD, *(as_float(b, x) for x in numbers)).type
            return b.op(ops.CAST, numbers[which], type=type)

        return stored(b, arrays.elementwise(b, pick, real, imag))

    return Complex(part(0), part(1))


def by_parts(b: Builder, z: Complex, function: Callable[[Numeric], Value]) -> Complex:
    return Complex(*(stored(b, numeric(function(part))) for part in (z.real, z.imag)))


def _parts(b: Builder, value: Value) -> tuple[Value, Value]:
    value = present(b, value)
    return (value.real, value.imag) if isinstance(value, Complex) else (value, b.number(0.0))


def _quotient(b: Builder, x: Value, y: Complex) -> Complex:
    """Through the divisor's length, whose square could overflow."""
    size = stored(b, b.call(Library("numpy.hypot"), y.real, y.imag))
    turned = complex_binary(b, ast.Mult, x, complex_binary(b, ast.Div, _conjugate(b, y), size))
    return complex_binary(b, ast.Div, turned, size)


def complex_binary(b: Builder, how: How, x: Value, y: Value) -> Complex:
    (p, q), (r, s) = _parts(b, x), _parts(b, y)
    add, subtract, own = (partial(on_numbers, b, each) for each in (ast.Add, ast.Sub, how))
    if how in (ast.Add, ast.Sub):
        return paired(b, own(p, r), own(q, s))
    if how in (ast.Mult, ast.MatMult, ast.Div) and not isinstance(y, Complex):
        return paired(b, own(p, r), own(q, r))
    if how in (ast.Mult, ast.MatMult) and not isinstance(x, Complex):
        return paired(b, own(p, r), own(p, s))
    if how in (ast.Mult, ast.MatMult):
        return paired(b, subtract(own(p, r), own(q, s)), add(own(p, s), own(q, r)))
    if how is ast.Div and isinstance(y, Complex):
        return _quotient(b, x, y)
    if how is ast.Pow and isinstance(y, Const) and y.value in range(2, _MOST_FACTORS + 1):
        fewer = x if y.value == 2 else complex_binary(b, how, x, b.number(y.value - 1))
        return complex_binary(b, ast.Mult, fewer, x)
    raise Refusal(
        f"complex numbers have only `+ - * / @`, and `**` of a constant from 2 to {_MOST_FACTORS}."
    )


def _conjugate(b: Builder, z: Complex) -> Complex:
    return paired(b, z.real, b.call(Library("numpy.negative"), z.imag))


def _exp(b: Builder, z: Complex) -> Complex:
    turn = paired(b, *(b.call(Library(f"numpy.{name}"), z.imag) for name in ("cos", "sin")))
    return complex_binary(b, ast.Mult, turn, stored(b, b.call(Library("numpy.exp"), z.real)))


OF_ONE: dict[str, Callable[[Builder, Complex], Value]] = {
    **dict.fromkeys(
        ("abs", "absolute"), lambda b, z: b.call(Library("numpy.hypot"), z.real, z.imag)
    ),
    **dict.fromkeys(("conj", "conjugate"), _conjugate),
    "angle": lambda b, z: b.call(Library("numpy.arctan2"), z.imag, z.real),
    "exp": _exp,
    "imag": lambda _, z: z.imag,
    "len": lambda b, z: b.call(Library("builtins.len"), z.real),
    "real": lambda _, z: z.real,
}


def complex_call(b: Builder, name: str, z: Complex, /, *others: Value, **keywords: Value) -> Value:
    """A function or a method of NumPy's, on a complex first argument."""
    if name in OF_ONE and not (others or keywords):
        return OF_ONE[name](b, z)
    if name in LINEAR.split() and "dtype" not in keywords:
        function = Library(f"{'ndarray' if name == 'flatten' else 'numpy'}.{name}")
        return by_parts(b, z, lambda part: b.call(function, part, *others, **keywords))
    raise Refusal(f"`{name}` does not take complex numbers here.")


def write_parts(
    b: Builder, to: Complex, value: Value, write: Callable[[Numeric, Numeric], None]
) -> None:
    """write(part of the array, part of the value)"""
    given = paired(b, *_parts(b, value))  # a copy, as the value may be a part of the array
    write(to.real, given.real)
    write(to.imag, given.imag)
