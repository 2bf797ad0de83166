"""Nothing lost, nothing twice: checkpoints, damage and full disks."""

import errno
import fcntl
import os
import resource
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from settled import SettledError
from settled.cli.check_compiled import _compare_bits
from settled.spec.config.overrides import merged
from settled.store.bookkeeping.locks import lock_folder
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.resolved import resolve
from support import TESTS
from support.commands import call, cli
from support.files import model, stored_files, write_config, write_model
from support.goldens import GOLDEN
from support.sweeps import drawn, fresh, interrupt, run, simulate, warm_backend

# A small buffer makes the kernel yield often, and every yield is then a checkpoint.
STUTTERING = {
    "model": model("ledger"),
    "seeds": 2,
    "stop": {"max_samples": 30_001},
    "execution": {"event_buffer": 100, "checkpoint_seconds": 1e-9, "chunks_per_job": 2},
}
LONG = {
    "sample": {"model": model("ledger"), "params": {"spin": 100}, "stop": {"max_samples": 3e6}},
    "step": {"model": model("collatz"), "range": {"start": 1, "stop": 1e6}},
    "team": {"model": model("median"), "stop": {"max_samples": 3000}},
    "queue": {"model": model("clusters"), "stop": {"max_samples": 1500}},
    "sobol": {"model": model("even"), "sampler": "sobol", "stop": {"max_samples": 2**20}},
    "chain": {
        "model": model("walkers"),
        "params": {"spin": 20_000},
        "stop": {"max_samples": 2**15},
    },
    "team chain": {
        "model": model("rod"),
        "params": {"cells": 3000},
        "stop": {"max_samples": 2**14},
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("form", LONG)
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("cpu", "cpu"),
        *(pytest.param(*pair, marks=pytest.mark.gpu) for pair in (("gpu", "cpu"), ("cpu", "gpu"))),
    ],
)
def test_a_chunk_goes_on_from_its_checkpoint_on_either_backend(form, first, second):
    interrupt(merged(LONG[form], {"execution": {"blocks": 1, "event_buffer": 500}}), first)
    results = run(LONG[form], second)
    assert results.runs["backend"].tolist() == [first, second]
    counted = results.summary["samples"][0] * (2 if "chain" in form else 1)
    assert 0 < results.runs["samples_from"][1] < drawn(results) == counted
    assert results.digest == fresh(LONG[form]).digest
    assert len(stored_files("segments")) == 1


def test_launches_are_cut_short_as_under_a_display_watchdog(backend):
    for power in range(24, 44, 2):  # until a chunk is long enough for this machine
        config = {"model": "pi", "stop": {"max_samples": 2**power}}
        results = fresh(config, backend, execution={"launch_seconds": 0.01})
        if results.runs["launches"][0] > 3 or results.runs["seconds"][0] > 5:
            break
    assert results.runs["launches"][0] > 3
    assert results.digest == fresh(config, backend).digest


def test_a_backend_that_disagrees_refuses_to_resume():
    interrupt(LONG["sample"])
    sweep = resolve(LONG["sample"])
    store = Store(Folders(sweep.outdir), sweep.experiment, sweep.stop)
    (record,) = store.serving(*sweep.chunks)
    altered = replace(record.state, probe_hash=record.state.probe_hash ^ 2)
    store.write([replace(record, state=altered)])
    store.blobs.delete(record.segment)
    with pytest.raises(SettledError, match="likely cause is draw order"):
        run(LONG["sample"])


@pytest.mark.gpu
def test_draw_order_is_caught_by_resume_and_by_check():
    code = (
        "float less(float a, float b) { return a - b; }\nvoid sample(const Params&, Sample& s) { "
        "s.out.y = less(s.uniform(), s.uniform()); }"
    )
    config = {
        "model": write_model({"outputs": {"y": "float32"}}, code),
        "stop": {"max_samples": 1000},
    }
    run(config, "cpu")
    with pytest.raises(SettledError, match="likely cause is draw order"):
        run(config, "gpu", stop={"max_samples": 2000})
    checked = cli("check", write_config(config, execution={"backend": "gpu"}), ok=False)
    assert "draw order: model/model.hpp:2" in checked.stderr
    sweep = resolve(config)  # what the pilot misses, the next step of `check` can still catch
    with pytest.raises(SettledError, match="different bits"):
        _compare_bits(warm_backend("gpu"), sweep, sweep.chunks)


