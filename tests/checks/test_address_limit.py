"""Clusters often set `ulimit -v`, under which the address sanitizer cannot start."""

import pytest

import settled
from settled.engines.native.compiling.cxx import sanitizers
from support.commands import SETTLED, call
from support.files import write_config, write_model
from support.sweeps import row

pytestmark = pytest.mark.slow


def limited(*arguments, ok=True):
    shell = ("sh", "-c", 'ulimit -v 4000000 && exec "$@"', "sh")
    environment = {"SETTLED_PILOT": "1", "SETTLED_CACHE_DIR": "cache"}
    return call(*shell, *SETTLED, *arguments, ok=ok, env=environment)


def test_the_other_checks_and_the_run_go_on():
    if not sanitizers().names:
        pytest.skip("needs g++ with its sanitizers")
    code = (
        "void sample(const Params& p, Sample& s) { int a[2] = {0, 1}; s.out.y = a[s.below(p.n)]; }"
    )
    folder = write_model({"params": {"n": "int32"}, "outputs": {"y": "float64"}}, code)
    config = write_config({"model": folder, "params": {"n": 2}, "stop": {"max_samples": 10_000}})
    checked = limited("check", config)
    assert "samples (undefined behaviour)" in checked.stdout
    assert "estimate:" in checked.stdout
    assert "pointers were not checked" in checked.stderr
    assert "`ulimit -v`" in checked.stderr
    limited("run", config)
    assert row(settled.load(), "y")["mean"] == pytest.approx(0.5, abs=0.02)
    said = limited("check", config, "--config", "params={n: 3}", ok=False).stderr
    assert "model/model.hpp:1" in said
    assert "index 2 out of bounds" in said
