"""Against real Slurm daemons, with the shipped profile and the CPU backend."""

import os
import signal
import socket
import tempfile
from pathlib import Path

import numpy as np
import pytest
import yaml

import settled
from support import (
    ROOT,
    SETTLED,
    TESTS,
    call,
    cli,
    covers,
    drawn,
    fresh,
    model,
    row,
    sampling_jobs,
    started,
    stored_files,
    wait_until,
    write_config,
)

pytestmark = [pytest.mark.slurm, pytest.mark.xdist_group("slurm")]


def three_free_ports():
    for first in range(16817, 17817, 10):
        try:
            for port in range(first, first + 3):
                socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return first
    raise RuntimeError("no free port")


@pytest.fixture
def cluster(monkeypatch):
    with tempfile.TemporaryDirectory(prefix="slurm") as folder:
        try:
            call(TESTS / "local_slurm.sh", "up", folder, env={"PORT": str(three_free_ports())})
            monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
            monkeypatch.setenv("PATH", f"{folder}/bin", prepend=os.pathsep)
            yield Path(folder)
        finally:
            call(TESTS / "local_slurm.sh", "down", folder)


def write_profile():
    """The shipped one, polling faster. Its signal comes 90 s before the limit."""
    profile = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
    profile |= {
        "slurm-init-seconds-before-status-checks": 1,
        "seconds-between-status-checks": 1,
        "latency-wait": 5,
    }
    Path("profiles/slurm").mkdir(parents=True)
    Path("profiles/slurm/config.yaml").write_text(yaml.safe_dump(profile))


def running(field="%N"):
    """Each running job's number, and its node or another of squeue's fields."""
    lines = call(
        "squeue", "--noheader", "--partition=main", "--states=RUNNING", f"--format=%i {field}"
    ).stdout.splitlines()
    return dict(line.split() for line in lines)


def starts():
    """A requeued job keeps its number, but not its start time."""
    return set(running("%S").items())


def sampling(count):
    return len(sampling_jobs()) == count


def test_a_sweep_survives_everything_that_a_cluster_does_to_it(cluster):
    # It sleeps while the file `hold` exists, so the test and not the clock decides when it ends.
    config = {"model": model("patient"), "seeds": 3, "stop": {"max_samples": 2e6}}
    expected = fresh(config).digest
    write_config(config, execution={"checkpoint_seconds": 3600})  # only a blow commits
    write_profile()
    Path("hold").touch()
    command = [*SETTLED, "run", "config.yaml", "--profile", "slurm"]

    def after(blow):
        """The blow must end in a new checkpoint, and in all three jobs sampling again."""
        segments, jobs = set(stored_files("segments")), starts()
        blow()
        wait_until(lambda: set(stored_files("segments")) - segments, 200)
        wait_until(lambda: len(now := starts()) == 3 and now != jobs and sampling(3), 200)

    with started(*command) as head:
        wait_until(lambda: sampling(3))
        assert set(running().values()) == {"n1", "n2"}
        assert (
            call("scontrol", "show", "job")
            .stdout.replace("gres/", "gres:")
            .count("TresPerJob=gres:gpu:1")
            == 3
        )
        after(lambda: call("scontrol", "update", f"jobid={min(running())}", "TimeLimit=2"))
        assert (
            "JobState=TIMEOUT" not in call("scontrol", "show", "job").stdout
        )  # the signal came first
        after(lambda: call("scancel", min(running())))
        after(
            lambda: call(
                "sbatch",
                "--partition=urgent",
                "--nodelist=n1",
                "--exclusive",
                "--output=/dev/null",
                "--wrap=true",
            )
        )
        assert "preempted" in (cluster / "slurmctld.log").read_text()
        os.killpg(head.pid, signal.SIGKILL)

    survivors = set(running())
    with started(*command) as head:
        wait_until(lambda: set(running()) > survivors)  # a duplicate, which must wait its turn
        Path("hold").unlink()
        assert head.wait(300) == 0, Path("background.log").read_text()
    results = settled.load()
    assert (results.digest, drawn(results)) == (expected, 6e6)
    assert len(results.runs) >= 6


@pytest.mark.usefixtures("cluster")
def test_a_chunk_that_fails_by_itself_is_reported_and_not_submitted_again():
    write_config(
        {
            "model": model("faults"),
            "sweep": {"fault": ["none", "nan"]},
            "stop": {"max_samples": 9000},
        }
    )
    write_profile()
    assert (
        "fault=nan, first=5000, seed 0 failed"
        in cli("run", "config.yaml", "--profile", "slurm", ok=False).stderr
    )
    assert len(call("squeue", "--noheader", "--states=all").stdout.splitlines()) == 2


@pytest.mark.usefixtures("cluster")
def test_a_function_that_no_node_can_import_runs_on_one():
    sides = np.arange(1, 7)

    @settled.model(prepare=lambda bias: {"chances": sides**bias / (sides**bias).sum()})
    def die(rng, chances):
        return rng.choice(sides, p=chances)

    config = {"params": {"bias": 1.0}, "stop": {"max_samples": 9000}, "plots": {"enabled": False}}
    config["execution"] = {"backend": "cpu"}
    write_profile()
    results = settled.run(die, snakemake_args=["--profile", "profiles/slurm"], **config)
    assert call("squeue", "--noheader", "--states=all").stdout
    assert results.digest == settled.run(die, outdir="here", **config).digest
    assert covers(row(results, "value"), 91 / 21)
