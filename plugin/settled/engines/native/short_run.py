"""Runs a chunk for a short while, and stores nothing."""

import hashlib
import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from settled.engines.engine import Order, Snapshot
from settled.engines.native.backends.backend import Backend
from settled.engines.native.chains import simulation_class
from settled.engines.native.launching.batch import NativeBatch
from settled.engines.native.launching.launcher import Launcher
from settled.errors import ChunkError, SettledError
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.stats.state import State
from settled.stats.statistic import Sums

_MOST_EVENTS = 1 << 22


class ShortRun(NamedTuple):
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
    order = Order(chunk, range(min(samples, stop.end)))
    try:
        launcher = Launcher(backend, experiment, stop, [chunk], execution or Execution())
    except ChunkError as error:
        raise SettledError(f"the chunk {chunk} failed: {error}") from None
    batch, started = NativeBatch(launcher, [order], simulation_class(experiment)), time.monotonic()

    def late() -> bool:
        (progress,) = batch.progress()
        is_over = time.monotonic() - started > seconds or progress.events > _MOST_EVENTS
        return is_over and progress.samples > 0

    ((_, outcome),) = batch.advance(late, lambda _, new: events.append(new))
    if not isinstance(outcome, Snapshot):
        raise SettledError(f"the chunk {chunk} failed: {outcome}")
    state = outcome.state
    digest = hashlib.sha256(state.probe_hash.to_bytes(8))
    sums = Sums.read(experiment.statistics, launcher.shape, state)
    imprint = sums.imprint(experiment.statistics, state)
    digest.update(f"{imprint.sums_hash} {imprint.bins_hash}".encode())
    if events:
        records = np.concatenate(events)
        records = records[np.argsort(records["sample"], kind="stable")]
        for name in records.dtype.names or ():
            digest.update(np.nan_to_num(records[name]).tobytes())
    return ShortRun(state, outcome.status != "running", outcome.seconds, digest.hexdigest())
