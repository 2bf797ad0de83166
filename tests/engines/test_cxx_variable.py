"""CXX may hold launchers and options."""

import platform
import shutil

import pytest

from settled.engines.native.compiling.cxx import require_compiler
from settled.errors import NodeFault

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture
def compiler_of(monkeypatch):
    def compiler(command):
        monkeypatch.setenv("CXX", command)
        return require_compiler()

    return compiler


@pytest.mark.parametrize("launcher", ["env", "env -u UNSET A=1", "nice -n 1 env"])
def test_a_launcher_changes_neither_the_instructions_nor_the_name(compiler_of, launcher):
    plain, launched = compiler_of("g++"), compiler_of(f"{launcher} g++ -pipe")
    assert launched.command[-1].endswith("=native")
    assert (launched.macros, launched.version) == (plain.macros, plain.version)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
@pytest.mark.parametrize("option", ["-march=x86-64", "-mno-avx"])
@pytest.mark.parametrize("launcher", ["", "env"])
def test_a_choice_of_instructions_wins(compiler_of, launcher, option):
    assert "__AVX__" not in compiler_of(f"{launcher} g++ {option}").macros


@pytest.mark.parametrize("command", ["env no-such-compiler", "g++ '-O2"])
def test_a_command_that_does_not_work_is_quoted(compiler_of, command):
    with pytest.raises(NodeFault) as raised:
        compiler_of(command)
    assert f"`{command}`" in str(raised.value)
