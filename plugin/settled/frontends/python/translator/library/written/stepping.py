"""Iterators that are objects, so that they can be kept and asked for one item at a time."""

from . import Array, Function, catchable, step


class Resumable:
    settled_family = "generator"

    def __init__(self, resume: Function) -> None:
        self.resume = resume

    def __iter__(self) -> Array:
        return self

    def __next__(self) -> Array:
        return next_of(self, ())


def classes() -> Array:
    return (Resumable,)


def by_place(items: Array) -> Array:
    at = 0
    while at < len(items):
        at += 1
        yield items[at - 1]


def own_step(iterator: Array) -> Array:
    try:
        return (iterator.__next__(),)
    except StopIteration:
        return None


def advanced(iterator: Array) -> Array:
    while (found := step(iterator)) is not None:
        yield found[0]


def next_of(iterator: Array, defaults: Array) -> Array:
    if (found := step(iterator)) is not None:
        return found[0]
    if not defaults:
        raise catchable(StopIteration("the iterator has no item"))
    return defaults[0]


def indexed(items: Array) -> Array:
    """Of a class that has `__getitem__` and no `__iter__`."""
    at = 0
    while True:
        try:
            item = items[at]
        except IndexError:
            return
        yield item
        at += 1
