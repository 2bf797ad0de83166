"""Reads a running kernel's mailbox, and publishes it."""

import math
import time

from settled.bookkeeping.live import LiveChunk, publish_live
from settled.engine.backend import Backend
from settled.jobs.batch import Batch
from settled.plan.jobs import Job
from settled.store.folders import Folders

_INTERVAL_SECONDS = 0.5


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


class ProgressReporter:
    def __init__(self, folders: Folders, job: Job, backend: Backend, event_goal: int) -> None:
        self._folders, self._job, self._backend = folders, job, backend
        self._event_goal = event_goal
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self.chunks_done = 0

    def report(self, batch: Batch, size: int) -> None:
        """Of the first chunk that is still running, of `size` that were taken up together."""
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _INTERVAL_SECONDS
        effort = batch.unfinished[0]
        simulation, mailbox = effort.simulation, effort.simulation.mailbox
        samples = max(mailbox.samples, simulation.samples)
        rate = (samples - effort.first_sample) / max(effort.seconds + batch.uncounted_seconds, 1e-6)
        judged = mailbox.worst_target > 0
        needed = float(self._job.end)
        if judged:
            needed = min(
                needed, mailbox.judged_samples * mailbox.worst_excess * mailbox.worst_excess
            )
        if self._event_goal and mailbox.judged_events:
            needed = min(needed, mailbox.judged_samples * self._event_goal / mailbox.judged_events)
        foreseeable = judged or not simulation.launcher.target_names
        live = LiveChunk(
            job=self._job.name,
            chunks_done=self.chunks_done + size - len(batch.unfinished),
            chunks_begun=sum(each.simulation.launches > 0 for each in batch.unfinished),
            position=self._job.chunks.index(effort.chunk),
            chunk=str(effort.chunk),
            backend=self._backend.name,
            samples=samples - self._job.begin,
            rate=rate,
            seconds_left=max(needed - samples, 0) / rate if rate and foreseeable else None,
            output=simulation.launcher.target_names[mailbox.worst_target - 1] if judged else None,
            mean=_finite(mailbox.worst_mean) if judged else None,
            half_width=_finite(mailbox.worst_half_width) if judged else None,
            error_over_target=_finite(mailbox.worst_excess) if judged else None,
            time=time.time(),
        )
        publish_live(self._folders, live)
