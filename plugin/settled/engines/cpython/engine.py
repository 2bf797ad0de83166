"""The interface's classes."""

import platform
from collections.abc import Iterator
from typing import Self

from settled.engines.cpython.batch import CPythonBatch
from settled.engines.cpython.chunk_run import ChunkRun
from settled.engines.cpython.crew import Crew
from settled.engines.cpython.stalls import StallWatch
from settled.engines.engine import Assignment, Batch, Engine, Order, Sampler
from settled.frontends.python.interpreted.model import interpreted
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk

_SIDE_BY_SIDE = 64


class CPythonSampler(Sampler):
    def __init__(self, crew: Crew, cores: int, work: Assignment) -> None:
        self._crew, self._cores, self._work = crew, cores, work
        self._stalls = StallWatch(work)

    def groups(self) -> Iterator[list[Chunk]]:
        chunks = self._work.chunks
        return (chunks[at : at + _SIDE_BY_SIDE] for at in range(0, len(chunks), _SIDE_BY_SIDE))

    def begin(self, orders: list[Order]) -> Batch:
        runs = [ChunkRun(self._work, order) for order in orders]
        return CPythonBatch(self._crew, self._cores, self._stalls, runs)


class CPythonEngine(Engine):
    backend = "python"
    device = platform.machine()
    toolchain = code_key = f"{platform.python_implementation()} {platform.python_version()}"

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._crews: dict[str, Crew] = {}  # at most one, by its experiment's key

    @classmethod
    def open(cls, backend: str, threads: int) -> Self:
        return cls(threads)

    def take_up(self, assignment: Assignment) -> Sampler:
        experiment = assignment.experiment
        if experiment.key not in self._crews:
            self.release()
            load = interpreted(experiment.model).load(experiment.arrays)
            self._crews[experiment.key] = Crew(load)
        return CPythonSampler(self._crews[experiment.key], self.threads, assignment)

    def probe_hash(self, experiment: Experiment, chunk: Chunk, samples: int) -> int:
        raise NotImplementedError

    def is_in_model(self) -> bool:
        return False  # only its callers ever are

    def release(self) -> None:
        while self._crews:
            self._crews.popitem()[1].close()
