"""Draws what a job's chunks still lack, and commits it."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

from settled.engines.native.backends.backend import Backend
from settled.engines.native.launching.footprint import most_side_by_side
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.sharing import GaveUp
from settled.errors import ChunkError, Interrupted
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.running.jobs.batch import Batch, Order
from settled.running.jobs.doubting import Doubting
from settled.running.jobs.fault_watch import FaultWatch
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.progress import ProgressReporter
from settled.running.jobs.witness import Witness
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.store.bookkeeping.live import withdraw_live
from settled.store.bookkeeping.verdict import refuse, verdict_path
from settled.store.demands import can_go_on
from settled.store.folders import Folders
from settled.store.journal import Journal
from settled.store.records.segment import forget_bins
from settled.store.selection import Needs, selection_for
from settled.store.store import Store

_MOST_READS = 3


class JobRunner:
    def __init__(
        self,
        folders: Folders,
        experiment: Experiment,
        stop: StopRule,
        execution: Execution,
        job: Job,
        backend: Backend,
        interrupted: Callable[[], bool] = lambda: False,
        others: OtherJobs | None = None,
    ) -> None:
        others = others or OtherJobs()
        self._folders, self._experiment, self._job, self._backend = (
            folders,
            experiment,
            job,
            backend,
        )
        self._stop, self._execution, self._interrupted = stop, execution, interrupted
        self._platform = backend.platform(experiment)
        self._store = Store(folders, experiment, stop)
        self._witness = Witness(self._store, backend, lambda: others.chunks() or job.chunks)
        self._watch = FaultWatch(verdict_path(folders, experiment))
        self.journal = Journal(self._store, partial(self._witness.confirm, job.chunks))
        self._reporter = ProgressReporter(
            folders, experiment.declaration, stop, job, backend, others
        )
        self._doubting = Doubting(backend, experiment, stop, execution, interrupted)
        self._upcoming = [*(chunk.point for chunk in job.chunks), *others.static_points(backend)]
        self._needs: dict[str, Needs] = {}
        self._failures: dict[str, str] = {}
        self._restart_clock()

    @property
    def files(self) -> set[str]:
        """Those that its finished chunks need."""
        return self.journal.files

    def commit(self) -> None:
        self.journal.commit()

    def run(
        self, admit: Callable[[list[Chunk]], bool] = lambda _: True, *, one_by_one: bool = False
    ) -> list[str]:
        """Gives what went wrong with each chunk that failed. admit() hears of each batch first."""
        try:
            with closing(self.journal.events):
                for chunks in self._batches(one_by_one):
                    if self._should_commit():
                        self.journal.commit()
                        self._after_commit()
                    if admit(chunks):
                        self._complete(chunks)
                    self._reporter.chunks_done += len(chunks)
                self.journal.commit()
        except GaveUp:
            self.journal.commit()
            raise Interrupted from None
        finally:
            withdraw_live(self._folders, self._job.name)
            forget_bins()
        return [self._failures[c.key] for c in self._job.chunks if c.key in self._failures]

    def _batches(self, one_by_one: bool) -> Iterator[list[Chunk]]:
        kinds: dict[object, list[Chunk]] = {}
        for chunk in self._job.chunks:
            kinds.setdefault(self._experiment.kind_of(chunk.point), []).append(chunk)
        for chunks in kinds.values():
            most = most_side_by_side(self._experiment, self._stop, self._execution, chunks[0].point)
            size = 1 if one_by_one else most
            yield from (chunks[first : first + size] for first in range(0, len(chunks), size))

    def _restart_clock(self) -> None:
        self._commit_due = time.monotonic() + self._execution.checkpoint_seconds

    def _should_commit(self) -> bool:
        return self._interrupted() or time.monotonic() >= self._commit_due or self._watch.sees_any()

    def _after_commit(self) -> None:
        if self._interrupted():
            raise Interrupted
        refuse(self._watch.faults)
        self._restart_clock()

    def _complete(self, chunks: list[Chunk]) -> None:
        outcomes: dict[str, ChunkError | int] = {}
        unsettled = chunks
        while orders := [o for c in unsettled if (o := self._next_order(c, outcomes.get(c.key)))]:
            unsettled = [order.chunk for order in orders]
            self._backend.kernel(self._experiment, unsettled[0].point, self._upcoming)
            self._witness.confirm()
            try:
                doubts = self._doubting.at_start([(o.chunk.point, o.start) for o in orders])
                open_launcher = partial(
                    Launcher, self._backend, self._experiment, self._stop, execution=self._execution
                )
                batch = Batch(open_launcher, orders, doubts, self.journal)
            except ChunkError as error:
                outcomes = {chunk.key: error for chunk in unsettled}
                continue
            orders.clear()  # their bins may be large
            forget_bins()
            self._run_batch(batch, len(chunks))
            outcomes = batch.outcomes

    def _next_order(self, chunk: Chunk, outcome: ChunkError | int | None) -> Order | None:
        """What the chunk needs, given how its last order went."""
        if not isinstance(outcome, ChunkError):
            for _ in range(_MOST_READS):
                try:
                    span, start = self._needs_of(chunk).send(outcome)
                    return Order.reading(chunk, span, start)
                except StopIteration:
                    del self._needs[chunk.key]
                    return None
                except FileNotFoundError:
                    # Another process on this chunk has replaced the checkpoint that we chose.
                    self.journal.commit()
                    self._store, outcome = Store(self._folders, self._experiment, self._stop), None
                    self._needs.pop(chunk.key, None)
            outcome = ChunkError(
                "its stored state keeps disappearing. Is something deleting files in the store?"
            )
        self._failures[chunk.key] = f"the chunk {chunk} failed: {outcome}"
        return None

    def _needs_of(self, chunk: Chunk) -> Needs:
        if chunk.key not in self._needs:
            records = [r for r in self._store.serving(chunk) if r.platform == self._platform]
            records = [self._doubting.reopened(chunk.point, r) for r in records]
            records = [
                r for r in records if can_go_on(self._experiment, self._stop, chunk.point, r)
            ]
            span, selection = (
                range(self._job.begin, self._job.end),
                selection_for(self._experiment.layout, self._stop),
            )
            self._needs[chunk.key] = selection.needs(records, span, self.journal.keep)
        return self._needs[chunk.key]

    def _run_batch(self, batch: Batch, size: int) -> None:
        def should_yield() -> bool:
            self._reporter.report(batch, size)
            return self._should_commit()

        def gives_up() -> bool:
            self._reporter.report(batch, size)
            return self._interrupted()

        first = batch.unfinished[:1]
        while batch.unfinished:
            batch.advance(should_yield, gives_up)
            if batch.unfinished and should_yield():
                batch.checkpoint()
                self._after_commit()
        for effort in first:
            self._reporter.outlook.warn_of_full_disk(effort.simulation, has_ended=True)
