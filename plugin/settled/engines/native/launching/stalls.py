"""Names a sample that does not end, while its kernel runs on."""

import time
from collections.abc import Callable

import numpy as np

from settled.engines.native.launching.simulation import Simulation
from settled.spec.points.chunk import Chunk

_LOOK_SECONDS = 2
_PATIENCE_SECONDS = 20
_TIMES_THE_SLOWEST = 10


class StallWatch:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._due = time.monotonic() + _LOOK_SECONDS
        self._since: dict[tuple[Simulation, int], float] = {}  # of the tiles that are under way
        self._slowest = 0.0  # of those that have ended
        self._warned: set[str] = set()
        self._stalled: set[Simulation] = set()

    def look(self, simulations: list[Simulation]) -> set[Simulation]:
        """Those that are stalled, of some that share a launcher."""
        if (now := time.monotonic()) < self._due or not simulations:
            return self._stalled
        self._due = now + _LOOK_SECONDS
        launcher = simulations[0].launcher
        by_slot = launcher.tiles_under_way()
        earlier, self._since = self._since, {}
        for simulation in simulations:
            for tile in np.unique(by_slot.get(simulation.slot, [])).tolist():
                self._since[simulation, tile] = earlier.pop((simulation, tile), now)
        self._slowest = max([self._slowest, *(now - since for since in earlier.values())])
        patience = max(_PATIENCE_SECONDS, _TIMES_THE_SLOWEST * self._slowest)
        self._stalled, origin = set(), launcher.experiment.domain.origin
        for (simulation, tile), since in self._since.items():
            if now - since > patience:
                self._stalled.add(simulation)
                if simulation.chunk.key not in self._warned:
                    self._warned.add(simulation.chunk.key)
                    self._warn(_describe(simulation.chunk, origin + tile, now - since))
        return self._stalled


def _describe(chunk: Chunk, first: int, seconds: float) -> str:
    return (
        f"a sample near number {first} has not ended after {seconds:.0f} seconds, and the chunk "
        f"({chunk}) commits nothing until it does. Unless samples should take this long, stop "
        "the run and look for a loop that can go on for ever."
    )
