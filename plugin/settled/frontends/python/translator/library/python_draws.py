"""The methods of random.Random, which are also the functions of the `random` module."""

from collections.abc import Callable
from functools import partial
from inspect import getmembers, isfunction, signature

from ..form import Const, Operand
from ..meaning import arrays, indexing, lists, memory
from ..meaning.arithmetic import cast, integer, number, present
from ..meaning.builder import FALSE, ONE, TRUE, ZERO, Builder, fitting
from ..meaning.iteration import gathered, length_of
from ..meaning.texts import is_text
from ..meaning.values import (
    Array,
    Counted,
    Entries,
    Generator,
    Library,
    List,
    Listed,
    Value,
    described,
    refuse_as_sequence,
)
from ..places import Refusal
from ..primitives import laws, ops
from ..scalars import DOUBLE, INT
from .arguments import fixed
from .choices import shuffle
from .draws import UNNOTED, draw, noted
from .registry import WithParameters, Written, enter, handles
from .whole_draws import integers
from .written import populations, variates, vectors

_HALF = Const(0.5, DOUBLE)
_MOST_BITS = 63
_FEW, _LARGEST_POOL = 16, 8192

method = partial(handles, home="Random")


def _variate(function: Callable[..., object], b: Builder, rng: Generator, *given: Value) -> Operand:
    numbers = (None if each is None else number(b, each) for each in given)
    return noted(b, rng, number(b, b.call(Written(function), UNNOTED, *numbers)))


for _name, _function in getmembers(variates, isfunction):
    if not _name.startswith("_"):
        _taken = {each.name: each.default for each in signature(_function).parameters.values()}
        enter(_name, WithParameters(partial(_variate, _function), **_taken), "Random")


def _whole(b: Builder, x: Value) -> Operand:
    """Python's integers have no limit, so one that a kernel cannot hold is no fault."""
    return fitting(integer(b, x))


def _between(b: Builder, rng: Generator, low: Value, high: Value, closed: Operand) -> Operand:
    drawn = integers(b, rng, _whole(b, low), _whole(b, high), endpoint=closed)
    return cast(b, number(b, drawn), INT)


enter("randint", WithParameters(partial(_between, closed=TRUE), "rng", "a", "b"), "Random")


@method("randrange")
def _randrange(
    b: Builder, rng: Generator, start: Value, stop: Value = None, step: Value = ONE
) -> Operand:
    if step is ONE:
        low, high = (ZERO, start) if stop is None else (start, stop)
        return _between(b, rng, low, high, FALSE)
    options = b.call(Library("builtins.range"), *(_whole(b, x) for x in (start, stop, step)))
    assert isinstance(options, Counted)
    place = _any_place(b, options.count(), "ValueError: the range is empty")
    return noted(b, rng, number(b, options.item(place)))


@method("getrandbits")
def _getrandbits(b: Builder, rng: Generator, k: Value, /) -> Operand:
    if not 0 <= (bits := fixed(b, integer(b, k), "k").integer) <= _MOST_BITS:
        raise Refusal(f"a model's `int` holds from 0 to {_MOST_BITS} random bits.")
    return _between(b, rng, ZERO, Const(2**bits - 1, INT), TRUE)


@method("binomialvariate")
def _binomialvariate(b: Builder, rng: Generator, n: Value = ONE, p: Value = _HALF) -> Value:
    return b.call(Library("Generator.binomial"), rng, _whole(b, n), number(b, p))


def _sequence(b: Builder, given: Value) -> Value:
    """In a form that a draw can index."""
    refuse_as_sequence(given := present(b, given))
    if isinstance(given, Entries) or not (is_text(given) or arrays.is_array_like(given)):
        raise Refusal(f"`random` chooses from a sequence, and this is {described(given)}.")
    if isinstance(given := tuple(given) if isinstance(given, str) else given, tuple):
        return lists.as_table(b, given) if lists.fits_a_table(b, given) else given
    return memory.stored(b, given)


def _any_place(
    b: Builder, count: Operand, fault: str = "IndexError: there is nothing to choose from"
) -> Operand:
    b.insist(b.test(ops.LESS, ZERO, count), fault)
    return draw(b, laws.BELOW, INT, count)


def _picked(
    b: Builder, rng: Generator, options: Value, count: Operand, place: Callable[[Operand], Value]
) -> Value:
    """A new list of the options at place(0), place(1) and so on."""

    def item(i: Operand) -> Value:
        return indexing.read(b, options, noted(b, rng, integer(b, place(i))))

    made = gathered(b, Counted(lambda: count, item))
    if isinstance(made, List) and made.form.row:
        lists.note_repeated_rows(made)
    return made


@method("choice")
def _choice(b: Builder, rng: Generator, seq: Value) -> Value:
    options = _sequence(b, seq)
    return indexing.read(b, options, noted(b, rng, _any_place(b, length_of(b, options))))


@method("choices")
def _choices(
    b: Builder,
    rng: Generator,
    population: Value,
    weights: Value = None,
    *,
    cum_weights: Value = None,
    k: Value = ONE,
) -> Value:
    size = length_of(b, options := _sequence(b, population))
    picked = partial(_picked, b, rng, options, b.op(ops.GREATER, ZERO, integer(b, k)))
    if weights is None and cum_weights is None:
        return picked(lambda _: _any_place(b, size))
    if weights is not None and cum_weights is not None:
        raise Refusal("`choices` takes `weights` or `cum_weights`, and not both.")
    if weights is not None:
        cum_weights = b.call(Written(populations.running_totals), weights)
    totals = _sequence(b, cum_weights)
    total = b.call(Written(populations.total_of), totals, size)
    return picked(lambda _: b.call(Written(populations.by_totals), UNNOTED, totals, total))


def _distinct(b: Builder, size: Operand, count: Operand) -> Value:
    """Floyd's method takes count**2 steps, and a pool takes a step and a word for each option."""
    if (wanted := b.known(count)) and wanted.value > _FEW:
        options = b.known(size)
        if options and options.value <= min(wanted.value**2, _LARGEST_POOL):
            return b.call(Written(populations.from_pool), UNNOTED, size, count)
    return b.call(Written(vectors.distinct), UNNOTED, size, count, None)


@method("sample")
def _sample(
    b: Builder, rng: Generator, population: Value, k: Value, *, counts: Value = None
) -> Value:
    options, count = _sequence(b, population), integer(b, k)
    if isinstance(options, Array) and not isinstance(options, Listed):
        raise Refusal("`random.sample` takes a list, and no array.")
    size = length_of(b, options)
    if counts is None:
        place = partial(indexing.read, b, _distinct(b, size, count))
        return _picked(b, rng, options, count, place)
    totals = b.call(Written(populations.running_totals), counts)
    total = integer(b, b.call(Written(populations.total_of), totals, size))
    copy = partial(indexing.read, b, _distinct(b, total, count))
    owner = partial(b.call, Library("bisect.bisect_right"), totals)
    return _picked(b, rng, options, count, lambda i: owner(copy(i)))


@method("shuffle")
def _shuffle(b: Builder, rng: Generator, x: Value) -> None:
    if isinstance(x, Array) and len(x.shape) > 1:
        raise Refusal("`random.shuffle` copies some of an array's rows over others.")
    shuffle(b, rng, x)
