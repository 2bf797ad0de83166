"""Refuses a C++ model that does not compile, or that keeps state from one sample to the next."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from settled.cache import cached
from settled.engines.native.compiling.cxx import Compiler, compile_program, find_compiler
from settled.engines.native.compiling.program import Program
from settled.errors import SettledError

_OBJECT_FLAGS = ["-c", "-O0", "-g", "-fno-lto"]
_WRITABLE = (".data", ".bss", ".tdata", ".tbss", ".sdata", ".sbss", ".ldata", ".lbss")
_MODEL_SCOPE = "vocabulary::model::"


class _Variable(NamedTuple):
    name: str  # with its scopes
    file: str  # empty if the compiler does not say
    line: str


def _writable_variables(code: bytes, compiler: Compiler) -> Iterator[_Variable]:
    """From an object file's table of symbols. Without nm, only the pilot finds them."""
    if not (nm := shutil.which(compiler.run("-print-prog-name=nm").stdout.strip())):
        return
    with tempfile.NamedTemporaryFile(prefix="settled-", suffix=".o") as file:
        file.write(code)
        file.flush()
        command = [nm, "--format=sysv", "--demangle", "--line-numbers", "--defined-only", file.name]
        table = subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    for row in table.splitlines():
        columns, _, place = row.partition("\t")
        name, *details = columns.rsplit("|", 6)
        if details and details[-1].startswith(_WRITABLE) and ".rel.ro" not in details[-1]:
            path, _, line = place.rpartition(":")
            yield _Variable(name.strip(), path, line)


def _refuse_state(program: Program, compiler: Compiler) -> None:
    code = compile_program(program, compiler, _OBJECT_FLAGS, False)
    for name, path, line in _writable_variables(code, compiler):
        file = next((own for own in program.origins.values() if path.endswith(own)), None)
        if file or name.startswith(_MODEL_SCOPE):
            where = f"{file}:{line}: the model" if file else f"the model in {program.model.folder}"
            raise SettledError(
                f"{where} has the global or static variable `{name.rpartition('::')[2]}`. "
                "Samples run in no fixed order, so they cannot share one: make it local, or "
                "constexpr."
            )


def check_code(program: Program) -> None:
    """Finds mistakes before any job starts, where there is a compiler to ask."""

    def check() -> bytes:
        assert compiler
        _refuse_state(program, compiler)
        return b""

    if compiler := find_compiler():
        cached(f"{program.key(compiler.macros, compiler.flags, _OBJECT_FLAGS)}.checked", check)