KILLED_AT_A_STEP = """
import itertools, os, shutil, signal, sys, yaml
from support.sweeps import fresh, simulate
from pathlib import Path

config, steps = yaml.safe_load(open("config.yaml")), itertools.count(1)
fresh(config)  # so that each child starts warm

def fatal(call, step):
    def wrapped(*arguments, **options):
        for moment in ("before", "after"):
            if next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
            if moment == "before":
                result = call(*arguments, **options)
        return result
    return wrapped

def killed_at(step):
    shutil.rmtree(f"killed{step}", ignore_errors=True)
    if not (child := os.fork()):
        for owner, name in ((os, "fsync"), (Path, "replace"), (Path, "unlink")):
            setattr(owner, name, fatal(getattr(owner, name), step))
        simulate(config | {"outdir": f"killed{step}"})
        os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])

# How often a run commits depends on thread timing, so one short run must not end the search.
for step in itertools.count(1):
    if not any(killed_at(step) for _ in range(20 if step <= 50 else 1)):
        print(step)
        break
"""


@pytest.mark.slow
def test_a_kill_at_each_step_of_a_commit_loses_nothing():
    config = merged(STUTTERING, {"stop": {"max_samples": 16_001}})
    write_config(config)
    steps = int(call(sys.executable, "-c", KILLED_AT_A_STEP, env={"PYTHONPATH": str(TESTS)}).stdout)
    assert steps > 50
    expected, resumed_from = fresh(config).digest, set()
    for step in range(1, steps + 1):
        results = run(config, outdir=f"killed{step}")
        assert (results.digest, drawn(results)) == (expected, 32_002)
        resumed_from |= set(results.runs["samples_from"])
    assert len(resumed_from) > 2


STARTING_TOGETHER = """
import os, pathlib, yaml
from support.commands import wait_until
from support.sweeps import simulate

def wait_for_the_others():
    pathlib.Path(f"begun{os.getpid()}").touch()
    wait_until(lambda: len(list(pathlib.Path().glob("begun*"))) == 3)

simulate(yaml.safe_load(open("config.yaml")), interrupted=wait_for_the_others)
"""


@pytest.mark.slow
def test_processes_on_one_chunk_cannot_corrupt_it_without_any_lock():
    config = merged(STUTTERING, {"stop": {"max_samples": 200_001}})
    write_config(config)
    command = [sys.executable, "-c", STARTING_TOGETHER]
    processes = [
        subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(TESTS)}) for _ in range(3)
    ]
    assert [process.wait() for process in processes] == [0] * 3
    results = run(config)
    assert results.digest == fresh(config, execution={"event_buffer": "auto"}).digest
    assert drawn(results) > 2 * 200_001  # they did overlap


def test_a_folder_in_use_is_refused_even_where_locks_do_not_work(monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "no locks")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    folders = Folders(Path("results"))
    refusal = pytest.raises(SettledError, match=f"in use by another run .process {os.getpid()}")
    with lock_folder(folders), refusal, lock_folder(folders):
        pass


def truncate(path):
    path.write_bytes(path.read_bytes()[:-100])


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [truncate, flip_a_bit])
@pytest.mark.parametrize("kind", ["segments", "events"])
@pytest.mark.parametrize("finished", [True, False])
def test_a_damaged_file_is_named_and_recomputed(damage, kind, finished, capsys):
    simulate(STUTTERING) if finished else interrupt(STUTTERING, after=3)
    victim = stored_files(kind)[0]
    damage(victim)
    assert run(STUTTERING).digest == fresh(STUTTERING).digest
    assert f"{victim} is truncated or corrupt" in capsys.readouterr().err


@pytest.mark.parametrize("limit", [300, 4000])
def test_a_full_disk_is_a_clear_error_and_loses_nothing_committed(limit):
    interrupt(STUTTERING, after=3)
    committed = stored_files("*")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, before[1]))
    try:
        with pytest.raises(SettledError, match=r"the disk is full.*committed work is intact"):
            simulate(STUTTERING)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert all(path.exists() for path in committed)
    assert not list(Path().rglob(".draft-*"))
    results = run(STUTTERING)
    assert (results.digest, drawn(results)) == (fresh(STUTTERING).digest, 60_002)


def test_an_interrupted_search_goes_on_in_a_different_number_of_parts():
    config = merged(
        GOLDEN["collatz"]["config"],
        {"execution": {"event_buffer": 300, "checkpoint_seconds": 1e-9}},
    )
    for parts, after in ((2, 9), (5, 14), (3, 6)):
        interrupt(merged(config, {"execution": {"parts": parts}}), after=after)
    results = run(GOLDEN["collatz"]["config"], execution={"parts": 4})
    assert (results.digest, drawn(results)) == (GOLDEN["collatz"]["digest"], 399_999)
