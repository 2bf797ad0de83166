"""Any mapping of named arrays as bytes, and a text that says how to read them."""

import json
from collections.abc import Callable
from functools import lru_cache, partial
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from settled.stats.state import Array, Arrays
from settled.store.records.cells import Cell

_ALIGNMENT = 8


class Packed(NamedTuple):
    contents: str  # a JSON list of [name, dtype, shape, whether it is large]
    small: bytes  # one after another, each padded to the alignment
    large: list[memoryview]  # those that are read on demand


class _Place(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    is_large: bool
    at: int  # its offset among the small arrays, or its number among the large ones


def _plain(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.hasobject:
        raise TypeError("a stored array cannot hold Python objects")
    return dtype


@lru_cache(maxsize=1024)
def _contents(*entries: tuple[str, np.dtype[Any], tuple[int, ...], bool]) -> str:
    described = [[name, dtype_to_descr(_plain(dtype)), *rest] for name, dtype, *rest in entries]
    return json.dumps(described, separators=(",", ":"))


@lru_cache(maxsize=1024)
def _places(contents: str) -> list[_Place]:
    places, offset, number = [], 0, 0
    for name, description, shape, is_large in json.loads(contents):
        dtype = _plain(descr_to_dtype(description))
        places.append(_Place(name, dtype, tuple(shape), is_large, number if is_large else offset))
        if is_large:
            number += 1
        else:
            offset += dtype.itemsize * prod(shape)
            offset += -offset % _ALIGNMENT
    return places


def pack(arrays: Arrays) -> Packed:
    entries, small, large = [], [], []
    for name, given in arrays.items():
        if callable(given):
            array = given()
            large.append(array.ravel().view(np.uint8).data)
        else:
            array = given
            small += [array.tobytes(), bytes(-array.nbytes % _ALIGNMENT)]
        entries.append((name, array.dtype, array.shape, array is not given))
    return Packed(_contents(*entries), b"".join(small), large)


def _large(read: Callable[[int], Cell], place: _Place) -> Array:
    return np.ndarray(place.shape, place.dtype, read(place.at))


def unpack(contents: str, small: Cell, read_large: Callable[[int], Cell]) -> Arrays:
    return {
        place.name: partial(_large, read_large, place)
        if place.is_large
        else np.ndarray(place.shape, place.dtype, small, place.at)
        for place in _places(contents)
    }
