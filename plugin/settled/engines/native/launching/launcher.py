"""The device memory and the launches of chunks that share a kernel and a shape."""

import ctypes
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from settled.engines.native import abi
from settled.engines.native.backends.backend import Backend, Geometry
from settled.engines.native.backends.memory import ALIGNMENT, aligned
from settled.engines.native.launching import footprint
from settled.engines.native.launching.arenas import block_bytes, with_room_for_arenas
from settled.engines.native.launching.inputs import (
    array_bytes,
    encode_tails,
    encode_watches,
    pack_params,
    sobol_table_address,
)
from settled.errors import ChunkError
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.declaration.shape import ALWAYS_STAGED_BINS
from settled.spec.points.chunk import Chunk

_POLL_SECONDS = 0.02
_STAGED_BIN_BYTES = 8
_CHEAPER_THAN_A_CALL_BYTES = 64 << 10  # to copy from a GPU
_SUMS = ("totals", "bins", "weighted_bins", "tail_bins")
_WORD_OF = {name: getattr(abi.Launch, name).offset // 8 for name, *_ in abi.Launch._fields_}


class Request(NamedTuple):
    slot: int  # which of the launcher's chunks
    progress: abi.Progress  # to start from; the launch writes its end here
    fields: dict[str, int]  # of its Launch; the same ones in all requests of a launch


class Launcher:
    geometry: Geometry

    def __init__(
        self,
        backend: Backend,
        experiment: Experiment,
        stop: StopRule,
        chunks: list[Chunk],
        execution: Execution,
    ) -> None:
        points, declaration = [chunk.point for chunk in chunks], experiment.declaration
        self.backend, self.experiment, self.shape = backend, experiment, experiment.shape(points[0])
        self.stop, self.execution, self.chunks = stop, execution, chunks
        self.flavour = experiment.flavour(points[0])
        self.kernel = backend.kernel(experiment, points[0])
        self.launches = [0] * len(chunks)
        self._running: tuple[list[int], int] = [], 0  # the slots, and the blocks of each
        self.rung_dtype = abi.device_rung_dtype(*self.shape.counts, declaration.replicate_columns)
        self.state_layout = experiment.state_layout(points[0])
        self.event_dtype = abi.event_dtype(declaration)
        self.event_capacity = footprint.event_capacity(declaration, execution, len(chunks))

        distinct = {point.key: point for point in points}.items()
        estimators = {key: stop.judge_at(experiment, point) for key, point in distinct}
        self.estimators = [estimators[point.key] for point in points]
        watches = {key: list(own.watches(stop.targets)) for key, own in estimators.items()}
        self.target_names = [watch.name for watch in watches[points[0].key]]
        inputs = encode_watches([watches[point.key] for point in points], self.estimators, stop)
        goals = [(self.shape.first_component[name], n) for name, n in stop.hits.items()]
        inputs["hit_goals"] = np.array([goals] * len(chunks), abi.HIT_GOAL)
        inputs["tail_questions"] = encode_tails(self.estimators)
        self._bytes = footprint.chunk_bytes(experiment, stop, self.shape, self.event_capacity)
        self._bytes["carried"] = self.kernel.sizes.carried
        self._strides = {purpose: aligned(size) for purpose, size in self._bytes.items()}
        self._strides |= {purpose: rows[0].nbytes for purpose, rows in inputs.items()}

        staged = self._lay_out_blocks()
        self._reserve(array_bytes(experiment, points))
        for purpose, rows in inputs.items():
            if rows.nbytes:
                backend.upload(self._addresses[purpose], rows)
        self._added_to = (*_SUMS, *("carried", "rungs") * bool(experiment.layout.replicates))
        for purpose in self._added_to:
            if size := self._strides[purpose] * len(chunks):
                backend.clear(self._addresses[purpose], size)
        ctypes.memset(backend.mailboxes, 0, len(chunks) * ctypes.sizeof(abi.Mailbox))
        self._entries = self._fill_entries(staged).view(np.uint64).reshape(len(chunks), -1)

    def useful_blocks(self, samples: int) -> int:
        """How many of the device's blocks this many samples can keep busy."""
        at_once = self.experiment.declaration.kind.strands_at_once(self.geometry.threads)
        if at_once is None:
            return self.geometry.blocks
        layout = self.experiment.layout
        samples = layout.at_once(samples)
        at_once = max(at_once, layout.tile_strands)
        return max(1, min(-(-samples // at_once), self.geometry.blocks))

    def run(self, requests: list[Request], blocks: int, watch: Callable[[], None]) -> None:
        """One launch, with this many blocks for each request. It calls watch() now and then.

        A request in which a sample outgrows its arena is undone, and launched again with larger
        arenas. They may leave room for fewer blocks, so that the requests take turns.
        """
        for request in requests:
            self.launches[request.slot] += 1
        while requests:
            now, requests = requests[: self.geometry.blocks], requests[self.geometry.blocks :]
            before = self._sums_at_risk(now)
            ends = self._launch(now, min(blocks, self.geometry.blocks // len(now)), watch)
            for place, (request, end) in enumerate(zip(now, ends, strict=True)):
                if end.wanted_arena_words:
                    for purpose, rows in before.items():
                        self.write(request.slot, purpose, rows[place])
                    requests.append(request)
                    self.kernel.arena_words = max(self.kernel.arena_words, end.wanted_arena_words)
                    self.geometry = with_room_for_arenas(self.backend, self.kernel, self.geometry)
                else:
                    ctypes.pointer(request.progress)[0] = end

    def _sums_at_risk(self, requests: list[Request]) -> dict[str, NDArray[Any]]:
        """What undoing their launch would have to put back."""
        can_outgrow = 0 < self.kernel.arena_words < abi.LAST_ARENA_WORDS
        if not can_outgrow or requests[0].fields["mode"] != abi.Mode.draw:
            return {}
        slots, purposes = [request.slot for request in requests], (*self._added_to, "whole_tiles")
        return {purpose: self.read(slots, purpose, np.uint8) for purpose in purposes}

    def _launch(
        self, requests: list[Request], blocks: int, watch: Callable[[], None]
    ) -> list[abi.Progress]:
        count, size = len(requests), ctypes.sizeof(abi.Progress)
        first, pool = self._addresses["progress"] + ALIGNMENT, self._pool_bytes(blocks)
        entries = self._entries[[request.slot for request in requests]]
        changed = [
            _WORD_OF[name] for name in ("progress", "pool", "under_way", *requests[0].fields)
        ]
        entries[:, changed] = np.array(
            [
                (
                    first + size * place,
                    self._addresses["pool"] + pool * place,
                    self._addresses["under_way"] + self._mark_bytes(blocks) * place,
                    *request.fields.values(),
                )
                for place, request in enumerate(requests)
            ],
            np.uint64,
        )
        # The count of ended chunks comes first.
        words = np.zeros(ALIGNMENT + count * size, np.uint8)
        copies = (abi.Progress * count).from_buffer(words.data, ALIGNMENT)
        arena_bytes = block_bytes(self.kernel, self.geometry) * blocks
        arenas = self.backend.reserve({"arenas": count * arena_bytes})["arenas"]
        for place, (slot, progress, _) in enumerate(requests):
            progress.first_fault = progress.first_lost = progress.fault_order = abi.NONE
            progress.arenas = arenas + arena_bytes * place
            progress.arena_words = self.kernel.arena_words
            copies[place] = progress
            self.backend.mailboxes[slot].stop = 0
        self.backend.upload(self._addresses["progress"], words)
        self.kernel.start(entries, blocks, self.geometry)
        self._running = [request.slot for request in requests], blocks
        self._wait(watch)
        self.backend.download(self._addresses["progress"], words)
        return list(copies)

    def run_alone(self, slot: int, progress: abi.Progress, samples: int, /, **fields: int) -> None:
        self.run([Request(slot, progress, fields)], self.useful_blocks(samples), lambda: None)

    def tiles_under_way(self) -> dict[int, NDArray[np.uint64]]:
        """By slot, the first sample of each tile that is being drawn now."""
        slots, blocks = self._running
        if not self.backend.running:
            return {}
        words = np.empty((len(slots), self._mark_bytes(blocks) // 8), np.uint64)
        self.backend.peek(self._addresses["under_way"], words)
        marks = words[:, :: self.kernel.sizes.words_per_mark]
        return {slot: own[own != abi.NONE] for slot, own in zip(slots, marks, strict=True)}

    def ask_to_yield(self) -> None:
        for mailbox in self.backend.mailboxes[: len(self.chunks)]:
            mailbox.stop = 1

    def write(self, slot: int, purpose: str, array: NDArray[Any], offset: int = 0) -> None:
        if offset + array.nbytes > self._bytes[purpose]:
            raise ChunkError(f"the stored {purpose} do not fit this model")
        if array.nbytes:
            self.backend.upload(self._address(purpose, slot) + offset, array)

    def clear_sums(self, slot: int) -> None:
        for purpose in filter(self._bytes.get, _SUMS):
            self.backend.clear(self._address(purpose, slot), self._bytes[purpose])

    def read(
        self, slots: list[int], purpose: str, dtype: DTypeLike, count: int | None = None
    ) -> NDArray[Any]:
        """A row for each slot, with the first `count` items of its buffer or all of them."""
        item, stride = np.dtype(dtype).itemsize, self._strides[purpose]
        count = self._bytes[purpose] // item if count is None else count
        first, spanned = min(slots), max(slots) - min(slots) + 1
        if count and len(slots) > 1 and spanned * stride <= len(slots) * _CHEAPER_THAN_A_CALL_BYTES:
            whole = np.empty((spanned, stride), np.uint8)
            self.backend.download(self._address(purpose, first), whole)
            return whole[np.subtract(slots, first), : count * item].view(dtype)
        rows = np.empty((len(slots), count), dtype)
        for slot, row in zip(slots, rows, strict=True):
            if count:
                self.backend.download(self._address(purpose, slot), row)
        return rows

    def _address(self, purpose: str, slot: int) -> int:
        return self._addresses[purpose] + slot * self._strides[purpose]

    def _pool_bytes(self, blocks: int) -> int:
        return aligned(self.kernel.sizes.pool_per_grid) + self._pool_per_block * blocks

    def _mark_bytes(self, blocks: int) -> int:
        return int(8 * self.kernel.sizes.words_per_mark * self.geometry.warps * blocks)

    def _wait(self, watch: Callable[[], None]) -> None:
        self.backend.running = True
        try:
            while not self.kernel.wait(_POLL_SECONDS):
                watch()
        except (KeyboardInterrupt, OSError):
            # The kernel must not outlive the memory that it works in.
            self.ask_to_yield()
            while not self.kernel.wait(_POLL_SECONDS):
                pass
            raise
        finally:
            self.backend.running = False

    def _lay_out_blocks(self) -> dict[str, int]:
        """Gives how many bins of each kind a block stages."""
        room, sizes = self.kernel.staging_bytes, self.kernel.sizes
        spare = room - ALWAYS_STAGED_BINS * _STAGED_BIN_BYTES
        weighted = min(self.shape.weighted_bin_count, spare // sizes.staged_weighted_bin)
        staged = weighted * sizes.staged_weighted_bin
        plain = self.shape.bins_that_fit((room - staged) // _STAGED_BIN_BYTES)
        self.geometry = self.kernel.geometry(aligned(staged + plain * _STAGED_BIN_BYTES))
        self._pool_per_block = aligned(
            sizes.pool_per_block + sizes.pool_per_warp * self.geometry.warps
        )
        return {"staged_bins": plain, "staged_weighted_bins": weighted}

    def _reserve(self, arrays: dict[str, int]) -> None:
        count, blocks, most = len(self.chunks), self.geometry.blocks, self.execution.blocks
        if self.backend.name == "gpu" and most != "auto":
            blocks = min(blocks, most)
        blocks = min(blocks, count * self.useful_blocks(self.stop.end))
        sizes = {purpose: count * stride for purpose, stride in self._strides.items()}
        sizes["progress"] = ALIGNMENT + count * ctypes.sizeof(abi.Progress)
        sizes["pool"] = count * self._pool_bytes(0)
        sizes["under_way"] = self._mark_bytes(blocks)
        blocks = footprint.blocks_that_fit(
            self.backend, sizes, arrays, self.kernel.local_bytes(), self._pool_per_block, blocks
        )
        self.geometry = replace(self.geometry, blocks=blocks)
        sizes["pool"] += self._pool_per_block * blocks
        self._addresses: dict[str, int] = self.backend.reserve(sizes)
        self.geometry = with_room_for_arenas(self.backend, self.kernel, self.geometry)

    def _fill_entries(self, staged: dict[str, int]) -> NDArray[Any]:
        experiment, stop, chunks = self.experiment, self.stop, self.chunks
        slots, variants = np.arange(len(chunks), dtype=np.uint64), experiment.declaration.variants
        params = pack_params(self.backend, experiment, [chunk.point for chunk in chunks])
        entries = np.zeros(len(chunks), abi.entry_dtype(params.dtype, len(variants)))
        entries["params"] = params
        mailboxes = ctypes.addressof(self.backend.mailboxes) + ctypes.sizeof(abi.Mailbox) * slots
        fields: dict[str, Any] = {
            "key": np.array([chunk.stream for chunk in chunks], np.uint64),
            "origin": experiment.domain.origin,
            **dict.fromkeys(("pause", "tally_from", "ordinal_to", "yield_at_ended"), abi.NONE),
            "event_capacity": self.event_capacity,
            "target_count": len(self.target_names),
            "hit_goal_count": len(stop.hits),
            "reading_count": len(experiment.declaration.tails),
            "event_goal": stop.events,
            "z": stop.judging_z,
            "has_threshold": stop.threshold is not None,
            "threshold": stop.threshold or 0,
            **staged,
            "ended": self._addresses["progress"],
            "mailbox": mailboxes,
            "sobol_table": sobol_table_address(self.backend, experiment),
            **{name: self._addresses[name] + step * slots for name, step in self._strides.items()},
        }
        launches = entries["launch"]
        for name, value in fields.items():
            launches[name] = value
        for number, tally in enumerate(self.shape.tallies):
            shapes = launches["tallies"][:, number]
            shapes["first_bin"] = tally.first_bin
            shapes["extent"][:, : len(tally.extents)] = tally.extents
            if tally.size and tally.first_bin < staged["staged_bins"]:
                shapes["staged_extent"] = shapes["extent"]
        return entries
