"""The interface's classes."""

import platform
from collections.abc import Iterator
from contextlib import closing
from typing import Self

from settled.calls.chains import MOST_CHUNKS
from settled.engines.cpython.batch import CPythonBatch
from settled.engines.cpython.chain_run import ChainRun
from settled.engines.cpython.chunk_run import ChunkRun
from settled.engines.cpython.crew import Crew
from settled.engines.cpython.probes import Probe
from settled.engines.cpython.redrawing import Redrawing
from settled.engines.cpython.stalls import StallWatch
from settled.engines.cpython.vetting import Vetting
from settled.engines.engine import Assignment, Batch, Engine, Order, Sampler
from settled.frontends.python.interpreted.model import interpreted
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Chunk

_SIDE_BY_SIDE = 64


class CPythonSampler(Sampler):
    def __init__(self, crew: Crew, cores: int, work: Assignment, vetting: Vetting) -> None:
        self._crew, self._cores, self._work = crew, cores, work
        self._stalls, self._vetting = StallWatch(work), vetting
        self._chains = work.experiment.layout.replicates

    def groups(self) -> Iterator[list[Chunk]]:
        chunks, size = self._work.chunks, _SIDE_BY_SIDE
        if self._chains:  # enough for every core, and no more than a caller keeps alive
            size = max(MOST_CHUNKS, -(-self._cores // self._chains))
        return (chunks[at : at + size] for at in range(0, len(chunks), size))

    def begin(self, orders: list[Order]) -> Batch:
        work, cores = self._work, self._cores
        runs = [
            ChainRun(work, order, place, cores) if self._chains else ChunkRun(work, order)
            for place, order in enumerate(orders)
        ]
        return CPythonBatch(self._crew, cores, self._stalls, self._vetting, runs)


class CPythonEngine(Engine):
    backend = "python"
    device = platform.machine()
    toolchain = code_key = f"{platform.python_implementation()} {platform.python_version()}"

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._crews: dict[tuple[str, ...], Crew] = {}  # at most one
        self._vetting: Vetting | None = None

    @classmethod
    def open(cls, backend: str, threads: int) -> Self:
        return cls(threads)

    def take_up(self, assignment: Assignment) -> Sampler:
        experiment, lock_file = assignment.experiment, assignment.conditions.lock_file
        model = interpreted(experiment.model)
        key = experiment.key, model.packed, lock_file
        # A caller tells each fact once, so one whose facts were refused must go.
        if key not in self._crews or (self._vetting and self._vetting.refusal):
            self.release()
            self._crews[key] = Crew(model.load(experiment.arrays, lock_file))
        self._vetting = Vetting(assignment)
        return CPythonSampler(self._crews[key], self.threads, assignment, self._vetting)

    def probe_hash(self, experiment: Experiment, chunk: Chunk, samples: int) -> int:
        with closing(Redrawing(experiment)) as redrawing:
            return (redrawing.probe(chunk, range(samples)) or Probe()).hash

    def is_in_model(self) -> bool:
        return False  # only its callers ever are

    def release(self) -> None:
        while self._crews:
            self._crews.popitem()[1].close()
