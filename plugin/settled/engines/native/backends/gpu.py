"""The GPU backend, and the only module that imports CuPy."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np
from cupy import cuda
from cupy.cuda import driver, runtime
from numpy.typing import NDArray

from settled.engines.engine import CodeFault
from settled.engines.native.abi import ANSWER_COUNT, Mailbox, Sizes
from settled.engines.native.backends.backend import MOST_SIDE_BY_SIDE, Backend, Geometry, Kernel
from settled.engines.native.backends.cuda_errors import launch_fault, machine_fault
from settled.engines.native.backends.memory import ALIGNMENT
from settled.engines.native.compiling import nvrtc
from settled.engines.native.compiling.known_answers import refuse_wrong_answers
from settled.engines.native.compiling.nvrtc_library import nvrtc_for
from settled.engines.native.compiling.program import Program
from settled.errors import SettledError
from settled.machine import usable_cores

_OLDEST_ARCHITECTURE = 70
_WATCHDOG_LAUNCH_SECONDS = 0.5
_SPIN_SECONDS = 0.005  # a short chunk would lose much of its time to a sleep
_NOT_READY = 600
_MOST_LOCAL_BYTES = 511 << 10  # of a thread
_BLOCK_SIZES = [512, 256, 128, *range(1024, 0, -32)]  # among equally full ones, the first wins


@contextmanager
def _asked_to(action: str) -> Iterator[None]:
    try:
        yield
    except (runtime.CUDARuntimeError, driver.CUDADriverError) as error:
        raise machine_fault(action, error.status, str(error)) from None


class GpuKernel(Kernel):
    @_asked_to("load the kernel")
    def __init__(self, backend: "GpuBackend", program: Program, cubin: bytes) -> None:
        self._backend = backend
        self._form = program.model.declaration.kind
        self._module = cuda.Module()
        self._module.load(cubin)
        self._module.get_function("settled_known_answers")((1,), (1,), ())
        answers = np.empty(ANSWER_COUNT)
        backend.download(self._module.get_global_var("settled_answers"), answers)
        refuse_wrong_answers(answers.tolist(), program, backend.toolchain)
        self._function = self._module.get_function("settled_run").ptr
        self._local = driver.funcGetAttribute(
            driver.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, self._function
        )
        self._entries = self._module.get_global_var("settled_entries")
        sizes = np.empty(ctypes.sizeof(Sizes), np.uint8)
        backend.download(self._module.get_global_var("settled_sizes"), sizes)
        self.sizes = Sizes.from_buffer(sizes.data)
        driver.funcSetAttribute(
            self._function,
            driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            backend.shared_bytes,
        )
        self._started = 0.0
        self._geometries: dict[int, Geometry] = {}
        rows = nvrtc.FEWEST_WARPS * self.sizes.shared_per_warp
        room = backend.shared_bytes - self.sizes.shared - rows - ALIGNMENT
        # Each block has its own copy, and the blocks of teams and of chains are small and many.
        small = self._form.cooperative or self._form.has_chains
        self.staging_bytes = min(room, nvrtc.TEAM_STAGING_BYTES) if small else room

    def local_bytes(self) -> int:
        """The driver reserves them for every thread that the device could hold, and keeps them."""
        if self._local > _MOST_LOCAL_BYTES:
            raise CodeFault(
                f"a sample's local variables take {self._local >> 10:,} KiB, and a GPU's thread "
                f"can have {_MOST_LOCAL_BYTES >> 10}. Make them smaller, or use the `team` form."
            )
        reserved = runtime.deviceGetLimit(runtime.cudaLimitStackSize)
        return int(max(self._local - reserved, 0) * self._backend.resident_threads)

    def geometry(self, staged_bytes: int) -> Geometry:
        if staged_bytes not in self._geometries:
            self._geometries[staged_bytes] = self._fullest_geometry(staged_bytes)
        return self._geometries[staged_bytes]

    def _fullest_geometry(self, staged_bytes: int) -> Geometry:
        def shared(threads: int) -> int:
            return int(
                self.sizes.shared + staged_bytes + threads // 32 * self.sizes.shared_per_warp
            )

        most = driver.funcGetAttribute(
            driver.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, self._function
        )
        resident = {
            threads: driver.occupancyMaxActiveBlocksPerMultiprocessor(
                self._function, threads, shared(threads)
            )
            for threads in ([self.sizes.threads] if self.sizes.threads else _BLOCK_SIZES)
            if threads <= most and shared(threads) <= self._backend.shared_bytes
        }
        fitting = [threads for threads, blocks in resident.items() if blocks]
        if not fitting:
            raise SettledError(
                f"{self._backend.device} cannot hold one block of this model ({shared(32)} bytes "
                "of shared memory)."
            )
        threads = max(fitting, key=lambda size: size * resident[size])
        return Geometry(resident[threads] * self._backend.multiprocessors, threads, shared(threads))

    @_asked_to("launch the kernel")
    def start(self, entries: NDArray[Any], blocks: int, geometry: Geometry) -> None:
        self._backend.upload(self._entries, entries)
        grid, block = (blocks, len(entries), 1), (geometry.threads, 1, 1)
        driver.launchCooperativeKernel(self._function, *grid, *block, geometry.shared_bytes, 0, 0)
        self._started = time.monotonic()

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while (status := runtime.streamQuery(0)) == _NOT_READY:
            now = time.monotonic()
            if now > deadline:
                return False
            if now - self._started > _SPIN_SECONDS:
                time.sleep(0.0002)
        try:
            runtime.check_status(status)
        except runtime.CUDARuntimeError as error:
            raise launch_fault(status, str(error)) from None
        return True


class GpuBackend(Backend):
    """Uses the first visible device."""

    name = "gpu"

    def __init__(self) -> None:
        super().__init__()
        properties = runtime.getDeviceProperties(0)
        self.device = properties["name"].decode()
        self.architecture = 10 * properties["major"] + properties["minor"]
        if self.architecture < _OLDEST_ARCHITECTURE or not runtime.deviceGetAttribute(
            runtime.cudaDevAttrCooperativeLaunch, 0
        ):
            raise SettledError(
                f"{self.device} lacks compute capability 7.0 or cooperative launches"
            )
        self.multiprocessors = properties["multiProcessorCount"]
        self.shared_bytes = runtime.deviceGetAttribute(
            runtime.cudaDevAttrMaxSharedMemoryPerBlockOptin, 0
        )
        if runtime.deviceGetAttribute(runtime.cudaDevAttrKernelExecTimeout, 0):
            self.launch_seconds = _WATCHDOG_LAUNCH_SECONDS
        self.resident_threads = self.multiprocessors * properties["maxThreadsPerMultiProcessor"]
        self._driver_cuda = runtime.driverGetVersion() // 1000
        self.toolchain = str(nvrtc_for(self.architecture, self._driver_cuda))
        self.code_key = f"{self.architecture} {self.toolchain}"
        mailboxes = Mailbox * MOST_SIDE_BY_SIDE
        self.mailboxes = mailboxes.from_address(
            runtime.hostAlloc(ctypes.sizeof(mailboxes), runtime.hostAllocMapped)
        )

    def compilers(self) -> int:
        return usable_cores()

    @_asked_to("report its memory")
    def free_bytes(self) -> int:
        return int(runtime.memGetInfo()[0])

    @_asked_to("take data")
    def upload(self, address: int, source: NDArray[Any]) -> None:
        runtime.memcpy(address, source.ctypes.data, source.nbytes, runtime.memcpyHostToDevice)

    @_asked_to("hand back data")
    def download(self, address: int, target: NDArray[Any]) -> None:
        runtime.memcpy(target.ctypes.data, address, target.nbytes, runtime.memcpyDeviceToHost)

    @cached_property
    def _side_stream(self) -> Any:
        return cuda.Stream(non_blocking=True)

    def peek(self, address: int, target: NDArray[Any]) -> None:
        # The kernel may just have crashed, which wait() will report.
        with suppress(runtime.CUDARuntimeError):
            direction, stream = runtime.memcpyDeviceToHost, self._side_stream
            runtime.memcpyAsync(target.ctypes.data, address, target.nbytes, direction, stream.ptr)
            stream.synchronize()

    @_asked_to("clear memory")
    def clear(self, address: int, size: int) -> None:
        runtime.memset(address, 0, size)

    def _allocate(self, size: int) -> tuple[Any, int]:
        with _asked_to(f"allocate {size:,} bytes"):
            memory = cuda.Memory(size)
        return memory, memory.ptr

    def build_code(self, program: Program) -> bytes:
        return nvrtc.build_cubin(program, self.architecture, self.shared_bytes, self._driver_cuda)

    def _load(self, program: Program, built: bytes) -> Kernel:
        return GpuKernel(self, program, built)
