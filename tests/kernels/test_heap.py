"""The collector of translated models, against a plain model of a heap."""

import subprocess
from pathlib import Path

import pytest

from settled import resources
from settled.engines.native.abi import FIRST_ARENA_WORDS, LAST_ARENA_WORDS
from settled.engines.native.compiling.cxx import require_compiler


@pytest.mark.slow
def test_the_heap_keeps_what_is_reachable_and_reuses_the_rest():
    compiler, source = require_compiler(), Path(__file__).with_name("heap_stress.cpp")
    flags = ["-std=c++17", "-O2", "-DSETTLED_NUMERICS=2", f"-I{resources.KERNELS / 'include'}"]
    sizes = [f"-DFIRST_WORDS={FIRST_ARENA_WORDS}", f"-DLAST_WORDS={LAST_ARENA_WORDS}"]
    built = compiler.run(*flags, *sizes, str(source), "-o", "stress")
    assert built.returncode == 0, built.stderr
    result = subprocess.run(["./stress"], capture_output=True, text=True, timeout=100)
    assert (result.returncode, result.stdout) == (0, "")
