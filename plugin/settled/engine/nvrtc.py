"""Builds a model for a GPU with NVRTC, which itself needs neither a GPU nor CuPy."""

import ctypes
import re
import struct
from functools import cache

from settled.engine.cache import CHECKSUM_BYTES, cached
from settled.engine.program import DRIVERS, Program
from settled.errors import SettledError
from settled.modelling.sources import mentions

TEAM_STAGING_BYTES = 16 << 10
FEWEST_WARPS = 5  # whose rows of outputs are worth keeping in shared memory
# Beside a team's workspace, shared memory holds staged bins, a reduction and the normal table.
_SHARED_RESERVE = 26 << 10
_ROOM_FOR_EIGHT_TABLES = 96 << 10
_SPILL_BYTES_THAT_128_HOLD = 512  # the count is of stores, and a value is often stored twice
_EXECUTABLE = 4
_LONG_STEP_BYTES = 10 << 10  # of four further copies: 160 instructions each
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


def _code_bytes(cubin: bytes) -> int:
    """The size of an ELF file's executable sections."""
    table, size, count = struct.unpack_from("<40xQ10xHH", cubin)
    sections = (struct.unpack_from("<8xQ16xQ", cubin, table + size * i) for i in range(count))
    return sum(length for flags, length in sections if flags & _EXECUTABLE)


def _tuned_build(program: Program, options: list[str]) -> bytes:
    """Builds the sampling loop alone first, to learn what suits it."""

    def compiled(**choices: int) -> tuple[bytes, str]:
        defined = (f"-DSETTLED_{name.upper()}={int(value)}" for name, value in choices.items())
        return _compile(program, [*options, *defined])

    # Rows leave room for so few warps that registers are not what limits them.
    registers = 128 if program.sampling.sums_in_rounds else 64
    cubin, log = compiled(registers=registers, sampling_only=True, long_step=True)
    spills = re.search(r"for settled_run\s.*?(\d+) bytes spill stores", log, re.DOTALL)
    spilled = int(spills[1]) if spills else 0
    if spilled > _HARMLESS_SPILL_BYTES:
        registers = 128 if registers == 64 and spilled <= _SPILL_BYTES_THAT_128_HOLD else 255
    long_step = False
    if program.model.declaration.kind.lanes_run_freely:
        unrolled = compiled(registers=registers, sampling_only=True, long_step=False)[0]
        long_step = _code_bytes(unrolled) - _code_bytes(cubin) > _LONG_STEP_BYTES
    return compiled(registers=registers, sampling_only=False, long_step=long_step)[0]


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
    # These change the speed and never the bits, so guesses from the text will do.
    looping = r"\b(for|while|goto|powmod|choice|sort|shuffle|permutation)\b"
    loops = mentions(program.model.sources, looping)
    flags.append(f"-DSETTLED_LOOPS={int(loops)}")
    copies = 0
    # `beta` is a common name for a parameter, so only a call counts.
    normals = r"\b(normal|gamma|lognormal|log_gamma|chisquare|standard_t)\b|\bbeta\s*\("
    if mentions(program.model.sources, normals):
        crowded = program.model.declaration.kind.cooperative or program.sampling.sums_in_rounds
        copies = 1 if crowded or shared_bytes < _ROOM_FOR_EIGHT_TABLES else 8

    def build() -> bytes:
        room = shared_bytes - _SHARED_RESERVE
        with program.written(
            normal_copies=copies, workspace_limit=room, rows_limit=room // FEWEST_WARPS
        ) as (_, options):
            return _tuned_build(program, [*flags, *options])

    key = program.key(version(), flags, shared_bytes, copies)
    return cached(f"{key}.cubin", build).read_bytes()[:-CHECKSUM_BYTES]
