"""A job that finds one crossing: it runs ordinary chunks wherever the bisection leads."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from settled.engines.native.backends.backend import Backend
from settled.plan.jobs import Job
from settled.plan.setup import Setup
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.runner import JobRunner
from settled.spec.points.chunk import Chunk
from settled.stats.bisection import Side
from settled.store.crossings import Visit, follow
from settled.store.folders import Folders
from settled.store.store import Store


class CrossingRunner:
    def __init__(
        self,
        folders: Folders,
        setup: Setup,
        job: Job,
        backend: Backend,
        interrupted: Callable[[], bool],
    ) -> None:
        self._folders, self._setup, self._job = folders, setup, job
        self._backend, self._interrupted = backend, interrupted
        self._visiting: JobRunner
        self.files: set[Path] = set()

    def commit(self) -> None:
        self._visiting.commit()

    def run(
        self, admit: Callable[[list[Chunk]], bool] = lambda _: True, *, one_by_one: bool = False
    ) -> list[str]:
        failures: list[str] = []

        def side_of(visit: Visit) -> Side | None:
            job = replace(self._job, chunks=visit.chunks, end=visit.setup.stop.end)
            self._visiting = JobRunner(
                self._folders, visit.setup, job, self._backend, self._interrupted
            )
            failures.extend(self._visiting.run(admit, one_by_one=one_by_one))
            self.files |= self._visiting.files
            return visit.side(Store(self._folders, self._setup))

        chunks = self._job.chunks
        follow(self._setup, chunks[0].point, [chunk.seed for chunk in chunks], side_of)
        return failures


def runner_for(
    folders: Folders,
    setup: Setup,
    job: Job,
    backend: Backend,
    interrupted: Callable[[], bool] = lambda: False,
    others: OtherJobs | None = None,
) -> JobRunner | CrossingRunner:
    if setup.config.solve:
        return CrossingRunner(folders, setup, job, backend, interrupted)
    return JobRunner(folders, setup, job, backend, interrupted, others)
