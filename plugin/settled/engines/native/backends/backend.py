"""What a simulation needs from a GPU or from the CPU."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from settled.engines.native.abi import FIRST_ARENA_WORDS, Mailbox, Sizes
from settled.engines.native.backends.memory import Memory
from settled.engines.native.compiling.program import Program
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Point

MOST_SIDE_BY_SIDE = 128


@dataclass(frozen=True)
class Geometry:
    blocks: int  # that the device holds at once
    threads: int
    shared_bytes: int

    @property
    def warps(self) -> int:
        return -(-self.threads // 32)


class Kernel(ABC):
    """A compiled model."""

    sizes: Sizes
    staging_bytes: int  # the most that a block may spend on staged bins
    arena_words = 0  # of each thread, as large as the samples so far have needed

    def local_bytes(self) -> int:
        """What a launch would still take of the device's memory, for the threads' variables."""
        return 0

    @abstractmethod
    def geometry(self, staged_bytes: int) -> Geometry: ...

    @abstractmethod
    def start(self, entries: NDArray[Any], blocks: int, geometry: Geometry) -> None:
        """Runs each entry's chunk on this many blocks of its own."""

    @abstractmethod
    def wait(self, seconds: float) -> bool:
        """True once the launch has ended."""


class Backend(Memory):
    name: str
    device: str
    toolchain: str
    code_key: str  # equal for backends that build a model into the same code
    mailboxes: "ctypes.Array[Mailbox]"  # one for each chunk that can run side by side
    threads = 1  # of the host, that draw samples
    launch_seconds: float | None = None
    running = False  # a launch is under way
    first_arena_words = FIRST_ARENA_WORDS

    def __init__(self) -> None:
        super().__init__()
        self._kernels: dict[tuple[object, ...], Kernel] = {}

    def peek(self, address: int, target: NDArray[Any]) -> None:
        """A download that does not wait for the running kernel."""
        self.download(address, target)

    def kernel(
        self, experiment: Experiment, point: Point, upcoming: Iterable[Point] = ()
    ) -> Kernel:
        """If it has to be built, other cores meanwhile build those of some `upcoming` points."""

        def key(point: Point) -> tuple[object, ...]:
            return experiment.build_key, experiment.flavour(point)

        if (wanted := key(point)) not in self._kernels:
            others = {key(other): other for other in upcoming}
            missing = (p for k, p in others.items() if k != wanted and k not in self._kernels)
            spare = self.compilers() - 1
            with ThreadPoolExecutor(max(spare, 1)) as threads:
                ahead = {
                    key(other): threads.submit(self.build_code, Program.at(experiment, other))
                    for other in islice(missing, spare)
                }
                program = Program.at(experiment, point)
                self._kernels[wanted] = self._loaded(program, self.build_code(program))
            for other, build in ahead.items():
                if not build.exception():  # its own chunks will meet the error, and report it
                    program = Program.at(experiment, others[other])
                    self._kernels[other] = self._loaded(program, build.result())
        return self._kernels[wanted]

    def _loaded(self, program: Program, built: Any) -> Kernel:
        kernel = self._load(program, built)
        kernel.arena_words = self.first_arena_words * program.model.uses_arena
        return kernel

    @abstractmethod
    def compilers(self) -> int:
        """How many may run at once."""

    @abstractmethod
    def build_code(self, program: Program) -> Any:
        """Safe in any thread."""

    @abstractmethod
    def _load(self, program: Program, built: Any) -> Kernel: ...
