"""What a deque has besides a list's methods."""

from . import Array, Number, written


def keep_latest(items: Array, limit: Number) -> None:
    if limit is not None and len(items) > limit:
        items.pop(0)


@written("extendleft", "list")
def extendleft(items: Array, more: Array, /) -> None:
    for item in list(more):
        items.appendleft(item)


@written("rotate", "list")
def rotate(items: Array, n: int = 1, /) -> None:
    for _ in range(-n % len(items) if items else 0):
        items.append(items.pop(0))
