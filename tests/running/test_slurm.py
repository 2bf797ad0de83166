"""Against real Slurm daemons, with the shipped profile and the CPU backend."""

import json
import os
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import numpy as np
import pytest
import yaml

import settled
from support import ROOT, TESTS
from support.commands import SETTLED, call, cli, started, wait_until
from support.files import model, sampling_jobs, stored_files, write_config
from support.python_models import write_python
from support.sweeps import assert_same_tables, covers, drawn, fresh, row

pytestmark = [pytest.mark.slow, pytest.mark.slurm, pytest.mark.xdist_group("slurm")]

RUN = ["run", "config.yaml", "--profile", "slurm"]
SMALL = {"model": model("patient"), "stop": {"max_samples": 1000}}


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
def cluster(monkeypatch, request):
    settings = getattr(request, "param", {}) | {"PORT": str(three_free_ports())}
    with tempfile.TemporaryDirectory(prefix="slurm") as folder:
        try:
            call(TESTS / "support/local_slurm.sh", "up", folder, env=settings)
            monkeypatch.setenv("SLURM_CONF", f"{folder}/slurm.conf")
            monkeypatch.setenv("PATH", f"{folder}/bin", prepend=os.pathsep)
            yield Path(folder)
        finally:
            call(TESTS / "support/local_slurm.sh", "down", folder)


def write_profile(**resources):
    """The shipped one, polling faster. Its signal comes 90 s before the limit."""
    profile = yaml.safe_load((ROOT / "workflow/profiles/slurm/config.yaml").read_text())
    profile |= {
        "slurm-init-seconds-before-status-checks": 1,
        "seconds-between-status-checks": 1,
        "latency-wait": 5,
    }
    profile["set-resources"]["simulate"] |= resources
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


def preempt(node):
    flags = ["--partition=urgent", f"--nodelist={node}", "--exclusive", "--output=/dev/null"]
    call("sbatch", *flags, "--wrap=true")


def every_job(field):
    return call(
        "squeue", "--noheader", "--states=all", "--sort=i", f"--format={field}"
    ).stdout.split()


def wrap(cluster, program, script):
    """Runs the script before each call of one of Slurm's programs."""
    wrapper = cluster / "bin" / program
    wrapper.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which(program)} "$@"\n')
    wrapper.chmod(0o755)


def failed_jobs():
    return json.loads(cli("status", "results", "--json").stdout)["failed"]


def test_a_sweep_survives_everything_that_a_cluster_does_to_it(cluster):
    # It sleeps while the file `hold` exists, so the test and not the clock decides when it ends.
    config = {"model": model("patient"), "seeds": 3, "stop": {"max_samples": 2e6}}
    expected = fresh(config).digest
    write_config(config, execution={"checkpoint_seconds": 3600})  # only a blow commits
    write_profile()
    Path("hold").touch()

    def after(blow):
        """The blow must end in a new checkpoint, and in all three jobs sampling again."""
        segments, jobs = set(stored_files("segments")), starts()
        blow()
        wait_until(lambda: set(stored_files("segments")) - segments, 200)
        wait_until(lambda: len(now := starts()) == 3 and now != jobs and sampling(3), 200)

    with started(*SETTLED, *RUN) as head:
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
        after(lambda: preempt("n1"))
        assert "preempted" in (cluster / "slurmctld.log").read_text()
        os.killpg(head.pid, signal.SIGKILL)

    survivors = set(running())
    with started(*SETTLED, *RUN) as head:
        wait_until(lambda: set(running()) > survivors)  # a duplicate, which must wait its turn
        Path("hold").unlink()
        assert head.wait(300) == 0, Path("background.log").read_text()
    results = settled.load()
    assert (results.digest, drawn(results)) == (expected, 6e6)
    assert len(results.runs) >= 6


@pytest.mark.usefixtures("cluster")
def test_a_crossing_that_is_cancelled_goes_on_from_its_checkpoint():
    solve = {"for": "centre", "between": [-2, 1], "output": "x", "equals": 0, "tolerance": 0.02}
    config = {"model": model("patient"), "solve": solve}
    expected = fresh(config)
    write_config(config, execution={"checkpoint_seconds": 0.5})
    write_profile()
    Path("hold").touch()
    with started(*SETTLED, *RUN) as head:
        wait_until(lambda: stored_files("segments"))
        call("scancel", cancelled := min(running()))
        wait_until(lambda: set(running()) - {cancelled}, 200)
        Path("hold").unlink()
        assert head.wait(200) == 0, Path("background.log").read_text()
    results = settled.load()
    assert_same_tables(results, expected)
    assert drawn(results) == drawn(expected)
    assert len(results.runs) > len(expected.runs)
    assert covers(results.solutions.iloc[0], 0)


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
    assert [job["chunks"] for job in failed_jobs()] == [["fault=nan, first=5000, seed 0"]]
    with pytest.warns(UserWarning, match="are partial"):
        assert set(settled.load("results/store/partial").summary["fault"]) == {"none"}


