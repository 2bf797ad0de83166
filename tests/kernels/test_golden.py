import shutil
import sys

import pytest

from settled.engines.native.backends.cpu import CpuBackend
from settled.spec.config.overrides import merged
from support import TESTS
from support.commands import call
from support.files import write_config
from support.goldens import EVERY_GOLDEN as GOLDEN
from support.sweeps import run, warm_backend


@pytest.mark.parametrize("name", GOLDEN)
@pytest.mark.parametrize("threads", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3))])
def test_digest_on_the_cpu(name, threads):
    assert run(GOLDEN[name]["config"], "cpu", threads).digest == GOLDEN[name]["digest"]


@pytest.mark.gpu
@pytest.mark.parametrize("name", GOLDEN)
def test_digest_on_the_gpu_at_three_grid_sizes(name):
    for blocks in (1, 7, "auto"):
        results = run(
            GOLDEN[name]["config"], "gpu", execution={"blocks": blocks}, outdir=f"on{blocks}"
        )
        assert results.digest == GOLDEN[name]["digest"]
        assert set(results.runs["backend"]) == {"gpu"}


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["clang++", "g++ -march=x86-64"])
@pytest.mark.parametrize(
    "name",
    [
        "asian_option",
        "laws",
        "laws_2",
        "wide_step_2",
        "python_growth_2",
        "sobol_2",
        "python_chain_2",
    ],
)
def test_digest_with_another_compiler_or_instruction_set(name, compiler, monkeypatch):
    if not shutil.which(compiler.split()[0]) or (
        "x86" in compiler and "x86" not in call("uname", "-m").stdout
    ):
        pytest.skip(f"needs {compiler}")
    monkeypatch.setenv("CXX", compiler)
    monkeypatch.setattr("support.sweeps.warm_backend", lambda *_: CpuBackend(2))
    results = run(GOLDEN[name]["config"])
    assert results.digest == GOLDEN[name]["digest"]
    assert results.runs["compiler"][0].startswith(compiler.split()[0])


def test_fast_math_changes_the_sums_on_a_gpu_alone(backend):
    # Not the digests, which would differ by the platform's name even if the mode did nothing.
    exact, fast = (
        run(GOLDEN["asian_option"]["config"], backend, math=math).chunks[["mean", "m2"]]
        for math in ("exact", "fast")
    )
    assert fast.equals(exact) == (backend == "cpu")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["asian_option", "photon_slab"])
def test_fast_math_is_close_repeatable_and_a_result_of_its_own(name, backend):
    config = GOLDEN[name]["config"]
    exact, fast = run(config, backend), run(config, backend, math="fast")
    apart = abs(fast.summary["mean"] - exact.summary["mean"])
    assert (apart < 4 * exact.summary["stderr"]).all()
    assert not set(fast.runs["started"]) & set(exact.runs["started"])
    assert (
        fast.digest
        == run(config, backend, math="fast", outdir="again", execution={"blocks": 3}).digest
    )
    assert warm_backend(backend).device in fast.manifest["chunks"][0][-1]


SANITIZED = {
    "pi": {"stop": {"max_samples": 70_001}},
    "asian_option": {"stop": {"max_samples": 1_001}},
    "pseudoprimes": {"range": {"stop": 5_000}, "execution": {"event_buffer": 3, "parts": 1}},
    "photon_slab": {"stop": {"max_samples": 2_001}},
    "ledger": {"stop": {"max_samples": 3_001}, "execution": {"event_buffer": 9}},
    "deposit": {"stop": {"max_samples": 2_001}},
    "ising": {"params": {"warm_up": 1, "sweeps": 2}, "stop": {"max_samples": 9, "min_samples": 4}},
    "median": {"stop": {"max_samples": 5}},
    "first_passage": {"stop": {"max_samples": 2}},
    "clusters": {"stop": {"max_samples": 2}},
    "epidemic": {"stop": {"max_samples": 301, "min_samples": 64}},
    "epidemic_2": {"stop": {"max_samples": 301, "min_samples": 64}},
    "wide_2": {"stop": {"max_samples": 201}},
    "wide_step_2": {"stop": {"max_samples": 201}},
    "wide_team_2": {"stop": {"max_samples": 5}},
    "ledger_2": {"stop": {"max_samples": 3_001}, "execution": {"chunks_per_job": 2}},
    "python_scattering_2": {"stop": {"max_samples": 2_001}},
    "python_lattice_2": {"stop": {"max_samples": 101}},
    "python_relaxation_2": {"stop": {"max_samples": 3, "min_samples": 2}},
    # A sample of these two leaves several times the garbage that starts a collection.
    "python_call_centre_2": {"params": {"day": 1000}, "stop": {"max_samples": 41}},
    "python_agents_2": {"params": {"population": 1000}, "stop": {"max_samples": 41}},
    "python_branching_2": {"stop": {"max_samples": 101}},
    "variants_2": {"stop": {"max_samples": 1_001, "min_samples": 900}},
    "stepped_variants_2": {"stop": {"max_samples": 501}},
    "team_variants_2": {"stop": {"max_samples": 3, "min_samples": 2}},
    "tails_2": {"params": {"level": 0.9}, "stop": {"max_samples": 3_001, "min_samples": 2_900}},
}
SANITIZED_REPLICATES = {
    "sobol_2": {"seeds": 1, "stop": {"max_samples": 2048, "min_samples": 1024}},
    "stepped_sobol_2": {"stop": {"max_samples": 512}},
    "controls_2": {"stop": {"max_samples": 1_001, "min_samples": 900}},
    "chain_2": {"stop": {"max_samples": 8192, "min_length": 32}},
    "team_chain_2": {"seeds": 1, "stop": {"max_samples": 2048}},
    "python_team_chain_2": {"chains": 16, "stop": {"max_samples": 512}},
}


@pytest.mark.gpu
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("cases", [SANITIZED, SANITIZED_REPLICATES], ids=["plain", "replicates"])
def test_compute_sanitizer_is_clean(tool, cases):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("needs compute-sanitizer, from the CUDA toolkit")
    configs = [
        write_config(
            merged(GOLDEN[name]["config"], small),
            f"{name}.yaml",
            outdir=name,
            execution={"blocks": 3},
        )
        for name, small in cases.items()
    ]
    script = (
        "import sys, yaml\nfrom support.sweeps import simulate\nfor path in sys.argv[1:]: "
        "print(simulate(yaml.safe_load(open(path)), 'gpu').outdir)"
    )
    search = {"PYTHONPATH": ":".join([str(TESTS), *sys.path])}
    output = call(
        "compute-sanitizer",
        "--tool",
        tool,
        "--error-exitcode",
        1,
        sys.executable,
        "-c",
        script,
        *configs,
        env=search,
    ).stdout
    assert all(name in output for name in cases)
    assert "SUMMARY: 0 errors" in output or "SUMMARY: 0 hazards" in output
