"""A chunk's state between launches, free of any backend's or file's layout."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arrays = Mapping[str, Array | Callable[[], Array]]  # a large one is a function that reads it

RUNGS = "rungs.1/counts"
RUNG = np.dtype([("samples", "f8"), ("events", "f8")])


def on_demand(array: Array) -> Callable[[], Array]:
    """Marks a large array, which the store is to read only when it is asked for."""
    return lambda: array


@dataclass(frozen=True)
class State:
    """Covers samples [begin, samples). Its events are kept beside it."""

    begin: int
    samples: int
    events: int
    probe_samples: int
    probe_hash: int
    arrays: Arrays  # each but RUNGS belongs to a Statistic, which names it

    def __getitem__(self, name: str) -> Array:
        held = self.arrays[name]
        return held() if callable(held) else held

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    @property
    def count(self) -> int:
        return self.samples - self.begin

    @property
    def rungs(self) -> Array:
        """The counts at each rung so far."""
        return self[RUNGS]

    @property
    def nbytes(self) -> int:
        return sum(self[name].nbytes for name in self.arrays)

    def loaded(self) -> "State":
        """With the large arrays read, so that it outlasts its file."""
        large = {name: on_demand(held()) for name, held in self.arrays.items() if callable(held)}
        return replace(self, arrays={**self.arrays, **large})
