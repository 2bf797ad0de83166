"""Sets. A model cannot loop over one at will, as the order would not be CPython's."""

from . import Array, Number, catchable, in_any_order, is_set, require
from .hashing import Keyed


def _as_set(items: Array) -> Array:
    return items if is_set(items) else set(items)


class SetLike:
    """A dict's keys and items have these operators too."""

    def _like(self, members: Array) -> Array:
        return set(members)

    def _takes(self, other: Array) -> bool:
        return True

    def _those(self, other: Array, are_in: bool) -> Array:
        for member in in_any_order(self):
            if (member in other) == are_in:
                yield member

    def __or__(self, other: Array) -> Array:
        if not self._takes(other):
            return NotImplemented
        (made := self._like(self))._include(other)
        return made

    def __and__(self, other: Array) -> Array:
        return (
            self._like(self._those(_as_set(other), True)) if self._takes(other) else NotImplemented
        )

    def __sub__(self, other: Array) -> Array:
        return (
            self._like(self._those(_as_set(other), False)) if self._takes(other) else NotImplemented
        )

    def __xor__(self, other: Array) -> Array:
        if not self._takes(other):
            return NotImplemented
        (made := self._like(self))._toggle(other)
        return made

    def isdisjoint(self: Array, other: Array, /) -> bool:
        return not any(member in self for member in in_any_order(other))

    def __le__(self: Array, other: Array) -> Array:
        if not is_set(other):
            return NotImplemented
        return len(self) <= len(other) and all(member in other for member in in_any_order(self))

    def __lt__(self: Array, other: Array) -> Array:
        return len(self) < len(other) and self <= other if is_set(other) else NotImplemented

    def __eq__(self: Array, other: Array) -> Array:
        return len(self) == len(other) and self <= other if is_set(other) else NotImplemented


class _Set(Keyed, SetLike):
    def __init__(self, other: Array = (), /) -> None:
        super().__init__()
        self._include(other)

    def _takes(self, other: Array) -> bool:
        return bool(is_set(other))

    def _members(self) -> Array:
        for at in self._places():
            yield self.own_keys[at]

    def _include(self, other: Array) -> None:
        for member in in_any_order(other):
            if self._find(member) < 0:
                self._add(member, None)

    def _exclude(self, other: Array) -> None:
        for member in list(in_any_order(other)):  # it may be this set
            if (at := self._find(member)) >= 0:
                self._remove(at)

    def _toggle(self, other: Array) -> None:
        for member in list(in_any_order(_as_set(other))):
            if (at := self._find(member)) >= 0:
                self._remove(at)
            else:
                self._add(member, None)

    def copy(self) -> Array:
        return self._like(self)

    def union(self, /, *others: Array) -> Array:
        made = self.copy()
        for other in others:
            made._include(other)
        return made

    def intersection(self, /, *others: Array) -> Array:
        made = self._like(self._those(_as_set(others[0]), True)) if others else self.copy()
        for other in others[1:]:
            made._exclude(made._those(_as_set(other), False))
        return made

    def difference(self, /, *others: Array) -> Array:
        made = self._like(self._those(_as_set(others[0]), False)) if others else self.copy()
        for other in others[1:]:
            made._exclude(other)
        return made

    def symmetric_difference(self, other: Array, /) -> Array:
        return self ^ _as_set(other)

    def issubset(self, other: Array, /) -> Array:
        return self <= _as_set(other)

    def issuperset(self, other: Array, /) -> Array:
        return _as_set(other) <= self


class FrozenSet(_Set):
    settled_family = "frozenset"

    def _like(self, members: Array) -> Array:
        return frozenset(members)

    def __hash__(self) -> int:
        found = 0
        for member in self._members():
            found ^= hash((member, 0, 0))  # a small number's own has too few bits
        return found


class HashSet(_Set):
    settled_family = "set"

    def add(self, member: Array, /) -> None:
        if self._find(member) < 0:
            self._add(member, None)

    def discard(self, member: Array, /) -> None:
        if (at := self._find(member)) >= 0:
            self._remove(at)

    def remove(self, member: Array, /) -> None:
        if (at := self._find(member)) < 0:
            raise catchable(KeyError("it is not in the set"))
        self._remove(at)

    def update(self, /, *others: Array) -> None:
        for other in others:
            self._include(other)

    def difference_update(self, /, *others: Array) -> None:
        for other in others:
            self._exclude(other)

    def intersection_update(self, /, *others: Array) -> None:
        self._exclude(self - self.intersection(*others))

    def symmetric_difference_update(self, other: Array, /) -> None:
        self._toggle(other)

    def __ior__(self, other: Array) -> Array:
        self._include(_operand(other))
        return self

    def __iand__(self, other: Array) -> Array:
        self._exclude(self._those(_operand(other), False))
        return self

    def __isub__(self, other: Array) -> Array:
        self._exclude(_operand(other))
        return self

    def __ixor__(self, other: Array) -> Array:
        self._toggle(_operand(other))
        return self


def _operand(other: Array) -> Array:
    require(isinstance(other, (set, frozenset)), "this operator takes two sets.")
    return other


class Jumble:
    settled_family = "list in a set's order"

    def __init__(self, items: Array) -> None:
        self.items = list(in_any_order(items))

    def _members(self) -> Array:
        return self.items

    def __len__(self) -> int:
        return len(self.items)

    def __contains__(self, wanted: Array) -> bool:
        return wanted in self.items

    def __eq__(self, other: Array) -> Number:
        require(False, "this list is in a set's order, which would not be Python's.")


def classes() -> Array:
    return HashSet, FrozenSet, Jumble
