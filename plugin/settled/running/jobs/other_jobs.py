"""What a job can find out about the rest of its sweep."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from settled.plan.jobs import Job
from settled.spec.points.chunk import Chunk, Point
from settled.store.bookkeeping.plan_file import PlanFile
from settled.store.folders import Folders


class OtherJobs:
    def __init__(self, folders: Folders, plan: PlanFile | None = None) -> None:
        """With no plan, there are none."""
        self._folders, self._plan = folders, plan

    def static_points(self) -> Iterator[Point]:
        """One for each kernel of the sweep."""
        yield from (Point("", values, None) for values in self._read("static_points"))

    def chunks(self) -> list[Chunk]:
        """Of all jobs. This is slow."""
        jobs = (Job.from_json(name, self._read(name)) for name in self._read("jobs"))
        return [chunk for job in jobs for chunk in job.chunks]

    def chunks_left(self, own: Job) -> int:
        """When it was first asked."""
        return sum(count for job, count in self._unfinished.items() if job != own.name)

    @cached_property
    def _unfinished(self) -> dict[str, int]:
        done = {path.stem for path in self._folders.receipts.glob("*.json")}
        return {job: count for job, count in self._read("jobs").items() if job not in done}

    def _read(self, member: str) -> Any:
        return self._plan.read(member) if self._plan else {}
