"""Builds a model with the system's C++ compiler."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from settled.engine.cache import cached
from settled.engine.program import DRIVERS, Program
from settled.errors import SettledError

Build = Literal["release", "debug", "sanitized"]

_COMMON = [
    "-std=c++17",
    "-fPIC",
    "-pthread",
    "-fvisibility=hidden",
    "-fno-exceptions",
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
_SANITIZERS = "-fsanitize=address,undefined,float-cast-overflow"
_BUILDS = {
    "release": ["-O3", "-Wl,--no-undefined"],
    "debug": ["-O0", "-g"],
    "sanitized": ["-O1", "-g", _SANITIZERS, "-fno-sanitize-recover=all"],
}


_ASSEMBLY = re.compile(r"^\s*\.(section|data|bss|text|comm)\b[ \t]*([\w.]*)|^(\w+):", re.MULTILINE)
_MODEL_PREFIXES = ("_ZN10vocabulary5model", "_ZZN10vocabulary5model", "_ZZNK10vocabulary5model")


@dataclass(frozen=True)
class Compiler:
    command: list[str]
    # Its predefined macros name its version and every instruction set that it will use, so a
    # build that is cached under them is never loaded on a processor that lacks one.
    macros: str

    @property
    def version(self) -> str:
        found = re.search(r'__VERSION__ "(.*)"', self.macros)
        return f"{Path(self.command[0]).name} {found[1] if found else ''}".strip()

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.command, *arguments],
            capture_output=True,
            text=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
        )


@cache
def _probe(command: str) -> Compiler | None:
    words = shlex.split(command)
    if not shutil.which(words[0]):
        return None
    for tuning in (["-march=native"], ["-mcpu=native"], []):
        # Options in CXX come last, so that -march=x86-64-v2 there wins.
        candidate = Compiler([words[0], *tuning, *words[1:]], "")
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
    raise SettledError(
        "the CPU backend needs a C++17 compiler. Install g++ or clang++, or set CXX to one."
    )


def address_sanitizer() -> Path | None:
    """The library that a process must preload before it loads a sanitized build."""
    compiler = require_compiler()
    path = Path(compiler.run("-print-file-name=libasan.so").stdout.strip())
    return path if path.is_absolute() and "__clang__" not in compiler.macros else None


def _compile(program: Program, compiler: Compiler, flags: list[str], debug: bool) -> bytes:
    with program.written(debug=debug) as (scratch, options):
        library = scratch / "model.so"
        result = compiler.run(
            *_COMMON, *flags, *options, str(DRIVERS / "cpu.cpp"), "-o", str(library)
        )
        if result.returncode != 0:
            raise program.compile_error(result.stderr)
        return library.read_bytes()


def build_library(program: Program, build: Build) -> Path:
    compiler = require_compiler()
    flags = ["-shared", *_BUILDS[build]]
    if program.model.engine_form == "split" and "__clang__" not in compiler.macros:
        flags += _INTERLEAVING
    place = "" if build == "release" else program.model.folder  # debug information names it
    key = program.key(compiler.command, compiler.macros, _COMMON, flags, place)
    return cached(f"{key}.so", lambda: _compile(program, compiler, flags, build != "release"))


def _variables(assembly: str) -> Iterator[str]:
    """The names of the model's objects that lie in writable memory."""
    writable = False
    for directive, operand, label in _ASSEMBLY.findall(assembly):
        if directive in ("section", "data", "bss", "text"):
            section = operand or f".{directive}"
            writable = (
                section.startswith((".data", ".bss", ".tdata", ".tbss"))
                and ".rel.ro" not in section
            )
        elif (symbol := operand or (label if writable else "")).startswith(_MODEL_PREFIXES):
            name = ""
            while mangled := re.search(r"\d+", symbol):  # each name follows its length
                end = mangled.end() + int(mangled[0])
                name, symbol = symbol[mangled.end() : end] or name, symbol[end:]
            yield name


def check_code(program: Program) -> None:
    """Finds mistakes before any job starts, where there is a compiler to ask."""

    def check() -> bytes:
        assert compiler
        for name in _variables(_compile(program, compiler, ["-S"], False).decode(errors="replace")):
            raise SettledError(
                f"the model in {program.model.folder} has the global or static variable `{name}`. "
                "Samples run in no fixed order, so they cannot share one: make it local, or "
                "constexpr."
            )
        return b""

    if not program.model.is_translated and (compiler := find_compiler()):
        cached(f"{program.key(compiler.macros, _COMMON, 'code')}.checked", check)
