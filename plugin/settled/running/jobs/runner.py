"""Draws what a job's chunks still lack, and commits it."""

import time
from collections.abc import Callable
from functools import partial
from statistics import fmean

from settled.engines.engine import Assignment, Batch, Engine, Order, Overshot
from settled.errors import ChunkError, Interrupted, Problem
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.running.jobs.diagnosis import Diagnosis
from settled.running.jobs.effort import Effort
from settled.running.jobs.fault_watch import FaultWatch
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.outlook import Outlook
from settled.running.jobs.progress import ProgressReporter
from settled.running.jobs.witness import Witness
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.store.bookkeeping.conditions import Conditions
from settled.store.bookkeeping.live import withdraw_live
from settled.store.bookkeeping.verdict import StoredVerdict, refuse
from settled.store.folders import Folders
from settled.store.journal import Journal
from settled.store.records.cells import forget_cells
from settled.store.selection import Needs
from settled.store.store import Store

_MOST_READS = 3


class _Doomed(Exception):
    """A failure has a remedy. The sweep will be drawn anew with it, so the job ends at once."""


class JobRunner:
    def __init__(
        self,
        folders: Folders,
        experiment: Experiment,
        stop: StopRule,
        execution: Execution,
        job: Job,
        engine: Engine,
        interrupted: Callable[[], bool] = lambda: False,
        others: OtherJobs | None = None,
    ) -> None:
        others = others or OtherJobs(folders)
        self._folders, self._job, self._engine = folders, job, engine
        self._experiment, self._stop, self._interrupted = experiment, stop, interrupted
        self._store = Store(folders, experiment, stop)
        self._witness = Witness(self._store, engine, lambda: others.chunks() or job.chunks)
        self._watch = FaultWatch(StoredVerdict.of(folders, experiment.key))
        self.journal = Journal(self._store, partial(self._witness.confirm, job.chunks))

        def chunks_left() -> int:
            return others.chunks_left(job) + len(job.chunks) - self._chunks_done

        self._span, self._chunks_done = range(job.begin, job.end), 0
        self._outlook = Outlook(folders.outdir, experiment, stop, self._span, chunks_left)
        self._reporter = ProgressReporter(folders, job, engine.backend, self._outlook)
        later, warn = others.static_points(), self._outlook.warn
        conditions = Conditions(folders.blobs, self._store.home)
        self._work = Assignment(
            experiment, stop, execution, job.chunks, later, self._is_interrupted, warn, conditions
        )
        self._sampler = engine.take_up(self._work)
        self._needs: dict[str, Needs] = {}
        self._failures: dict[str, Problem] = {}
        self._diagnosis = Diagnosis(experiment)
        self._restart_clock()

    def run(
        self, admit: Callable[[list[Chunk]], bool] = lambda _: True, *, one_by_one: bool = False
    ) -> list[Problem]:
        """Gives what went wrong with each chunk that failed. admit() hears of each batch first."""
        groups = self._sampler.groups()
        try:
            for chunks in ([c] for group in groups for c in group) if one_by_one else groups:
                if self._wants_commit():
                    self._commit_and_look()
                if one_by_one:
                    self.journal.commit()  # after a crash, as the next chunk may well crash too
                if admit(chunks):
                    self._complete(chunks)
                self._chunks_done += len(chunks)
            self.journal.commit()
        except _Doomed:
            self.journal.commit()
        except Interrupted:
            self.journal.commit()
            raise
        finally:
            self.journal.events.close()
            withdraw_live(self._folders, self._job.name)
            forget_cells()
        return [self._failures[c.key] for c in self._job.chunks if c.key in self._failures]

    def _restart_clock(self) -> None:
        self._commit_due = time.monotonic() + self._work.execution.checkpoint_seconds

    def _is_interrupted(self) -> bool:
        """The engine asks often, so this is also when progress is published."""
        self._reporter.report()
        return self._interrupted()

    def _wants_commit(self) -> bool:
        is_due = time.monotonic() >= self._commit_due
        return self._is_interrupted() or is_due or self._watch.sees_any()

    def _commit_and_look(self) -> None:
        self.journal.commit()
        if self._interrupted():
            raise Interrupted
        refuse(self._watch.faults)
        self._restart_clock()

    def _complete(self, chunks: list[Chunk]) -> None:
        """A chunk may take several orders: for the gaps of a search, or after an overshoot."""
        taken = self._chunks_done + len(chunks)
        overshoots: dict[str, Overshot] = {}
        while due := [o for c in chunks if (o := self._next_order(c, overshoots.get(c.key)))]:
            chunks = [order.chunk for order, _ in due]
            efforts = {order.chunk.key: effort for order, effort in due}
            self._witness.confirm()
            try:
                batch = self._sampler.begin([order for order, _ in due])
            except ChunkError as error:
                for chunk in chunks:
                    self._fail(chunk, error)
                return
            due.clear()  # their states may be large
            forget_cells()
            self._reporter.follow(batch, taken)
            overshoots = self._run_batch(batch, efforts)

    def _run_batch(self, batch: Batch, efforts: dict[str, Effort]) -> dict[str, Overshot]:
        overshoots, events = {}, []
        while efforts:
            outcomes = batch.advance(self._wants_commit, lambda c, e: efforts[c.key].add_events(e))
            for chunk, outcome in outcomes:
                if isinstance(outcome, ChunkError):
                    self._fail(chunk, outcome)
                    del efforts[chunk.key]
                elif isinstance(outcome, Overshot):
                    overshoots[chunk.key] = outcome
                    del efforts[chunk.key]
                elif outcome.status == "running":
                    efforts[chunk.key].keep(outcome)
                else:
                    efforts.pop(chunk.key).keep(outcome)
                    events.append(outcome.state.events)
            if efforts:
                self._commit_and_look()
        self._outlook.warn_of_full_disk(fmean(events or [0]))
        return overshoots

    def _next_order(self, chunk: Chunk, overshot: Overshot | None) -> tuple[Order, Effort] | None:
        """What the chunk needs, given how its last order went."""
        if chunk.key in self._failures:
            return None
        for _ in range(_MOST_READS):
            try:
                span, start = self._needs_of(chunk).send(overshot.stops_at if overshot else None)
                order = Order(chunk, span, start.state.loaded() if start else None)
                return order, Effort(self._engine, self._work, self.journal, order, start)
            except StopIteration:
                del self._needs[chunk.key]
                return None
            except FileNotFoundError:
                # Another process on this chunk has replaced the checkpoint that we chose.
                self.journal.commit()
                self._store, overshot = Store(self._folders, self._experiment, self._stop), None
                self._needs.pop(chunk.key, None)
        cause = "its stored state keeps disappearing. Is something deleting files in the store?"
        self._fail(chunk, ChunkError(cause))
        return None

    def _fail(self, chunk: Chunk, error: ChunkError) -> None:
        self._failures[chunk.key] = problem = self._diagnosis.of(chunk, error)
        if problem.remedy:
            raise _Doomed

    def _needs_of(self, chunk: Chunk) -> Needs:
        if chunk.key not in self._needs:
            records = self._store.for_a_job(chunk, self._engine.platform(self._experiment))
            selection = self._store.selection()
            self._needs[chunk.key] = selection.needs(records, self._span, self.journal.keep)
        return self._needs[chunk.key]
