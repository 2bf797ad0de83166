"""Builds a model with the system's C++ compiler."""

import os
import re
import resource
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from settled.cache import cached
from settled.engines.native.compiling.program import DRIVERS, Program
from settled.errors import NodeFault

Build = Literal["release", "debug", "traced", "sanitized", "zeroed"]
# With what each puts in a variable that is not set, which g++ can from version 12 on.
SANITIZED = {"sanitized": "pattern", "zeroed": "zero"}

COMMON_FLAGS = [
    "-std=c++17",
    "-fPIC",
    "-pthread",
    "-fvisibility=hidden",
    "-fno-exceptions",
    # These come after any in CXX, and undo what would change a result.
    "-fno-fast-math",
    "-fno-unsafe-math-optimizations",
    "-fno-finite-math-only",
    "-fsigned-char",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-trapping-math",
    "-Werror=return-type",
    "-Wno-narrowing",
    "-Wno-invalid-offsetof",  # a ShapedArray has a base class
    # What a GPU build chooses.
    "-DSETTLED_REGISTERS=0",
    "-DSETTLED_LONG_STEP=0",
]
# Without these, g++ on x86 leaves a step's long chains of vector instructions one after another.
_INTERLEAVING = ["-fschedule-insns", "-fsched-pressure"]
_UNDEFINED = [
    "-fsanitize=undefined,float-cast-overflow",
    "-fno-sanitize=shift-base",  # every compiler shifts a signed number as C++20 defines
    "-fno-sanitize-recover=all",
]
_NAMES_A_PROCESSOR = re.compile(r"-m(arch|cpu)=|-x[A-Z]|-xhost")  # -x is Intel's
_BUILDS = {
    "release": ["-O3"],
    "debug": ["-O0", "-g"],
    "traced": ["-O0", "-DSETTLED_ONLY_TRACES"],
    "sanitized": ["-O1", "-g"],
    "zeroed": ["-O1", "-g"],
}


@dataclass(frozen=True)
class Compiler:
    command: list[str]
    # Its predefined macros name its version and every instruction set that it will use, so a
    # build that is cached under them is never loaded on a processor that lacks one.
    macros: str

    @property
    def is_clang(self) -> bool:
        return "__clang__" in self.macros

    @property
    def is_intel(self) -> bool:
        return "__INTEL_LLVM_COMPILER" in self.macros

    @property
    def flags(self) -> list[str]:
        """Intel's compiler bends arithmetic unless it is told not to."""
        intel = ["-fp-model=precise", "-no-ftz"] * self.is_intel
        # When g++ 12 pairs two conversions from double to float and back, it drops the rounding.
        gnu = ["-fno-tree-slp-vectorize"] * (not self.is_clang)
        return [*intel, *gnu, *COMMON_FLAGS]

    @property
    def name(self) -> str:
        """Without the launchers before it, such as ccache."""
        programs = [word for word in self.command[1:] if word[:1] != "-" and shutil.which(word)]
        return Path([self.command[0], *programs][-1]).name

    @property
    def version(self) -> str:
        found = re.search(r'__VERSION__ "(.*)"', self.macros)
        return f"{self.name} {found[1] if found else ''}".strip()

    def accepts(self, flag: str) -> bool:
        return self.run(flag, "-x", "c++", "-fsyntax-only", os.devnull).returncode == 0

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [*self.command, *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
        )
        if result.returncode < 0:  # its silence must not pass for a verdict on the model
            raise NodeFault(f"{self.name} was ended by signal {-result.returncode}.")
        return result


@cache
def _probe(command: str) -> Compiler | None:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise NodeFault(f"CXX is `{command}`, which is not a command: {error}.") from None
    if not shutil.which(words[0]):
        return None
    native = [] if any(map(_NAMES_A_PROCESSOR.match, words)) else ["-march=native", "-mcpu=native"]
    # Only the end is sure to reach the compiler: CXX may begin with a launcher and its options.
    for tuned in (*([*words, option] for option in native), words):
        candidate = Compiler(tuned, "")
        result = candidate.run("-x", "c++", "-E", "-dM", os.devnull)
        if result.returncode == 0:
            return Compiler(candidate.command, "\n".join(sorted(result.stdout.splitlines())))
    return None


def find_compiler() -> Compiler | None:
    names = [os.environ["CXX"]] if os.environ.get("CXX", "").strip() else ["c++", "g++", "clang++"]
    return next(filter(None, map(_probe, names)), None)


def require_compiler() -> Compiler:
    if compiler := find_compiler():
        return compiler
    given = os.environ.get("CXX", "").strip()
    problem = f", and CXX, which is `{given}`, does not run one" * bool(given)
    raise NodeFault(
        f"the CPU backend needs a C++17 compiler{problem}. Install g++ or clang++, or set CXX to "
        "one. A Python function needs none with `engine: python`."
    )


class Sanitizers(NamedTuple):
    """Those that work here."""

    names: str
    flags: list[str]
    environment: dict[str, str]  # of a process that loads such a build
    gap: str = ""  # what is not checked, and why


@cache
def _sanitizers_with(library: Path) -> Sanitizers:
    tracing = {"UBSAN_OPTIONS": "print_stacktrace=1"}
    preloading = {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "detect_leaks=0:handle_abort=1"}
    idle = [sys.executable, "-I", "-S", "-c", ""]
    if subprocess.run(idle, env=os.environ | preloading, capture_output=True).returncode == 0:
        flags = ["-fsanitize=address", *_UNDEFINED]
        return Sanitizers("address, undefined behaviour", flags, tracing | preloading)
    gap = "pointers were not checked, because the address sanitizer cannot start here"
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
        gap += ": it reserves terabytes of addresses, which `ulimit -v` forbids"
    return Sanitizers("undefined behaviour", _UNDEFINED, tracing, gap)


def sanitizers() -> Sanitizers:
    compiler = require_compiler()
    library = Path(compiler.run("-print-file-name=libasan.so").stdout.strip())
    if compiler.is_clang or not library.is_absolute():
        return Sanitizers("", [], {}, "sanitizers skipped: they need g++ with its libasan")
    return _sanitizers_with(library)


def compile_program(program: Program, compiler: Compiler, flags: list[str], debug: bool) -> bytes:
    with program.written(debug=debug) as (scratch, options):
        library = scratch / "model.so"
        result = compiler.run(
            *compiler.flags, *flags, *options, str(DRIVERS / "cpu.cpp"), "-o", str(library)
        )
        if result.returncode != 0:
            raise program.compile_error(result.stderr)
        return library.read_bytes()


def build_library(program: Program, build: Build) -> Path:
    compiler = require_compiler()
    flags = ["-shared", *_BUILDS[build]]
    if program.model.engine_form == "split" and not compiler.is_clang:
        flags += _INTERLEAVING
    if compiler.is_intel:
        flags.append("-static-intel")  # its libraries are seldom on a worker's search path
    if build in SANITIZED:
        filling = f"-ftrivial-auto-var-init={SANITIZED[build]}"
        flags += sanitizers().flags + [filling] * compiler.accepts(filling)
    elif "__ELF__" in compiler.macros:
        flags.append("-Wl,--no-undefined")  # other linkers refuse by default
    place = "" if build == "release" else program.model.folder  # debug information names it
    key = program.key(compiler.command, compiler.macros, compiler.flags, flags, place)
    return cached(
        f"{key}.so", lambda: compile_program(program, compiler, flags, build != "release")
    )
