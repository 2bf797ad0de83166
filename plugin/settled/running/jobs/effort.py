"""One try at taking a chunk to its stop, and what the store is to keep of it."""

import socket
import time

from settled.engines.native.launching.simulation import Bins, Simulation
from settled.spec.points.chunk import Chunk
from settled.stats.state import State
from settled.store.records.record import Attempt, EventPart, Record


class Effort:
    def __init__(self, chunk: Chunk, simulation: Simulation, start: Record | None) -> None:
        self.chunk, self.simulation = chunk, simulation
        self.previous = start  # its latest record
        self.new_events: list[EventPart] = []
        self.first_sample, self.seconds = simulation.samples, 0.0
        self._earlier = start.attempts if start else []
        self._started = time.time()

    @property
    def has_news(self) -> bool:
        recorded = self.previous.state.samples if self.previous else self.first_sample
        return self.simulation.samples > recorded

    def record(self, state: State, bins: Bins, stop_key: str, status: str) -> Record:
        launcher = self.simulation.launcher
        backend, experiment = launcher.backend, launcher.experiment
        attempt = Attempt(
            self._started,
            socket.gethostname(),
            backend.name,
            backend.device,
            backend.toolchain,
            self.first_sample,
            state.samples - self.first_sample,
            self.simulation.launches,
            self.seconds,
        )
        events = [*(self.previous.events if self.previous else ()), *self.new_events]
        self.new_events = []
        return Record(
            self.chunk.key,
            backend.platform(experiment),
            stop_key,
            status,
            experiment.declaration.budget,
            state,
            lambda: bins,
            events,
            [*self._earlier, attempt],
        )
