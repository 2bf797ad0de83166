"""Finds one model's stored chunks, and sets damaged files aside."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from settled.notes import note
from settled.plan.chunk import Chunk
from settled.plan.setup import Setup
from settled.store import format1
from settled.store.demands import serves
from settled.store.files import is_intact
from settled.store.folders import Folders
from settled.store.record import Record
from settled.store.segment import read_segment, write_segment

DAMAGED_SUFFIX = ".damaged"


class Store:
    def __init__(self, folders: Folders, setup: Setup, *, own: bool = True) -> None:
        """A store that is not our `own` is only read."""
        self.setup, self._own = setup, own
        self._format1 = format1.usable_folders(folders, setup)
        self.homes = [folders.models / setup.key, *self._format1]  # new work goes to the first
        self.events = self.homes[0] / "events"
        self._intact: dict[Path, bool] = {}
        # Keys are asked for in order, so few segments are in use at once.
        self._segment = lru_cache(maxsize=64)(self._by_key)
        self._event_file = lru_cache(maxsize=4)(pq.ParquetFile)
        self.segments = sorted(
            path for home in self.homes for path in home.glob("segments/*-*-*.parquet")
        )
        spans = np.array([path.name.split("-")[:2] for path in self.segments], "S40")
        self._firsts, self._lasts = spans.reshape(-1, 2).T

    def records(self, key: str) -> list[Record]:
        """Every stored state of the chunk whose files are all intact."""
        holding = np.flatnonzero((self._firsts <= key.encode()) & (self._lasts >= key.encode()))
        return [
            record
            for index in holding
            for record in self._segment(self.segments[index]).get(key, ())
            if all(self._is_intact(self._event_path(part.file)) for part in record.events)
        ]

    def serving(self, chunk: Chunk) -> list[Record]:
        """Those of its records that this setup can use."""
        return [r for r in self.records(chunk.key) if serves(self.setup, chunk.point, r)]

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
            segment, partial(format1.decode, written_by=written_by, setup=self.setup)
        )

    def write(self, records: list[Record]) -> Path:
        return write_segment(self.homes[0] / "segments", records, self.setup.numerics)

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

    def _by_key(self, segment: Path) -> dict[str, list[Record]]:
        by_key: dict[str, list[Record]] = {}
        with suppress(FileNotFoundError):
            for record in self.read(segment) if self._is_intact(segment) else ():
                by_key.setdefault(record.key, []).append(record)
        return by_key
