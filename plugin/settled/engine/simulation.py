"""Takes one chunk from a stored state, or from nothing, towards its stop."""

import ctypes
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engine.abi import NONE, Mailbox, Mode, Progress, Status
from settled.engine.backend import Backend
from settled.engine.drain import Sink, drain, samples_that_fit
from settled.engine.launcher import Launcher
from settled.engine.trace import trace_sample
from settled.engine.transfer import memory_of, totals_from
from settled.errors import ChunkError
from settled.plan.chunk import Chunk
from settled.plan.setup import Setup
from settled.statistics.state import DIGITS, State, Totals, resized_rungs

Bins = NDArray[np.uint64]  # the low and the high word of each


class Simulation:
    def __init__(
        self,
        backend: Backend,
        setup: Setup,
        chunk: Chunk,
        span: range,
        stored: tuple[State, Bins] | None = None,
    ) -> None:
        self._setup = setup
        self._end = span.stop
        self._launcher = launcher = Launcher(backend, setup, chunk, span.stop - span.start)
        self._counts = components, pairs = len(launcher.shape.components), len(launcher.shape.pairs)
        self._progress = Progress(samples=span.start)
        self._begin = self.samples = span.start
        self._probe_samples, self.events = min(setup.layout.probe_samples, span.stop), 0
        memory: dict[str, NDArray[Any]] = dict.fromkeys(
            ("totals", "weighted_bins", "bins"), np.empty(0)
        )
        if stored:
            start, memory["bins"] = stored[0].keeping(setup.declaration.pairs), stored[1]
            memory["totals"] = memory_of(start.whole_tiles or start.totals)
            memory["weighted_bins"] = start.weighted_bins
            memory["rungs"] = resized_rungs(
                start.rungs, max(components, 1), max(pairs, 1), list(range(pairs))
            )
            whole = setup.layout.tile_start(start.samples)
            self._progress = Progress(
                whole, len(start.rungs), start.probe_hash, start.coarse_weights
            )
            self._begin, self.samples = start.begin, start.samples
            self._probe_samples, self.events = start.probe_samples, start.events
        for purpose, content in memory.items():
            launcher.write(purpose, content)
        self._pause = NONE
        ctypes.memset(ctypes.addressof(backend.mailbox), 0, ctypes.sizeof(Mailbox))

    @property
    def launches(self) -> int:
        return self._launcher.launches

    @property
    def target_names(self) -> list[str]:
        return self._launcher.target_names

    @property
    def stops_at(self) -> int:
        """After Status.overshot: only a state with at most this many samples can be used."""
        return int(self._progress.stops_at)

    def advance(self, should_yield: Callable[[], bool], sink: Sink) -> Status:
        """One launch, after which the sums, the tallies and the sink cover the same samples."""
        launcher, last = self._launcher, self._progress
        mailbox = launcher.backend.mailbox
        limit = self._setup.execution.launch_seconds or launcher.backend.launch_seconds
        started = time.monotonic()

        def watch() -> None:
            if should_yield() or (limit and time.monotonic() - started > limit):
                mailbox.stop = 1

        mailbox.stop = 0
        self._progress = progress = launcher.run(
            Progress(last.samples, last.rungs, last.probe_hash, last.coarse_weights),
            watch,
            mode=Mode.draw,
            end=self._end,
            pause=self._pause,
            probe_samples=0 if launcher.launches else self._probe_samples,
            tally_from=self.samples,
            emit_from=self.samples,
            emit_to=NONE,
            earlier_events=self.events,
            # A later part of a search has no rungs: its sums are not those of the whole.
            min_samples=NONE if self._begin else self._setup.stop.min_samples,
        )
        status = Status(progress.status)
        self._raise_faults(status)
        if status == Status.overshot:
            return status
        if progress.appended:
            drain(launcher, self._setup.layout, progress, self.samples, sink)
        if progress.first_lost != NONE or self._pause != NONE:
            # Yielding before the buffer is full is cheaper than drawing samples twice.
            fitting = samples_that_fit(
                launcher.event_capacity, progress.samples - self.samples, progress.appended
            )
            self._pause = min(progress.samples + fitting, NONE)
        self.samples = progress.samples
        self.events += progress.appended
        return status

    def snapshot(self) -> tuple[State, Bins]:
        launcher, progress = self._launcher, self._progress
        partial = self._setup.layout.tile_start(self.samples) != self.samples
        components, pairs = self._counts
        rungs = launcher.read("rungs", launcher.rung_dtype, progress.rungs)

        def totals(purpose: str) -> Totals:
            return totals_from(launcher.read(purpose, launcher.totals_dtype), components, pairs)

        state = State(
            begin=self._begin,
            samples=self.samples,
            events=self.events,
            probe_samples=self._probe_samples,
            probe_hash=progress.probe_hash,
            coarse_weights=progress.coarse_weights,
            pairs=self._setup.declaration.pairs,
            totals=totals("totals"),
            whole_tiles=totals("whole_tiles") if partial else None,
            weighted_bins=launcher.read("weighted_bins", np.int64).reshape(-1, DIGITS),
            rungs=resized_rungs(rungs, components, pairs, list(range(pairs))),
        )
        return state, launcher.read("bins", np.uint64)

    def _raise_faults(self, status: Status) -> None:
        if status == Status.different:
            raise ChunkError(
                f"{self._launcher.backend.device} does not reproduce the first samples of its "
                "stored state, so it cannot go on from there. The likely cause is draw order: "
                "compilers run two draws in one expression in different orders. Give each draw "
                "its own statement, or finish the chunk on the backend that began it."
            )
        if (number := self._progress.first_fault) != NONE:
            fault = trace_sample(self._launcher, self._setup.model.declaration, number).fault
            cause = fault or "it failed, but not when repeated; look for uninitialised variables"
            raise ChunkError(f"sample {self._setup.domain.origin + number}: {cause}.")
