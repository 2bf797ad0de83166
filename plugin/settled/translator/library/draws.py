"""The methods of numpy.random.Generator."""

from collections.abc import Callable
from functools import partial, reduce
from inspect import Parameter, signature

from settled.translator.form import Const, Draw, Effect, Operand, Var
from settled.translator.library.functions import floats
from settled.translator.library.making import asarray, shape_given, type_named
from settled.translator.library.registry import Written, enter, handles
from settled.translator.library.written import laws
from settled.translator.places import Refusal
from settled.translator.scalars import DOUBLE, INT, Type
from settled.translator.typing import arrays, indexing, iteration, lists, memory
from settled.translator.typing.arithmetic import arithmetic, cast, compare, converted, integer
from settled.translator.typing.builder import FALSE, ONE, TRUE, ZERO, Builder, fitting
from settled.translator.typing.control import count_up
from settled.translator.typing.values import (
    Generator,
    Index,
    Items,
    Library,
    List,
    Value,
    View,
    Word,
    is_number,
)

method = partial(handles, home="Generator")
_UNNOTED = Generator(noted=False)


def _draw(b: Builder, law: str, type: Type, *args: Operand) -> Operand:
    b.block.append(Draw(tuple(map(fitting, args)), target := Var(type), law))
    return target


def _noted(b: Builder, rng: Generator, value: Value) -> Value:
    if rng.noted and is_number(value):
        b.block.append(Effect((value,), "note"))
    elif rng.noted:
        value = memory.stored(b, value)
        memory.each_index(b, value.shape, lambda i: _noted(b, rng, memory.item(b, value, i)))
    return value


def _require(b: Builder, name: str, x: Operand, how: str, limit: float) -> None:
    words = {"greater": "above", "greater_equal": "at least", "less_equal": "at most"}
    if b.options.checked:
        text = f"ValueError: `{name}` is {{}}, and must be {words[how]} {limit:g}"
        b.insist(compare(b, how, x, b.number(limit)), text, x, leaves=False)


