"""The functions of numbers: those of `math`, NumPy's elementwise ones, and SciPy's special ones."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from settled.frontends.python.translator.form import Operand
from settled.frontends.python.translator.library.registry import Handler, Written, enter, handles
from settled.frontends.python.translator.library.written import editing, products
from settled.frontends.python.translator.meaning import arithmetic
from settled.frontends.python.translator.meaning.arithmetic import (
    as_float,
    cast,
    compare,
    number,
    select,
    truth,
)
from settled.frontends.python.translator.meaning.arrays import elementwise
from settled.frontends.python.translator.meaning.builder import Builder
from settled.frontends.python.translator.meaning.operators import ARITHMETIC
from settled.frontends.python.translator.meaning.values import Lazy, Library, Value
from settled.frontends.python.translator.operations import constant
from settled.frontends.python.translator.places import Refusal
from settled.frontends.python.translator.scalars import BOOL, INT, promoted

OnNumbers = Callable[..., Operand]

# The arguments outside a function's domain: how they compare with which bound.
_OUTSIDE: dict[str, list[tuple[str, float]]] = {
    "sqrt": [("less", 0)],
    **{name: [("less_equal", 0)] for name in ("log", "log2", "log10")},
    "log1p": [("less_equal", -1)],
    **{name: [("less", -1), ("greater", 1)] for name in ("asin", "acos")},
    "acosh": [("less", 1)],
    "atanh": [("less_equal", -1), ("greater_equal", 1)],
}
_OVERFLOWING = ("exp", "exp2", "expm1", "sinh", "cosh", "tgamma", "lgamma")
_PLAIN = "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh cbrt copysign hypot"
_INVERSE = "asin acos atan atan2 asinh acosh atanh"
_SPECIAL = "erf erfc cbrt ndtr ndtri gammainc gammaincc betainc betaincc stdtr stdtrit"
_NAN_OUTSIDE = "ndtri gammainc gammaincc betainc betaincc stdtr stdtrit tgamma"  # their domains
_ARGUMENTS = {"betainc": 3, "betaincc": 3} | dict.fromkeys(
    ("copysign", "hypot", "atan2", "gammainc", "gammaincc", "stdtr", "stdtrit", "fmod"), 2
)


def _floats(b: Builder, *given: Operand) -> list[Operand]:
    type = reduce(lambda x, y: promoted(x, y, b.real), (x.type for x in given), b.real)
    return [cast(b, x, type) for x in given]


def _domain_error(b: Builder, name: str, undefined: Operand, x: Operand) -> None:
    text = f"ValueError: math domain error in {name}({{}})"
    b.check_float(b.test("logical_not", undefined), text, x)


def _applied(name: str, b: Builder, *given: Operand) -> Operand:
    x, *others = _floats(b, *given)
    for how, limit in _OUTSIDE.get(name, ()):
        _domain_error(b, name, compare(b, how, x, constant(limit, x.type)), x)
    if name in ("sin", "cos", "tan"):
        _domain_error(b, name, b.test("isinf", x), x)
    if name == "fmod":
        _domain_error(b, name, compare(b, "equal", others[0], b.number(0)), x)
    result = b.op(name, x, *others)
    if name in _NAN_OUTSIDE.split():
        _domain_error(b, name, b.test("isnan", result), x)
    return result


def _with_arguments(name: str, count: int, function: Handler) -> Handler:
    def handler(b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
        if len(arguments) != count or keywords:
            raise Refusal(f"`{name}` takes {count} here. Use that many arguments, by position.")
        return function(b, *arguments)

    return handler


def _of_math(name: str, b: Builder, *given: Value) -> Operand:
    numbers = [
        cast(b, x, replace(as_float(b, x).type, python=True)) for x in (number(b, x) for x in given)
    ]
    if b.real.dtype == "float64":
        numbers = [cast(b, x, b.real) for x in numbers]
    with b.setting(quiet=False):  # np.errstate has no say in `math`
        result = _applied(name, b, *numbers)
        if name in _OVERFLOWING:
            test, x = "exp_stays_finite" if name == "exp" else "stays_finite", numbers[0]
            b.check_float(
                b.test(test, x, result), f"OverflowError: math range error in {name}({{}})", x
            )
    return result


def universal(function: OnNumbers, b: Builder, *given: Value) -> Value:
    """As a NumPy function: over arrays too, and with a NumPy number as its result."""
    result = elementwise(b, function, *given)
    return result if isinstance(result, Lazy) else cast(b, result, result.type.numpy)


def _enter_universal(names: str, count: int, function: OnNumbers, home: str = "numpy") -> None:
    enter(names, _with_arguments(names.split()[0], count, partial(universal, function)), home)


def _rounded(name: str, b: Builder, x: Operand) -> Operand:
    return b.op(name, x) if x.type.is_float else as_float(b, x) if name == "rint" else x


def _whole(name: str, b: Builder, x: Value) -> Operand:
    return arithmetic.converted(b, _rounded(name, b, number(b, x)), INT)


def _fmod(b: Builder, x: Operand, y: Operand) -> Operand:
    if x.type.is_float or y.type.is_float:
        return _applied("fmod", b, x, y)
    x, y = _promoted(b, x, y)
    if x.type.wraps and x.type.kind == "i":
        b.corrections.add(f"fmod of {x.type.dtype}")
    rest = arithmetic.arithmetic(b, "remainder", x, y)  # which has the sign of y
    unlike = b.test("bit_xor", *(compare(b, "less", n, b.number(0)) for n in (x, y)))
    excess = b.op("select", b.both(unlike, truth(b, rest)), y, constant(0, y.type))
    return b.op("subtract", rest, cast(b, excess, rest.type))


def _tested(name: str, b: Builder, x: Operand) -> Operand:
    return b.test(name, as_float(b, x))


def _promoted(b: Builder, x: Operand, y: Operand) -> list[Operand]:
    return [arithmetic.converted(b, each, promoted(x.type, y.type, b.real)) for each in (x, y)]


def extreme(how: str, b: Builder, x: Operand, y: Operand) -> Operand:
    """NumPy's kind, which keeps a NaN."""
    x, y = _promoted(b, x, y)
    chosen = b.op(how, x, y)
    return b.op("select", b.test("isnan", y), y, chosen) if x.type.is_float else chosen


