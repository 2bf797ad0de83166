"""Commits a job's work. Events are published first, then the segment that refers to them,
and only then is anything deleted, so a kill at any moment leaves a consistent store."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from settled.store.folders import EVENTS
from settled.store.records.event_writer import EventWriter
from settled.store.records.record import CHECKPOINT, EventPart, Record
from settled.store.store import Store

_MOST_PENDING_BYTES = 128 << 20


def _filed(parts: list[EventPart], file: str) -> list[EventPart]:
    return [EventPart(part.file or file, part.row_group) for part in parts]


def _in_file(record: Record, file: str) -> Record:
    return replace(record, events=_filed(record.events, file)) if record.events else record


class Journal:
    def __init__(self, store: Store, vet: Callable[[list[Record]], None]) -> None:
        """vet() sees records before they are written, and may refuse them."""
        self._vet = vet
        self.events = EventWriter(store.blobs, store.home + EVENTS, store.experiment.numerics)
        self.files: set[str] = set()  # those that the finished chunks need
        self._store = store
        self._finished: list[Record] = []
        self._superseded: list[str] = []
        self._pending_bytes = 0
        self._emitting: list[EventPart] | None = None
        self._unfiled: list[list[EventPart]] = []

    def add_events(self, parts: list[EventPart], batch: NDArray[Any]) -> None:
        """`parts` is one chunk's list of where its events are. It is kept up to date."""
        if parts is not self._emitting:
            self.hand_out_events()
            self._emitting = parts
        self.events.add(batch)

    def hand_out_events(self) -> None:
        """After this, each chunk's list has all the events that it has added."""
        if self._emitting is not None:
            self._emitting += self.events.take_parts()
            self._unfiled.append(self._emitting)
            self._emitting = None

    def keep(self, record: Record) -> None:
        """Notes a result that was in the store already."""
        self.files |= self._store.files_of(record)

    def finish(self, record: Record, previous: Record | None) -> None:
        """Takes a finished chunk, for the next commit."""
        self._finished.append(record)
        self._supersede(previous)
        self._pending_bytes += record.state.nbytes
        if self._pending_bytes > _MOST_PENDING_BYTES:
            self.commit()

    def checkpoint(self, record: Record, previous: Record | None) -> Record:
        """Commits a running chunk, in a segment of its own that a later one replaces."""
        record = _in_file(record, self.commit())
        record = replace(record, segment=self._write([record]))
        if previous and previous.segment != record.segment:
            self._supersede(previous)
        self._delete_superseded()
        return record

    def commit(self) -> str:
        """Commits the finished chunks. Returns the name of the new events file, if any."""
        self.hand_out_events()
        file = self.events.publish()
        while self._unfiled:
            parts = self._unfiled.pop()
            parts[:] = _filed(parts, file)
        if self._finished:
            records = [_in_file(record, file) for record in self._finished]
            self.files.add(self._write(records))
            for record in records:
                self.keep(record)
            self._finished, self._pending_bytes = [], 0
        self._delete_superseded()
        return file

    def _write(self, records: list[Record]) -> str:
        self._vet(records)
        return self._store.write(records)

    def _supersede(self, record: Record | None) -> None:
        # A finished result stays, so that going back to its stop rule costs nothing.
        if record and record.status == CHECKPOINT and record.segment:
            self._superseded.append(record.segment)

    def _delete_superseded(self) -> None:
        while self._superseded:
            self._store.blobs.delete(self._superseded.pop())
