"""Dicts and sets whose keys only the run knows: hash tables that keep the order of insertion."""

from . import Array, Function, Number, bucket, buffer, catchable, changing, in_any_order, same_key

_END, _DELETED = -1, -2
_LEAST_ROOM = 8


class _Keyed:
    """`links` has the first entry of each bucket, and then the next one after each entry."""

    def __init__(self) -> None:
        self.count = self.used = self.first = self.room = 0
        self._make_room(_LEAST_ROOM)

    def _make_room(self, room: int) -> None:
        self.room, self.links = room, buffer(2 * room)
        self.own_keys, self.own_values = buffer(room), buffer(room)
        for at in range(room):
            self.links[at] = _END

    def _find(self, key: Array) -> Number:
        at = self.links[bucket(key, self.room)]
        while at >= 0 and not same_key(self.own_keys[at], key):
            at = self.links[self.room + at]
        return at

    def _link(self, key: Array, value: Array) -> None:
        at, head = self.used, bucket(key, self.room)
        self.own_keys[at], self.own_values[at] = key, value
        self.links[self.room + at], self.links[head] = self.links[head], at
        self.used = at + 1

    def _add(self, key: Array, value: Array) -> None:
        changing(self)
        if self.used == self.room:
            self._close_gaps()
        self._link(key, value)
        self.count += 1

    def _close_gaps(self) -> None:
        old, links, keys, values = self.room, self.links, self.own_keys, self.own_values
        self._make_room(2 * old if 2 * self.count > old else old)
        self.used = self.first = 0
        for at in range(old):
            if links[old + at] != _DELETED:
                self._link(keys[at], values[at])

    def _remove(self, at: int) -> None:
        changing(self)
        before = bucket(self.own_keys[at], self.room)
        while self.links[before] != at:
            before = self.room + self.links[before]
        self.links[before], self.links[self.room + at] = self.links[self.room + at], _DELETED
        self.count -= 1
        while self.first < self.used and self.links[self.room + self.first] == _DELETED:
            self.first += 1

    def _places(self) -> Array:
        count, used, links = self.count, self.used, self.links
        for at in range(self.first, used):
            if links[self.room + at] != _DELETED:
                yield at
                if self.count != count or self.used != used:
                    raise RuntimeError("the keys changed during a loop over them")

    def __len__(self) -> int:
        return self.count

    def __contains__(self, key: Array) -> Number:
        return self._find(key) >= 0

    def clear(self) -> None:
        changing(self)
        self.count = self.used = self.first = 0
        self._make_room(_LEAST_ROOM)


class _Keys:
    settled_family = "view"

    def __init__(self, owner: Array) -> None:
        self.owner = owner

    def __len__(self) -> int:
        return len(self.owner)

    def __contains__(self, key: Array) -> bool:
        return key in self.owner

    def __iter__(self) -> Array:
        for at in self.owner._places():
            yield self.owner.own_keys[at]


class _Values(_Keys):
    def __contains__(self, wanted: Array) -> bool:
        return wanted in list(self)

    def __iter__(self) -> Array:
        for at in self.owner._places():
            yield self.owner.own_values[at]


class _Items(_Values):
    def __iter__(self) -> Array:
        for at in self.owner._places():
            yield self.owner.own_keys[at], self.owner.own_values[at]


class _Mapping(_Keyed):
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


class Table(_Mapping):
    settled_family = "dict"

    def copy(self) -> Array:
        return dict(self)


class DefaultDict(_Mapping):
    settled_family = "defaultdict"

    def __init__(self, default_factory: Function, other: Array = (), /) -> None:
        super().__init__()
        self.default_factory = default_factory
        self.update(other)

    def __missing__(self, key: Array) -> Array:
        self[key] = value = self.default_factory()
        return value


class Counter(_Mapping):
    settled_family = "Counter"

    def __init__(self, other: Array = (), /, **more: Array) -> None:
        super().__init__()
        self.update(other, **more)

    def __missing__(self, key: Array) -> int:
        return 0

    def __delitem__(self, key: Array) -> None:
        self.pop(key, None)

    def update(self, other: Array = (), /, **more: Array) -> None:
        if isinstance(other, dict):
            for key, count in other.items():
                self[key] += count
        else:
            for key in other:
                self[key] += 1
        for key, count in more.items():
            self[key] += count

    def most_common(self, n: Number = None) -> Array:
        ranked = sorted(self.items(), key=lambda item: item[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]


class HashSet(_Keyed):
    """A model cannot loop over it, as the order would not be CPython's."""

    settled_family = "set"

    def __init__(self, other: Array = (), /) -> None:
        super().__init__()
        self.update(other)

    def _members(self) -> Array:
        for at in self._places():
            yield self.own_keys[at]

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
            for member in in_any_order(other):
                self.add(member)


def classes() -> Array:
    return Table, DefaultDict, Counter, HashSet


def from_keys(keys: Array, value: Array) -> Array:
    return {key: value for key in keys}  # noqa: C420
