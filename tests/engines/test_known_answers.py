"""A compiler's options cannot change a result unnoticed."""

import shutil
from pathlib import Path

import pytest

from settled.engines.native.backends.cpu import CpuBackend
from settled.engines.native.compiling.cxx import require_compiler
from settled.engines.native.short_run import run_briefly
from settled.errors import NodeFault
from settled.studies.resolved import resolve
from support.files import write_model

CODE = """void sample(const Params&, Sample& s) {
    float z = s.normal();
    s.out.y = exp(z) * z + z / 3 + char(s.bits32()) + exp(z - 95) * 1e38f;
}"""


def bits():
    sweep = resolve({"model": write_model({"outputs": {"y": "float64"}}, CODE)})
    return run_briefly(CpuBackend(1), sweep.experiment, sweep.stop, sweep.chunks[0], 5000, 1e9).bits


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["g++ -ffast-math", "g++ -Ofast -funsigned-char", "clang++ -ffast-math", "icpx"]
)
def test_options_in_cxx_change_no_bit(command, monkeypatch):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"needs {command.split()[0]}")
    expected = bits()
    monkeypatch.setenv("CXX", command)
    assert bits() == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-fassociative-math -fno-signed-zeros", "wrong answers, for: the order of additions"),
        ("-ffinite-math-only", "wrong answers, for: NaN"),
        ("-freciprocal-math", "wrong answers, for: division"),
        ("-funsigned-char", "a plain `char` is unsigned"),
        ("-ffp-contract=fast", "a product that is rounded"),
    ],
)
def test_a_build_that_bends_arithmetic_is_not_used(flags, message, monkeypatch):
    if "contract" in flags and "__FP_FAST_FMA " not in require_compiler().macros:
        pytest.skip("needs a processor with FMA")
    # A site's wrapper, whose options come after ours.
    wrapper = Path(f"cxx{flags.split()[0]}").absolute()
    wrapper.write_text(f'#!/bin/sh\nexec g++ "$@" {flags}\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("CXX", str(wrapper))
    with pytest.raises(NodeFault, match=message):
        bits()
