"""Finds one model's stored chunks, and sets damaged files aside."""

import fnmatch
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Chunk
from settled.store.demands import usable
from settled.store.files import is_intact
from settled.store.folders import Folders
from settled.store.migrations import format1
from settled.store.records.record import Record
from settled.store.records.segment import read_segment, write_segment

DAMAGED_SUFFIX = ".damaged"


class _Entry(NamedTuple):
    first: str  # with last, the least and the greatest key in a segment
    last: str
    name: str
    folder: Path


def _list(folder: Path) -> Iterator[_Entry]:
    """Every job lists all segments, so this makes no paths."""
    with suppress(OSError):
        for name in fnmatch.filter(os.listdir(folder), "*-*-*.parquet"):  # noqa: PTH208
            first, last, _ = name.split("-", 2)
            yield _Entry(first, last, name, folder)


class Store:
    def __init__(
        self, folders: Folders, experiment: Experiment, stop: StopRule, *, own: bool = True
    ) -> None:
        """A store that is not our `own` is only read."""
        self.experiment, self._stop, self._own = experiment, stop, own
        self._format1 = format1.usable_folders(folders, experiment)
        self.homes = [folders.models / experiment.key, *self._format1]  # new work goes to the first
        self.events = self.homes[0] / "events"
        self._intact: dict[Path, bool] = {}
        # Keys are asked for in order, so few segments are in use at once.
        self._segment = lru_cache(maxsize=64)(self._by_key)
        self._event_file = lru_cache(maxsize=4)(pq.ParquetFile)
        self._listed = sorted(entry for home in self.homes for entry in _list(home / "segments"))
        self._firsts = [entry.first for entry in self._listed]
        self._reach = list(accumulate((entry.last for entry in self._listed), max))

    @property
    def segments(self) -> list[Path]:
        return [entry.folder / entry.name for entry in self._listed]

    def records(self, key: str) -> list[Record]:
        """Every stored state of the chunk whose files are all intact."""
        nearby = self._listed[bisect_left(self._reach, key) : bisect_right(self._firsts, key)]
        return [
            record
            for entry in nearby
            if key <= entry.last
            for record in self._segment(entry).get(key, ())
            if not record.events
            or all(self._is_intact(self._event_path(part.file)) for part in record.events)
        ]

    def serving(self, chunk: Chunk, stop: StopRule | None = None) -> list[Record]:
        """Those of its records that can be used under the store's stop rule, or under another."""
        return usable(self.experiment, stop or self._stop, chunk.point, self.records(chunk.key))

    def files_of(self, record: Record) -> set[Path]:
        events = {self._event_path(part.file) for part in record.events}
        return events | ({record.segment} if record.segment else set())

    def read_events(self, record: Record) -> Iterator[Any]:
        """Arrow tables, in order of sample."""
        for part in record.events:
            yield self._event_file(self._event_path(part.file)).read_row_group(part.row_group)

    def read(self, segment: Path) -> list[Record]:
        written_by = self._format1.get(segment.parents[1])
        if written_by is None:
            return read_segment(segment)
        return read_segment(
            segment, partial(format1.decode, written_by=written_by, stop=self._stop)
        )

    def write(self, records: list[Record]) -> Path:
        return write_segment(self.homes[0] / "segments", records, self.experiment.numerics)

    def _event_path(self, name: str) -> Path:
        older = (home / "events" / name for home in self._format1)
        return next(filter(Path.exists, older), None) or self.events / name

    def _is_intact(self, path: Path) -> bool:
        if path not in self._intact:
            try:
                self._intact[path] = is_intact(path)
            except FileNotFoundError:
                return False  # another process has replaced a checkpoint with a later one
            if not self._intact[path]:
                note(
                    "damage", f"{path} is truncated or corrupt; its work has to be computed again."
                )
                if self._own:
                    with suppress(OSError):
                        path.replace(path.with_suffix(DAMAGED_SUFFIX))
        return self._intact[path]

    def _by_key(self, entry: _Entry) -> dict[str, list[Record]]:
        segment = entry.folder / entry.name
        by_key: dict[str, list[Record]] = {}
        with suppress(FileNotFoundError):
            for record in self.read(segment) if self._is_intact(segment) else ():
                by_key.setdefault(record.key, []).append(record)
        return by_key
