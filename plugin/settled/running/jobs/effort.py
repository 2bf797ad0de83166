"""One try at taking a chunk to its stop, and what the store is to keep of it."""

import socket
import time
from typing import Any

from numpy.typing import NDArray

from settled.engines.engine import Assignment, Engine, Order, Snapshot
from settled.store.journal import Journal
from settled.store.records.record import CHECKPOINT, Attempt, EventPart, Record


class Effort:
    def __init__(
        self, engine: Engine, work: Assignment, journal: Journal, order: Order, start: Record | None
    ) -> None:
        self._engine, self._work, self._journal = engine, work, journal
        self._key, self._previous = order.chunk.key, start  # its latest record
        self._first_sample = start.state.samples if start else order.span.start
        # An earlier part of a search ends at its own boundary, not by the sweep's rule.
        self._stop_key = work.stop.key if order.span.stop == work.stop.end else "part"
        self._earlier, self._started = start.attempts if start else [], time.time()
        self._new_events: list[EventPart] = []

    def add_events(self, events: NDArray[Any]) -> None:
        self._journal.add_events(self._new_events, events)

    def keep(self, snapshot: Snapshot) -> None:
        engine, experiment, journal = self._engine, self._work.experiment, self._journal
        attempt = Attempt(
            self._started,
            socket.gethostname(),
            engine.backend,
            engine.device,
            engine.toolchain,
            self._first_sample,
            snapshot.state.samples - self._first_sample,
            snapshot.launches,
            snapshot.seconds,
        )
        journal.hand_out_events()
        events = [*(self._previous.events if self._previous else ()), *self._new_events]
        self._new_events = []
        is_running = snapshot.status == "running"
        record = Record(
            self._key,
            engine.platform(experiment),
            "" if is_running else self._stop_key,
            CHECKPOINT if is_running else snapshot.status,
            experiment.declaration.budget,
            snapshot.state,
            events,
            [*self._earlier, attempt],
        )
        if is_running:
            self._previous = journal.checkpoint(record, self._previous)
        else:
            journal.finish(record, self._previous)
