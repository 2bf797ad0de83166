"""What Sobol replicates and chains hold: their part of each rung, and the kernel's `carried`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from settled.engines.native.launching.transfers.transfer import Download, Transfer, Upload
from settled.errors import ChunkError
from settled.stats.exact import DIGITS
from settled.stats.replicates.statistic import Chains, Sobol
from settled.stats.state import Array, Arrays, State, on_demand
from settled.stats.statistic import Statistic


def sobol_sums(device: Download, row: int, components: Array) -> Arrays:
    """Of these components of one chunk."""
    replicates = device.launcher.shape.declaration.replicates
    totals = device.read("carried", np.uint64)[row].reshape(-1, replicates, DIGITS)
    rungs = device.rungs["replicates"][row, : device.chunks[row].progress.rungs]
    return {
        "replicate_rungs": rungs.take(components, axis=1),
        "replicate_totals": on_demand(totals[components]),
    }


def restore_sobol_sums(
    statistic: Statistic[Any], state: State, part: slice, device: Upload, first: int
) -> None:
    """This part of the statistic's components, as the kernel's from `first` on."""
    rungs = state[statistic.array("replicate_rungs")][:, part]
    totals = state[statistic.array("replicate_totals")]
    device.rungs["replicates"][:, first : first + rungs.shape[1]] = rungs
    device.write("carried", totals[part], first * totals[:1].nbytes)


class SobolTransfer(Transfer[Sobol]):
    def save(self, device: Download) -> Iterator[Arrays]:
        own = np.arange(len(device.launcher.shape.components))
        return (sobol_sums(device, row, own) for row in range(len(device.chunks)))

    def restore(self, state: State, device: Upload) -> None:
        restore_sobol_sums(self.statistic, state, slice(None), device, 0)


class ChainsTransfer(Transfer[Chains]):
    def save(self, device: Download) -> Iterator[Arrays]:
        rungs = device.rungs["replicates"][:, :, : len(device.launcher.shape.components)]
        for row, chunk in enumerate(device.chunks):
            yield {
                "replicate_rungs": rungs[row, : chunk.progress.rungs + 1],
                "states": on_demand(device.read("carried", np.uint64)[row]),
                "layout": np.array(device.launcher.state_layout),
            }

    def restore(self, state: State, device: Upload) -> None:
        name, launcher = self.statistic.array, device.launcher
        rungs, states = state[name("replicate_rungs")], state[name("states")]
        if states.nbytes != launcher.kernel.sizes.carried:
            raise ChunkError(
                f"{launcher.backend.toolchain} lays a chain's state out otherwise than the "
                "compiler that stored it. Give the state only numbers and arrays of them."
            )
        device.rungs["replicates"][:, : rungs.shape[1]] = rungs
        device.write("carried", states)
