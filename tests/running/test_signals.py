import json
import os
import random
import shutil
import signal
from pathlib import Path

import pytest

import settled
from settled.store.bookkeeping.locks import lock_folder
from settled.store.folders import Folders
from support.commands import call, cli, descendants, is_alive, started, wait_until
from support.fault_injection import COMMANDS, strike, sweep_for, torment
from support.files import model, sampling_jobs, stored_files, write_config
from support.sweeps import assert_same_tables, drawn, fresh

ENDLESS = {"model": "pi", "stop": {"rtol": 1e-9, "max_samples": "unlimited"}}
SETTLED_RUN, PLAIN = COMMANDS


def wait_for_sampling():
    return json.loads(wait_until(sampling_jobs)[0].read_text())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "target", "number"),
    [
        (SETTLED_RUN, "group", signal.SIGINT),
        (SETTLED_RUN, "head", signal.SIGINT),
        (SETTLED_RUN, "head", signal.SIGKILL),
        ([*SETTLED_RUN, "--executor", "local"], "head", signal.SIGTERM),
        ([*PLAIN, "--executor", "settled"], "head", signal.SIGTERM),
        (PLAIN, "group", signal.SIGINT),
        (PLAIN, "head", signal.SIGKILL),
        (PLAIN, "settled.running.workers.command", signal.SIGURG),
    ],
)
def test_a_signal_ends_the_run_with_a_checkpoint_and_no_orphan(command, target, number):
    write_config(ENDLESS)
    with started(*command) as process:
        seen = wait_for_sampling()["samples"]
        family = descendants(process)
        assert strike(process, target, number)
        strike(process, target, number)  # schedulers and impatient people repeat it
        assert process.wait(60) != 0
        wait_until(lambda: not any(map(is_alive, family)))
    (estimate, _) = json.loads(cli("status", "results", "--json").stdout)["estimates"]
    assert estimate["provisional"]
    assert estimate["samples"] >= seen > 0


@pytest.mark.slow
@pytest.mark.parametrize("command", [SETTLED_RUN, PLAIN])
def test_a_run_under_nohup_outlives_a_hang_up(command):
    write_config({"model": model("patient"), "stop": {"max_samples": 1e6}})
    Path("hold").touch()
    with started("nohup", *command) as process:
        wait_for_sampling()
        os.killpg(process.pid, signal.SIGHUP)
        Path("hold").unlink()
        assert process.wait(120) == 0, Path("background.log").read_text()
    assert len(settled.load().runs) == 1


@pytest.mark.slow
def test_a_kill_does_not_leave_snakemakes_database_locked():
    write_config({"model": model("patient"), "stop": {"max_samples": 1e6}})
    command = [*SETTLED_RUN, "--persistence-backend", "db"]
    Path("hold").touch()
    with started(*command) as process:
        wait_for_sampling()
        family = descendants(process)
    wait_until(lambda: not any(map(is_alive, family)))
    Path("hold").unlink()
    call(*command)
    assert set(settled.load().summary["samples"]) == {1e6}


@pytest.mark.slow
def test_a_storm_of_signals_cannot_deadlock_the_executor():
    write_config(ENDLESS, seeds=2)
    with started(*PLAIN, "--executor", "settled") as process:
        wait_for_sampling()
        for _ in range(20_000):
            os.kill(process.pid, signal.SIGURG)
        assert process.wait(60) != 0


@pytest.mark.slow
def test_a_second_run_is_refused_and_status_sees_the_first(backend):
    write_config(ENDLESS, execution={"backend": backend})
    with started(*SETTLED_RUN) as process:
        wait_for_sampling()
        assert "is in use by another run" in cli("run", "config.yaml", ok=False).stderr
        assert "is in use by another run" in call(*PLAIN, ok=False).stderr
        (live,) = json.loads(cli("status", "config.yaml", "--json").stdout)["running"]
        assert (live["backend"], live["output"], live["provisional"]) == (backend, "hit", True)
        assert live["mean"] == pytest.approx(0.7854, abs=1e-3)
        assert live["error_over_target"] == pytest.approx(
            live["half_width"] / (1e-9 * live["mean"])
        )
        assert min(live["rate"], live["seconds_left"]) > 1000
        wait_until(lambda: "error / target" in Path("background.log").read_text())
        strike(process, "head", signal.SIGTERM)
        assert process.wait(60) == 130
    assert len(stored_files("segments")) == 1


