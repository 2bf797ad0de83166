"""Runs a chunk for a short while, and stores nothing."""

import hashlib
import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native.abi import Status
from settled.engines.native.backends.backend import Backend
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.sharing import Sharing
from settled.engines.native.launching.simulation import Simulation, snapshots
from settled.engines.native.launching.stalls import StallWatch
from settled.errors import ChunkError, SettledError
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.spec.config.schema import Execution, Stop
from settled.spec.points.chunk import Chunk
from settled.stats.state import State


@dataclass(frozen=True)
class ShortRun:
    state: State
    finished: bool
    seconds: float
    bits: str  # a hash of the sums, the tallies and the events


def run_briefly(
    backend: Backend,
    experiment: Experiment,
    stop: StopRule,
    chunk: Chunk,
    samples: int,
    seconds: float,
    execution: Execution | None = None,
) -> ShortRun:
    """Stops at the chunk's own rule, after this many samples, or after about this long."""
    events: list[NDArray[Any]] = []
    try:
        simulation = Simulation(
            Launcher(backend, experiment, stop, [chunk], execution or Execution()),
            0,
            range(min(samples, stop.end)),
        )
        started, stalls = time.monotonic(), StallWatch(partial(note, "warning"))

        def late() -> bool:
            stalls.look({simulation: chunk})
            return time.monotonic() - started > seconds or simulation.events > 1 << 22

        while True:
            Sharing().launch([simulation], late)
            if (status := simulation.conclude(events.append)) != Status.running or late():
                break
    except ChunkError as error:
        raise SettledError(f"the chunk {chunk} failed: {error}") from None
    elapsed = time.monotonic() - started
    ((state, bins),) = snapshots([simulation])
    digest = hashlib.sha256(state.probe_hash.to_bytes(8))
    for array in (state.totals.components, state.totals.products, state.weighted_bins, bins):
        digest.update(array.tobytes())
    if state.replicates:
        digest.update(state.replicates.sums.tobytes())
    for counts in state.tails.values():
        digest.update(counts.digest.encode())
    if events:
        records = np.concatenate(events)
        records = records[np.argsort(records["sample"], kind="stable")]
        for name in records.dtype.names or ():
            digest.update(np.nan_to_num(records[name]).tobytes())
    return ShortRun(state, status != Status.running, elapsed, digest.hexdigest())


def probe_hash(backend: Backend, experiment: Experiment, chunk: Chunk, samples: int) -> int:
    """Of the chunk's first samples, as a stored state has it."""
    stop = stop_rule_for(Stop(), experiment)
    simulation = Simulation(
        Launcher(backend, experiment, stop, [chunk], Execution()), 0, range(samples)
    )
    Sharing().launch([simulation], lambda: False)
    simulation.conclude(lambda _: None)
    return int(simulation.progress.probe_hash)
