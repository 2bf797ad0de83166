"""One chunk's device memory and launches."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from settled.engine import abi
from settled.engine.backend import Backend
from settled.errors import ChunkError
from settled.plan.chunk import Chunk
from settled.plan.setup import Setup
from settled.statistics.estimator import Watch
from settled.statistics.state import DIGITS

_AUTO_EVENT_BYTES = 64 << 20
_POLL_SECONDS = 0.02
_USABLE_MEMORY = 0.9


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / 2**20:,.1f} MiB"


def _encode(watches: list[Watch]) -> dict[str, NDArray[Any]]:
    targets = []
    program: list[tuple[int, float]] = []
    for _, component, steps, *tolerances in watches:
        targets.append((len(program) if steps else component, len(steps), *tolerances))
        program += [(abi.Op[op], operand) for op, operand in steps]
    return {"targets": np.array(targets, abi.TARGET), "program": np.array(program, abi.INSTRUCTION)}


class Launcher:
    def __init__(
        self,
        backend: Backend,
        setup: Setup,
        chunk: Chunk,
        most_samples: int,
        event_capacity: int | None = None,
    ) -> None:
        self.backend = backend
        self.shape = shape = setup.shape(chunk.point)
        self.kernel = backend.kernel(setup, chunk.point)
        self.launches = 0
        declaration = setup.declaration
        self.event_dtype = abi.event_dtype(declaration)
        self.totals_dtype = abi.totals_dtype(len(shape.components), len(shape.pairs))
        self.rung_dtype = abi.device_rung_dtype(len(shape.components), len(shape.pairs))
        wanted = event_capacity or setup.execution.event_buffer
        self.event_capacity = (
            _AUTO_EVENT_BYTES // self.event_dtype.itemsize if wanted == "auto" else wanted
        ) * bool(declaration.event)

        staged_bins = shape.bins_that_fit(backend.most_staged_bins)
        tiles = -(-most_samples // setup.layout.tile_strands)
        self.geometry = self.kernel.geometry(staged_bins * abi.BIN.itemsize, max(tiles, 1))
        if backend.name == "gpu" and setup.execution.blocks != "auto":
            self._limit_blocks(setup.execution.blocks)

        watches = list(setup.estimator(chunk.point).watches(setup.stop.targets))
        self.target_names = [watch.name for watch in watches]
        inputs = _encode(watches)
        for name, parameter in declaration.params.items():
            if parameter.is_array:
                inputs[f"array {name}"] = setup.arrays.load(
                    name, parameter, chunk.point.values[name]
                )
        self.bytes = {
            "progress": ctypes.sizeof(abi.Progress),
            "totals": self.totals_dtype.itemsize,
            "whole_tiles": self.totals_dtype.itemsize,
            "bins": shape.bin_count * abi.BIN.itemsize,
            "weighted_bins": shape.weighted_bin_count * 2 * DIGITS * 8,
            "rungs": abi.MAX_RUNGS * self.rung_dtype.itemsize,
            "traced": 8 * len(shape.components),
            "events": self.event_capacity * self.event_dtype.itemsize,
        } | {purpose: array.nbytes for purpose, array in inputs.items()}
        self._addresses = self._reserve()
        for purpose, array in inputs.items():
            self.write(purpose, array)
        self._params = self._pack_params(setup, chunk, inputs)

        self._template = abi.Launch(
            key=chunk.stream,
            origin=setup.domain.origin,
            pause=abi.NONE,
            tally_from=abi.NONE,
            ordinal_to=abi.NONE,
            event_capacity=self.event_capacity,
            target_count=len(watches),
            event_goal=setup.stop.events,
            z=setup.stop.z,
            staged_bins=staged_bins,
            mailbox=ctypes.addressof(backend.mailbox),
            **{
                purpose: address
                for purpose, address in self._addresses.items()
                if " " not in purpose
            },
        )
        for slot, tally in zip(self._template.tallies, shape.tallies, strict=False):
            slot.first_bin, slot.per_resolution = tally.first_bin, 1 / tally.resolution
            slot.extent[: len(tally.extents)] = tally.extents

    def run(
        self, progress: abi.Progress, watch: Callable[[], None] = lambda: None, /, **fields: int
    ) -> abi.Progress:
        """One launch from the given progress, which calls watch() now and then."""
        launch = abi.Launch.from_buffer_copy(self._template)
        for name, value in fields.items():
            setattr(launch, name, value)
        progress.first_fault = progress.first_lost = progress.fault_order = abi.NONE
        words = np.frombuffer(memoryview(progress).cast("B"), np.uint64)
        self.write("progress", words)
        self.kernel.start(launch, self._params, self.geometry)
        self.launches += 1
        self.backend.running = True
        try:
            while not self.kernel.wait(_POLL_SECONDS):
                watch()
        except (KeyboardInterrupt, OSError):
            # The kernel must not outlive the memory that it works in.
            self.backend.mailbox.stop = 1
            while not self.kernel.wait(_POLL_SECONDS):
                pass
            raise
        finally:
            self.backend.running = False
        self.backend.download(self._addresses["progress"], words)
        return progress

    def write(self, purpose: str, array: NDArray[Any]) -> None:
        """An empty array clears the buffer."""
        if array.nbytes > self.bytes[purpose]:
            raise ChunkError(f"the stored {purpose} do not fit this model")
        if array.nbytes:
            self.backend.upload(self._addresses[purpose], array)
        elif self.bytes[purpose]:
            self.backend.clear(self._addresses[purpose], self.bytes[purpose])

    def read(
        self, purpose: str, dtype: DTypeLike = np.uint8, count: int | None = None
    ) -> NDArray[Any]:
        array = np.empty(
            self.bytes[purpose] // np.dtype(dtype).itemsize if count is None else count, dtype
        )
        if array.nbytes:
            self.backend.download(self._addresses[purpose], array)
        return array

    def _limit_blocks(self, most: int) -> None:
        self.geometry = replace(self.geometry, blocks=min(self.geometry.blocks, most))

    def _reserve(self) -> dict[str, int]:
        sizes = self.kernel.sizes
        self.bytes["pool"] = sizes.pool_per_grid + sizes.pool_per_block * self.geometry.blocks
        if not self.backend.holds(self.bytes):
            self.backend.release()
            free = int(self.backend.free_bytes() * _USABLE_MEMORY)
            self.bytes["pool"] = sizes.pool_per_grid + sizes.pool_per_block
            spare = free - sum(self.bytes.values())
            if spare < 0:
                parts = {"tallies": "bins", "workspace": "pool", "event buffer": "events"}
                listed = ", ".join(
                    f"{name} {_size(self.bytes[part])}"
                    for name, part in parts.items()
                    if self.bytes[part]
                )
                raise ChunkError(
                    f"it needs {_size(sum(self.bytes.values()))} of memory ({listed}), and "
                    f"{self.backend.device} has {_size(free)} to spare. Make the largest of "
                    "these smaller."
                )
            if sizes.pool_per_block:
                self._limit_blocks(1 + spare // sizes.pool_per_block)
                self.bytes["pool"] = sizes.pool_per_block * self.geometry.blocks
        return self.backend.reserve(self.bytes)

    def _pack_params(
        self, setup: Setup, chunk: Chunk, inputs: dict[str, NDArray[Any]]
    ) -> NDArray[Any]:
        packed = np.zeros(1, abi.params_dtype(setup.model.declaration))
        for name, parameter in setup.model.declaration.params.items():
            value = chunk.point.values[name]
            if parameter.is_array:
                packed[name][0] = (self._addresses[f"array {name}"], inputs[f"array {name}"].size)
            elif not parameter.static:
                packed[name] = parameter.choices.index(str(value)) if parameter.choices else value
        return packed
