"""Finds one model's stored chunks, and sets damaged files aside."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from settled.notes import note
from settled.store.files import is_intact
from settled.store.folders import Folders
from settled.store.record import Record
from settled.store.segment import read_segment

DAMAGED_SUFFIX = ".damaged"


class Store:
    def __init__(self, folders: Folders, model_key: str, *, own: bool = True) -> None:
        """A store that is not our `own` is only read."""
        self.segments = folders.models / model_key / "segments"
        self.events = folders.models / model_key / "events"
        self._own = own
        self._checked: dict[Path, bool] = {}
        # Keys are asked for in order, so few segments are in use at once.
        self._segment = lru_cache(maxsize=64)(self._read)
        self._event_file = lru_cache(maxsize=4)(pq.ParquetFile)
        self.refresh()

    def refresh(self) -> None:
        names = [path.name for path in self.segments.iterdir()] if self.segments.is_dir() else []
        self._names = sorted(
            name for name in names if name.endswith(".parquet") and name.count("-") == 2
        )
        self._firsts = np.array([name.split("-")[0].encode() for name in self._names], "S40")
        self._lasts = np.array([name.split("-")[1].encode() for name in self._names], "S40")

    def records(self, key: str) -> list[Record]:
        """Every stored state of the chunk whose files are all intact."""
        holding = np.flatnonzero((self._firsts <= key.encode()) & (self._lasts >= key.encode()))
        return [
            record
            for index in holding
            for record in self._segment(self._names[index]).get(key, ())
            if all(self.check(self.events / part.file) for part in record.events)
        ]

    def files_of(self, record: Record) -> set[Path]:
        return {self.events / part.file for part in record.events} | (
            {record.segment} if record.segment else set()
        )

    def read_events(self, record: Record) -> Iterator[Any]:
        """Arrow tables, in order of sample."""
        for part in record.events:
            yield self._event_file(self.events / part.file).read_row_group(part.row_group)

    def check(self, path: Path) -> bool:
        if path not in self._checked:
            try:
                self._checked[path] = is_intact(path)
            except FileNotFoundError:
                return False  # another process has replaced a checkpoint with a later one
            if not self._checked[path]:
                note(
                    "damage", f"{path} is truncated or corrupt; its work has to be computed again."
                )
                if self._own:
                    with suppress(OSError):
                        path.replace(path.with_suffix(DAMAGED_SUFFIX))
        return self._checked[path]

    def trust(self, path: Path) -> None:
        """For a file that this process has just written."""
        self._checked[path] = True

    def _read(self, name: str) -> dict[str, list[Record]]:
        by_key: dict[str, list[Record]] = {}
        with suppress(FileNotFoundError):
            for record in (
                read_segment(self.segments / name) if self.check(self.segments / name) else ()
            ):
                by_key.setdefault(record.key, []).append(record)
        return by_key