def _sign(b: Builder, x: Operand) -> Operand:
    one, zero = constant(1, x.type), constant(0, x.type)
    inner = b.op("select", b.test("less", x, zero), constant(-1, x.type), b.op("add", x, zero))
    return b.op("select", b.test("less", zero, x), one, inner)


def _logical(how: str, b: Builder, x: Operand, y: Operand) -> Operand:
    return b.test(how, truth(b, x), truth(b, y))


def _scaled(factor: float, b: Builder, x: Operand) -> Operand:
    return arithmetic.arithmetic(b, "multiply", as_float(b, x), b.number(factor))


def _operator(how: str, b: Builder, x: Operand, y: Operand) -> Operand:
    x, y = (
        cast(b, each, each.type.numpy) if x.type.python and y.type.python else each
        for each in (x, y)
    )
    return arithmetic.arithmetic(b, how, x, y)


def _method_of(method: Written, function: Library, b: Builder, /, *arguments: Value) -> Value:
    return b.call(method, function, *arguments)


def _fill_tables() -> None:
    renamed = {"gamma": "tgamma", "gammaln": "lgamma"}
    for name in f"{_PLAIN} {_INVERSE} erf erfc gamma lgamma fmod".split():
        of_math = partial(_of_math, renamed.get(name, name))
        enter(name, _with_arguments(name, _ARGUMENTS.get(name, 1), of_math), "math")
    for name in f"{_PLAIN} {_INVERSE}".split():
        own = f"arc{name[1:]}" if name in _INVERSE.split() else name
        _enter_universal(own, _ARGUMENTS.get(name, 1), partial(_applied, name))
    for name in f"{_SPECIAL} gamma gammaln".split():
        special = partial(_applied, renamed.get(name, name))
        _enter_universal(name, _ARGUMENTS.get(name, 1), special, "scipy.special")
    for name in ("floor", "ceil", "trunc", "rint"):
        _enter_universal(name, 1, partial(_rounded, name))
    for name in ("floor", "ceil", "trunc"):
        enter(name, _with_arguments(name, 1, partial(_whole, name)), "math")
    for name in ("isnan", "isinf", "isfinite"):
        _enter_universal(name, 1, partial(_tested, name))
        enter(name, partial(lambda name, b, x, /: _tested(name, b, number(b, x)), name), "math")
    for names, factor in (("radians deg2rad", math.pi / 180), ("degrees rad2deg", 180 / math.pi)):
        _enter_universal(names, 1, partial(_scaled, factor))
        scaled = partial(lambda factor, b, x, /: _scaled(factor, b, number(b, x)), factor)
        enter(names.split()[0], scaled, "math")
    aliases = {"shift_left": "left_shift", "shift_right": "right_shift"}
    for how in set(ARITHMETIC.values()) - {"matmul"}:
        name = aliases.get(how, how.replace("bit_", "bitwise_"))
        _enter_universal(name, 2, partial(_operator, how))
    for how in ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal"):
        _enter_universal(how, 2, partial(lambda how, b, x, y: compare(b, how, x, y), how))
    for how in ("and", "or", "xor"):
        _enter_universal(f"logical_{how}", 2, partial(_logical, f"bit_{how}"))
    unary: dict[str, OnNumbers] = {
        "absolute": lambda b, x: arithmetic.absolute(b, cast(b, x, x.type.numpy)),
        "fabs": lambda b, x: b.op("absolute", as_float(b, x)),
        "negative": arithmetic.negative,
        "invert": lambda b, x: arithmetic.inverted(b, cast(b, x, x.type.numpy)),
        "logical_not": lambda b, x: b.test("logical_not", truth(b, x)),
        "square": lambda b, x: arithmetic.arithmetic(b, "multiply", x, x),
        "sign": _sign,
    }
    for name, function in unary.items():
        _enter_universal(name, 1, function)
    for name in ("add", "subtract", "multiply", "minimum", "maximum"):
        ufunc = Library(f"numpy.{name}")
        enter(f"{name}.at", partial(_method_of, Written(editing.at), ufunc))
        enter(f"{name}.outer", partial(_method_of, Written(products.of_pairs), ufunc))
    _enter_universal("fmod", 2, _fmod)
    _enter_universal("minimum", 2, partial(extreme, "lesser"))
    _enter_universal("maximum", 2, partial(extreme, "greater"))


