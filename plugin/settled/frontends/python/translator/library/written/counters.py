"""collections.Counter."""

import collections

from . import Array, Function, Number
from .tables import Mapping, are_equal


class Counter(Mapping):
    settled_family = "Counter"

    def __init__(self, other: Array = (), /, **more: Array) -> None:
        super().__init__()
        self.update(other, **more)

    def _empty(self) -> Array:
        return collections.Counter()

    def __missing__(self, key: Array) -> int:
        return 0

    def __delitem__(self, key: Array) -> None:
        self.pop(key, None)

    def _count(self, other: Array, sign: int) -> None:
        if isinstance(other, dict):
            for key, count in other.items():
                self[key] += sign * count
        elif other is not None:
            for key in other:
                self[key] += sign

    def update(self, other: Array = (), /, **more: Array) -> None:
        self._count(other, 1)
        self._count(more, 1)

    def subtract(self, other: Array = (), /, **more: Array) -> None:
        self._count(other, -1)
        self._count(more, -1)

    def most_common(self, n: Number = None) -> Array:
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def total(self) -> Number:
        return sum(self.values())

    def elements(self) -> Array:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def _combine(self, other: Array, how: Function) -> Array:
        """Only positive counts stay."""
        for key in other:
            self.setdefault(key, 0)
        for key in list(self):
            if (count := how(self[key], other[key])) > 0:
                self[key] = count
            else:
                del self[key]
        return self

    def _combined(self, other: Array, how: Function) -> Array:
        return self.copy()._combine(other, how) if isinstance(other, Counter) else NotImplemented

    def __add__(self, other: Array) -> Array:
        return self._combined(other, lambda x, y: x + y)

    def __sub__(self, other: Array) -> Array:
        return self._combined(other, lambda x, y: x - y)

    def __or__(self, other: Array) -> Array:
        return self._combined(other, max)

    def __and__(self, other: Array) -> Array:
        return self._combined(other, min)

    def __iadd__(self, other: Array) -> Array:
        return self._combine(collections.Counter(other), lambda x, y: x + y)

    def __isub__(self, other: Array) -> Array:
        return self._combine(collections.Counter(other), lambda x, y: x - y)

    def __ior__(self, other: Array) -> Array:
        return self._combine(collections.Counter(other), max)

    def __iand__(self, other: Array) -> Array:
        return self._combine(collections.Counter(other), min)

    def __le__(self, other: Array) -> Array:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for each in (self, other) for key in each)

    def __eq__(self, other: Array) -> Array:
        if isinstance(other, Counter):
            return self <= other <= self
        return isinstance(other, dict) and are_equal(self, other)


def classes() -> Array:
    return (Counter,)
