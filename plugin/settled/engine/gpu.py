"""The GPU backend, and the only module that imports CuPy."""

import ctypes
import time
from typing import Any

import numpy as np
from cupy import cuda
from cupy.cuda import driver, runtime
from numpy.typing import NDArray

from settled.engine import nvrtc
from settled.engine.abi import Launch, Mailbox, Sizes
from settled.engine.backend import Backend, Geometry, Kernel
from settled.engine.program import Program
from settled.errors import DeviceFault, SettledError

_OLDEST_ARCHITECTURE = 70
_WATCHDOG_LAUNCH_SECONDS = 0.5
_SPIN_SECONDS = 0.005  # a short chunk would lose much of its time to a sleep
_NOT_READY = 600


class GpuKernel(Kernel):
    def __init__(self, backend: "GpuBackend", program: Program) -> None:
        self._backend = backend
        self._form = program.model.declaration.kind
        self._module = cuda.Module()
        self._module.load(nvrtc.build_cubin(program, backend.architecture, backend.shared_bytes))
        self._function = self._module.get_function("settled_run").ptr
        sizes = np.empty(ctypes.sizeof(Sizes), np.uint8)
        backend.download(self._module.get_global_var("settled_sizes"), sizes)
        self.sizes = Sizes.from_buffer(sizes.data)
        driver.funcSetAttribute(
            self._function,
            driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            backend.shared_bytes,
        )
        self._started = 0.0

    def geometry(self, staged_bytes: int, most_tiles: int) -> Geometry:
        shared = self.sizes.shared + staged_bytes
        resident = {
            threads: driver.occupancyMaxActiveBlocksPerMultiprocessor(
                self._function, threads, shared
            )
            for threads in self._form.block_sizes(self.sizes.workspace)
        }
        fitting = [threads for threads, blocks in resident.items() if blocks]
        if not fitting:
            raise SettledError(
                f"{self._backend.device} cannot hold one block of this model ({shared} bytes "
                "of shared memory)."
            )
        fullest = max(fitting, key=lambda size: size * resident[size])
        threads = fitting[0] if self._form.cooperative else fullest
        available = resident[threads] * self._backend.multiprocessors
        blocks = self._form.useful_blocks(most_tiles, threads, available)
        return Geometry(blocks, threads, shared)

    def start(self, launch: Launch, params: NDArray[Any], geometry: Geometry) -> None:
        arguments = (ctypes.c_void_p * 2)(ctypes.addressof(launch), params.ctypes.data)
        driver.launchCooperativeKernel(
            self._function,
            geometry.blocks,
            1,
            1,
            geometry.threads,
            1,
            1,
            geometry.shared_bytes,
            0,
            ctypes.addressof(arguments),
        )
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
            raise DeviceFault(str(error)) from None
        return True


class GpuBackend(Backend):
    """Uses the first visible device."""

    name = "gpu"
    most_staged_bins = nvrtc.MOST_STAGED_BINS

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
        self.toolchain = nvrtc.version()
        self.mailbox = Mailbox.from_address(
            runtime.hostAlloc(ctypes.sizeof(Mailbox), runtime.hostAllocMapped)
        )

    def free_bytes(self) -> int:
        return int(runtime.memGetInfo()[0])

    def upload(self, address: int, source: NDArray[Any]) -> None:
        runtime.memcpy(address, source.ctypes.data, source.nbytes, runtime.memcpyHostToDevice)

    def download(self, address: int, target: NDArray[Any]) -> None:
        runtime.memcpy(target.ctypes.data, address, target.nbytes, runtime.memcpyDeviceToHost)

    def clear(self, address: int, size: int) -> None:
        runtime.memset(address, 0, size)

    def _allocate(self, size: int) -> tuple[Any, int]:
        memory = cuda.Memory(size)
        return memory, memory.ptr

    def _load(self, program: Program) -> Kernel:
        return GpuKernel(self, program)
