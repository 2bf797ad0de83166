"""Finds one model's stored chunks, and sets damaged files aside."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

import pyarrow.parquet as pq

from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.chunk import Chunk, Point
from settled.store.blobs.blobs import Blobs
from settled.store.blobs.checksums import is_intact, publish, set_aside
from settled.store.demands import can_go_on, refuse_newer_arrays, serves
from settled.store.folders import EVENTS, SEGMENTS, Folders, home_of
from settled.store.migrations import format1, formats2to4
from settled.store.migrations.first_order_stops import rejudged
from settled.store.migrations.format1_homes import usable_homes
from settled.store.migrations.unprobed_stops import is_unprobed, reopened
from settled.store.migrations.without_contrasts import earlier_rules, needs_contrasts
from settled.store.records.record import Record
from settled.store.records.segment import read_segment, write_segment
from settled.store.selection import Piecewise, Selection


class _Listed(NamedTuple):
    first: str  # with last, the least and the greatest key in the segment
    last: str
    name: str


def _segments_in(blobs: Blobs, folder: str) -> Iterator[_Listed]:
    for name in blobs.list(folder, ".parquet"):
        with suppress(ValueError):
            first, last, _ = name.removeprefix(folder).split("-", 2)
            yield _Listed(first, last, name)


def accepted_rules(declaration: Declaration, stop: StopRule) -> list[StopRule]:
    """Each rule whose stops a store takes for this one's. The first is the rule itself."""
    return [stop, *earlier_rules(declaration, stop)]


class Store:
    def __init__(
        self, folders: Folders, experiment: Experiment, stop: StopRule, *, own: bool = True
    ) -> None:
        """A store that is not our `own` is only read."""
        self.experiment, self._stop, self._own = experiment, stop, own
        self.folders, self.blobs = folders, folders.blobs
        self.home = home_of(experiment.key)  # new work goes there
        self._format1 = usable_homes(folders, experiment)
        self.homes = [self.home, *self._format1]
        self._intact: dict[str, bool] = {}
        # Keys are asked for in order, so few segments are in use at once.
        self._segment = lru_cache(maxsize=64)(self._by_key)
        self._event_file = lru_cache(maxsize=4)(pq.ParquetFile)
        self._listed = sorted(
            each for home in self.homes for each in _segments_in(self.blobs, home + SEGMENTS)
        )
        self._firsts = [entry.first for entry in self._listed]
        self._reach = list(accumulate((entry.last for entry in self._listed), max))

    @property
    def segments(self) -> list[str]:
        return [entry.name for entry in self._listed]

    def records(self, chunk: Chunk, stop: StopRule | None = None) -> list[Record]:
        """All of the chunk's whose files are intact, for the store's stop rule or for another.

        Of two that are equally long, the earlier is to be preferred.
        """
        key, stop = chunk.key, stop or self._stop
        nearby = self._listed[bisect_left(self._reach, key) : bisect_right(self._firsts, key)]
        found = [
            rejudged(self.experiment, stop, chunk.point, record)
            for entry in nearby
            if key <= entry.last
            for record in self._segment(entry.name).get(key, ())
            if not record.events
            or all(self._is_intact(self._events_name(part.file)) for part in record.events)
        ]
        return sorted(found, key=is_unprobed) if len(found) > 1 else found

    def serving(self, chunk: Chunk, stop: StopRule | None = None) -> list[Record]:
        """Those that the sweep can use."""
        return self.usable(chunk.point, stop or self._stop, self.records(chunk, stop))

    def selection(self, stop: StopRule | None = None) -> Selection:
        stop = stop or self._stop
        return (Piecewise if stop.exhaustive else Selection)(self.experiment.layout, stop)

    def finished(self, chunk: Chunk, stop: StopRule | None = None) -> list[Record]:
        """The pieces of its result. Nothing if it is unfinished."""
        return self.selection(stop).finished(self.serving(chunk, stop))

    def usable(self, point: Point, stop: StopRule, records: list[Record]) -> list[Record]:
        return [
            each
            for each in records
            if serves(self.experiment, stop, point, each)
            and not needs_contrasts(self.experiment, stop, point, each)
        ]

    def for_a_job(self, chunk: Chunk, platform: str) -> list[Record]:
        """Those that a job on this platform can keep, or go on from."""
        experiment, stop = self.experiment, self._stop
        own = (reopened(experiment, stop, r) for r in self.serving(chunk) if r.platform == platform)
        return [each for each in own if can_go_on(experiment, stop, chunk.point, each)]

    def files_of(self, record: Record) -> set[str]:
        events = {self._events_name(part.file) for part in record.events}
        return events | ({record.segment} if record.segment else set())

    def read_events(self, record: Record) -> Iterator[Any]:
        """Arrow tables, in order of sample."""
        for part in record.events:
            path = self.blobs.read(self._events_name(part.file))
            yield self._event_file(path).read_row_group(part.row_group)

    def read(self, segment: str) -> list[Record]:
        if written_by := self._format1.get(segment.rpartition(SEGMENTS)[0]):
            migration = partial(format1.migrate, written_by, self._stop)
        else:
            migration = partial(formats2to4.migrate, self.experiment.declaration)
        records = read_segment(self.blobs.read(segment), segment, migration)
        refuse_newer_arrays(self.experiment, records, self.blobs.place(segment))
        return records

    def write(self, records: list[Record]) -> str:
        """Gives the new segment's name, which begins with the least and the greatest key in it."""
        folder, keys = self.home + SEGMENTS, [record.key for record in records]
        with self.blobs.draft(folder) as draft:
            write_segment(draft, records, self.experiment.numerics)
            return publish(self.blobs, f"{folder}{min(keys)}-{max(keys)}", draft)

    def _events_name(self, file: str) -> str:
        for home in self._format1:
            if self.blobs.read(home + EVENTS + file).exists():
                return home + EVENTS + file
        return self.home + EVENTS + file

    def _is_intact(self, name: str) -> bool:
        if name not in self._intact:
            try:
                self._intact[name] = is_intact(self.blobs.read(name))
            except FileNotFoundError:
                return False  # another process has replaced a checkpoint with a later one
            if not self._intact[name]:
                place = self.blobs.place(name)
                note(
                    "damage", f"{place} is truncated or corrupt; its work has to be computed again."
                )
                if self._own:
                    set_aside(self.blobs, name)
        return self._intact[name]

    def _by_key(self, segment: str) -> dict[str, list[Record]]:
        by_key: dict[str, list[Record]] = {}
        with suppress(FileNotFoundError):
            for record in self.read(segment) if self._is_intact(segment) else ():
                by_key.setdefault(record.key, []).append(record)
        return by_key
