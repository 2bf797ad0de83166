"""Takes one chunk from a stored state, or from nothing, towards its stop."""

import ctypes
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from settled.engine.abi import NONE, Mailbox, Mode, Progress, Status
from settled.engine.backend import Backend
from settled.engine.drain import Sink, drain, samples_that_fit
from settled.engine.launcher import Launcher
from settled.engine.state import State
from settled.engine.trace import trace_sample
from settled.errors import ChunkError
from settled.plan.chunk import Chunk
from settled.plan.setup import Setup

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
        probe_samples = min(setup.layout.probe_samples, span.stop)
        fresh = State(span.start, span.start, 0, probe_samples, 0, 0, b"", b"", b"", b"")
        self._start, bins = stored or (fresh, np.empty(0, np.uint64))
        start = self._start
        launcher.write("totals", start.whole_tiles or start.totals)
        launcher.write("weighted_bins", start.weighted_bins)
        launcher.write("bins", bins)
        if start.rungs:
            launcher.write("rungs", start.rungs)
        self._progress = Progress(
            samples=setup.layout.tile_start(start.samples),
            rungs=len(start.rungs) // launcher.rung_dtype.itemsize,
            probe_hash=start.probe_hash,
            coarse_weights=start.coarse_weights,
        )
        self._pause = NONE
        self.samples = start.samples
        self.events = start.events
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
            probe_samples=0 if launcher.launches else self._start.probe_samples,
            tally_from=self.samples,
            emit_from=self.samples,
            emit_to=NONE,
            earlier_events=self.events,
            # A later part of a search has no rungs: its sums are not those of the whole.
            min_samples=NONE if self._start.begin else self._setup.stop.min_samples,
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
        state = State(
            begin=self._start.begin,
            samples=self.samples,
            events=self.events,
            probe_samples=self._start.probe_samples,
            probe_hash=progress.probe_hash,
            coarse_weights=progress.coarse_weights,
            totals=launcher.read("totals").tobytes(),
            whole_tiles=launcher.read("whole_tiles").tobytes() if partial else b"",
            weighted_bins=launcher.read("weighted_bins").tobytes(),
            rungs=launcher.read("rungs", launcher.rung_dtype, progress.rungs).tobytes(),
        )
        return state, launcher.read("bins", np.uint64)

    def _raise_faults(self, status: Status) -> None:
        if status == Status.different:
            raise ChunkError(
                f"{self._launcher.backend.device} does not reproduce the first samples of its "
                "stored "
                "state, so it cannot go on from there. The likely cause is draw order: "
                "compilers run "
                "two draws in one expression in different orders. Give each draw its own "
                "statement, "
                "or finish the chunk on the backend that began it."
            )
        if (number := self._progress.first_fault) != NONE:
            fault = trace_sample(self._launcher, self._setup.model.declaration, number).fault
            cause = fault or "it failed, but not when repeated; look for uninitialised variables"
            raise ChunkError(f"sample {self._setup.origin + number}: {cause}.")
