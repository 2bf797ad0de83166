"""The engine that compiles a model into a kernel, and launches that on a GPU or on the CPU."""

import math
from collections.abc import Iterator
from typing import Self

from settled.engines.engine import Assignment, Batch, Engine, Order, Sampler
from settled.engines.gpus.devices import gpus_to_use
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.chains import simulation_class
from settled.engines.native.compiling.cxx import find_compiler
from settled.engines.native.launching.batch import NativeBatch
from settled.engines.native.launching.footprint import most_side_by_side
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.stalls import StallWatch
from settled.engines.native.probes.branch_probe import BranchProbe, has_branches_to_probe
from settled.engines.native.short_run import run_briefly
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import stop_rule_for
from settled.spec.config.schema import Stop
from settled.spec.points.chunk import Chunk, Point
from settled.stats.doubts.statistic import Doubt


class NativeSampler(Sampler):
    def __init__(self, backend: Backend, work: Assignment) -> None:
        self._backend, self._work = backend, work
        self._kind = simulation_class(work.experiment)
        self._stalls = StallWatch(work.warn)
        is_probed = has_branches_to_probe(work.experiment, work.stop)
        self._probe = BranchProbe(backend, work) if is_probed else None
        # A GPU's jobs take turns, so the first builds the later ones' kernels on the idle cores.
        later = work.later_points if backend.name == "gpu" else ()
        self._upcoming = [*(chunk.point for chunk in work.chunks), *later]

    def groups(self) -> Iterator[list[Chunk]]:
        work = self._work
        kinds: dict[object, list[Chunk]] = {}
        for chunk in work.chunks:
            kinds.setdefault(work.experiment.kind_of(chunk.point), []).append(chunk)
        for chunks in kinds.values():
            size = most_side_by_side(work.experiment, work.stop, work.execution, chunks[0].point)
            yield from (chunks[first : first + size] for first in range(0, len(chunks), size))

    def begin(self, orders: list[Order]) -> Batch:
        work, chunks = self._work, [order.chunk for order in orders]
        self._backend.kernel(work.experiment, chunks[0].point, self._upcoming)
        doubts = self._doubts([chunk.point for chunk in chunks])  # first, as it takes the buffers
        launcher = Launcher(self._backend, work.experiment, work.stop, chunks, work.execution)
        return NativeBatch(launcher, orders, self._kind, self._stalls, doubts, work.is_interrupted)

    def _doubts(self, points: list[Point]) -> list[list[Doubt]] | None:
        if self._probe:
            return self._probe.doubts(points)
        return [[] for _ in points] if self._kind.can_drift else None


class NativeEngine(Engine):
    def __init__(self, backend: Backend) -> None:
        self._backend, self.threads = backend, backend.threads
        self.backend, self.device = backend.name, backend.device
        self.toolchain, self.code_key = backend.toolchain, backend.code_key

    @classmethod
    def open(cls, backend: str, threads: int) -> Self:
        return cls(open_backend(backend, threads))

    @classmethod
    def lack(cls, backend: str) -> str | None:
        if find_compiler() or gpus_to_use(backend):
            return None
        return "this machine has no C++ compiler, and no GPU to use"

    def take_up(self, assignment: Assignment) -> Sampler:
        self._backend.threads = self.threads
        return NativeSampler(self._backend, assignment)

    def probe_hash(self, experiment: Experiment, chunk: Chunk, samples: int) -> int:
        apart = open_backend(self.backend, self.threads)  # with memory of its own
        stop = stop_rule_for(Stop(), experiment)
        return run_briefly(apart, experiment, stop, chunk, samples, math.inf).state.probe_hash

    def is_in_model(self) -> bool:
        return self._backend.running

    def release(self) -> None:
        self._backend.release()
