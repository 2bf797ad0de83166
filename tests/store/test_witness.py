"""Another compiler adds to a store only if it draws the same samples."""

import json
import shutil
from pathlib import Path

import pytest

from settled import SettledError
from settled.engines.native.backends.cpu import CpuBackend
from settled.engines.native.engine import NativeEngine
from settled.engines.registry import open_engine
from settled.running.jobs.runner import JobRunner
from settled.store.folders import Folders
from settled.studies.resolved import resolve
from support.files import model, stored_files, write_model
from support.sweeps import simulate

pytestmark = pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")

OPEN = "s.out.y = less(u(), u());"
ORDERED = "float a = u(); s.out.y = less(a, u());"


@pytest.fixture
def run_with(monkeypatch):
    def run(compiler, statement, meanwhile=lambda: None, **keys):
        code = (
            "float less(float a, float b) { return a - 2 * b; }\n"
            "void sample(const Params&, Sample& s) {"
            f"auto u = [&] {{ return s.uniform(); }}; {statement} }}"
        )
        declared = {"params": {"k": {"type": "int32", "default": 0}}, "outputs": {"y": "float32"}}
        sweep = resolve({"model": write_model(declared, code), "stop": {"max_samples": 99}, **keys})
        monkeypatch.setenv("CXX", compiler)
        runner = JobRunner(
            Folders(sweep.outdir),
            sweep.experiment,
            sweep.stop,
            sweep.config.execution,
            sweep.jobs()[-1],
            NativeEngine(CpuBackend(1)),
        )
        commit = runner.journal.commit

        def commit_later():
            meanwhile()
            monkeypatch.setenv("CXX", compiler)
            return commit()

        runner.journal.commit = commit_later
        assert not runner.run()

    return run


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"seeds": 2}, {"seeds": [7]}, {"params": {"k": 1}}])
def test_a_compiler_that_differs_adds_nothing(run_with, change):
    run_with("g++", OPEN)
    with pytest.raises(SettledError, match=r"clang.* does not reproduce .* which g\+\+"):
        run_with("clang++", OPEN, **change)
    assert len(stored_files("segments")) == 1
    run_with("g++", OPEN, **change)


def test_a_compiler_that_agrees_adds_its_chunks(run_with):
    run_with("g++", ORDERED)
    run_with("clang++", ORDERED, seeds=2)
    assert len(stored_files("segments")) == 2


def test_a_store_of_an_earlier_release_is_guarded_too(run_with):
    run_with("g++", OPEN)
    next(Path("results").rglob("witness.json")).unlink()
    with pytest.raises(SettledError, match="does not reproduce"):
        run_with("clang++", OPEN, seeds=2, execution={"chunks_per_job": 2})


def test_of_two_jobs_that_start_together_the_later_to_commit_must_agree(run_with):
    with pytest.raises(SettledError, match="does not reproduce"):
        run_with("clang++", OPEN, lambda: run_with("g++", OPEN, seeds=[1]))
    assert len(stored_files("segments")) == 1


@pytest.mark.parametrize(
    "config",
    [{"model": "pi"}, {"model": "pi", "sampler": "sobol"}, {"model": model("walkers")}],
    ids=["independent", "sobol", "chains"],
)
def test_an_engine_gives_the_hash_that_its_job_left(config, backend):
    sweep = simulate(config | {"stop": {"max_samples": 2**16}}, backend)
    left = json.loads(next(Path("results").rglob("witness.json")).read_text())
    engine = open_engine(sweep.model.engine, backend, 1)
    assert engine.probe_hash(sweep.experiment, sweep.chunks[0], left["job"]["end"]) == left["hash"]
