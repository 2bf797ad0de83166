"""Builds a model for a GPU with NVRTC, which itself needs neither a GPU nor CuPy."""

import ctypes
import re
import struct
from typing import NamedTuple

from settled.cache import CHECKSUM_BYTES, cached
from settled.engines.native.compiling.nvrtc_library import NEWEST_CUDA, Nvrtc, nvrtc_for
from settled.engines.native.compiling.program import DRIVERS, Program
from settled.errors import NodeFault
from settled.frontends.cpp.sources import mentions

TEAM_STAGING_BYTES = 16 << 10
FEWEST_WARPS = 5  # whose rows of outputs are worth keeping in shared memory
# Beside a team's workspace, shared memory holds staged bins, a reduction and the normal table.
_SHARED_RESERVE = 26 << 10
_ROOM_FOR_EIGHT_TABLES = 96 << 10
_SPILL_BYTES_THAT_128_HOLD = 512  # the count is of stores, and a value is often stored twice
_EXECUTABLE = 4
_ERROR_IN_THE_SOURCE = 6
_LONG_STEP_BYTES = 10 << 10  # of four further copies: 160 instructions each
_HARMLESS_SPILL_BYTES = 96
_FIRST_TO_CACHE = (12, 9)  # earlier ones refuse the option --no-cache


class _Built(NamedTuple):
    cubin: bytes
    ptx: bytes
    log: str


def _fetch(library: ctypes.CDLL, handle: ctypes.c_void_p, what: str) -> bytes:
    size = ctypes.c_size_t()
    getattr(library, f"nvrtcGet{what}Size")(handle, ctypes.byref(size))
    content = ctypes.create_string_buffer(size.value)
    getattr(library, f"nvrtcGet{what}")(handle, content)
    return content.raw


def _compile(nvrtc: Nvrtc, program: Program, options: list[str]) -> _Built:
    library, handle = nvrtc.library, ctypes.c_void_p()
    library.nvrtcCreateProgram(
        ctypes.byref(handle), (DRIVERS / "gpu.cu").read_bytes(), b"gpu.cu", 0, None, None
    )
    try:
        encoded = (ctypes.c_char_p * len(options))(*(option.encode() for option in options))
        status = library.nvrtcCompileProgram(handle, len(options), encoded)
        log = _fetch(library, handle, "ProgramLog").rstrip(b"\0").decode(errors="replace")
        if status == _ERROR_IN_THE_SOURCE:
            raise program.compile_error(log)
        if status:
            raise NodeFault(
                f"{nvrtc} fails with error {status}, through no fault of the model: {log}"
            )
        return _Built(_fetch(library, handle, "CUBIN"), _fetch(library, handle, "PTX"), log)
    finally:
        library.nvrtcDestroyProgram(ctypes.byref(handle))


def _code_bytes(cubin: bytes) -> int:
    """The size of an ELF file's executable sections."""
    table, size, count = struct.unpack_from("<40xQ10xHH", cubin)
    sections = (struct.unpack_from("<8xQ16xQ", cubin, table + size * i) for i in range(count))
    return sum(length for flags, length in sections if flags & _EXECUTABLE)


def _spilled_bytes(nvrtc: Nvrtc, log: str) -> int:
    """Only the log has them: a cubin's frame holds spills and the model's arrays alike."""
    if spills := re.search(r"for settled_run\s.*?(\d+) bytes spill stores", log, re.DOTALL):
        return int(spills[1])
    raise NodeFault(
        f"{nvrtc} does not report the kernel's spills, from which its registers are chosen. "
        "Install the NVRTC of settled's `cuda13` or `cuda12` extra."
    )


def _tuned_build(nvrtc: Nvrtc, program: Program, options: list[str]) -> _Built:
    """Builds the sampling loop alone first, to learn what suits it."""

    def compiled(**choices: int) -> _Built:
        defined = (f"-DSETTLED_{name.upper()}={int(value)}" for name, value in choices.items())
        return _compile(nvrtc, program, [*options, *defined])

    # Rows leave room for so few warps that registers are not what limits them.
    registers = 128 if program.sampling.sums_in_rounds else 64
    cubin, _, log = compiled(registers=registers, sampling_only=True, long_step=True)
    if (spilled := _spilled_bytes(nvrtc, log)) > _HARMLESS_SPILL_BYTES:
        registers = 128 if registers == 64 and spilled <= _SPILL_BYTES_THAT_128_HOLD else 255
    long_step = False
    if program.model.declaration.kind.lanes_run_freely:
        unrolled = compiled(registers=registers, sampling_only=True, long_step=False).cubin
        long_step = _code_bytes(unrolled) - _code_bytes(cubin) > _LONG_STEP_BYTES
    return compiled(registers=registers, sampling_only=False, long_step=long_step)


def build_cubin(
    program: Program, architecture: int, shared_bytes: int, driver_cuda: int = NEWEST_CUDA
) -> bytes:
    """For a compute capability such as 90, whose blocks can have this much shared memory.

    It is PTX if the GPU is newer than the NVRTC.
    """
    nvrtc = nvrtc_for(architecture, driver_cuda)
    target = nvrtc.target_for(architecture)
    flags = [
        f"-arch=sm_{target}",
        "-std=c++17",
        "-default-device",
        "--device-int128",
        "-w",
        "--ptxas-options=-v",
    ]
    if (nvrtc.major, nvrtc.minor) >= _FIRST_TO_CACHE:
        flags.append("--no-cache")  # a hit in the driver's cache leaves the log blank
    flags.append("--use_fast_math" if program.fast else "--fmad=false")
    # These change the speed and never the bits, so guesses from the text will do.
    looping = r"\b(for|while|goto|powmod|choice|sort|shuffle|permutation)\b"
    loops = mentions(program.model.sources, looping)
    flags.append(f"-DSETTLED_LOOPS={int(loops)}")
    copies = 0
    # `beta` is a common name for a parameter, so only a call counts.
    normals = r"\b(normal|brownian|gamma|lognormal|log_gamma|chisquare|standard_t)\b|\bbeta\s*\("
    if mentions(program.model.sources, normals):
        kind = program.model.declaration.kind
        crowded = kind.cooperative or kind.has_chains or program.sampling.sums_in_rounds
        copies = 1 if crowded or shared_bytes < _ROOM_FOR_EIGHT_TABLES else 8

    def build() -> bytes:
        room = shared_bytes - _SHARED_RESERVE
        with program.written(
            normal_copies=copies, workspace_limit=room, rows_limit=room // FEWEST_WARPS
        ) as (_, options):
            built = _tuned_build(nvrtc, program, [*flags, *options])
        # Machine code runs on all later GPUs of its own major version.
        return built.cubin if target // 10 == architecture // 10 else built.ptx

    key = program.key(str(nvrtc), architecture, flags, shared_bytes, copies)
    return cached(f"{key}.cubin", build).read_bytes()[:-CHECKSUM_BYTES]
