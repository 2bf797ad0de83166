"""settled check, for a function that CPython runs."""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from settled.checks.checker import checker_of
from settled.cli.cost import SECONDS_A_POINT, chunks_to_try, tell_cost
from settled.engines.cpython.engine import CPythonEngine
from settled.engines.engine import Assignment, Order, Sampler, Snapshot
from settled.errors import ChunkError, SettledError
from settled.notes import note
from settled.spec.declaration.shape import Shape
from settled.spec.points.chunk import Chunk
from settled.stats.state import State
from settled.store.bookkeeping.conditions import Conditions
from settled.store.folders import Folders
from settled.studies.resolved import Sweep

_FEWEST_SAMPLES = 3  # for a spread, and for a time that leaves out the imports
_MOST_LISTED = 12


class _Pilot(NamedTuple):
    state: State
    finished: bool
    seconds: float


def _run_briefly(sampler: Sampler, chunk: Chunk, end: int) -> _Pilot:
    batch, started = sampler.begin([Order(chunk, range(end))]), time.monotonic()
    warm: list[tuple[int, float]] = []  # the samples and the time, when the first had come

    def is_late() -> bool:
        samples = sum(each.samples for each in batch.progress())
        if samples and not warm:
            warm.append((samples, time.monotonic()))
        return samples >= _FEWEST_SAMPLES and time.monotonic() - warm[0][1] > SECONDS_A_POINT

    *_, (_, outcome) = batch.advance(is_late, lambda *_: None)
    if isinstance(outcome, ChunkError):
        raise SettledError(f"the chunk {chunk} failed: {outcome.message}", outcome.remedy)
    assert isinstance(outcome, Snapshot)
    samples, (before, since) = outcome.state.samples, warm[0] if warm else (0, started)
    pace = (time.monotonic() - since) / max(samples - before, 1)
    return _Pilot(outcome.state, outcome.status != "running", pace * samples)


def _outputs(shape: Shape) -> str:
    declaration, found = shape.declaration, []
    for name in declaration.own_outputs:
        length = f"[{shape.length_of(name)}]" * len(declaration.outputs[name].shape)
        found.append(f"{name} ({declaration.outputs[name].type}{length})")
    more = f" and {len(found) - _MOST_LISTED:,} more" * (len(found) > _MOST_LISTED)
    return ", ".join(found[:_MOST_LISTED]) + more if found else "none"


def _brief(seconds: float) -> str:
    unit, length = ("s", 1.0) if seconds >= 1 else ("ms", 1e-3) if seconds >= 1e-3 else ("µs", 1e-6)
    return f"{float(f'{seconds / length:.2g}'):g} {unit}"


def check_cpython(sweep: Sweep) -> None:
    checker_of(sweep).check_code()
    experiment, chunks, engine = sweep.experiment, chunks_to_try(sweep), CPythonEngine(threads=1)
    print("model: runs in CPython")
    print(f"outputs: {_outputs(experiment.shape(chunks[0].point))}")
    if fields := experiment.declaration.event:
        print(f"events: {', '.join(f'{name} ({kind})' for name, kind in fields.items())}")
    given = experiment, sweep.stop, sweep.config.execution, chunks
    with tempfile.TemporaryDirectory(prefix="settled-check-") as scratch:
        conditions, warn = Conditions(Folders(Path(scratch)).blobs, ""), partial(note, "warning")
        try:
            sampler = engine.take_up(Assignment(*given, (), lambda: False, warn, conditions))
            pilots = [_run_briefly(sampler, chunk, sweep.stop.end) for chunk in chunks]
        finally:
            engine.release()
    paces = sorted(pilot.seconds / pilot.state.samples for pilot in pilots)
    print(f"a sample takes: {' to '.join(dict.fromkeys(map(_brief, (paces[0], paces[-1]))))}")
    if sweep.study.unknown_cost:
        print(f"estimate: none; {sweep.study.unknown_cost}")
    else:
        tell_cost(sweep, chunks, pilots, "one core")
