"""What a deque has besides a list's methods."""

from collections import deque

from ...reading.libraries import StandIn
from . import Array, Function, Number, written

limit_of: Function = StandIn("toolkit.limit_of")
prepend: Function = StandIn("toolkit.prepend")


def is_full(items: Array) -> Number:
    limit = limit_of(items)
    return limit is not None and len(items) == limit


def like(original: Array, items: Array) -> Array:
    """With its `maxlen`, if it has one."""
    limit = limit_of(original)
    return items if limit is None else deque(items, limit)


def keep_latest(items: Array, limit: Number) -> None:
    if limit is not None and len(items) > limit:
        items.pop(0)


@written("appendleft", "list")
def appendleft(items: Array, item: Number, /) -> None:
    if is_full(items):
        if not items:
            return
        items.pop()
    prepend(items, item)


@written("extendleft", "list")
def extendleft(items: Array, more: Array, /) -> None:
    for item in list(more):
        items.appendleft(item)


@written("rotate", "list")
def rotate(items: Array, n: int = 1, /) -> None:
    for _ in range(-n % len(items) if items else 0):
        items.append(items.pop(0))
