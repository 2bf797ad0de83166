"""NVRTC needs no GPU, so every model is compiled for the oldest, a current and the newest one."""

import re
import sys
from dataclasses import replace
from itertools import cycle

import pytest

from settled import SettledError
from settled.engines.native.backends.choice import open_gpu
from settled.engines.native.compiling import nvrtc_library
from settled.engines.native.compiling.nvrtc import build_cubin
from settled.engines.native.compiling.nvrtc_library import nvrtc_for
from settled.engines.native.compiling.program import Program
from settled.engines.native.short_run import run_briefly
from settled.errors import NodeFault
from settled.frontends.cpp.front_end import built_in_names
from settled.studies.resolved import resolve
from support.files import model, write_model
from support.goldens import GOLDEN_2
from support.sweeps import run, warm_backend

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is for Linux")

SHARED_BYTES = {75: 64 << 10, 90: 227 << 10, 120: 99 << 10}


def cubin(config, architecture=90):
    sweep = resolve(config)
    return build_cubin(
        Program.at(sweep.experiment, sweep.points[0]), architecture, SHARED_BYTES[architecture]
    )


TARGETS = [(75, "exact"), (90, "exact"), (120, "exact"), (90, "fast")]
# Numerics 1 shares nearly all of its code, so its models take the targets in turn.
BUILDS = [
    *((name, *target, 2) for name in built_in_names() for target in TARGETS),
    *((name, *target, 1) for name, target in zip(built_in_names(), cycle(TARGETS))),
]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "architecture", "math", "numerics"), BUILDS)
def test_every_built_in_model_compiles(name, architecture, math, numerics):
    code = cubin({"model": name, "math": math, "numerics": numerics}, architecture)
    assert code.startswith(b"\x7fELF")
    assert b"settled_run" in code


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "params"),
    [("library_functions", {"function": "ndtr", "bits": [0]}), ("library_draws", {"law": "beta"})],
)
def test_the_model_library_compiles(name, params):
    config = {"model": model(name), "params": params, "range": {"stop": 1}}
    assert b"settled_run" in cubin(config)


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize(("name", "architecture"), [("forest", 75), ("excursion", 90)])
def test_a_model_with_an_arena_compiles(name, architecture):
    assert b"make_room" in cubin({"model": model(f"hoarding.py:{name}")}, architecture)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "variants",
        "stepped_variants",
        "team_variants",
        "tails",
        "sobol",
        "controls",
        "python_team_chain",
    ],
)
def test_what_a_config_can_ask_compiles(name):
    assert b"settled_run" in cubin(GOLDEN_2[name]["config"], 75)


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


def test_nvrtc_is_chosen_for_the_gpu_and_the_driver(monkeypatch):
    new = replace(nvrtc_for(90), major=13, minor=0, architectures=(75, 90, 120))
    old = replace(new, major=12, minor=9, architectures=(70, 75, 90))
    choose = nvrtc_for.__wrapped__
    monkeypatch.setattr(nvrtc_library, "_installed", lambda: [new, old])
    assert [choose(90, 13), choose(70, 13), choose(90, 12)] == [new, old, old]
    monkeypatch.setattr(nvrtc_library, "_installed", lambda: [new])
    with pytest.raises(NodeFault, match=r"cannot compile for compute capability 7\.0.*`cuda12`"):
        choose(70, 13)
    with pytest.raises(NodeFault, match=r"the driver runs CUDA 12.*`cuda12`"):
        choose(90, 12)


def test_a_gpu_newer_than_nvrtc_gets_ptx():
    sweep = resolve({"model": "pi"})
    code = build_cubin(Program.at(sweep.experiment, sweep.points[0]), 990, 99 << 10)
    assert f".target sm_{max(nvrtc_for(990).architectures)}".encode() in code


@pytest.mark.slow
def test_no_function_that_may_be_called_again_returns_its_numbers_in_registers():
    """See out_of_line() in platform/primitives.hpp."""
    code = """void sample(const Params&, Sample& s) {
        double u = s.uniform();
        s.out.x = ndtr(u) + ndtri(u) + stdtrit(3.0, u) + stdtr(3.0, u) + lgamma(u) + tgamma(u);
        s.out.y = gammainc(u, u) + betainc(u, u, u);
    }"""
    declared = {"outputs": {"x": "float64", "y": "float64"}, "derived": {"r": "x / y"}}
    declared["derived"] |= {"q": "quantile(x, 0.9) - tail_mean(y, 0.9, weight=x)"}
    sweep = resolve({"model": write_model(declared, code)})
    ptx = build_cubin(Program.at(sweep.experiment, sweep.points[0]), 990, 99 << 10).decode()
    returning = set(re.findall(r"func_retval0\S*\) _ZNK?7settled(?:4math)?\d+([a-z_]+)", ptx))
    assert returning - {"reduce_huge_angle"} == {"judge", "settle"}


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["asian_option", "photon_slab", "ising"])
def test_ptx_gives_the_same_bits(name, monkeypatch):
    older = replace(nvrtc_for(75), minor=99, architectures=(75,))
    monkeypatch.setattr("settled.engines.native.compiling.nvrtc.nvrtc_for", lambda *_: older)
    sweep = resolve({"model": name})
    on_gpu, on_cpu = (
        run_briefly(backend, sweep.experiment, sweep.stop, sweep.chunks[0], 2000, 1e9)
        for backend in (open_gpu(), warm_backend("cpu"))
    )
    assert on_gpu.bits == on_cpu.bits


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("items", "message"), [(100_000, "local variables of all threads"), (140_000, "54[67] KiB")]
)
def test_local_memory_is_counted(items, message, monkeypatch):
    code = f"""void sample(const Params&, Sample& s) {{
        float big[{items}] = {{}};
        big[s.below({items})] = 1;
        s.out.y = big[s.below({items})];
    }}"""
    monkeypatch.setattr(warm_backend("gpu"), "free_bytes", lambda: 4 << 30)
    config = {"model": write_model({"outputs": {"y": "float32"}}, code)}
    with pytest.raises(SettledError, match=message):
        run(config, "gpu", stop={"max_samples": 32})


@pytest.mark.gpu
def test_a_failed_allocation_is_the_machines_fault():
    with pytest.raises(NodeFault, match="the GPU failed to allocate"):
        warm_backend("gpu").reserve({"too much": 1 << 44})
    assert run({"model": "pi", "stop": {"max_samples": 99}}, "gpu").digest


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
