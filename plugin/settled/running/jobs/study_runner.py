"""Runs a job's steps, as its study asks for them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from settled.engines.engine import Engine
from settled.errors import Problem
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.runner import JobRunner
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.store.folders import Folders
from settled.studies.stored_work import Stored
from settled.studies.study import Pooled, Study


@dataclass
class StudyRunner:
    folders: Folders
    study: Study
    execution: Execution
    job: Job
    engine: Engine
    interrupted: Callable[[], bool] = lambda: False
    others: OtherJobs | None = None
    files: set[str] = field(default_factory=set, init=False)  # that its finished chunks need

    def run(
        self, admit: Callable[[list[Chunk]], bool] = lambda _: True, *, one_by_one: bool = False
    ) -> list[Problem]:
        """As JobRunner.run()."""
        failures: list[Problem] = []
        for job, stop in self.study.steps(self.job, self._read):
            step = JobRunner(
                self.folders,
                self.study.experiment,
                stop,
                self.execution,
                job,
                self.engine,
                self.interrupted,
                self.others,
            )
            failures += step.run(admit, one_by_one=one_by_one)
            self.files |= step.journal.files
        return failures

    def _read(self, chunks: list[Chunk], stop: StopRule) -> list[Pooled] | None:
        """Anew, since each step adds to the store."""
        return Stored(self.folders, self.study).read(chunks, stop)
