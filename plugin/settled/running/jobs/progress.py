"""Publishes what the engine tells of a running batch."""

import math
import time

from settled.engines.engine import Batch
from settled.plan.jobs import Job
from settled.running.jobs.outlook import Outlook
from settled.store.bookkeeping.live import LiveChunk, publish_live
from settled.store.folders import Folders

_INTERVAL_SECONDS = 0.5


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


class ProgressReporter:
    def __init__(self, folders: Folders, job: Job, backend: str, outlook: Outlook) -> None:
        self._folders, self._job, self._backend, self._outlook = folders, job, backend, outlook
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._batch: Batch | None = None
        self._chunks_taken = 0

    def follow(self, batch: Batch, chunks_taken: int) -> None:
        """With the batch's own, the job has taken up this many chunks."""
        self._batch, self._chunks_taken = batch, chunks_taken

    def report(self) -> None:
        """Of the first chunk that is still running."""
        if time.monotonic() < self._due or not (running := self._batch and self._batch.progress()):
            return
        self._due = time.monotonic() + _INTERVAL_SECONDS
        self._outlook.warn_early(running)
        first, job = running[0], self._job
        worst = first.last_rung.worst
        live = LiveChunk(
            job=job.name,
            chunks_done=0 if job.trying else self._chunks_taken - len(running),
            chunks_begun=sum(each.has_begun for each in running),
            position=job.chunks.index(first.chunk),
            chunk=str(first.chunk),
            backend=self._backend,
            samples=first.samples - job.begin,
            rate=first.rate,
            seconds_left=self._outlook.seconds_left(first),
            output=worst.label if worst else None,
            mean=_finite(worst.mean) if worst else None,
            half_width=_finite(worst.half_width) if worst else None,
            error_over_target=_finite(worst.excess) if worst else None,
            time=time.time(),
            warnings=list(self._outlook.warnings.values()),
            trying=first.chunk.point.describe(job.trying),
            counts=self._outlook.counts_so_far(first),
        )
        publish_live(self._folders, live)
