"""The methods of numpy.random.Generator that draw numbers."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import signature

from settled.frontends.python.translator.form import Const, Draw, Effect, Operand, Var
from settled.frontends.python.translator.library.arguments import shape_given, type_named
from settled.frontends.python.translator.library.promotion import Widening
from settled.frontends.python.translator.library.registry import WithParameters, enter, handles
from settled.frontends.python.translator.library.toolkit import tried
from settled.frontends.python.translator.library.written import laws
from settled.frontends.python.translator.meaning import arrays, memory
from settled.frontends.python.translator.meaning.arithmetic import (
    arithmetic,
    cast,
    compare,
    converted,
)
from settled.frontends.python.translator.meaning.builder import ONE, ZERO, Builder, fitting
from settled.frontends.python.translator.meaning.values import Generator, Index, Value, is_number
from settled.frontends.python.translator.places import Refusal
from settled.frontends.python.translator.scalars import DOUBLE, INT, Type

Law = Callable[..., Operand]  # draws one number, from the builder and numbers

method = partial(handles, home="Generator")
UNNOTED = Generator(noted=False)  # a replay hears only the result of a method, not its own draws


def draw(b: Builder, law: str, type: Type, *args: Operand) -> Var:
    b.block.append(Draw(tuple(map(fitting, args)), target := Var(type), law))
    return target


def noted(b: Builder, rng: Generator, value: Value) -> Value:
    if rng.noted and is_number(value):
        b.block.append(Effect((value,), "note"))
    elif rng.noted:
        value = memory.stored(b, value)
        memory.each_index(b, value.shape, lambda i: noted(b, rng, memory.item(b, value, i)))
    return value


def _require(b: Builder, name: str, x: Operand, how: str, limit: float) -> None:
    words = {"greater": "above", "greater_equal": "at least", "less_equal": "at most"}
    if b.options.checked:
        text = f"ValueError: `{name}` is {{}}, and must be {words[how]} {limit:g}"
        b.insist(compare(b, how, x, b.number(limit)), text, x, leaves=False)


def sized(b: Builder, rng: Generator, one: Law, size: Value, *given: Value) -> Value:
    """one(b, *numbers), once, or for each item of the size or of the arguments."""
    values = [arrays.number_or_array(b, each) for each in given]
    shapes = [each.shape for each in values if not isinstance(each, Const | Var)]
    if size is None and not shapes:
        return noted(b, rng, one(b, *values))
    wanted: Index = () if size is None else shape_given(b, size)
    shape = reduce(partial(arrays.common_shape, b), shapes, wanted)
    if size is not None:
        arrays.require_shape(b, wanted, shape)
    stand_ins = [x if isinstance(x, Const | Var) else Var(x.type) for x in values]
    made = memory.allocate(b, tried(b, lambda: one(b, *stand_ins)).type.numpy, shape)
    readers = [arrays.reader(b, x, shape) for x in values]
    memory.fill(
        b, made, lambda i: noted(b, rng, one(b, *(read(i) for read in readers))), draws=True
    )
    return made


def _scaled(b: Builder, x: Operand, scale: Operand, shift: Operand = ZERO) -> Operand:
    x = x if scale is ONE else arithmetic(b, "multiply", _plain(b, scale), x)
    return x if shift is ZERO else arithmetic(b, "add", _plain(b, shift), x)


def _plain(b: Builder, x: Operand) -> Operand:
    return cast(b, x, b.real)


def _standard(
    law: str, b: Builder, rng: Generator, size: Value = None, dtype: Value = None
) -> Value:
    type = type_named(b, dtype, b.real)
    if not type.is_float:
        raise Refusal("these draws are floats. Use np.float32 or np.float64 as the dtype.")
    return sized(b, rng, lambda b: draw(b, law, type), size)


for _name, _standard_law in (
    ("random", "uniform"),
    ("standard_normal", "normal"),
    ("standard_exponential", "exponential"),
):
    enter(_name, partial(_standard, _standard_law), "Generator")


def _enter_law(name: str, one: Law, like: Callable[..., Value]) -> None:
    """The method has the parameters that `like` has after its first, and then `size`."""
    _, *parameters = signature(like).parameters.values()
    required = [each.name for each in parameters if each.default is each.empty]
    optional = {each.name: each.default for each in parameters[len(required) :]}

    def body(b: Builder, rng: Generator, *given: Value) -> Value:
        return sized(b, rng, one, given[-1], *given[:-1])

    enter(name, WithParameters(body, "rng", *required, **optional, size=None), "Generator")


def _law(one: Law) -> Law:
    _enter_law(one.__name__.lstrip("_"), one, one)
    return one


@_law
def _uniform(b: Builder, low: Operand = ZERO, high: Operand = ONE) -> Operand:
    width = high if low is ZERO else arithmetic(b, "subtract", _plain(b, high), _plain(b, low))
    _require(b, "high - low", width, "greater_equal", 0)
    if b.options.checked and width.type.is_float:
        finite = b.test("logical_not", b.test("isinf", width))
        b.insist(finite, "OverflowError: `high - low` is infinite", leaves=False)
    return _scaled(b, draw(b, "uniform", b.real), width, low)


@_law
def _normal(b: Builder, loc: Operand = ZERO, scale: Operand = ONE) -> Operand:
    _require(b, "scale", scale, "greater_equal", 0)
    return _scaled(b, draw(b, "normal", b.real), scale, loc)


@_law
def _lognormal(b: Builder, mean: Operand = ZERO, sigma: Operand = ONE) -> Operand:
    _require(b, "sigma", sigma, "greater_equal", 0)
    return b.op("exp", _scaled(b, draw(b, "normal", b.real), sigma, mean))


@_law
def _exponential(b: Builder, scale: Operand = ONE) -> Operand:
    _require(b, "scale", scale, "greater_equal", 0)
    return _scaled(b, draw(b, "exponential", b.real), scale)


@_law
def _standard_gamma(b: Builder, shape: Operand) -> Operand:
    _require(b, "shape", shape := _plain(b, shape), "greater_equal", 0)
    is_zero = b.test("equal", shape, zero := b.number(0.0))
    drawn = draw(b, "gamma", b.real, b.op("select", is_zero, b.number(1.0), shape))
    return b.op("select", is_zero, zero, drawn)


@_law
def _gamma(b: Builder, shape: Operand, scale: Operand = ONE) -> Operand:
    _require(b, "scale", scale, "greater_equal", 0)
    return _scaled(b, _standard_gamma(b, shape), scale)


def _of_positive(law: str, b: Builder, /, **given: Operand) -> Operand:
    for name, x in given.items():
        _require(b, name, x, "greater", 0)
    return draw(b, law, b.real, *(_plain(b, x) for x in given.values()))


@_law
def _beta(builder: Builder, a: Operand, b: Operand) -> Operand:
    return _of_positive("beta", builder, a=a, b=b)


@_law
def _chisquare(b: Builder, df: Operand) -> Operand:
    return _of_positive("chisquare", b, df=df)


@_law
def _standard_t(b: Builder, df: Operand) -> Operand:
    return _of_positive("standard_t", b, df=df)


@_law
def _log_gamma(b: Builder, shape: Operand) -> Operand:
    return _of_positive("log_gamma", b, shape=shape)


@_law
def _weibull(b: Builder, a: Operand) -> Operand:
    _require(b, "a", a, "greater_equal", 0)
    return draw(b, "weibull", b.real, _plain(b, a))


@_law
def _poisson(b: Builder, lam: Operand = ONE) -> Operand:
    _require(b, "lam", lam, "greater_equal", 0)
    _require(b, "lam", lam, "less_equal", 9.223372e18)
    return draw(b, "poisson", INT, cast(b, lam, DOUBLE))


@_law
def _binomial(b: Builder, n: Operand, p: Operand) -> Operand:
    _require(b, "n", n, "greater_equal", 0)
    _require(b, "p", p, "greater_equal", 0)
    _require(b, "p", p, "less_equal", 1.0)
    return draw(b, "binomial", INT, converted(b, n, INT), cast(b, p, DOUBLE))


@_law
def _geometric(b: Builder, p: Operand) -> Operand:
    _require(b, "p", p, "greater", 0)
    _require(b, "p", p, "less_equal", 1)
    return draw(b, "geometric", INT, cast(b, p, DOUBLE))


def _by_written(function: Value, b: Builder, *given: Operand) -> Operand:
    drawn = Widening(function.__name__, function)(b, UNNOTED, *given)
    return cast(b, drawn, b.real if drawn.type.is_float else INT)


for _written in laws.OF_NUMBERS:
    _enter_law(_written.__name__, partial(_by_written, _written), _written)
