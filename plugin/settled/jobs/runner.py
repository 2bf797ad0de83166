"""Draws what a job's chunks still lack, and commits it."""

import socket
import time
from collections.abc import Callable
from contextlib import closing

from settled.engine.abi import Status
from settled.engine.backend import Backend
from settled.engine.simulation import Simulation
from settled.errors import ChunkError
from settled.jobs.progress import ProgressReporter
from settled.plan.chunk import Chunk
from settled.plan.jobs import Job
from settled.plan.setup import Setup
from settled.store.folders import Folders
from settled.store.journal import Journal
from settled.store.live import withdraw_live
from settled.store.record import CHECKPOINT, Attempt, Record
from settled.store.segment import forget_bins
from settled.store.selection import finished_records, search_pieces, usable_end
from settled.store.store import Store


class Interrupted(Exception):
    """The job was asked to stop, and has committed its work."""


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
        self._store = Store(folders, setup.key)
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
            records = [
                record
                for record in self._store.records(chunk.key)
                if record.platform == self._platform
            ]
            try:
                if self._setup.stop.exhaustive:
                    return self._fill_gaps(chunk, records)
                return self._continue_furthest(chunk, records)
            except FileNotFoundError:
                # Another process on this chunk has replaced the checkpoint that we chose.
                self.journal.commit()
                self._store = Store(self._folders, self._setup.key)
        raise ChunkError(
            "its stored state keeps disappearing. Is something else deleting files in the store?"
        )

    def _continue_furthest(self, chunk: Chunk, records: list[Record]) -> None:
        for record in finished_records(self._setup, records):
            return self.journal.keep(record)
        span, bound = range(self._job.end), self._job.end
        for record in sorted(records, key=lambda record: -record.state.samples):
            if record.state.begin == 0 and record.state.samples <= bound:
                stops_at = self._attempt(chunk, span, record)
                if stops_at is None:
                    return None
                bound = stops_at
        self._attempt(chunk, span, None)
        return None

    def _fill_gaps(self, chunk: Chunk, records: list[Record]) -> None:
        """Covers this job's share of a search, around the pieces that are stored."""
        position, end = self._job.begin, self._job.end
        previous: Record | None = None
        for piece in [*search_pieces(self._setup, records), None]:
            gap_end = min(piece.state.begin, end) if piece else end
            if position < gap_end:
                # A piece that ends in a partial tile has to be continued by whoever owns that tile.
                adjoins = previous and usable_end(self._setup, previous) == position
                ours = previous and (
                    position > self._job.begin or previous.state.samples > position
                )
                self._attempt(
                    chunk, range(position, gap_end), previous if adjoins and ours else None
                )
            if piece is None or piece.state.begin >= end:
                return
            if usable_end(self._setup, piece) > self._job.begin:
                self.journal.keep(piece)
            position, previous = max(position, usable_end(self._setup, piece)), piece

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

        def record(rule: str, status: str) -> Record:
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
                chunk.key, self._platform, rule, status, state, lambda: bins, events, attempts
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
        rule = self._setup.stop.key if span.stop == self._setup.stop.end else "part"
        self.journal.finish(record(rule, status.name), previous)
        return None
