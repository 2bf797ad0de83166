"""Reads a running kernel's mailbox, and publishes it."""

import math
import time

from settled.engines.native.backends.backend import Backend
from settled.engines.native.launching.stalls import StallWatch
from settled.notes import note
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.running.jobs.batch import Batch
from settled.running.jobs.other_jobs import OtherJobs
from settled.running.jobs.outlook import Outlook, counts_so_far, samples_needed
from settled.spec.declaration.declaration import Declaration
from settled.store.bookkeeping.live import LiveChunk, publish_live
from settled.store.folders import Folders

_INTERVAL_SECONDS = 0.5


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


class ProgressReporter:
    def __init__(
        self,
        folders: Folders,
        declaration: Declaration,
        stop: StopRule,
        job: Job,
        backend: Backend,
        others: OtherJobs,
    ) -> None:
        self._folders, self._job, self._backend = folders, job, backend
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._warnings: list[str] = []
        self.chunks_done = 0

        def chunks_left() -> int:
            return others.chunks_left(job) + len(job.chunks) - self.chunks_done

        self.outlook = Outlook(folders, declaration, stop, chunks_left, self._warn)
        self._stalls = StallWatch(self._warn)

    def _warn(self, text: str) -> None:
        self._warnings.append(text)
        note("warning", text)

    def report(self, batch: Batch, size: int) -> None:
        """Of the first chunk that is still running, of `size` that were taken up together."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._stalls.look({each.simulation: each.chunk for each in batch.unfinished})
        for each in batch.unfinished:
            self.outlook.warn_of_no_interval(each)
            self.outlook.warn_of_coarse_bins(each)
            self.outlook.warn_of_unmixed_output(each)
            self.outlook.warn_of_doubts(each)
        effort = batch.unfinished[0]
        self.outlook.warn_of_full_disk(effort.simulation, has_ended=False)
        simulation, mailbox = effort.simulation, effort.simulation.mailbox
        samples = max(mailbox.samples, simulation.samples)
        rate = (samples - effort.first_sample) / max(effort.seconds + batch.uncounted_seconds, 1e-6)
        judged, needed = mailbox.worst_target > 0, samples_needed(simulation)
        if not rate or simulation in self._stalls.stalled:
            needed = None
        trying = effort.chunk.point.describe(self._job.trying)
        live = LiveChunk(
            job=self._job.name,
            chunks_done=0 if trying else self.chunks_done + size - len(batch.unfinished),
            chunks_begun=sum(each.simulation.launches > 0 for each in batch.unfinished),
            position=self._job.chunks.index(effort.chunk),
            chunk=str(effort.chunk),
            backend=self._backend.name,
            samples=samples - self._job.begin,
            rate=rate,
            seconds_left=None if needed is None else max(needed - samples, 0) / rate,
            output=simulation.launcher.target_names[mailbox.worst_target - 1] if judged else None,
            mean=_finite(mailbox.worst_mean) if judged else None,
            half_width=_finite(mailbox.worst_half_width) if judged else None,
            error_over_target=_finite(mailbox.worst_excess) if judged else None,
            time=time.time(),
            warnings=self._warnings,
            trying=trying,
            counts=counts_so_far(simulation),
        )
        publish_live(self._folders, live)
