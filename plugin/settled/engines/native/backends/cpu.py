"""The CPU backend."""

import ctypes
import platform
import re
import resource
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray

from settled.engines.native.abi import ANSWER_COUNT, ROOMY_ARENA_WORDS, Mailbox, Sizes
from settled.engines.native.backends.backend import MOST_SIDE_BY_SIDE, Backend, Geometry, Kernel
from settled.engines.native.backends.memory import ALIGNMENT, aligned
from settled.engines.native.compiling.cxx import Build, build_library, require_compiler
from settled.engines.native.compiling.known_answers import refuse_wrong_answers
from settled.engines.native.compiling.program import Program
from settled.errors import NodeFault
from settled.hashing import hash_json


def _processor_name() -> str:
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.machine()


class CpuKernel(Kernel):
    staging_bytes = 1 << 20

    def __init__(self, backend: "CpuBackend", program: Program, library: Path) -> None:
        self._backend = backend
        self.library = ctypes.CDLL(str(library))
        pointer, count = ctypes.c_void_p, ctypes.c_uint
        self.library.settled_start.argtypes = [pointer, count, count, pointer, ctypes.c_size_t]
        self.library.settled_start.restype = pointer
        self.library.settled_wait.argtypes = [pointer, ctypes.c_double]
        self.library.settled_wait.restype = ctypes.c_bool
        answers = (ctypes.c_double * ANSWER_COUNT)()
        self.library.settled_known_answers(answers)
        refuse_wrong_answers(list(answers), program, backend.toolchain)
        self._run = None
        self.sizes = Sizes.in_dll(self.library, "settled_sizes")

    def geometry(self, staged_bytes: int) -> Geometry:
        return Geometry(self._backend.threads, 1, aligned(self.sizes.shared + staged_bytes + 1))

    def start(self, entries: NDArray[Any], blocks: int, geometry: Geometry) -> None:
        shared = self._backend.reserve({"shared": len(entries) * blocks * geometry.shared_bytes})
        self._run = self.library.settled_start(
            entries.ctypes.data, len(entries), blocks, shared["shared"], geometry.shared_bytes
        )
        if not self._run:
            raise NodeFault(
                "cannot start a thread. Check the limits on processes and memory (ulimit -a)."
            )

    def wait(self, seconds: float) -> bool:
        return bool(self.library.settled_wait(self._run, seconds))


class CpuBackend(Backend):
    name = "cpu"
    most_kept_bytes = 16 << 20  # each worker has its own, and loading one again is only a copy
    first_arena_words = ROOMY_ARENA_WORDS  # pages that are not touched cost nothing

    def __init__(self, threads: int, build: Build = "release") -> None:
        super().__init__()
        self.threads = threads
        self.build: Build = build
        self.device = _processor_name()
        compiler = require_compiler()
        self.toolchain = compiler.version
        self.code_key = hash_json([compiler.command, compiler.macros])
        self.mailboxes = (Mailbox * MOST_SIDE_BY_SIDE)()

    def compilers(self) -> int:
        return self.threads

    def free_bytes(self) -> int:
        return psutil.virtual_memory().available

    def reservable_bytes(self) -> int:
        total, limit = psutil.virtual_memory().total, resource.getrlimit(resource.RLIMIT_AS)[0]
        if limit == resource.RLIM_INFINITY:
            return total
        return min(total, limit - psutil.Process().memory_info().vms)

    def upload(self, address: int, source: NDArray[Any]) -> None:
        ctypes.memmove(address, source.ctypes.data, source.nbytes)

    def download(self, address: int, target: NDArray[Any]) -> None:
        ctypes.memmove(target.ctypes.data, address, target.nbytes)

    def clear(self, address: int, size: int) -> None:
        ctypes.memset(address, 0, size)

    def _allocate(self, size: int) -> tuple[Any, int]:
        memory = np.empty(size + ALIGNMENT, np.uint8)
        return memory, aligned(memory.ctypes.data)

    def build_code(self, program: Program) -> Path:
        return build_library(program, self.build)

    def _load(self, program: Program, built: Path) -> Kernel:
        return CpuKernel(self, program, built)
