"""A statistic's side in the engine, and the copies of device memory that all of them share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from settled.engines.native import abi
from settled.engines.native.launching.launcher import Launcher
from settled.stats.doubts.statistic import Doubt
from settled.stats.state import Array, Arrays, State
from settled.stats.statistic import Statistic

Own = TypeVar("Own", bound=Statistic[Any])


class Paused(NamedTuple):
    """What the host knows of a chunk between two launches."""

    slot: int
    progress: abi.Progress
    ends_in_a_tile: bool
    restored: set[str] | None  # the names of the stored arrays, if it took over any rungs
    doubts: list[Doubt] | None


class Download:
    """Buffers with a row for each chunk. Reading them together saves most of a small one's time."""

    def __init__(self, launcher: Launcher, chunks: list[Paused]) -> None:
        self.launcher, self.chunks = launcher, chunks
        self._rows: dict[str, Array] = {}

    def read(self, purpose: str, dtype: Any, count: int | None = None) -> Array:
        if purpose not in self._rows:
            slots = [chunk.slot for chunk in self.chunks]
            self._rows[purpose] = self.launcher.read(slots, purpose, dtype, count)
        return self._rows[purpose]

    def totals(self, purpose: str) -> Array:
        return self.read(purpose, abi.totals_dtype(*self.launcher.shape.counts))[:, 0]

    @cached_property
    def rungs(self) -> Array:
        most = max(chunk.progress.rungs for chunk in self.chunks)
        return self.read("rungs", self.launcher.rung_dtype, most + _open_rungs(self.launcher))


class Upload:
    """One chunk's buffers. The totals and the rungs are filled in here, and sent last."""

    def __init__(self, launcher: Launcher, slot: int, progress: abi.Progress) -> None:
        self.launcher, self.slot, self.progress = launcher, slot, progress
        self.totals = np.zeros(1, abi.totals_dtype(*launcher.shape.counts))
        self.rungs = np.zeros(progress.rungs + _open_rungs(launcher), launcher.rung_dtype)

    def write(self, purpose: str, array: Array, offset: int = 0) -> None:
        self.launcher.write(self.slot, purpose, np.ascontiguousarray(array), offset)


def _open_rungs(launcher: Launcher) -> int:
    """Chains add to the row of their next rung as they go."""
    return int(launcher.shape.declaration.kind.has_chains)


class Transfer(ABC, Generic[Own]):
    def __init__(self, statistic: Own) -> None:
        self.statistic = statistic

    @abstractmethod
    def save(self, device: Download) -> Iterable[Arrays]:
        """For each chunk, the statistic's arrays, by the part of their names."""

    @abstractmethod
    def restore(self, state: State, device: Upload) -> None: ...
