"""A device's buffers, which are reused from chunk to chunk, and the arrays that stay on it."""

import math
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from numpy.typing import NDArray

ALIGNMENT = 128

_MOST_KEPT_ARRAYS = 1024
_SHARE_FOR_KEPT_ARRAYS = 0.25  # of the free memory
_ALWAYS_KEPT_BYTES = 1 << 20


def aligned(size: int) -> int:
    return -(-size // ALIGNMENT) * ALIGNMENT


class Buffer(NamedTuple):
    owner: Any
    address: int
    size: int


class Memory(ABC):
    most_kept_bytes: float = math.inf  # of the arrays that are not in use

    def __init__(self) -> None:
        self._buffers: dict[str, Buffer] = {}
        self._arrays: OrderedDict[str, list[Buffer]] = OrderedDict()  # the latest used last

    def reserve(self, sizes: dict[str, int]) -> dict[str, int]:
        """The address of a buffer for each purpose."""
        for purpose, size in sizes.items():
            if purpose in self._buffers and self._buffers[purpose].size < size:
                del self._buffers[purpose]
        for purpose, size in sizes.items():
            if purpose not in self._buffers:
                self._buffers[purpose] = Buffer(*self._allocate(max(size, 1)), size)
        return {purpose: self._buffers[purpose].address for purpose in sizes}

    def holds(self, sizes: dict[str, int]) -> bool:
        return all(
            purpose in self._buffers and self._buffers[purpose].size >= size
            for purpose, size in sizes.items()
        )

    def bytes_held(self, purpose: str) -> int:
        return self._buffers[purpose].size if purpose in self._buffers else 0

    def reservable_bytes(self) -> int:
        """For a buffer of which little may ever be touched."""
        return self.free_bytes()

    def has_array(self, key: str) -> bool:
        return key in self._arrays

    def array(self, key: str, load: Callable[[], list[NDArray[Any]]]) -> list[Buffer]:
        """The parts of an array that is known by its content. It is loaded only if it is absent."""
        if key not in self._arrays:
            buffers = []
            for part in load():
                buffers.append(Buffer(*self._allocate(max(part.nbytes, 1)), part.nbytes))
                self.upload(buffers[-1].address, part)
            self._arrays[key] = buffers
        self._arrays.move_to_end(key)
        return self._arrays[key]

    def trim_arrays(self, needed: Collection[str], *, all_others: bool = False) -> None:
        """Drops the arrays that have not been used for longest, if they take much memory."""
        others = [key for key in self._arrays if key not in needed]
        sizes = [sum(part.size for part in self._arrays[key]) for key in others]
        held, count = sum(sizes), len(others)
        room = _ALWAYS_KEPT_BYTES
        if held > room:
            room = int(min(_SHARE_FOR_KEPT_ARRAYS * self.free_bytes(), self.most_kept_bytes))
        for key, size in zip(others, sizes, strict=True):
            if all_others or held > room or count > _MOST_KEPT_ARRAYS:
                del self._arrays[key]
                held, count = held - size, count - 1

    def release_buffers(self) -> None:
        self._buffers.clear()

    def release(self) -> None:
        self._buffers.clear()
        self._arrays.clear()

    @abstractmethod
    def free_bytes(self) -> int: ...

    @abstractmethod
    def upload(self, address: int, source: NDArray[Any]) -> None: ...

    @abstractmethod
    def download(self, address: int, target: NDArray[Any]) -> None: ...

    @abstractmethod
    def clear(self, address: int, size: int) -> None: ...

    @abstractmethod
    def _allocate(self, size: int) -> tuple[Any, int]:
        """The memory's owner, and its aligned address."""
