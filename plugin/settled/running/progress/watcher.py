"""How far a sweep has come, from the files that its jobs write."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from settled.errors import counted
from settled.results.text.numbers import count, duration, with_error
from settled.results.text.text_table import TextTable
from settled.store.bookkeeping.live import LiveChunk, read_live
from settled.store.bookkeeping.plan_file import open_plan
from settled.store.bookkeeping.receipts import read_receipt
from settled.store.folders import Folders

if TYPE_CHECKING:
    from settled.plan.jobs import Job
    from settled.spec.points.chunk import Chunk


@dataclass(frozen=True)
class Snapshot:
    done: int
    total: int
    running: list[LiveChunk]

    @property
    def headline(self) -> str:
        running = sum(max(live.chunks_begun, 1) for live in self.running)
        return f"{self.done:,} of {counted(self.total, 'chunk')} done, {running} running"

    @property
    def activity(self) -> str:
        """The headline, during a run."""
        sampled = f"{counted(self.total, 'chunk')} done; writing the tables and the report"
        return self.headline if self.done < self.total else sampled

    @property
    def warnings(self) -> list[str]:
        return [text for live in self.running for text in live.warnings]

    def table(self, most_rows: int) -> TextTable:
        columns: dict[str, Callable[[LiveChunk], str]] = {
            "chunk": lambda live: live.chunk,
            "samples": lambda live: count(live.samples),
            "per second": lambda live: count(live.rate),
        }
        counting = any(live.counts for live in self.running)
        if counting:
            columns["count"] = _counts
        if not counting or any(live.output for live in self.running):
            columns |= {"provisional estimate": _estimate, "error / target": _excess}
        columns["time left"] = lambda live: duration(live.seconds_left)
        rows = [[text(live) for text in columns.values()] for live in self.running[:most_rows]]
        return TextTable(list(columns), rows, len(self.running) - len(rows))


def _counts(live: LiveChunk) -> str:
    return ", ".join(f"{found:,} of {wanted:,} {name}" for name, found, wanted in live.counts)


def _estimate(live: LiveChunk) -> str:
    return "" if live.mean is None else f"{live.output} = {with_error(live.mean, live.half_width)}"


def _excess(live: LiveChunk) -> str:
    return "?" if live.error_over_target is None else f"{live.error_over_target:.3g}"


class Watcher:
    def __init__(self, folders: Folders, plan: Path) -> None:
        self._folders = folders
        self._plan = open_plan(plan)
        self._sizes: dict[str, int] = self._plan.read("jobs")
        self._varying: list[str] = self._plan.read("varying")
        self._done: set[str] = set()
        self._partly_done: dict[str, int] = {}  # chunks, of the other jobs

    def count_stored(self, is_finished: Callable[["Chunk"], object]) -> None:
        """Takes in the finished chunks of packs that were interrupted, or in which one failed."""
        self.look()
        for job in self._sizes.keys() - self._done:
            if self._sizes[job] > 1:
                self._partly_done[job] = sum(1 for c in self._job(job).chunks if is_finished(c))

    def look(self) -> Snapshot:
        with suppress(FileNotFoundError):
            present = {name.removesuffix(".json") for name in os.listdir(self._folders.receipts)}  # noqa: PTH208
            self._done |= {
                job
                for job in (present & self._sizes.keys()) - self._done
                if (receipt := read_receipt(self._folders, job)) and not receipt.failures
            }
        undone = self._sizes.keys() - self._done
        running = [live for live in read_live(self._folders) if live.job in undone]
        for live in running:
            self._partly_done[live.job] = max(live.chunks_done, self._partly_done.get(live.job, 0))
        done = sum(
            size if job in self._done else self._partly_done.get(job, 0)
            for job, size in self._sizes.items()
        )
        named = [replace(live, chunk=self._name(live)) for live in running]
        return Snapshot(done, sum(self._sizes.values()), named)

    def _job(self, name: str) -> "Job":
        from settled.plan.jobs import Job  # slow to import, and a short run never needs it

        return Job.from_json(name, self._plan.read(name))

    def _name(self, live: LiveChunk) -> str:
        job = self._job(live.job)
        chunk = job.chunks[live.position % len(job.chunks)]  # a study's step may have more points
        point = chunk.point.label or chunk.point.describe(self._varying)
        part = f"from {job.begin:,}" if job.begin else ""
        return ", ".join(filter(None, [point, live.trying, f"seed {chunk.seed}", part]))
