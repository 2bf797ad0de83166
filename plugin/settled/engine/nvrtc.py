"""Builds a model for a GPU with NVRTC, which itself needs neither a GPU nor CuPy."""

import ctypes
import re
from functools import cache

from settled.engine.cache import CHECKSUM_BYTES, cached
from settled.engine.program import DRIVERS, Program
from settled.errors import SettledError
from settled.model.sources import mentions

MOST_STAGED_BINS = 1024
# Beside a team's workspace, shared memory holds staged bins, a reduction and the normal table.
_SHARED_RESERVE = 26 << 10
_ROOM_FOR_EIGHT_TABLES = 96 << 10
_REGISTER_LIMITS = (64, 128, 255)
_HARMLESS_SPILL_BYTES = 96


@cache
def _library() -> ctypes.CDLL:
    try:
        from cuda.pathfinder import load_nvidia_dynamic_lib

        return ctypes.CDLL(load_nvidia_dynamic_lib("nvrtc").abs_path)
    except (ImportError, OSError, RuntimeError):
        raise SettledError(
            "NVRTC, the GPU compiler, is not installed; the extras cuda12 and cuda13 bring it"
        ) from None


def version() -> str:
    major, minor = ctypes.c_int(), ctypes.c_int()
    _library().nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return f"NVRTC {major.value}.{minor.value}"


def _fetch(handle: ctypes.c_void_p, what: str) -> bytes:
    size = ctypes.c_size_t()
    getattr(_library(), f"nvrtcGet{what}Size")(handle, ctypes.byref(size))
    content = ctypes.create_string_buffer(size.value)
    getattr(_library(), f"nvrtcGet{what}")(handle, content)
    return content.raw


def _compile(program: Program, options: list[str]) -> tuple[bytes, str]:
    library, handle = _library(), ctypes.c_void_p()
    library.nvrtcCreateProgram(
        ctypes.byref(handle), (DRIVERS / "gpu.cu").read_bytes(), b"gpu.cu", 0, None, None
    )
    try:
        encoded = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
        failed = library.nvrtcCompileProgram(handle, len(options), encoded)
        log = _fetch(handle, "ProgramLog").rstrip(b"\0").decode(errors="replace")
        if failed:
            raise program.compile_error(log)
        return _fetch(handle, "CUBIN"), log
    finally:
        library.nvrtcDestroyProgram(ctypes.byref(handle))


def build_cubin(program: Program, architecture: int, shared_bytes: int) -> bytes:
    """For a compute capability such as 90, whose blocks can have this much shared memory."""
    flags = [
        f"-arch=sm_{architecture}",
        "-std=c++17",
        "-default-device",
        "--device-int128",
        "-w",
        "--ptxas-options=-v",
    ]
    flags.append("--use_fast_math" if program.fast else "--fmad=false")
    # Where the table lives changes the speed and never the bits, so a guess from the text will do.
    copies = 0
    if mentions(program.model.sources, r"\b(normal|gamma)\b"):
        roomy = (
            shared_bytes >= _ROOM_FOR_EIGHT_TABLES
            and not program.model.declaration.kind.cooperative
        )
        copies = 8 if roomy else 1

    def build() -> bytes:
        with program.written(
            normal_copies=copies, workspace_limit=shared_bytes - _SHARED_RESERVE
        ) as (_, options):
            for registers in _REGISTER_LIMITS:
                cubin, log = _compile(
                    program, [*flags, *options, f"-DSETTLED_REGISTERS={registers}"]
                )
                spills = re.search(
                    r"for settled_sampling_only\s.*?(\d+) bytes spill stores", log, re.DOTALL
                )
                if not spills or int(spills[1]) <= _HARMLESS_SPILL_BYTES:
                    break
            return cubin

    key = program.key(version(), flags, shared_bytes, copies)
    return cached(f"{key}.cubin", build).read_bytes()[:-CHECKSUM_BYTES]
