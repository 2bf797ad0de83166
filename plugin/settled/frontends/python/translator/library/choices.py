"""The methods of numpy.random.Generator that choose, shuffle, or draw whole vectors."""

from collections.abc import Callable
from functools import partial

from ..form import Const, Operand
from ..meaning import arrays, indexing, iteration, lists, memory, texts
from ..meaning.arithmetic import converted, integer, number
from ..meaning.builder import ONE, TRUE, ZERO, Builder
from ..meaning.control import count_up
from ..meaning.dicts import is_mapping
from ..meaning.objects import own_method
from ..meaning.values import (
    Array,
    Counted,
    Either,
    Generator,
    HeapList,
    Index,
    Items,
    List,
    Maybe,
    Routine,
    Value,
    View,
    Word,
    is_dataclass_object,
    is_instance,
    is_number,
)
from ..places import Refusal
from ..primitives import laws, ops
from ..scalars import DOUBLE, INT, Type
from .arguments import flag, shape_given, size_given
from .draws import UNNOTED, all_noted, draw, method, noted, sized
from .heap_tools import container
from .making import arange
from .registry import Written
from .toolkit import tried
from .written import covariances, vectors

_ROUNDING = {"float32": 3.45e-4}  # how far NumPy lets probabilities sum from 1
_DOUBLE_ROUNDING = 1.5e-8
TOLERANCE = Const(1e-8, DOUBLE)  # NumPy's, for a covariance


def _vector(b: Builder, given: Value, name: str) -> View:
    view = arrays.in_memory(b, given)
    if len(view.shape) != 1:
        raise Refusal(f"`{name}` must have one axis here.")
    return view


def _places(
    b: Builder, rng: Generator, count: Operand, size: Value, again: bool, p: Value
) -> Value:
    wanted = ONE if size is None else memory.size_of(b, shape_given(b, size))
    enough = b.either(b.test(ops.LESS, ZERO, count), b.test(ops.EQUAL, wanted, ZERO))
    b.insist(enough, "ValueError: there is nothing to choose from")
    if p is not None:
        arrays.require_shape(b, (count,), (p := _vector(b, p, "p")).shape)
        rounding = b.number(_ROUNDING.get(p.type.dtype, _DOUBLE_ROUNDING))
        if p.type.dtype == "float32" != b.real.dtype:
            b.corrections.add("choice by float32")
        total = b.call(Written(vectors.total_of), p, rounding)
    if size is not None and not again:
        drawn = arrays.as_array(b, b.call(Written(vectors.distinct), UNNOTED, count, wanted, p))
        return all_noted(b, rng, arrays.reshaped(b, drawn, shape_given(b, size)))
    if p is None:
        return sized(b, rng, lambda b: draw(b, laws.BELOW, INT, count), size)
    by_weight = Written(vectors.by_weight)
    return sized(b, rng, lambda b: number(b, b.call(by_weight, UNNOTED, p, total)), size)


def words_of(options: Value) -> list[str]:
    """All of them if they are strings, and otherwise none."""
    words = [x for x in options if isinstance(x, str)] if isinstance(options, tuple) else []
    return words if tuple(words) == options else []


def _is_object(item: Value) -> bool:
    """NumPy looks into anything that may be a sequence."""
    if isinstance(item, Either):
        kinds = item.options.values()
        return all(_is_object(each) and not texts.is_text(each) for each in kinds)
    if isinstance(item, Maybe):
        return _is_object(item.value)
    is_record = is_dataclass_object(item) or is_instance(item) or isinstance(item, Routine)
    return (
        texts.is_text(item) or is_mapping(item) or (is_record and not own_method(item, "getitem"))
    )


def holds_objects(b: Builder, options: Value) -> bool:
    """Or strings."""
    if isinstance(options, List | HeapList):
        return _is_object(tried(b, lambda: lists.read_item(b, options, ZERO)))
    if not isinstance(options, tuple) or is_dataclass_object(options):
        return False
    return all(map(_is_object, options)) and len({texts.is_text(x) for x in options}) == 1


def _objects_at(b: Builder, options: Value, places: Value) -> Value:
    if is_number(places):
        return indexing.read(b, options, places)
    chosen = iteration.counted(b, memory.stored(b, places))
    items = Counted(
        chosen.count, lambda i: indexing.read(b, options, chosen.item(i)), held=(chosen, options)
    )
    return b.call(container(b, "ObjectArray"), items)


@method("choice")
def choice(
    b: Builder, rng: Generator, a: Value, size: Value = None, replace: Value = TRUE, p: Value = None
) -> Value:
    places = partial(_places, b, rng, size=size, again=flag(b, replace, "replace"), p=p)
    if is_number(a):
        return places(integer(b, a))
    if holds_objects(b, a) and not (size is None and words_of(a)):
        if size is not None and not is_number(size):
            raise Refusal("an array of objects or strings has one axis here.")
        return _objects_at(b, a, places(iteration.length_of(b, a)))
    if words := words_of(a):
        if not all(texts.shows_as_itself(b, each) for each in words):
            raise Refusal("NumPy would cut these members' names, and choose among those.")
        code = indexing.read(b, tuple(map(b.code_of, words)), places(Const(len(words), INT)))
        return Word(number(b, code), frozenset(words))
    options = arrays.in_memory(b, a)
    chosen = indexing.read(b, options, places(iteration.length_of(b, options)))
    return memory.copied(b, chosen) if isinstance(chosen, Array) else chosen


