"""Asks the compiler about a model's code, without building it."""

import os
import re
import subprocess
from collections.abc import Iterator
from typing import NamedTuple

from settled.engines.native.compiling.cxx import Compiler
from settled.engines.native.compiling.program import DRIVERS, Place, Program

_PLAIN_MESSAGES = ["-fdiagnostics-color=never", "-fmessage-length=0", "-ftabstop=1"]


class Diagnostic(NamedTuple):
    option: str  # that turns it on, without -W
    place: Place
    column: int
    text: str

    @property
    def converts_to_integer(self) -> bool:
        target = self.text.partition(" to ")[2].partition(" from ")[0]
        converts = re.search("conversion|shorten|overflow", self.option)
        return bool(converts) and not re.search(r"\b(float|double|bool)\b", target)


def ask(program: Program, compiler: Compiler, *flags: str) -> subprocess.CompletedProcess[str]:
    with program.written() as (_, options):
        return compiler.run(
            *compiler.flags, *flags, *options, str(DRIVERS / "cpu.cpp"), "-o", os.devnull
        )


def _place_in(line: str, program: Program) -> tuple[Place, int] | None:
    """With the column."""
    for file in program.origins.values():
        if found := re.match(rf"{re.escape(file)}:(\d+):(\d*)", line):
            return Place(file, int(found[1])), int(found[2] or 1)
    return None


def _parsed(log: str, program: Program) -> Iterator[Diagnostic]:
    """g++ reports a use where it was inlined, and then the variable's own line in a note."""
    unplaced: tuple[str, str] | None = None
    for line in log.splitlines():
        message, flagged, option = line.rpartition(" [-W")
        place = _place_in(line, program)
        if flagged:
            unplaced = option.rstrip("=]"), message.partition("warning: ")[2]
        elif not (unplaced and "uninitialized" in unplaced[0] and "declared here" in line):
            continue
        if place:
            yield Diagnostic(unplaced[0], *place, unplaced[1])
            unplaced = None


def diagnostics(program: Program, compiler: Compiler) -> list[Diagnostic]:
    """Of uninitialised variables and lossy conversions, in the model's own files."""
    wanted = ["-Wuninitialized", "-Wconversion", "-Wsign-conversion", *_PLAIN_MESSAGES]
    if compiler.is_clang:
        wanted += ["-fsyntax-only", "-Wconditional-uninitialized"]
    else:
        # g++ sees paths only when it optimises, and its constant propagation hides unset values.
        wanted += ["-S", "-O1", "-fno-tree-ccp", "-Wmaybe-uninitialized"]
        wanted.append("-ftrack-macro-expansion=0")  # names a macro's use, as clang does
    return list(dict.fromkeys(_parsed(ask(program, compiler, *wanted).stderr, program)))
