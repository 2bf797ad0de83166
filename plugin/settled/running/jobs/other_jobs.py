"""What a job can find out about the rest of its sweep."""

from collections.abc import Iterator

from settled.plan.jobs import Job
from settled.spec.points.chunk import Chunk, Point
from settled.store.bookkeeping.plan_file import PlanFile
from settled.store.folders import Folders


class OtherJobs:
    """There are none."""

    def static_points(self) -> Iterator[Point]:
        """One for each kernel of the sweep."""
        yield from ()

    def chunks(self) -> list[Chunk]:
        """Of all jobs. This is slow."""
        return []

    def chunks_left(self, own: Job) -> int:
        return 0


class PlannedJobs(OtherJobs):
    def __init__(self, folders: Folders, plan: PlanFile) -> None:
        self._folders, self._plan = folders, plan
        self._left: dict[str, int] | None = None

    def static_points(self) -> Iterator[Point]:
        yield from (Point("", values, None) for values in self._plan.read("static_points"))

    def chunks(self) -> list[Chunk]:
        jobs = (Job.from_json(name, self._plan.read(name)) for name in self._plan.read("jobs"))
        return [chunk for job in jobs for chunk in job.chunks]

    def chunks_left(self, own: Job) -> int:
        """When it was first asked."""
        if self._left is None:
            done = {path.stem for path in self._folders.receipts.glob("*.json")}
            self._left = {job: n for job, n in self._plan.read("jobs").items() if job not in done}
        return sum(count for job, count in self._left.items() if job != own.name)
