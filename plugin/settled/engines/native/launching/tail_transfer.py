"""Moves a chunk's fine bins and their readings between its state and the kernel's memory."""

import numpy as np
from numpy.typing import NDArray

from settled.engines.native.launching.launcher import Launcher
from settled.stats.state import State
from settled.stats.tails.counts import TailCounts


def _keys(launcher: Launcher, slot: int) -> list[str]:
    return list(map(launcher.estimators[slot].reading_key, launcher.experiment.declaration.tails))


def restore_tails(launcher: Launcher, slot: int, state: State) -> set[str]:
    """Gives the readings that the stored rungs lack."""
    memory = np.zeros(launcher.shape.tail_words, np.uint64)
    for table in launcher.shape.tail_tables:
        counts = state.tails[table.key]
        memory[table.words].reshape(-1, table.words_of_slot)[counts.slots] = counts.words
    launcher.write(slot, "tail_bins", memory)
    keys = _keys(launcher, slot)
    readings = np.empty((len(state.rungs), len(keys), 2))
    for place, key in enumerate(keys):
        readings[:, place] = state.readings.get(key, np.nan)
    launcher.write(slot, "readings", readings)
    return set(keys) - state.readings.keys() if len(state.rungs) else set()


def read_tail_counts(launcher: Launcher, slot: int) -> dict[str, TailCounts]:
    if not launcher.shape.tail_tables:
        return {}
    (memory,) = launcher.read([slot], "tail_bins", np.uint64)
    return {
        table.key: TailCounts.of_memory(memory[table.words].reshape(-1, table.words_of_slot))
        for table in launcher.shape.tail_tables
    }


def read_readings(
    launcher: Launcher, slot: int, rungs: int, incomplete: set[str]
) -> dict[str, NDArray[np.float64]]:
    if not (keys := _keys(launcher, slot)):
        return {}
    memory = launcher.read([slot], "readings", np.float64, 2 * rungs * len(keys))
    readings = memory.reshape(rungs, len(keys), 2)
    return {key: readings[:, place] for place, key in enumerate(keys) if key not in incomplete}
