"""The CPU backend."""

import ctypes
import os
import platform
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from settled.engine.abi import Launch, Mailbox, Sizes
from settled.engine.backend import Backend, Geometry, Kernel
from settled.engine.cxx import Build, build_library, require_compiler
from settled.engine.program import Program
from settled.errors import SettledError

_ALIGNMENT = 128


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _processor_name() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()


class CpuKernel(Kernel):
    def __init__(self, backend: "CpuBackend", program: Program) -> None:
        self._backend = backend
        self._form = program.model.declaration.kind
        self._library = ctypes.CDLL(str(build_library(program, backend.build)))
        pointer = ctypes.c_void_p
        self._library.settled_start.argtypes = [
            pointer,
            pointer,
            ctypes.c_uint,
            pointer,
            ctypes.c_size_t,
        ]
        self._library.settled_start.restype = pointer
        self._library.settled_wait.argtypes = [pointer, ctypes.c_double]
        self._library.settled_wait.restype = ctypes.c_bool
        self._run = None
        self.sizes = Sizes.in_dll(self._library, "settled_sizes")

    def geometry(self, staged_bytes: int, most_tiles: int) -> Geometry:
        lines = (self.sizes.shared + staged_bytes) // _ALIGNMENT + 1
        blocks = self._form.useful_blocks(most_tiles, 1, self._backend.threads)
        return Geometry(blocks, 1, lines * _ALIGNMENT)

    def start(self, launch: Launch, params: NDArray[Any], geometry: Geometry) -> None:
        shared = self._backend.reserve({"shared": geometry.blocks * geometry.shared_bytes})[
            "shared"
        ]
        self._run = self._library.settled_start(
            ctypes.byref(launch), params.ctypes.data, geometry.blocks, shared, geometry.shared_bytes
        )
        if not self._run:
            raise SettledError(
                "cannot start a thread. Check the limits on processes and memory (ulimit -a)."
            )

    def wait(self, seconds: float) -> bool:
        return bool(self._library.settled_wait(self._run, seconds))


class CpuBackend(Backend):
    name = "cpu"
    most_staged_bins = 1 << 16

    def __init__(self, threads: int, build: Build = "release") -> None:
        super().__init__()
        self.threads = threads
        self.build: Build = build
        self.device = _processor_name()
        self.toolchain = require_compiler().version
        self.mailbox = Mailbox()

    def free_bytes(self) -> int:
        return psutil.virtual_memory().available

    def upload(self, address: int, source: NDArray[Any]) -> None:
        ctypes.memmove(address, source.ctypes.data, source.nbytes)

    def download(self, address: int, target: NDArray[Any]) -> None:
        ctypes.memmove(target.ctypes.data, address, target.nbytes)

    def clear(self, address: int, size: int) -> None:
        ctypes.memset(address, 0, size)

    def _allocate(self, size: int) -> tuple[Any, int]:
        memory = np.empty(size + _ALIGNMENT, np.uint8)
        return memory, -(-memory.ctypes.data // _ALIGNMENT) * _ALIGNMENT

    def _load(self, program: Program) -> Kernel:
        return CpuKernel(self, program)
