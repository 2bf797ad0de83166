"""Fine bins, of which a state keeps only the occupied ones, and their readings."""

from collections.abc import Iterator

import numpy as np

from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.transfers.transfer import Download, Paused, Transfer, Upload
from settled.stats.state import Array, Arrays, State
from settled.stats.tails.counts import TailCounts
from settled.stats.tails.statistic import Tails


def _reading_keys(launcher: Launcher, slot: int) -> list[str]:
    return list(map(launcher.estimators[slot].reading_key, launcher.shape.declaration.tails))


class TailsTransfer(Transfer[Tails]):
    def save(self, device: Download) -> Iterator[Arrays]:
        launcher = device.launcher
        for chunk in device.chunks:
            (memory,) = launcher.read([chunk.slot], "tail_bins", np.uint64)  # megabytes each
            parts = self._whole_readings(launcher, chunk)
            for table in launcher.shape.tail_tables:
                own = TailCounts.of_memory(memory[table.words].reshape(-1, table.words_of_slot))
                parts |= {f"slots/{table.key}": own.slots, f"words/{table.key}": own.words}
            yield parts

    def _whole_readings(self, launcher: Launcher, chunk: Paused) -> dict[str, Array]:
        """Without those that the restored rungs lacked."""
        keys, rungs = _reading_keys(launcher, chunk.slot), chunk.progress.rungs
        memory = launcher.read([chunk.slot], "readings", np.float64, 2 * rungs * len(keys))
        return {
            f"readings/{key}": memory.reshape(rungs, len(keys), 2)[:, place]
            for place, key in enumerate(keys)
            if chunk.restored is None or self.statistic.readings(key) in chunk.restored
        }

    def restore(self, state: State, device: Upload) -> None:
        shape, keys = device.launcher.shape, _reading_keys(device.launcher, device.slot)
        memory, stored = np.zeros(shape.tail_words, np.uint64), self.statistic.read(shape, state)
        for table in shape.tail_tables:
            counts = stored[table.key]
            memory[table.words].reshape(-1, table.words_of_slot)[counts.slots] = counts.words
        device.write("tail_bins", memory)
        readings = np.full((len(state.rungs), len(keys), 2), np.nan)
        for place, key in enumerate(keys):
            if (name := self.statistic.readings(key)) in state:
                readings[:, place] = state[name]
        device.write("readings", readings)
