"""Chooses, among the installed NVRTCs, one whose code this GPU and its driver can run."""

import ctypes
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from settled.errors import NodeFault

NEWEST_CUDA = 13
_WHEELS = {
    "nvidia-cuda-nvrtc": "nvidia/cu13/lib/libnvrtc.so.13",
    "nvidia-cuda-nvrtc-cu12": "nvidia/cuda_nvrtc/lib/libnvrtc.so.12",
}


@dataclass(frozen=True)
class Nvrtc:
    library: ctypes.CDLL
    major: int
    minor: int
    architectures: tuple[int, ...]  # compute capabilities, such as 90

    def __str__(self) -> str:
        return f"NVRTC {self.major}.{self.minor}"

    def target_for(self, architecture: int) -> int:
        """For a GPU that it does not know, the driver finishes the build from an older one's."""
        return max(known for known in self.architectures if known <= architecture)


@cache
def _load(path: str) -> Nvrtc:
    for builtins in Path(path).parent.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(builtins))  # NVRTC asks for it by name, and does not look beside itself
    library = ctypes.CDLL(path)
    major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    library.nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    library.nvrtcGetNumSupportedArchs(ctypes.byref(count))
    architectures = (ctypes.c_int * count.value)()
    library.nvrtcGetSupportedArchs(architectures)
    return Nvrtc(library, major.value, minor.value, tuple(architectures))


def _installed() -> Iterator[Nvrtc]:
    """Newest first; then that of a toolkit, or of conda."""
    for wheel, file in _WHEELS.items():
        with suppress(metadata.PackageNotFoundError, OSError):
            yield _load(str(metadata.distribution(wheel).locate_file(file)))
    with suppress(ImportError, OSError, RuntimeError):
        from cuda.pathfinder import load_nvidia_dynamic_lib

        yield _load(load_nvidia_dynamic_lib("nvrtc").abs_path)


@cache
def nvrtc_for(architecture: int, driver_cuda: int = NEWEST_CUDA) -> Nvrtc:
    """`driver_cuda` is the major version of the newest CUDA that the driver runs."""
    problem = "NVRTC, the GPU compiler, is not installed; the extras cuda12 and cuda13 bring it"
    for each in _installed():
        if each.major > driver_cuda:
            problem = f"the driver runs CUDA {driver_cuda}, and not the code of {each}"
        elif architecture < min(each.architectures):
            problem = f"{each} cannot compile for compute capability {architecture / 10}"
        else:
            return each
        problem += "; install settled's `cuda12` extra"
    raise NodeFault(problem)
