"""Sequences that are no lists: a tuple whose length varies, and NumPy's array of objects."""

from . import Array, Number, mixed_hash, np, require


class _Row:
    def __init__(self, items: Array) -> None:
        self.items = list(items)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Array:
        yield from self.items

    def __contains__(self, wanted: Array) -> bool:
        return wanted in self.items

    def __getitem__(self, at: Number) -> Array:
        return self._like(self.items[at]) if isinstance(at, slice) else self.items[at]

    def _like(self, items: Array) -> Array:
        return tuple(items)


class LongTuple(_Row):
    settled_family = "tuple"

    def count(self, wanted: Array, /) -> int:
        return self.items.count(wanted)

    def index(self, wanted: Array, /) -> int:
        return self.items.index(wanted)

    def __add__(self, other: Array) -> Array:
        return tuple(self.items + list(other)) if isinstance(other, tuple) else NotImplemented

    def __radd__(self, other: Array) -> Array:
        return tuple(list(other) + self.items) if isinstance(other, tuple) else NotImplemented

    def __eq__(self, other: Array) -> Array:
        require(not isinstance(other, (np.ndarray, np.generic)), "NumPy would compare each item.")
        return isinstance(other, tuple) and self.items == list(other)

    def __lt__(self, other: Array) -> Array:
        return self.items < list(other) if isinstance(other, tuple) else NotImplemented

    def __gt__(self, other: Array) -> Array:
        return self.items > list(other) if isinstance(other, tuple) else NotImplemented

    def __hash__(self) -> Number:
        found = mixed_hash(0, 0)
        for item in self.items:
            found = mixed_hash(found, item)
        return found


class ObjectArray(_Row):
    settled_family = "NumPy array of objects"

    def _like(self, items: Array) -> Array:
        return ObjectArray(items)  # nothing can change it, so a copy serves as a view

    def tolist(self) -> Array:
        return list(self.items)

    def __eq__(self, other: Array) -> Number:
        require(False, "an array of objects or strings cannot be compared.")

    def __bool__(self) -> Number:
        require(False, "an array is neither true nor false.")


def classes() -> Array:
    return LongTuple, ObjectArray


def split(items: Array, before: int, after: int) -> Array:
    """For `first, *rest = items`."""
    items = list(items)
    if len(items) < before + after:
        raise ValueError("there are too few values to unpack")
    return items[:before], items[before : len(items) - after], items[len(items) - after :]
