"""Moves what a chunk's replicates hold between its state and the kernel's memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native.launching.launcher import Launcher
from settled.errors import ChunkError
from settled.stats.state import Replicates


def restore_replicates(
    launcher: Launcher, slot: int, stored: Replicates, rungs: NDArray[Any]
) -> None:
    rows = np.zeros(len(stored.sums), launcher.rung_dtype)
    for name in rungs.dtype.names or ():
        rows[name][: len(rungs)] = rungs[name]
    rows["replicates"][:, : stored.sums.shape[1]] = stored.sums
    launcher.write(slot, "rungs", rows)
    if (carried := stored.carried()).nbytes != launcher.kernel.sizes.carried:
        raise ChunkError(
            f"{launcher.backend.toolchain} lays a chain's state out otherwise than the compiler "
            "that stored it. Give the state only numbers and arrays of them."
        )
    launcher.write(slot, "carried", carried)


def read_replicates(launcher: Launcher, slot: int, rungs: int) -> Replicates | None:
    if not (layout := launcher.experiment.layout).replicates:
        return None
    (rows,) = launcher.read([slot], "rungs", launcher.rung_dtype, rungs + layout.forgets)
    (carried,) = launcher.read([slot], "carried", np.uint64)
    sums = rows["replicates"][:, : launcher.shape.counts[0]]
    return Replicates(layout.forgets, sums, lambda: carried, launcher.state_layout)
