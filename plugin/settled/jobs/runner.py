"""Draws what a job's chunks still lack, and commits it."""

import socket
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from settled.bookkeeping.live import withdraw_live
from settled.engine.abi import Status
from settled.engine.backend import Backend
from settled.engine.simulation import Simulation
from settled.errors import ChunkError
from settled.jobs.progress import ProgressReporter
from settled.jobs.serving import Interrupted
from settled.plan.chunk import Chunk
from settled.plan.jobs import Job
from settled.plan.setup import Setup
from settled.store.folders import Folders
from settled.store.journal import Journal
from settled.store.record import CHECKPOINT, Attempt, Record
from settled.store.segment import forget_bins
from settled.store.selection import selection_for
from settled.store.store import Store


class JobRunner:
    def __init__(
        self,
        folders: Folders,
        setup: Setup,
        job: Job,
        backend: Backend,
        interrupted: Callable[[], bool] = lambda: False,
    ) -> None:
        self._folders, self._setup, self._job, self._backend = folders, setup, job, backend
        self._interrupted = interrupted
        self._platform = backend.platform(setup)
        self._store = Store(folders, setup)
        self.journal = Journal(self._store)
        self._reporter = ProgressReporter(folders, job, backend, setup.stop.events)
        self._restart_clock()

    def run(self, admit: Callable[[Chunk], bool] = lambda _: True) -> list[str]:
        """Returns what went wrong with each chunk that failed. admit() hears of each one first."""
        failures = []
        try:
            with closing(self.journal.events):
                for chunk in self._job.chunks:
                    if self._should_commit():
                        self.journal.commit()
                        self._after_commit()
                    try:
                        if admit(chunk):
                            self._complete(chunk)
                    except ChunkError as error:
                        self.journal.events.take_parts()
                        failures.append(f"the chunk {chunk} failed: {error}")
                    self._reporter.chunks_done += 1
                self.journal.commit()
        finally:
            withdraw_live(self._folders, self._job.name)
            forget_bins()
        return failures

    def _restart_clock(self) -> None:
        self._commit_due = time.monotonic() + self._setup.execution.checkpoint_seconds

    def _should_commit(self) -> bool:
        return self._interrupted() or time.monotonic() >= self._commit_due

    def _after_commit(self) -> None:
        if self._interrupted():
            raise Interrupted
        self._restart_clock()

    def _complete(self, chunk: Chunk) -> None:
        for _ in range(3):
            records = [r for r in self._store.serving(chunk) if r.platform == self._platform]
            try:
                span, draw = range(self._job.begin, self._job.end), partial(self._attempt, chunk)
                return selection_for(self._setup).complete(records, span, draw, self.journal.keep)
            except FileNotFoundError:
                # Another process on this chunk has replaced the checkpoint that we chose.
                self.journal.commit()
                self._store = Store(self._folders, self._setup)
        raise ChunkError(
            "its stored state keeps disappearing. Is something else deleting files in the store?"
        )

    def _attempt(self, chunk: Chunk, span: range, start: Record | None) -> int | None:
        """Runs to the stop. If that lies before the stored state, returns where it may lie."""
        simulation = Simulation(
            self._backend, self._setup, chunk, span, (start.state, start.bins()) if start else None
        )
        forget_bins()
        first_sample, started, clock = simulation.samples, time.time(), time.monotonic()
        previous = start

        def should_yield() -> bool:
            self._reporter.report(chunk, simulation, first_sample, time.monotonic() - clock)
            return self._should_commit()

        def record(stop_key: str, status: str) -> Record:
            state, bins = simulation.snapshot()
            backend = self._backend
            attempt = Attempt(
                started,
                socket.gethostname(),
                backend.name,
                backend.device,
                backend.toolchain,
                first_sample,
                state.samples - first_sample,
                simulation.launches,
                time.monotonic() - clock,
            )
            events = [*(previous.events if previous else ()), *self.journal.events.take_parts()]
            attempts = [*(start.attempts if start else ()), attempt]
            return Record(
                chunk.key,
                self._platform,
                stop_key,
                status,
                self._setup.declaration.budget,
                state,
                lambda: bins,
                events,
                attempts,
            )

        while (
            status := simulation.advance(should_yield, self.journal.events.add)
        ) == Status.running:
            if should_yield():
                previous = self.journal.checkpoint(record("", CHECKPOINT), previous)
                self._after_commit()
        if status == Status.overshot:
            return simulation.stops_at
        should_yield()
        # An earlier part of a search ends at its own boundary, not by the sweep's rule.
        stop_key = self._setup.stop_key if span.stop == self._setup.stop.end else "part"
        self.journal.finish(record(stop_key, status.name), previous)
        return None
