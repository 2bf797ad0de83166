"""Looks for a drift that the noise of a chain's steps hides. It leaves the chunks as they were.

Each chain goes on for four windows of steps. It then takes the same draws again, from the state at
which those ended. The two runs' outputs are compared in the second window and in the fourth,
and their states before and after.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native.abi import NONE, Mode, Progress
from settled.engines.native.launching.launcher import Request
from settled.engines.native.launching.sharing import Sharing
from settled.engines.native.launching.simulation import Simulation
from settled.errors import Interrupted
from settled.spec.declaration.tail_bins import Floats
from settled.stats.doubts.persistence import (
    WINDOWS,
    WINDOWS_IN_A_CHAIN,
    Floors,
    Persistence,
    of_outputs,
    of_states,
)
from settled.stats.doubts.statistic import Doubt, DoubtKind

_STEPS_FOR_SELDOM_GAPS = 64  # of a window
_MOST_STATES = 256  # that are compared


class _Branch:
    """A chunk's chains, going on from its rung with nothing judged or tallied."""

    def __init__(self, chunk: Simulation, windows_in_a_chain: int) -> None:
        self.launcher, self.slot = chunk.launcher, chunk.slot
        self.begin = self.samples = self.end = chunk.samples
        layout = self.launcher.experiment.layout
        self._chains, self._rung = layout.replicates, chunk.progress.rungs
        strands = layout.tile_samples(self.begin) * layout.replicates
        self._window = max(self.begin // windows_in_a_chain, strands)
        self.failed = False
        self.sums: list[Floats] = []  # after each window, by component and chain
        self._states: list[NDArray[np.uint64]] = []  # before each run and after the second

    def request(self, yield_at_ended: int) -> Request:
        self._progress = Progress(self.samples, self._rung)
        unused = dict.fromkeys(("tally_from", "min_samples"), NONE)
        fields = {"mode": Mode.draw, "end": self.end, "yield_at_ended": yield_at_ended}
        return Request(self.slot, self._progress, fields | unused)

    def note_progress(self) -> None:
        self.samples, self.failed = self._progress.samples, self._progress.first_fault != NONE

    def note_states(self) -> None:
        chains, words = min(self._chains, _MOST_STATES), self.launcher.kernel.sizes.carried // 8
        read = self.launcher.read([self.slot], "carried", np.uint64, words // self._chains * chains)
        self._states.append(read.reshape(chains, -1)[:, 1:].copy())

    def open_window(self) -> None:
        self.end += self._window

    def close_window(self) -> None:
        sums = self._rungs()[-1]["replicates"]
        self.sums.append(sums[: len(self.launcher.shape.components), : self._chains])

    def rewind_draws(self) -> None:
        (carried,) = self.launcher.read([self.slot], "carried", np.uint64)
        carried.reshape(self._chains, -1)[:, 0] = self.begin // self._chains  # Chain::steps
        self.launcher.write(self.slot, "carried", carried)
        self.samples = self.end = self.begin

    def gaps(self) -> Persistence:
        steps = self._window // self._chains
        means = np.diff(self.sums, axis=0, prepend=0) / steps
        gaps, floors = means[WINDOWS:] - means[:WINDOWS], self._floors()
        # The state's layout is not known, so it is read both ways. An integer is a tiny float.
        with np.errstate(all="ignore"):
            numbers = [np.hstack([s.view(np.float64), s.view(np.float32)]).T for s in self._states]
            before, after = np.diff(numbers, axis=0)
        outputs = of_outputs(gaps[1], gaps[3], floors)
        states = of_states(before, after, gaps[1:, :, :_MOST_STATES].mean(axis=0), floors)
        is_unclear = outputs.is_unclear or (states.is_unclear and steps < _STEPS_FOR_SELDOM_GAPS)
        return Persistence(outputs.lasts | states.lasts, is_unclear)

    def _floors(self) -> Floors:
        components = self.launcher.shape.components
        rung, count = self._rungs()[-2]["components"][: len(components)], self.begin / 2
        kinds = (np.float32 if each.output.type == "float32" else float for each in components)
        return Floors.at_rung(rung, count, *kinds)

    def _rungs(self) -> NDArray[Any]:
        rungs = self.launcher.read([self.slot], "rungs", self.launcher.rung_dtype, self._rung + 1)
        return rungs.ravel()


@contextmanager
def _kept(chunks: list[Simulation]) -> Iterator[None]:
    launcher, slots = chunks[0].launcher, [chunk.slot for chunk in chunks]
    saved = {p: launcher.read(slots, p, np.uint8) for p in ("totals", "rungs", "carried")}
    try:
        yield
    finally:
        for purpose, rows in saved.items():
            for slot, row in zip(slots, rows, strict=True):
                launcher.write(slot, purpose, row)


def _run_windows(branches: list[_Branch], is_interrupted: Callable[[], bool]) -> None:
    for _ in range(WINDOWS):
        for branch in branches:
            branch.open_window()
        while waiting := [each for each in branches if each.samples < each.end and not each.failed]:
            for branch in Sharing().launch(waiting, is_interrupted):
                branch.note_progress()
            if any(each.samples < each.end for each in waiting) and is_interrupted():
                raise Interrupted
        for branch in branches:
            branch.close_window()


def hidden_drifts(
    chunks: list[Simulation], is_interrupted: Callable[[], bool]
) -> dict[Simulation, list[Doubt]]:
    """Of chunks that share a launcher, and have each stopped at a rung."""
    found: dict[Simulation, list[Doubt]] = {}
    for windows in WINDOWS_IN_A_CHAIN:
        if not chunks:
            break
        branches, unclear = [_Branch(chunk, windows) for chunk in chunks], []
        with _kept(chunks):
            for branch in branches:
                branch.note_states()
            for _ in range(2):
                _run_windows(branches, is_interrupted)
                for branch in branches:
                    branch.note_states()
                    branch.rewind_draws()
        for chunk, branch in zip(chunks, branches, strict=True):
            if branch.failed:  # in a step that the chunk itself has not taken
                continue
            gaps, samples = branch.gaps(), chunk.samples
            if lasting := np.flatnonzero(gaps.lasts).tolist():
                found[chunk] = [
                    Doubt(DoubtKind.DRIFT, number, samples, 2 * samples) for number in lasting
                ]
            elif gaps.is_unclear:
                unclear.append(chunk)
        chunks = unclear
    return found