def _sized(
    b: Builder, rng: Generator, one: Callable[..., Operand], size: Value, *given: Value
) -> Value:
    """one(b, *numbers), once, or for each item of the size or of the arguments."""
    values = [arrays.number_or_array(b, each) for each in given]
    shapes = [each.shape for each in values if not isinstance(each, Const | Var)]
    if size is None and not shapes:
        return _noted(b, rng, one(b, *values))
    wanted: Index = () if size is None else shape_given(b, size)
    shape = reduce(partial(arrays.common_shape, b), shapes, wanted)
    if size is not None:
        arrays.require_shape(b, wanted, shape)
    with b.setting(block=[], variables=dict(b.variables)):
        type = one(b, *(x if isinstance(x, Const | Var) else Var(x.type) for x in values)).type
    made, readers = (
        memory.allocate(b, type.numpy, shape),
        [arrays.reader(b, x, shape) for x in values],
    )
    memory.fill(
        b, made, lambda i: _noted(b, rng, one(b, *(read(i) for read in readers))), draws=True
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
    return _sized(b, rng, lambda b: _draw(b, law, type), size)


for _name, _law in (
    ("random", "uniform"),
    ("standard_normal", "normal"),
    ("standard_exponential", "exponential"),
):
    enter(_name, partial(_standard, _law), "Generator")


def _law_of(
    one: Callable[..., Operand], name: str = "", own: Callable[..., Operand] | None = None
) -> None:
    """Enters a method with the arguments of `one` after its first, and then `size`."""
    _, *rest = signature(one).parameters.values()
    before = [Parameter(each, Parameter.POSITIONAL_ONLY) for each in ("builder", "rng")]
    size = Parameter("size", Parameter.POSITIONAL_OR_KEYWORD, default=None)
    whole = signature(one).replace(parameters=[*before, *rest, size])

    def handler(*arguments: Value, **keywords: Value) -> Value:
        (bound := whole.bind(*arguments, **keywords)).apply_defaults()
        b, rng, *given, size = bound.arguments.values()
        given = [b.number(x) if isinstance(x, int | float) else x for x in given]
        return _sized(b, rng, own or one, size, *given)

    handler.__signature__ = whole  # type: ignore[attr-defined]
    enter(name or one.__name__.lstrip("_"), handler, "Generator")


@_law_of
def _uniform(b: Builder, low: Operand = ZERO, high: Operand = ONE) -> Operand:
    width = high if low is ZERO else arithmetic(b, "subtract", _plain(b, high), _plain(b, low))
    _require(b, "high - low", width, "greater_equal", 0)
    return _scaled(b, _draw(b, "uniform", b.real), width, low)


@_law_of
def _normal(b: Builder, loc: Operand = ZERO, scale: Operand = ONE) -> Operand:
    _require(b, "scale", scale, "greater_equal", 0)
    return _scaled(b, _draw(b, "normal", b.real), scale, loc)


@_law_of
def _lognormal(b: Builder, mean: Operand = ZERO, sigma: Operand = ONE) -> Operand:
    _require(b, "sigma", sigma, "greater_equal", 0)
    return b.op("exp", _scaled(b, _draw(b, "normal", b.real), sigma, mean))


@_law_of
def _exponential(b: Builder, scale: Operand = ONE) -> Operand:
    _require(b, "scale", scale, "greater_equal", 0)
    return _scaled(b, _draw(b, "exponential", b.real), scale)


@_law_of
def _standard_gamma(b: Builder, shape: Operand) -> Operand:
    _require(b, "shape", shape := _plain(b, shape), "greater_equal", 0)
    is_zero = b.test("equal", shape, zero := b.number(0.0))
    drawn = _draw(b, "gamma", b.real, b.op("select", is_zero, b.number(1.0), shape))
    return b.op("select", is_zero, zero, drawn)


@_law_of
def _gamma(b: Builder, shape: Operand, scale: Operand = ONE) -> Operand:
    _require(b, "scale", scale, "greater_equal", 0)
    return _scaled(b, b.call(Library("Generator.standard_gamma"), _UNNOTED, shape), scale)


def _of_positive(law: str, b: Builder, /, **given: Operand) -> Operand:
    for name, x in given.items():
        _require(b, name, x, "greater_equal" if law == "weibull" else "greater", 0)
    return _draw(b, law, b.real, *(_plain(b, x) for x in floats(b, *given.values())))


_law_of(lambda _, a, b: _of_positive("beta", _, a=a, b=b), "beta")
_law_of(lambda b, df: _of_positive("chisquare", b, df=df), "chisquare")
_law_of(lambda b, df: _of_positive("standard_t", b, df=df), "standard_t")
_law_of(lambda b, a: _of_positive("weibull", b, a=a), "weibull")
_law_of(lambda b, shape: _of_positive("log_gamma", b, shape=shape), "log_gamma")


@_law_of
def _poisson(b: Builder, lam: Operand = ONE) -> Operand:
    _require(b, "lam", lam, "greater_equal", 0)
    _require(b, "lam", lam, "less_equal", 1e15)
    return _draw(b, "poisson", INT, cast(b, lam, DOUBLE))


@_law_of
def _binomial(b: Builder, n: Operand, p: Operand) -> Operand:
    for name, x, most in (("n", n, 1e15), ("p", p, 1.0)):
        _require(b, name, x, "greater_equal", 0)
        _require(b, name, x, "less_equal", most)
    return _draw(b, "binomial", INT, converted(b, n, INT), cast(b, p, DOUBLE))


@_law_of
def _geometric(b: Builder, p: Operand) -> Operand:
    _require(b, "p", p, "greater", 0)
    _require(b, "p", p, "less_equal", 1)
    return _draw(b, "geometric", INT, cast(b, p, DOUBLE))


for _written in laws.OF_NUMBERS:
    _law_of(
        _written,
        own=partial(
            lambda f, b, *x: cast(
                b, y := b.call(Written(f), _UNNOTED, *x), b.real if y.type.is_float else INT
            ),
            _written,
        ),
    )


@method("integers")
def _integers(
    b: Builder,
    rng: Generator,
    low: Value,
    high: Value = None,
    size: Value = None,
    dtype: Value = None,
    endpoint: Value = FALSE,
) -> Value:
    type = type_named(b, dtype, INT.numpy)

    def one(b: Builder, first: Operand, last: Operand) -> Operand:
        first, last = converted(b, first, INT), converted(b, last, INT)
        count = arithmetic(b, "add", arithmetic(b, "subtract", last, first), integer(b, endpoint))
        b.insist(b.test("less", ZERO, count), "ValueError: low >= high")
        return converted(b, b.op("add", first, _draw(b, "below", INT, count)), type)

    return _sized(b, rng, one, size, *((ZERO, low) if high is None else (low, high)))


@method("choice")
def _choice(
    b: Builder, rng: Generator, a: Value, size: Value = None, replace: Value = TRUE, p: Value = None
) -> Value:
    if isinstance(a, tuple) and a and all(isinstance(each, str) for each in a) and size is None:
        position = _choice(b, rng, Const(len(a), INT), None, replace, p)
        return Word(indexing.read(b, tuple(map(b.word, a)), position))
    options = (
        None
        if is_number(a)
        else asarray(b, a)
        if not isinstance(a, tuple)
        else arrays.as_array(b, a)
    )
    count = integer(b, a) if options is None else iteration.length_of(b, options)
    b.insist(b.test("less", ZERO, count), "ValueError: there is nothing to choose from")
    if not (again := b.known(cast(b, replace, TRUE.type))):
        raise Refusal("`replace` must be known before the run. Use True or False.")
    weights = None if p is None else memory.stored(b, arrays.as_array(b, p))
    if weights:
        arrays.require_shape(b, (count,), weights.shape)
        b.call(Written(laws.check_probabilities), weights)
    if size is not None and not again.value:
        shape = shape_given(b, size)
        drawn = b.call(Written(laws.distinct), _UNNOTED, count, memory.size_of(b, shape), weights)
        chosen = _noted(b, rng, arrays.reshaped(b, drawn, shape))
    elif weights:
        chosen = _sized(
            b, rng, lambda b: b.call(Written(laws.by_weight), _UNNOTED, weights, ONE), size
        )
    else:
        chosen = _sized(b, rng, lambda b: _draw(b, "below", INT, count), size)
    return chosen if options is None else memory.stored(b, indexing.read(b, options, chosen))


@method("shuffle")
def _shuffle(b: Builder, rng: Generator, x: Value) -> None:
    if isinstance(x, Items | List):
        views = lists.filled(b, lists.before_change(b, x))
    else:
        views = [memory.stored(b, arrays.as_array(b, x))]
        memory.note_change(b, views[0].storage)
    last = b.op("subtract", iteration.length_of(b, views[0]), ONE)

    def step(done: Operand) -> None:
        here = b.op("subtract", last, done)
        there = _noted(b, rng, _draw(b, "below", INT, b.op("add", here, ONE)))
        for view in views:
            memory.each_index(b, view.shape[1:], partial(swap, view, here, there))

    def swap(view: View, here: Operand, there: Operand, rest: Index) -> None:
        first, second = (memory.item(b, view, (at, *rest)) for at in (here, there))
        memory.put(b, view, (here, *rest), second)
        memory.put(b, view, (there, *rest), first)

    count_up(b, lambda: last, step)


@method("permutation")
def _permutation(b: Builder, rng: Generator, x: Value) -> View:
    given = b.call(Library("numpy.arange"), integer(b, x)) if is_number(x) else x
    _shuffle(b, rng, made := memory.copied(b, arrays.as_array(b, given)))
    return made


def _vectors(
    b: Builder,
    rng: Generator,
    function: Value,
    size: Value,
    length: Operand,
    type: Type,
    *given: Value,
) -> View:
    shape: Index = () if size is None else shape_given(b, size)
    made = memory.allocate(b, type, (*shape, length))

    def one(index: Index) -> None:
        row = View(made.storage, memory.offset_of(b, made, index), (length,), (1,))
        b.call(Written(function), _UNNOTED, row, *given)

    memory.each_index(b, shape, one)
    return _noted(b, rng, made)  # type: ignore[no-any-return]


@method("multinomial")
def _multinomial(b: Builder, rng: Generator, n: Value, pvals: Value, size: Value = None) -> View:
    chances = asarray(b, pvals)
    return _vectors(
        b,
        rng,
        laws.multinomial,
        size,
        iteration.length_of(b, chances),
        INT.numpy,
        integer(b, n),
        chances,
    )


@method("dirichlet")
def _dirichlet(b: Builder, rng: Generator, alpha: Value, size: Value = None) -> View:
    shapes = asarray(b, alpha)
    return _vectors(
        b, rng, laws.dirichlet, size, iteration.length_of(b, shapes), b.real.numpy, shapes
    )


@method("multivariate_normal")
def _multivariate_normal(
    b: Builder, rng: Generator, mean: Value, cov: Value, size: Value = None
) -> View:
    centre, factor = asarray(b, mean), b.call(Written(laws.covariance_factor), cov)
    arrays.require_shape(b, centre.shape * 2, factor.shape)
    return _vectors(
        b, rng, laws.multivariate_normal, size, centre.shape[0], b.real.numpy, centre, factor
    )
