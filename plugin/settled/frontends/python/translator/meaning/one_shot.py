"""Iterators, which a loop uses up."""

from collections.abc import Callable

from ..places import Refusal
from .builder import ITERATORS, Builder
from .iteration import each, iterated, spelt_out
from .values import OneShot, Site, Stream, Value


def iterator_site(b: Builder) -> Site:
    """The iterator that is made here is an object, if this is among the heap's sites."""
    return *b.site, "an iterator"


def one_shot(b: Builder, items: Value, sites: frozenset[Site] = frozenset()) -> Value:
    """An iterator over the items. The library's own functions go through each only once."""
    if b.in_library or isinstance(items, Stream):
        return items
    return _tracked(b, items, sites)


def nameable(b: Builder, value: Value) -> Value:
    """A generator that is not used where it is made must be used only once."""
    if isinstance(value, Stream) and not (isinstance(value, OneShot) or b.in_library):
        return _tracked(b, value, value.sites)
    return value


def _tracked(b: Builder, items: Value, sites: frozenset[Site]) -> OneShot:
    def feed(body: Callable[[Value], None]) -> None:
        each(b, taken(b, made), body)
        _note(b, made, spent=True)  # which a loop that is left early does not reach

    def drained() -> Value:
        rest = taken(b, made)
        _note(b, made, spent=True)
        return rest

    made: OneShot = OneShot(feed, lambda: spelt_out(b, drained()), drained, items, sites=sites)
    _note(b, made, spent=False)
    return made


def _note(b: Builder, iterator: OneShot, spent: bool) -> None:
    b.variables[ITERATORS] = b.iterators | {(iterator, spent)}


def taken(b: Builder, value: Value) -> Value:
    """The items that an iterator has left, for something that may use any number of them."""
    if not isinstance(value := iterated(b, value), OneShot):
        return value
    known = b.iterators
    if (value, True) in known:
        b.corrections.add("iterators")
        return ()
    if (value, False) not in known:
        b.move_to_heap(value.sites)
        raise Refusal("some of this iterator's items may have been used already.")
    b.variables[ITERATORS] = known - {(value, False)}
    return value.items
