"""Gives the function its arguments, so that no sample sees what another has done to them."""

import io
import pickle
import random
from collections import Counter
from collections.abc import Callable, Iterable
from copy import deepcopy
from enum import Enum
from functools import cache, cached_property, partial
from numbers import Number
from pathlib import PurePath
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from settled.calls.messages import Parcel
from settled.calls.packing.shipping import unpack
from settled.calls.randomness.streams import Streams
from settled.calls.subject import Subject

_GENERATORS = (np.random.Generator, np.random.RandomState, np.random.BitGenerator, random.Random)
_SHARED = (type, ModuleType, FunctionType, *_GENERATORS)
_ATOMS = (Number, str, bytes, range, Enum, PurePath, np.bool_, type(None), *_SHARED)
# Up to these sizes a copy, or a comparison, for each sample takes a microsecond or a few.
_ALWAYS_COPIED_ITEMS, _ALWAYS_COMPARED_BYTES = 1024, 512


def is_immutable(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(is_immutable, value))
    return isinstance(value, _ATOMS)


def _flat_copier(value: Any) -> Callable[[], Any] | None:
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return partial(value.copy, "K")
    items = value.values() if type(value) is dict else value
    is_flat = type(value) in (list, dict, set) and all(map(is_immutable, items))
    return value.copy if is_flat else None


def _size(value: Any) -> int:
    if type(value) is np.ndarray:
        return value.size
    return len(value) if type(value) in (list, dict, set) else 0


@cache
def _cached_properties(kind: type) -> set[str]:
    members = (item for base in kind.__mro__ for item in vars(base).items())
    return {name for name, member in members if isinstance(member, cached_property)}


def _shared(number: int) -> Any:
    """Stands in a pickle for an object that copies have in common."""


class _Pickler(pickle.Pickler):
    """For this process only. It leaves out the caches, which change without harm."""

    def __init__(self, file: io.BytesIO, shared: dict[int, Any]) -> None:
        super().__init__(file, 5)
        self._shared = shared

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _SHARED) and value is not _shared:
            self._shared[id(value)] = value
            return _shared, (id(value),)
        kind: type = type(value)
        if cached := _cached_properties(kind):
            make, given, state, *rest = (*value.__reduce_ex__(5), None)[:5]
            if isinstance(state, dict):
                state = {name: each for name, each in state.items() if name not in cached}
            return make, given, state, *rest
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    shared: dict[int, Any]

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self.shared.__getitem__ if found is _shared else found


class _Guarded:
    """A mutable object. Samples share it until it is seen to change, and then get copies."""

    def __init__(self, value: Any) -> None:
        self._value, self._shared = value, dict[int, Any]()
        self._uses = self._unchecked = 0
        self._has_leaked = False
        self._copy = _flat_copier(value) if _size(value) <= _ALWAYS_COPIED_ITEMS else None
        self._state = b"" if self._copy else self._pickled()
        if not (self._copy or self._state):
            self._copy = lambda: deepcopy(value, dict(self._shared))

    def get(self) -> Any:
        if len(self._state) <= _ALWAYS_COMPARED_BYTES or self._uses in (1, 2, 8):
            self._compare()
        if self._copy:
            return self._copy()
        self._uses, self._unchecked = self._uses + 1, self._unchecked + 1
        return self._value

    def has_leaked(self) -> bool:
        """Whether, since this was last asked, a sample may have got what another had changed."""
        self._compare()
        found, self._has_leaked = self._has_leaked, False
        return found

    def _compare(self) -> None:
        if self._unchecked and self._pickled() != self._state:
            self._has_leaked = self._unchecked > 1
            self.stop_sharing()
        self._unchecked = 0

    def stop_sharing(self) -> None:
        self._copy = self._copy or _flat_copier(self._unpickled()) or self._unpickled

    def _pickled(self) -> bytes:
        """Empty if it cannot be."""
        try:
            _Pickler(file := io.BytesIO(), self._shared).dump(self._value)
        except Exception:
            return b""
        return file.getvalue()

    def _unpickled(self) -> Any:
        unpickler = _Unpickler(io.BytesIO(self._state))
        unpickler.shared = self._shared
        return unpickler.load()


class Calls:
    def __init__(self, subject: Subject, streams: Streams, *, may_share: bool = True) -> None:
        """Calls that overlap, as chains do, may not share a mutable argument."""
        self._subject, self._streams, self._may_share = subject, streams, may_share
        self._opened: dict[str, Any] = {}  # by each parcel's key

    def keep_only(self, parcels: Iterable[str]) -> None:
        """And the companions, which could not be unpacked again."""
        kept = {*parcels, *self._subject.companions}
        for key in self._opened.keys() - kept:
            del self._opened[key]
            self._streams.drop_arrivals(key)

    def have_leaked(self) -> bool:
        """Whether the calls since this was last asked were wrong. They will be right next time."""
        guarded = [each for each in self._opened.values() if isinstance(each, _Guarded)]
        return sum(each.has_leaked() for each in guarded) > 0

    def given(self, values: dict[str, Any]) -> Callable[..., Any]:
        """The function, which then needs only what the handover gives."""
        function, by_place = self._subject.function, self._subject.by_place
        fixed = {name: self._open(each) for name, each in values.items()}
        guarded = [(name, each) for name, each in fixed.items() if isinstance(each, _Guarded)]
        for each, count in Counter(each for _, each in guarded).items():
            if count > 1 or not self._may_share:  # two equal arguments are still two objects
                each.stop_sharing()
        if not (guarded or by_place):
            return partial(function, **fixed)

        def call(*first: Any, **handed: Any) -> Any:
            given = fixed | handed
            for name, each in guarded:
                given[name] = each.get()
            if not by_place:
                return function(*first, **given)
            count = max((n for n, (name, _) in enumerate(by_place, 1) if name in given), default=0)
            placed = [given.pop(name, default) for name, default in by_place[:count]]
            return function(*first, *placed, **given)

        return call

    def _open(self, given: Any) -> Any:
        if not isinstance(given, Parcel):
            return given
        if (key := given.key) not in self._opened:
            value = unpack(given.content) if given.content else self._subject.companions[given.key]
            self._streams.take_arrivals(key)
            self._opened[key] = value if is_immutable(value) else _Guarded(value)
        return self._opened[key]
