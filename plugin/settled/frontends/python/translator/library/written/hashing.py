"""What dicts and sets share: a hash table that keeps the order of insertion."""

from . import Array, Number, bucket, buffer, changing, same_key

_END, _DELETED = -1, -2
_LEAST_ROOM = 8


class Keyed:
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
                self._require_unchanged(count, used, links)

    def _places_backwards(self) -> Array:
        count, used, links = self.count, self.used, self.links
        for at in range(used - 1, self.first - 1, -1):
            if links[self.room + at] != _DELETED:
                yield at
                self._require_unchanged(count, used, links)

    def _require_unchanged(self, count: int, used: int, links: Array) -> None:
        if self.count != count or self.used != used or self.links is not links:
            raise RuntimeError("the keys changed during a loop over them")

    def _remove_last(self) -> Number:
        at = self.used - 1
        while self.links[self.room + at] == _DELETED:
            at -= 1
        self._remove(at)
        self.used, self.first = at, min(self.first, at)
        return at

    def __len__(self) -> int:
        return self.count

    def __contains__(self, key: Array) -> Number:
        return self._find(key) >= 0

    def clear(self) -> None:
        changing(self)
        self.count = self.used = self.first = 0
        self._make_room(_LEAST_ROOM)
