"""Walks a model again and again, until a walk has needed nothing that it had yet to learn."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from .meaning.builder import Builder, Restart
from .meaning.pools import Heap
from .meaning.widening import refuse_lost_effects
from .places import Refusal, Refused

_MOST_RESTARTS, _MOST_WALKS = 1000, 60

T = TypeVar("T")


def _knowledge(b: Builder) -> int:
    return sum(storage in b.heap.of_regions for storage in b.unordered)


def walk_until_settled(b: Builder, walk: Callable[[Builder], T]) -> T:
    walks = 0
    for _ in range(_MOST_RESTARTS):
        b.begin()
        b.heap.has_changed, known = False, _knowledge(b)
        try:
            result = walk(b)
        except Restart:
            continue
        except Refused as refused:
            b.refusals += (refused,)
        if not b.heap.has_changed and known == _knowledge(b):
            if b.refusals:
                raise b.refusals[0]
            refuse_lost_effects(b)
            return result
        if (walks := walks + 1) > _MOST_WALKS:
            break
    if b.refusals:
        raise b.refusals[0]
    raise Refusal("the types of the lists and objects do not settle.").at(b.place)


def first_that_compiles(attempt: Callable[[Heap], T]) -> T:
    """A subroutine or the heap can hide what the walk would otherwise know, such as a length."""
    try:
        return attempt(heap := Heap())
    except Refused:
        if not all(heap.subroutines.values()):
            with suppress(Refused):
                return attempt(Heap(keeps_large_apart=False))
        if heap.is_used or heap.sites:
            with suppress(Refused):
                return attempt(Heap(is_allowed=False))
        raise