@pytest.mark.usefixtures("cluster", "automatic")
def test_a_remedy_starts_the_sweep_again():
    code = "def big(rng, n: int):\n    return 2**62 * n / 2**64 * rng.random()"
    config = {"model": write_python(code), "sweep": {"n": [0, 4]}}
    write_config(config, stop={"max_samples": 64})
    write_profile()
    assert "starts again with `engine: python`" in cli(*RUN).stderr
    assert settled.load().manifest["engine"] == "python"


def test_a_refused_job_is_named_and_given_up_after_a_few_attempts(cluster):
    wrap(cluster, "sbatch", f'echo "$@" >>{Path("calls").absolute()}')
    write_config(SMALL, seeds=4)
    write_profile(slurm_partition="nowhere")
    lines = cli(*RUN, "--jobs", 2, ok=False).stderr.splitlines()
    (error,) = [line for line in lines if line.startswith("settled: error")]
    assert "invalid partition" in error.lower()
    # After one job's fourth refusal, its neighbour is not tried again, nor the other two at all.
    assert 4 + 3 <= Path("calls").read_text().count("--job-name") <= 2 * 4
    assert len(failed_jobs()) == 4


@pytest.mark.parametrize("cluster", [{"PREEMPT_MODE": "CANCEL", "MIN_JOB_AGE": "5"}], indirect=True)
def test_jobs_that_preemption_cancels_or_that_squeue_forgets_are_not_waited_for(cluster):
    config = {"model": model("patient"), "seeds": 2, "stop": {"max_samples": 2e6}}
    expected = fresh(config).digest
    write_config(config, execution={"checkpoint_seconds": 0.5})
    write_profile()
    Path("hold").touch()
    # Slurm takes some seconds to forget a job, during which the head must not see it end.
    wrap(cluster, "squeue", f'[ -n "$HEAD" ] && [ -e {Path("outage").absolute()} ] && exit 1')
    with started(*SETTLED, *RUN, env={"HEAD": "1", "SQUEUE_NAMES": "hides-every-job"}) as head:
        wait_until(lambda: sampling(2) and len(stored_files("segments")) >= 2)
        first = running()
        preempt(first[min(first)])
        wait_until(lambda: "PREEMPTED" in every_job("%T"))
        wait_until(lambda: len(now := running()) == 2 and min(first) not in now and sampling(2))

        Path("outage").touch()
        call("scancel", cancelled := min(running()))
        wait_until(lambda: cancelled not in every_job("%i") or sampling(1))
        Path("hold").unlink()
        wait_until(lambda: not every_job("%i"))
        assert len(list(Path("results/store/jobs").iterdir())) == 1
        Path("outage").unlink()
        assert head.wait(200) == 0, Path("background.log").read_text()
    assert "no longer known to squeue" in Path("results/logs/snakemake.log").read_text()
    assert (settled.load().digest, drawn(settled.load())) == (expected, 4e6)


def test_a_nodes_fault_is_tried_on_another_node(cluster):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(
        "import os\n"
        "def fail(_): raise OSError(5, 'Input/output error')\n"
        "if os.environ.get('SLURMD_NODENAME') == 'n1': os.fsync = fail\n"
    )
    search = os.pathsep.join([str(Path("site").absolute()), os.environ.get("PYTHONPATH", "")])
    write_config(SMALL)
    write_profile()
    said = cli(*RUN, env={"PYTHONPATH": search}).stderr
    assert "WARNING: on the node n1, cannot write to" in said
    assert "Input/output error" in said
    assert list(zip(every_job("%N"), every_job("%T"), strict=True)) == [
        ("n1", "FAILED"),
        ("n2", "COMPLETED"),
    ]
    assert settled.load().digest == fresh(SMALL).digest
    assert not failed_jobs()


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


@pytest.mark.usefixtures("cluster")
def test_a_function_in_cpython_takes_no_gpu_and_survives_a_cancelled_job():
    config = {"model": str(ROOT / "config/examples/cpython/network.py"), "engine": "auto"}
    config |= {"params": {"nodes": 20, "p": 0.2}, "stop": {"max_samples": 30_000}}
    write_config(config, execution={"checkpoint_seconds": 0.1}, plots={"enabled": False})
    write_profile(gres="gpu:1")
    with started(*SETTLED, *RUN) as process:
        wait_until(lambda: stored_files("segments") or process.poll() is not None)
        call("scancel", *running())
        assert process.wait(300) == 0, Path("background.log").read_text()
    jobs = call("scontrol", "show", "jobs").stdout
    assert jobs.count("JobId=") == 2
    assert "gres:gpu" not in jobs
    assert_same_tables(results := settled.load(), fresh(config))
    assert drawn(results) == 30_000