@method("shuffle")
def shuffle(b: Builder, rng: Generator, x: Value) -> None:
    """Fisher and Yates's, from the end."""
    whole: Value = x
    if isinstance(x, HeapList):
        views, whole = [], lists.changeable(b, x)
    elif isinstance(x, Items | List):
        views = lists.filled(b, lists.before_change(b, x))
    elif isinstance(x, Array):
        views = [memory.stored(b, x)]
        memory.note_change(b, views[0].storage)
    else:
        raise Refusal("only an array or a list can be shuffled.")
    last = b.op(ops.SUBTRACT, iteration.length_of(b, views[0] if views else whole), ONE)

    def step(done: Operand) -> None:
        here = b.op(ops.SUBTRACT, last, done)
        there = noted(b, rng, draw(b, laws.BELOW, INT, b.op(ops.ADD, here, ONE)))
        if isinstance(whole, HeapList):
            first, second = (lists.read_item(b, whole, at) for at in (here, there))
            lists.write_item(b, whole, here, second)
            lists.write_item(b, whole, there, first)
        for view in views:
            memory.each_index(b, view.shape[1:], partial(swap, view, here, there))

    def swap(view: View, here: Operand, there: Operand, rest: Index) -> None:
        first, second = (memory.item(b, view, (at, *rest)) for at in (here, there))
        memory.put(b, view, (here, *rest), second)
        memory.put(b, view, (there, *rest), first)

    count_up(b, lambda: last, step)


@method("permutation")
def _permutation(b: Builder, rng: Generator, x: Value) -> Value:
    if holds_objects(b, x):
        return _objects_at(b, x, _permutation(b, rng, iteration.length_of(b, x)))
    given = arange(b, integer(b, x)) if is_number(x) else x
    shuffle(b, rng, made := memory.copied(b, arrays.as_array(b, given)))
    return made


def _vectors(
    b: Builder,
    rng: Generator,
    law: Callable[..., None],
    shape: Index,
    type: Type,
    first: View,
    more: Callable[[Index], tuple[Value, ...]] = lambda _: (),
) -> Value:
    """Each is as long as `first`, and is filled by law(rng, vector, first, *more(index))."""
    made = memory.allocate(b, type, (*shape, *first.shape))

    def one(index: Index) -> None:
        vector = View(made.storage, memory.offset_of(b, made, index), first.shape, (1,))
        b.call(Written(law), UNNOTED, vector, first, *more(index))

    memory.each_index(b, shape, one)
    return all_noted(b, rng, made)


@method("multinomial")
def multinomial(b: Builder, rng: Generator, n: Value, pvals: Value, size: Value = None) -> Value:
    chances, trials = _vector(b, pvals, "pvals"), arrays.number_or_array(b, n)
    own: Index = () if is_number(trials) else trials.shape
    shape = own if size is None else shape_given(b, size)
    arrays.require_shape(b, shape, arrays.common_shape(b, shape, own))
    read = arrays.reader(b, trials, shape)

    def count(index: Index) -> tuple[Operand]:
        return (converted(b, read(index), INT),)

    return _vectors(b, rng, vectors.multinomial, shape, INT.numpy, chances, count)


@method("dirichlet")
def dirichlet(b: Builder, rng: Generator, alpha: Value, size: Value = None) -> Value:
    shapes = _vector(b, alpha, "alpha")
    return _vectors(b, rng, vectors.dirichlet, size_given(b, size), b.real.numpy, shapes)


@method("multivariate_normal")
def multivariate_normal(
    b: Builder,
    rng: Generator,
    mean: Value,
    cov: Value,
    size: Value = None,
    check_valid: Value = "warn",
    tol: Value = TOLERANCE,
    *,
    method: Value = "svd",
) -> Value:
    """Every method gives one law, and a matrix that is no covariance gives none."""
    if check_valid not in ("warn", "raise", "ignore") or method not in ("svd", "eigh", "cholesky"):
        raise Refusal("NumPy has no such `check_valid` or `method`.")
    centre, matrix = _vector(b, mean, "mean"), arrays.in_memory(b, cov)
    arrays.require_shape(b, centre.shape * 2, matrix.shape)
    factor = b.call(Written(covariances.factor_of), matrix, number(b, tol))
    law, shape = vectors.multivariate_normal, size_given(b, size)
    return _vectors(b, rng, law, shape, b.real.numpy, centre, lambda _: (factor,))


@method("brownian")
def _brownian(b: Builder, rng: Generator, n: Value) -> Value:
    length = integer(b, n)
    b.insist(b.test(ops.LESS, ZERO, length), "ValueError: a path cannot have {} steps", length)
    path = memory.allocate(b, b.real.numpy, (memory.length_of(b, length),))
    b.call(Written(vectors.brownian), UNNOTED, path)
    return all_noted(b, rng, path)
