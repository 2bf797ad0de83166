"""Iterators, which a loop uses up."""

from collections.abc import Callable

from ..places import Refusal
from .builder import ITERATORS, Builder
from .iteration import each, iterated, spelt_out
from .values import OneShot, Stream, Value


def one_shot(b: Builder, items: Value) -> Value:
    """An iterator over the items. The library's own functions go through each only once."""
    if b.in_library or isinstance(items, Stream):
        return items
    return _tracked(b, items)


def nameable(b: Builder, value: Value) -> Value:
    """A generator that is not used where it is made must be used only once."""
    is_bare = isinstance(value, Stream) and not isinstance(value, OneShot)
    return _tracked(b, value) if is_bare and not b.in_library else value


def _tracked(b: Builder, items: Value) -> OneShot:
    def feed(body: Callable[[Value], None]) -> None:
        each(b, taken(b, made), body)
        _note(b, made, spent=True)  # which a loop that is left early does not reach

    def drained() -> Value:
        rest = taken(b, made)
        _note(b, made, spent=True)
        return rest

    made: OneShot = OneShot(feed, lambda: spelt_out(b, drained()), drained, items)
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
        raise Refusal("some of this iterator's items may have been used already.")
    b.variables[ITERATORS] = known - {(value, False)}
    return value.items
