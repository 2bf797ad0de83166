"""NVRTC needs no GPU, so every model is compiled for the oldest, a current and the newest one."""

import sys

import pytest

from settled import SettledError
from settled.engine.nvrtc import build_cubin
from settled.engine.program import Program
from settled.modelling.model import built_in_names
from settled.plan.sweep import resolve
from support import model, run, write_model

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is for Linux")

SHARED_BYTES = {75: 64 << 10, 90: 227 << 10, 120: 99 << 10}


def cubin(config, architecture=90):
    sweep = resolve(config)
    return build_cubin(
        Program.at(sweep.setup, sweep.points[0]), architecture, SHARED_BYTES[architecture]
    )


@pytest.mark.parametrize("name", built_in_names())
@pytest.mark.parametrize(
    ("architecture", "math"), [(75, "exact"), (90, "exact"), (120, "exact"), (90, "fast")]
)
@pytest.mark.parametrize("numerics", [1, 2])
def test_every_built_in_model_compiles(name, architecture, math, numerics):
    code = cubin({"model": name, "math": math, "numerics": numerics}, architecture)
    assert code.startswith(b"\x7fELF")
    assert b"settled_run" in code


@pytest.mark.parametrize(
    ("name", "params"),
    [("library_functions", {"function": "ndtr", "bits": [0]}), ("library_draws", {"law": "beta"})],
)
def test_the_model_library_compiles(name, params):
    config = {"model": model(name), "params": params, "range": {"stop": 1}, "numerics": 2}
    assert b"settled_run" in cubin(config)


@pytest.mark.parametrize(
    ("name", "architecture", "math"),
    [
        ("scattering", 75, "exact"),
        ("scattering", 120, "fast"),
        ("lattice", 90, "exact"),
        ("relaxation", 90, "exact"),
    ],
)
def test_a_translated_model_compiles(name, architecture, math):
    config = {"model": model(f"in_python.py:{name}"), "math": math}
    assert b"settled_run" in cubin(config, architecture)


def test_an_error_points_at_the_users_line():
    with pytest.raises(SettledError, match=r"model/model\.hpp\(3\).*misspelt"):
        cubin(
            {
                "model": write_model(
                    {"outputs": {"y": "bool"}},
                    "void sample(const Params&, Sample& s) {\n\n  misspelt();\n}",
                )
            }
        )


@pytest.mark.gpu
def test_a_model_that_needs_many_registers_runs():
    names = [f"x{i}" for i in range(150)]
    draws = "".join(f"double {name} = s.uniform();\n" for name in names)
    mixing = "".join(
        f"{a} = fma({a}, {b}, 0.1) / 2;\n"
        for a, b in zip(names, names[1:] + names[:1], strict=True)
    )
    code = (
        "void sample(const Params& p, Sample& s) "
        f"{{ {draws} for (int i = 0; i < p.n; ++i) {{ {mixing} }} s.out.y = {'+'.join(names)}; }}"
    )
    declaration = {"params": {"n": {"type": "int32", "default": 3}}, "outputs": {"y": "float64"}}
    config = {"model": write_model(declaration, code), "stop": {"max_samples": 100_000}}
    assert run(config, "gpu").digest == run(config, "cpu", outdir="cpu").digest
