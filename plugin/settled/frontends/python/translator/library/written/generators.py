"""`map`, `filter` and itertools, as generators. None takes an item before it is needed."""

from . import Array, Function, Number, catchable, require, stored, written


@written("map", "builtins")
def mapping(function: Function, first: Array, /, *others: Array) -> Array:
    if others:
        return starmap(function, zip(first, *others))  # noqa: B905
    return (stored(function(item)) for item in first)


@written("starmap", "itertools")
def starmap(function: Function, iterable: Array, /) -> Array:
    return (stored(function(*items)) for items in iterable)


@written("filter", "builtins")
def filtered(function: Function, iterable: Array, /) -> Array:
    for item in iterable:
        if item if function is None else function(item):
            yield item


@written("takewhile", "itertools")
def takewhile(predicate: Function, iterable: Array, /) -> Array:
    for item in iterable:
        if not predicate(item):
            return
        yield item


@written("count", "itertools")
def count(start: Number = 0, step: Number = 1) -> Array:
    while True:
        yield start
        start = stored(start + step)


@written("repeat", "itertools")
def repeat(object: Number, times: Number = None) -> Array:
    for _ in count() if times is None else range(times):
        yield object


@written("chain", "itertools")
def chain(*iterables: Array) -> Array:
    for iterable in iterables:
        yield from iterable


@written("chain.from_iterable", "itertools")
def from_iterable(iterables: Array, /) -> Array:
    for iterable in iterables:
        yield from iterable


@written("cycle", "itertools")
def cycle(iterable: Array, /) -> Array:
    saved = []
    for item in iterable:
        saved.append(item)
        yield item
    while saved:
        yield from saved


def sliced(iterable: Array, start: int, stop: Number, step: int) -> Array:
    """As CPython does, it takes the items up to the later of `start` and `stop`, and no more."""
    taken = 0
    if stop is None or max(start, stop) > 0:
        for item in iterable:
            if taken >= start and (taken - start) % step == 0:
                yield item
            taken += 1
            if stop is not None and taken >= max(start, stop):
                return


@written("islice", "itertools")
def islice(iterable: Array, first: Number, /, *others: Number) -> Array:
    start, stop = (first or 0, others[0]) if others else (0, first)
    step = 1 if len(others) < 2 or others[1] is None else others[1]
    is_valid = start >= 0 and step > 0 and (stop is None or stop >= 0)
    require(is_valid, "`islice` takes no negative index, and a positive step.")
    return sliced(iterable, start, stop, step)


def first_of(iterator: Array, defaults: Array) -> Number:
    for item in iterator:
        return item
    if not defaults:
        raise catchable(StopIteration("the iterator has no item"))
    return defaults[0]


@written("reduce", "functools")
def reduce(function: Function, iterable: Array, /, *initial: Number) -> Number:
    if initial:
        result = initial[0]
        for item in iterable:
            result = stored(function(result, item))
        return result
    result = None
    for item in iterable:
        result = item if result is None else stored(function(result, item))
    if result is None:
        raise TypeError("reduce() of nothing")
    return result
