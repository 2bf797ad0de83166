"""One submission of a sweep's job to a cluster, and what the results folder shows of it."""

from contextlib import suppress
from pathlib import Path

from settled.errors import SettledError
from settled.plan.jobs import Job
from settled.running.workers.task import Task
from settled.spec.points.chunk import Chunk
from settled.store.bookkeeping.failures import Failure, forget_failure, read_failure, record_failure
from settled.store.bookkeeping.plan_file import open_plan
from settled.store.folders import MODELS, SEGMENTS, Folders


class Attempt:
    def __init__(self, task: Task) -> None:
        """Clears what earlier attempts left, so that whatever appears is this one's."""
        self.task, self._folders = task, Folders.of_plan(Path(task.plan))
        forget_failure(self._folders, task.job)
        with suppress(OSError):
            self._folders.receipt(task.job).unlink()
        self._earlier_segments = self._segments()

    @property
    def finished(self) -> bool:
        return self._folders.receipt(self.task.job).exists()

    @property
    def failure(self) -> Failure | None:
        return read_failure(self._folders, self.task.job)

    @property
    def committed(self) -> bool:
        """From the store, because a job that is killed leaves no other word of its progress."""
        with suppress(SettledError, OSError):
            firsts = {name.partition("-")[0] for name in self._segments() - self._earlier_segments}
            return any(chunk.key in firsts for chunk in self._chunks())
        return False

    def record(self, failure: Failure) -> None:
        record_failure(self._folders, self.task.job, failure)

    def _chunks(self) -> list[Chunk]:
        from settled.running.planned import planned_study  # these are slow to import
        from settled.studies.stored_work import Stored

        plan = open_plan(Path(self.task.plan))
        study, job = planned_study(plan), Job.from_json(self.task.job, plan.read(self.task.job))
        steps = study.steps(job, Stored(self._folders, study).read)
        return [chunk for step in steps for chunk in step.job.chunks]

    def _segments(self) -> set[str]:
        """A segment's name begins with the key of one of its chunks."""
        blobs = self._folders.blobs
        found = (
            name for home in blobs.list(MODELS) for name in blobs.list(home + SEGMENTS, ".parquet")
        )
        return {name.rpartition("/")[2] for name in found}
