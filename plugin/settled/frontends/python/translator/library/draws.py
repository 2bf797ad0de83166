"""The methods of numpy.random.Generator that draw numbers."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import getmembers, isfunction, signature
from typing import Literal

from ..form import Draw, Note, Operand, Var
from ..meaning import arrays, memory
from ..meaning.arithmetic import arithmetic, cast, compare, converted, number
from ..meaning.builder import ONE, ZERO, Builder, fitting
from ..meaning.values import Array, Generator, Value, View, is_number
from ..places import Refusal
from ..primitives import laws, ops
from ..primitives.laws import Law
from ..scalars import DOUBLE, INT, Type
from .arguments import size_given, type_named
from .promotion import Widening
from .registry import WithParameters, enter, handles
from .toolkit import tabulated
from .written import Entry
from .written import laws as written_laws

OneDraw = Callable[..., Operand]  # draws one number, from the builder and numbers
Limit = Literal["above", "at least", "at most"]

method = partial(handles, home="Generator")
UNNOTED = Generator(noted=False)  # a replay hears only the result of a method, not its own draws


def draw(b: Builder, law: Law, type: Type, *args: Operand) -> Var:
    b.block.append(Draw(tuple(map(fitting, args)), target := Var(type), law))
    return target


def noted(b: Builder, rng: Generator, x: Operand) -> Operand:
    if rng.noted:
        b.block.append(Note((x,)))
    return x


def all_noted(b: Builder, rng: Generator, array: Array) -> Array:
    if not rng.noted:
        return array
    view = memory.stored(b, array)
    memory.each_index(b, view.shape, lambda i: noted(b, rng, memory.item(b, view, i)))
    return view


def require(b: Builder, name: str, x: Operand, how: Limit, limit: float) -> None:
    if b.is_checked:
        low, high = (x, b.number(limit)) if how == "at most" else (b.number(limit), x)
        holds = compare(b, ops.LESS if how == "above" else ops.LESS_EQUAL, low, high)
        text = f"ValueError: `{name}` is {{}}, and must be {how} {limit:g}"
        b.insist(holds, text, x, leaves=False)


def sized(b: Builder, rng: Generator, one: OneDraw, size: Value, *given: Value) -> Operand | View:
    """one(b, *numbers), once, or for each item of the size or of the arguments."""
    values = [arrays.number_or_array(b, each) for each in given]
    shapes = [each.shape for each in values if not is_number(each)]
    if size is None and not shapes:
        return noted(b, rng, one(b, *values))
    wanted = size_given(b, size)
    shape = reduce(partial(arrays.common_shape, b), shapes, wanted)
    if size is not None:
        arrays.require_shape(b, wanted, shape)
    return tabulated(b, lambda *numbers: noted(b, rng, one(b, *numbers)), values, shape, draws=True)


def scaled(b: Builder, x: Operand, scale: Operand, shift: Operand = ZERO) -> Operand:
    x = x if scale is ONE else arithmetic(b, ops.MULTIPLY, _plain(b, scale), x)
    return x if shift is ZERO else arithmetic(b, ops.ADD, _plain(b, shift), x)


def _plain(b: Builder, x: Operand) -> Operand:
    return cast(b, x, b.real)


def standard(
    law: Law, b: Builder, rng: Generator, size: Value = None, dtype: Value = None
) -> Value:
    type = type_named(b, dtype, b.real)
    if not type.is_float:
        raise Refusal("these draws are floats, and this dtype is not.")
    return sized(b, rng, lambda b: draw(b, law, type), size)


enter("random", partial(standard, laws.UNIFORM), "Generator")
enter("standard_normal", partial(standard, laws.NORMAL), "Generator")
enter("standard_exponential", partial(standard, laws.EXPONENTIAL), "Generator")


def _enter_law(name: str, one: OneDraw, /, *required: str, **optional: Value) -> None:
    def body(b: Builder, rng: Generator, *given: Value) -> Value:
        return sized(b, rng, one, given[-1], *given[:-1])

    enter(name, WithParameters(body, "rng", *required, **optional, size=None), "Generator")


def _parameters(function: OneDraw) -> dict[str, Value]:
    """Those after its first, with their defaults. That of a required one is Parameter.empty."""
    return {each.name: each.default for each in [*signature(function).parameters.values()][1:]}


def _law(one: OneDraw) -> OneDraw:
    _enter_law(one.__name__.lstrip("_"), one, **_parameters(one))
    return one


def width_of(b: Builder, low: Operand, high: Operand) -> Operand:
    return high if low is ZERO else arithmetic(b, ops.SUBTRACT, _plain(b, high), _plain(b, low))


@_law
def _uniform(b: Builder, low: Operand = ZERO, high: Operand = ONE) -> Operand:
    width = width_of(b, low, high)
    require(b, "high - low", width, "at least", 0)
    if b.is_checked and width.type.is_float:
        finite = b.test(ops.LOGICAL_NOT, b.test(ops.ISINF, width))
        b.insist(finite, "OverflowError: `high - low` is infinite", leaves=False)
    return scaled(b, draw(b, laws.UNIFORM, b.real), width, low)


@_law
def _normal(b: Builder, loc: Operand = ZERO, scale: Operand = ONE) -> Operand:
    require(b, "scale", scale, "at least", 0)
    return scaled(b, draw(b, laws.NORMAL, b.real), scale, loc)


@_law
def _lognormal(b: Builder, mean: Operand = ZERO, sigma: Operand = ONE) -> Operand:
    require(b, "sigma", sigma, "at least", 0)
    return b.op(ops.EXP, scaled(b, draw(b, laws.NORMAL, b.real), sigma, mean))


@_law
def _exponential(b: Builder, scale: Operand = ONE) -> Operand:
    require(b, "scale", scale, "at least", 0)
    return scaled(b, draw(b, laws.EXPONENTIAL, b.real), scale)


@_law
def _standard_gamma(b: Builder, shape: Operand) -> Operand:
    require(b, "shape", shape := _plain(b, shape), "at least", 0)
    is_zero = b.test(ops.EQUAL, shape, zero := b.number(0.0))
    drawn = draw(b, laws.GAMMA, b.real, b.op(ops.SELECT, is_zero, b.number(1.0), shape))
    return b.op(ops.SELECT, is_zero, zero, drawn)


@_law
def _gamma(b: Builder, shape: Operand, scale: Operand = ONE) -> Operand:
    require(b, "scale", scale, "at least", 0)
    return scaled(b, _standard_gamma(b, shape), scale)


def _of_positive(law: Law, names: tuple[str, ...], b: Builder, *given: Operand) -> Operand:
    for name, x in zip(names, given, strict=True):
        require(b, name, x, "above", 0)
    return draw(b, law, b.real, *(_plain(b, x) for x in given))


for _each, _names in (
    (laws.BETA, ("a", "b")),
    (laws.CHISQUARE, ("df",)),
    (laws.STANDARD_T, ("df",)),
    (laws.LOG_GAMMA, ("shape",)),
):
    _enter_law(_each.name, partial(_of_positive, _each, _names), *_names)


@_law
def _weibull(b: Builder, a: Operand) -> Operand:
    require(b, "a", a, "at least", 0)
    return draw(b, laws.WEIBULL, b.real, _plain(b, a))


@_law
def _poisson(b: Builder, lam: Operand = ONE) -> Operand:
    require(b, "lam", lam, "at least", 0)
    require(b, "lam", lam, "at most", 9.223372e18)
    return draw(b, laws.POISSON, INT, cast(b, lam, DOUBLE))


@_law
def _binomial(b: Builder, n: Operand, p: Operand) -> Operand:
    require(b, "n", n, "at least", 0)
    require(b, "p", p, "at least", 0)
    require(b, "p", p, "at most", 1.0)
    return draw(b, laws.BINOMIAL, INT, converted(b, n, INT), cast(b, p, DOUBLE))


@_law
def _geometric(b: Builder, p: Operand) -> Operand:
    require(b, "p", p, "above", 0)
    require(b, "p", p, "at most", 1)
    return draw(b, laws.GEOMETRIC, INT, cast(b, p, DOUBLE))


def _by_written(entry: Entry, b: Builder, *given: Operand) -> Operand:
    drawn = number(b, Widening(entry)(b, UNNOTED, *given))
    return cast(b, drawn, b.real if drawn.type.is_float else INT)


for _name, _function in getmembers(written_laws, isfunction):
    if not _name.startswith("_"):
        _one = partial(_by_written, Entry(_name, "Generator", _function))
        _enter_law(_name, _one, **_parameters(_function))
