"""Jobs that go to another cluster than the default one, against mocks of Slurm's commands."""

import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from settled.running.snakemake import slurm_commands
from support import mock_slurm
from support.commands import SETTLED, call, started, wait_until
from support.files import write_config

# Another job of the user's, with the number that the run's first job gets elsewhere.
BYSTANDER = {"cluster": "aside", "number": "101", "name": "thesis", "state": "RUNNING"}


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()
    for name in mock_slurm.COMMANDS:
        (folder / name).write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -IS "{mock_slurm.__file__}" {name} "$@"\n'
        )
        (folder / name).chmod(0o755)
    for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("MOCK_SLURM", str(folder))
    (folder / "calls").touch()
    mock_slurm.save(folder, BYSTANDER)
    return folder


def ours():
    found = mock_slurm.jobs("site")
    assert BYSTANDER in found
    return [(job["cluster"], job["state"]) for job in found if job != BYSTANDER]


def head(*resources, **environment):
    write_config({"model": "pi", "stop": {"rtol": 0.01}})
    flags = "--executor slurm --jobs 2 --retries 1000 --slurm-status-command sacct"
    flags += " --slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1"
    defaults = ["slurm_account=account", "slurm_partition=p", "runtime=10", *resources]
    command = [*SETTLED, "run", "config.yaml", *flags.split(), "--default-resources", *defaults]
    return started(*command, env=environment)


def after_a_look():
    """The plugin calls scontrol once in each."""
    calls = Path("site/calls")
    before = calls.read_text().count("scontrol")
    wait_until(lambda: calls.read_text().count("scontrol") > before)


def stop(process, number=signal.SIGTERM):
    process.send_signal(number)
    assert process.wait(60) == 130, Path("background.log").read_text()


@pytest.mark.parametrize(
    ("resources", "environment", "clusters"),
    [
        ({}, {}, ""),
        ({}, {"SBATCH_CLUSTERS": "a"}, "a"),
        ({}, {"SLURM_CLUSTERS": "a", "SBATCH_CLUSTERS": "b"}, "b,a"),
        ({"clusters": "a,b"}, {"SBATCH_CLUSTERS": "c"}, "a,b"),
        ({"slurm_extra": "'--signal=URG@90 -M a'", "clusters": "b"}, {}, "a"),
        ({"slurm_extra": "-Ma-1"}, {}, "a-1"),
        ({"slurm_extra": "--cluster='a'"}, {}, "a"),
        ({"slurm_extra": "--mail-user=Ann-Marie --cluster-constraint=x"}, {}, ""),
    ],
)
def test_the_clusters_that_a_job_asks_for(monkeypatch, resources, environment, clusters):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert slurm_commands.clusters_asked_for(SimpleNamespace(resources=resources)) == clusters


def test_a_number_on_several_clusters_is_only_this_runs_job(site):
    mock_slurm.save(site, BYSTANDER | {"cluster": "far", "name": "run", "state": "PENDING"})
    assert slurm_commands.queued("", "run") == {}
    assert slurm_commands.queued("far,aside", "run")["101"].state == "PENDING"
    assert slurm_commands.cancel("all", "run", ["101"])
    assert ours() == [("far", "CANCELLED")]
    (site / "down-squeue").touch()
    assert slurm_commands.queued("far", "run") is None
    assert slurm_commands.seen_anywhere("run")["101"].ended


def test_a_signal_that_another_thread_takes_ends_the_main_threads_wait():
    script = """if True:
        import signal, threading
        from settled.running.snakemake.waking import wake_on_signals
        heard = threading.Event()
        signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=heard.set).start())
        wake_on_signals()
        threading.Timer(0.1, signal.raise_signal, [signal.SIGTERM]).start()
        heard.wait()
    """
    call(sys.executable, "-c", script)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variable", "number"), [("SBATCH_CLUSTERS", signal.SIGTERM), ("MOCK_SENDS_TO", signal.SIGHUP)]
)
def test_a_pending_job_is_submitted_once_and_cancelled_at_the_end(variable, number):
    Path("site/down-sacct").touch()  # each answer would lengthen the plugin's pause by 10 s
    with head(**{variable: "far"}) as process:
        wait_until(ours)
        after_a_look()
        after_a_look()
        stop(process, number)
    assert ours() == [("far", "CANCELLED")]
    assert "submitted again" not in Path("background.log").read_text()


@pytest.mark.slow
def test_a_job_is_submitted_again_only_once_it_is_known_to_have_ended(site):
    (site / "down-sacct").touch()
    with head("clusters=aside,far", MOCK_ANSWER="Quota 7 of 9\n{number};{cluster}") as process:
        wait_until(ours)
        after_a_look()
        (site / "down-squeue").touch()
        mock_slurm.save(site, mock_slurm.jobs(site)[-1] | {"state": "FORGOTTEN"})
        for _ in range(3):
            after_a_look()
        assert ours() == [("far", "FORGOTTEN")]
        (site / "down-squeue").unlink()
        wait_until(lambda: len(ours()) == 2)
        stop(process, signal.SIGINT)
    assert ours() == [("far", "FORGOTTEN"), ("far", "CANCELLED")]


@pytest.mark.slow
def test_a_job_that_was_taken_though_sbatch_failed_is_cancelled_too():
    with head(SLURM_CLUSTERS="far", MOCK_TIMES_OUT="1") as process:
        wait_until(ours)
        stop(process)
    assert set(ours()) == {("far", "CANCELLED")}