_fill_tables()


@handles("log", "math")
def _log(b: Builder, x: Value, base: Value = None, /) -> Operand:
    natural = _of_math("log", b, x)
    if base is None:
        return natural
    with b.setting(quiet=False):
        return arithmetic.arithmetic(b, "divide", natural, _of_math("log", b, base))


@handles("hypot", "math")
def _hypot(b: Builder, first: Value, /, *others: Value) -> Operand:
    return reduce(partial(_of_math, "hypot", b), others, _fabs(b, first))


@handles("fabs", "math")
def _fabs(b: Builder, x: Value, /) -> Operand:
    return b.op("absolute", cast(b, number(b, x), b.real))


@handles("pow", "math")
def _pow(b: Builder, x: Value, y: Value, /) -> Operand:
    base, exponent = (cast(b, number(b, each), b.real) for each in (x, y))
    with b.setting(quiet=False):
        return arithmetic.arithmetic(b, "power", base, exponent)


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
    for how, limit in (("greater", min), ("greater", a_min), ("lesser", max), ("lesser", a_max)):
        a = a if limit is None else universal(partial(extreme, how), b, a, limit)
    return a


def rounded_to(b: Builder, x: Operand, digits: Value, operation: str) -> Operand:
    if not (fixed := b.known(arithmetic.integer(b, digits))) or not 0 <= fixed.value <= 10:
        raise Refusal("the number of digits must be a constant from 0 to 10. Scale, and round.")
    return b.op(operation, x, constant(10**fixed.value, x.type)) if x.type.is_float else x


@handles("round around")
def _round(b: Builder, a: Value, decimals: Value = None) -> Value:
    digits = b.number(0) if decimals is None else decimals
    return universal(lambda b, x: rounded_to(b, x, digits, "round_scaled"), b, a)


@handles("where")
def _where(b: Builder, condition: Value, x: Value = None, y: Value = None, /) -> Value:
    if x is None and y is None:
        return b.call(Library("numpy.nonzero"), condition)
    return universal(
        lambda b, c, x, y: select(b, cast(b, c, BOOL), *_promoted(b, x, y)), b, condition, x, y
    )
