"""Timing, and running a chunk the way a warm worker does."""

import gc
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from settled.engines.native.backends.backend import Backend
from settled.engines.native.engine import NativeEngine
from settled.results.tables.chunk_result import ChunkResult
from settled.running.jobs.study_runner import StudyRunner
from settled.store.folders import Folders
from settled.store.records.record import Record
from settled.store.store import Store
from settled.studies.resolved import resolve

HERE = Path(__file__).parent

os.environ["SETTLED_ENGINE"] = "compiled"  # so that CPython is never timed by accident

# A tolerance that is never met keeps every check and every statistic at work.
UNREACHABLE = {"rtol": 1e-12}


@dataclass(frozen=True)
class Spread:
    values: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    def __str__(self) -> str:
        half_range = (max(self.values) - min(self.values)) / 2 / self.median
        return f"{self.median:.3g} ±{half_range:.1%}"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()  # or a collection of what the peers imported lands in some run
    started = time.perf_counter()
    answer = work()
    return time.perf_counter() - started, answer


def model(name: str) -> str:
    return str(HERE / "models" / name)


def shared_model(name: str) -> str:
    """One that the tests use too."""
    return str(HERE.parent / "tests/models" / name)


def _in_memory(record: Record) -> Record:
    return replace(record, state=record.state.loaded())


def run_chunks(backend: Backend, config: dict[str, Any]) -> tuple[float, list[ChunkResult]]:
    """The seconds until one job's work is committed to a new store, and its chunks' sums."""
    sweep = resolve(config)
    with tempfile.TemporaryDirectory() as scratch:
        folders, (job,) = Folders(Path(scratch)), sweep.jobs()
        backend.kernel(sweep.experiment, sweep.points[0])
        seconds, failures = timed(
            StudyRunner(
                folders, sweep.study, sweep.config.execution, job, NativeEngine(backend)
            ).run
        )
        if failures:
            raise RuntimeError(failures[0])
        experiment, stop = sweep.experiment, sweep.stop
        store = Store(folders, experiment, stop)
        found = {chunk.key: list(map(_in_memory, store.finished(chunk))) for chunk in job.chunks}
        return seconds, [
            ChunkResult(store, stop, chunk, found[chunk.key]) for chunk in sweep.chunks
        ]


def run_job(backend: Backend, config: dict[str, Any]) -> tuple[float, ChunkResult]:
    seconds, results = run_chunks(backend, config)
    return seconds, results[0]


def compare(backend: Backend, configs: list[dict[str, Any]], repeats: int) -> list[Spread]:
    """Seconds for each config. They take turns, so that a drifting clock rate treats all alike."""
    run_job(backend, configs[0])  # the first job of a process also pays for imports
    rounds = [[run_job(backend, config)[0] for config in configs] for _ in range(repeats)]
    return [Spread(list(times)) for times in zip(*rounds, strict=True)]
