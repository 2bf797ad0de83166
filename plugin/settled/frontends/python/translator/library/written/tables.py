"""Dicts whose keys only the run knows."""

import collections

from . import Array, Function, catchable, changing, same_key
from .hashing import Keyed
from .sets import SetLike


class _Values:
    settled_family = "view"

    def __init__(self, owner: Array) -> None:
        self.owner = owner

    def _at(self, at: int) -> Array:
        return self.owner.own_values[at]

    def __len__(self) -> int:
        return len(self.owner)

    def __iter__(self) -> Array:
        for at in self.owner._places():
            yield self._at(at)

    def __reversed__(self) -> Array:
        for at in self.owner._places_backwards():
            yield self._at(at)

    def __contains__(self, wanted: Array) -> bool:
        return any(same_key(each, wanted) for each in self)


class _Keys(_Values, SetLike):
    def _at(self, at: int) -> Array:
        return self.owner.own_keys[at]

    def __contains__(self, key: Array) -> bool:
        return key in self.owner


class _Items(_Values, SetLike):
    def _at(self, at: int) -> Array:
        return self.owner.own_keys[at], self.owner.own_values[at]


class Mapping(Keyed):
    def __reversed__(self) -> Array:
        for at in self._places_backwards():
            yield self.own_keys[at]

    def _empty(self) -> Array:
        return {}

    def copy(self) -> Array:
        (made := self._empty()).update(self)
        return made

    def __or__(self, other: Array) -> Array:
        if not isinstance(other, dict):
            return NotImplemented
        (made := self.copy()).update(other)
        return made

    def __ior__(self, other: Array) -> Array:
        self.update(other)
        return self

    def popitem(self) -> Array:
        return self._pop_at_end(True)

    def _pop_at_end(self, last: bool) -> Array:
        if not self.count:
            raise catchable(KeyError("the dict is empty"))
        if last:
            at = self._remove_last()
        else:
            self._remove(at := self.first)
        return self.own_keys[at], self.own_values[at]

    def __iter__(self) -> Array:
        for at in self._places():
            yield self.own_keys[at]

    def __missing__(self, key: Array) -> Array:
        raise catchable(KeyError("the dict has no such key"))

    def __getitem__(self, key: Array) -> Array:
        at = self._find(key)
        return self.own_values[at] if at >= 0 else self.__missing__(key)

    def __setitem__(self, key: Array, value: Array) -> None:
        changing(self)
        if (at := self._find(key)) >= 0:
            self.own_values[at] = value
        else:
            self._add(key, value)

    def __delitem__(self, key: Array) -> None:
        if (at := self._find(key)) < 0:
            raise catchable(KeyError("the dict has no such key"))
        self._remove(at)

    def get(self, key: Array, default: Array = None, /) -> Array:
        at = self._find(key)
        return self.own_values[at] if at >= 0 else default

    def setdefault(self, key: Array, default: Array = None, /) -> Array:
        if (at := self._find(key)) >= 0:
            return self.own_values[at]
        self._add(key, default)
        return default

    def pop(self, key: Array, /, *default: Array) -> Array:
        if (at := self._find(key)) >= 0:
            self._remove(at)
            return self.own_values[at]
        if not default:
            raise catchable(KeyError("the dict has no such key"))
        return default[0]

    def update(self, other: Array = (), /, **more: Array) -> None:
        for key, value in other.items() if isinstance(other, dict) else other:
            self[key] = value
        for key, value in more.items():
            self[key] = value

    def keys(self) -> Array:
        return _Keys(self)

    def values(self) -> Array:
        return _Values(self)

    def items(self) -> Array:
        return _Items(self)


class Table(Mapping):
    settled_family = "dict"


class OrderedDict(Mapping):
    settled_family = "OrderedDict"

    def __init__(self, other: Array = (), /, **more: Array) -> None:
        super().__init__()
        self.update(other, **more)

    def _empty(self) -> Array:
        return collections.OrderedDict()

    def popitem(self, last: bool = True) -> Array:
        return self._pop_at_end(last)

    def move_to_end(self, key: Array) -> None:
        if (at := self._find(key)) < 0:
            raise catchable(KeyError("the dict has no such key"))
        self._remove(at)
        self._add(self.own_keys[at], self.own_values[at])

    def __eq__(self, other: Array) -> Array:
        if not isinstance(other, OrderedDict):
            return NotImplemented
        return list(self.items()) == list(other.items())


class DefaultDict(Mapping):
    settled_family = "defaultdict"

    def __init__(self, default_factory: Function = None, other: Array = (), /) -> None:
        super().__init__()
        self.default_factory = default_factory
        self.update(other)

    def _empty(self) -> Array:
        return collections.defaultdict(self.default_factory)

    def __missing__(self, key: Array) -> Array:
        if self.default_factory is None:
            raise catchable(KeyError("the dict has no such key"))
        self[key] = value = self.default_factory()
        return value


def classes() -> Array:
    return Table, OrderedDict, DefaultDict


def from_keys(keys: Array, value: Array) -> Array:
    return {key: value for key in keys}  # noqa: C420


def are_equal(first: Array, second: Array) -> bool:
    if len(first) != len(second):
        return False
    return all(key in second and same_key(value, second[key]) for key, value in first.items())
