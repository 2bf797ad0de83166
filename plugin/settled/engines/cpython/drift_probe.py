"""Looks for a drift that the noise of a chain's steps hides, as the native engine's namesake does.

It compares only outputs. Its steps spoil the chains, which run again if they are to go on.
"""

import numpy as np

from settled.calls.messages import Echo
from settled.engines.cpython.chain_backlog import ChainBacklog
from settled.engines.cpython.chunk_run import Answer
from settled.spec.declaration.layout import Layout
from settled.stats.doubts.persistence import WINDOWS, WINDOWS_IN_A_CHAIN, Floors, of_outputs
from settled.stats.moments import MOMENTS
from settled.stats.state import State

_SHORTEST_WINDOW = 4  # steps


class DriftProbe(ChainBacklog[Answer]):
    """It takes the place of a chunk's backlog, and keeps the answers for itself."""

    def __init__(self, state: State, layout: Layout, desks: list[int]) -> None:
        super().__init__(range(0), layout, desks)
        length = state.samples // layout.replicates
        self._windows = sorted({max(length // n, _SHORTEST_WINDOW) for n in WINDOWS_IN_A_CHAIN})
        self.echo = Echo(length, tuple(WINDOWS * each for each in self._windows))
        self._floors = Floors.at_rung(state[MOMENTS.array("rungs")][-1], state.count, float)
        self._taken = [length] * layout.replicates  # steps
        self.drifting: list[int] | None = None  # the components, once it has ended
        self._open_windows()

    def dealt_to(self, desk: int, horizon: int, most: int) -> range:
        for chain, taken in enumerate(self._taken):
            if self._desks[chain] == desk and (left := self._steps.stop - taken):
                first = self._layout.sample_at(chain, taken)
                return range(first, self._end_of_strand(first))[: min(left, most)]
        return range(0)

    def give_back(self, block: range) -> None:
        """What is not answered is dealt again anyway."""

    def answer(self, block: range, answer: Answer) -> None:
        samples, error = answer
        if error or not samples:  # in a step that the chunk itself has not taken
            self.drifting = []
            return
        chain, step = self._layout.seat(block.start)
        windows = (step - self._steps.start + np.arange(len(block))) // self._windows[0]
        np.add.at(self._sums[..., chain], windows, samples.values)
        self._taken[chain] += len(block)
        if min(self._taken) == self._steps.stop:
            self._compare()

    def _open_windows(self) -> None:
        self._steps = range(self._taken[0], self._taken[0] + 2 * WINDOWS * self._windows[0])
        self._sums = np.zeros((2 * WINDOWS, len(self._floors.stderr), len(self._taken)))

    def _compare(self) -> None:
        gaps = (self._sums[WINDOWS:] - self._sums[:WINDOWS]) / self._windows.pop(0)
        found = of_outputs(gaps[1], gaps[3], self._floors)
        if found.is_unclear and self._windows and not found.lasts.any():
            self._open_windows()
        else:
            self.drifting = np.flatnonzero(found.lasts).tolist()
