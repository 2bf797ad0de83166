"""How far a sweep has come, from the files that its jobs write."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from settled.bookkeeping.live import LiveChunk, read_live
from settled.bookkeeping.plan_file import open_plan
from settled.bookkeeping.receipts import read_receipt
from settled.report.numbers import count, duration, with_error
from settled.report.text_table import TextTable
from settled.store.folders import Folders


@dataclass(frozen=True)
class Snapshot:
    done: int
    total: int
    running: list[LiveChunk]

    @property
    def headline(self) -> str:
        return f"{self.done:,} of {self.total:,} chunks done, {len(self.running)} running"

    @property
    def activity(self) -> str:
        """The headline, during a run."""
        sampled = f"{self.total:,} chunks done; writing the tables and the report"
        return self.headline if self.done < self.total else sampled

    def table(self, most_rows: int) -> TextTable:
        header = [
            "chunk",
            "samples",
            "per second",
            "provisional estimate",
            "error / target",
            "time left",
        ]
        rows = [
            [
                live.chunk,
                count(live.samples),
                count(live.rate),
                ""
                if live.mean is None
                else f"{live.output} = {with_error(live.mean, live.half_width)}",
                "?" if live.error_over_target is None else f"{live.error_over_target:.3g}",
                duration(live.seconds_left),
            ]
            for live in self.running[:most_rows]
        ]
        return TextTable(header, rows, len(self.running) - len(rows))


class Watcher:
    def __init__(self, folders: Folders, plan: Path) -> None:
        self._folders = folders
        self._plan = open_plan(plan)
        self._sizes: dict[str, int] = self._plan.read("jobs")
        self._varying: list[str] = self._plan.read("varying")
        self._done: set[str] = set()

    def look(self) -> Snapshot:
        with suppress(FileNotFoundError):
            present = {name.removesuffix(".json") for name in os.listdir(self._folders.receipts)}  # noqa: PTH208
            self._done |= {
                job
                for job in (present & self._sizes.keys()) - self._done
                if (receipt := read_receipt(self._folders, job)) and not receipt.failures
            }
        running = [
            live
            for live in read_live(self._folders)
            if live.job in self._sizes and live.job not in self._done
        ]
        done = sum(self._sizes[job] for job in self._done) + sum(
            live.chunks_done for live in running
        )
        return Snapshot(
            done,
            sum(self._sizes.values()),
            [replace(live, chunk=self._name(live)) for live in running],
        )

    def _name(self, live: LiveChunk) -> str:
        from settled.plan.jobs import Job  # slow to import, and a short run never needs it

        job = Job.from_json(live.job, self._plan.read(live.job))
        chunk = job.chunks[live.chunks_done]
        point = chunk.point.label or chunk.point.describe(self._varying)
        return ", ".join(
            filter(None, [point, f"seed {chunk.seed}", f"from {job.begin:,}" if job.begin else ""])
        )
