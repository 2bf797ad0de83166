"""What a simulation needs from a GPU or from the CPU."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from settled.engine.abi import Launch, Mailbox, Sizes
from settled.engine.program import Program
from settled.plan.chunk import Point
from settled.plan.setup import Setup


@dataclass(frozen=True)
class Geometry:
    blocks: int
    threads: int
    shared_bytes: int


class Kernel(ABC):
    """A compiled model."""

    sizes: Sizes

    @abstractmethod
    def geometry(self, staged_bytes: int, most_tiles: int) -> Geometry: ...

    @abstractmethod
    def start(self, launch: Launch, params: NDArray[Any], geometry: Geometry) -> None: ...

    @abstractmethod
    def wait(self, seconds: float) -> bool:
        """True once the launch has ended."""


class Backend(ABC):
    name: str
    device: str
    toolchain: str
    mailbox: Mailbox
    most_staged_bins: int
    launch_seconds: float | None = None
    running = False  # a launch is under way

    def __init__(self) -> None:
        self._kernels: dict[tuple[object, ...], Kernel] = {}
        self._buffers: dict[str, tuple[Any, int, int]] = {}

    def platform(self, setup: Setup) -> str:
        """What a result depends on besides its config."""
        return f"{self.device}, {self.toolchain}" if setup.math == "fast" else ""

    def kernel(self, setup: Setup, point: Point) -> Kernel:
        key = (setup.build_key, *setup.static_values(point).values())
        if key not in self._kernels:
            self._kernels[key] = self._load(Program.at(setup, point))
        return self._kernels[key]

    def reserve(self, sizes: dict[str, int]) -> dict[str, int]:
        """The address of a buffer for each purpose. Buffers are reused from chunk to chunk."""
        for purpose, size in sizes.items():
            if purpose in self._buffers and self._buffers[purpose][2] < size:
                del self._buffers[purpose]
        for purpose, size in sizes.items():
            if purpose not in self._buffers:
                self._buffers[purpose] = (*self._allocate(max(size, 1)), size)
        return {purpose: self._buffers[purpose][1] for purpose in sizes}

    def holds(self, sizes: dict[str, int]) -> bool:
        return all(
            purpose in self._buffers and self._buffers[purpose][2] >= size
            for purpose, size in sizes.items()
        )

    def release(self) -> None:
        self._buffers.clear()

    @abstractmethod
    def free_bytes(self) -> int: ...

    @abstractmethod
    def upload(self, address: int, source: NDArray[Any]) -> None: ...

    @abstractmethod
    def download(self, address: int, target: NDArray[Any]) -> None: ...

    @abstractmethod
    def clear(self, address: int, size: int) -> None: ...

    @abstractmethod
    def _allocate(self, size: int) -> tuple[Any, int]:
        """The memory's owner, and its address, aligned to 128 bytes."""

    @abstractmethod
    def _load(self, program: Program) -> Kernel: ...
