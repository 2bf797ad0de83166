"""A job that finds one crossing: it runs ordinary chunks wherever the bisection leads."""

from collections.abc import Callable
from dataclasses import replace

from settled.engines.native.backends.backend import Backend
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.solver import Solver
from settled.plan.stop_rule import StopRule
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.runner import JobRunner
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.stats.bisection import Side
from settled.store.crossings import Visit, follow
from settled.store.folders import Folders
from settled.store.store import Store


class CrossingRunner:
    def __init__(
        self,
        folders: Folders,
        solver: Solver,
        execution: Execution,
        job: Job,
        backend: Backend,
        interrupted: Callable[[], bool],
    ) -> None:
        self._folders, self._solver, self._job = folders, solver, job
        self._experiment, self._execution = solver.experiment, execution
        self._backend, self._interrupted = backend, interrupted
        self._visiting: JobRunner
        self.files: set[str] = set()

    def commit(self) -> None:
        self._visiting.commit()

    def run(
        self, admit: Callable[[list[Chunk]], bool] = lambda _: True, *, one_by_one: bool = False
    ) -> list[str]:
        failures: list[str] = []

        def side_of(visit: Visit) -> Side | None:
            trying = visit.chunks[0].point.describe([self._solver.grid.name])
            job = replace(self._job, chunks=visit.chunks, end=visit.stop.end, trying=trying)
            self._visiting = JobRunner(
                self._folders,
                self._experiment,
                visit.stop,
                self._execution,
                job,
                self._backend,
                self._interrupted,
            )
            failures.extend(self._visiting.run(admit, one_by_one=one_by_one))
            self.files |= self._visiting.files
            return visit.side(Store(self._folders, self._experiment, visit.stop))

        chunks = self._job.chunks
        follow(self._solver, chunks[0].point, [chunk.seed for chunk in chunks], side_of)
        return failures


def runner_for(
    folders: Folders,
    experiment: Experiment,
    stop: StopRule,
    solver: Solver | None,
    execution: Execution,
    job: Job,
    backend: Backend,
    interrupted: Callable[[], bool] = lambda: False,
    others: OtherJobs | None = None,
) -> JobRunner | CrossingRunner:
    if solver:
        return CrossingRunner(folders, solver, execution, job, backend, interrupted)
    return JobRunner(folders, experiment, stop, execution, job, backend, interrupted, others)
