"""What a job can find out about the rest of its sweep."""

from settled.engines.native.backends.backend import Backend
from settled.plan.jobs import Job
from settled.spec.points.chunk import Chunk, Point
from settled.store.bookkeeping.plan_file import PlanFile
from settled.store.folders import Folders


class OtherJobs:
    """There are none."""

    def static_points(self, backend: Backend) -> list[Point]:
        """Whose kernels may be built along with the job's own."""
        return []

    def chunks(self) -> list[Chunk]:
        """Of all jobs. This is slow."""
        return []

    def chunks_left(self, own: Job) -> int:
        return 0


class PlannedJobs(OtherJobs):
    def __init__(self, folders: Folders, plan: PlanFile) -> None:
        self._folders, self._plan = folders, plan
        self._left: dict[str, int] | None = None

    def static_points(self, backend: Backend) -> list[Point]:
        # A GPU's jobs take turns, so the first builds the later ones' kernels on the idle cores.
        listed = self._plan.read("static_points") if backend.name == "gpu" else []
        return [Point("", values, None) for values in listed]

    def chunks(self) -> list[Chunk]:
        jobs = (Job.from_json(name, self._plan.read(name)) for name in self._plan.read("jobs"))
        return [chunk for job in jobs for chunk in job.chunks]

    def chunks_left(self, own: Job) -> int:
        """When it was first asked."""
        if self._left is None:
            done = {path.stem for path in self._folders.receipts.glob("*.json")}
            self._left = {job: n for job, n in self._plan.read("jobs").items() if job not in done}
        return sum(count for job, count in self._left.items() if job != own.name)