# Each of its points is a chunk with variants and a quantile's bins.
CROSSING = {
    "model": model("ledger"),
    "params": {"spin": 300, "rate": 0.001},
    "variants": {"twice": {"lambda": "2 * lambda"}},
    "derived": {"gain": "quantile(twice.centred, 0.95) - quantile(centred, 0.95)"},
    "solve": {"for": "lambda", "between": [0.1, 3], "output": "gain", "equals": 0.3}
    | {"tolerance": 0.04},
}


TORMENTED = {
    "sweep": sweep_for("cpu", 3),
    "crossing": CROSSING,
    "sobol": sweep_for("cpu", 1) | {"sampler": "sobol", "stop": {"outputs": ["u"], "atol": 1e-6}},
    "chains": {
        "model": model("walkers"),
        "params": {"spin": 500},
        "seeds": 2,
        "stop": {"outputs": ["x"], "atol": 0.006},
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("config", TORMENTED.values(), ids=TORMENTED)
def test_random_kills_end_on_the_uninterrupted_tables(config):
    rng, landed, expected = random.Random(1), 0, fresh(config)
    while landed < 6:  # a fast machine needs several sweeps for them
        shutil.rmtree("results", ignore_errors=True)
        blows, results = torment(config, "cpu", rng, kills=6 - landed, longest_wait=1)
        landed += blows
        assert_same_tables(results, expected)


@pytest.mark.slow
def test_a_killed_worker_is_replaced():
    config = {"model": model("patient"), "stop": {"max_samples": 1e6}}
    write_config(config, execution={"checkpoint_seconds": 0.1})
    Path("hold").touch()
    with started(*SETTLED_RUN) as process:
        wait_until(lambda: stored_files("segments"))
        assert strike(process, "settled.running.workers.worker", signal.SIGKILL)
        Path("hold").unlink()
        assert process.wait(120) == 0
    assert "a new one takes over" in Path("background.log").read_text()
    assert (len(settled.load().runs), drawn(settled.load())) == (2, 1e6)


@pytest.mark.slow
@pytest.mark.parametrize("executor", ["settled", "local"])
def test_failed_and_crashed_chunks_are_named_and_the_others_are_kept(backend, executor):
    points = [
        {"fault": "none"},
        {"fault": "crash", "label": "doomed"},
        {"fault": "nan"},
        {"fault": "tiny_weight"},
    ]
    config = {"model": model("faults"), "points": points, "stop": {"max_samples": 9000}}
    write_config(config, execution={"chunks_per_job": 4, "backend": backend})
    errors = cli("run", "config.yaml", "--executor", executor, ok=False).stderr
    assert "doomed (fault=crash, first=5000), seed 0 crashed with" in errors
    assert "fault=nan, first=5000, seed 0 failed: sample 5000" in errors
    status = cli("status", "results").stdout
    assert "2 failed" in status
    assert "fault=nan, first=5000, seed 0 failed: sample 5000" in status
    kept = json.loads(cli("status", "results", "--json").stdout)["estimates"]
    assert {(e["params"]["fault"], e["provisional"]) for e in kept} == {
        ("none", False),
        ("tiny_weight", False),
    }


@pytest.mark.slow
@pytest.mark.parametrize(("killed", "left"), [(True, "0"), (False, "02")])
def test_only_a_dead_runs_lock_on_this_sweeps_files_is_cleared(killed, left):
    locks = Path(".snakemake/locks")
    locks.mkdir(parents=True)
    ours = "results/manifest.json"
    for number, (read, made) in enumerate([("", "results/theirs.txt"), ("", ours), (ours, "x")]):
        (locks / f"{number}.output.lock").write_text(f"{made}\n")
        (locks / f"{number}.input.lock").write_text(f"{read}\n")
    write_config(ENDLESS)
    with lock_folder(Folders(Path("results"))):
        holder = Path("results/store/run.lock").read_bytes()
        call(*PLAIN, "--list-rules")
        assert len(list(locks.iterdir())) == 6
    Path("results/store/run.lock").write_bytes(holder * killed)
    call(*PLAIN, "--list-rules")
    assert sorted(path.name[0] for path in locks.iterdir()) == sorted(2 * left)
