"""Ways to run a sweep in a test."""

import contextlib
import functools
import itertools
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
import yaml

import settled
from settled.engines.native.backends.choice import open_backend
from settled.hashing import hash_file
from settled.plan.jobs import plan_jobs
from settled.plan.sweep import resolve
from settled.results.tables.tables import aggregate
from settled.running.jobs.serving import Interrupted
from settled.running.jobs.solving import runner_for
from settled.spec.config.overrides import merged
from settled.store.folders import TABLES, Folders

TESTS = Path(__file__).parent
ROOT = TESTS.parent
SETTLED = [sys.executable, "-m", "settled"]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", settled.SNAKEFILE]

_fresh_names = (f"fresh{number}" for number in itertools.count())


def model(name):
    return str(TESTS / "models" / name)


def copy_model(name, to="model"):
    return str(shutil.copytree(model(name), to))


def write_model(declaration, code, folder="model"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "model.yaml").write_text(yaml.safe_dump(declaration, sort_keys=False))
    Path(folder, "model.hpp").write_text(code)
    return folder


_open_once = functools.cache(open_backend)


def warm_backend(name, threads=2):
    return _open_once(name, threads if name == "cpu" else 1)


def simulate(config, backend="cpu", threads=2, interrupted=lambda: False):
    sweep = resolve(config)
    device = warm_backend(backend, threads)
    failures = []
    for job in plan_jobs(sweep):
        failures += runner_for(Folders(sweep.outdir), sweep.setup, job, device, interrupted).run()
    if failures:
        raise settled.SettledError("\n".join(failures))
    return sweep


def interrupt(config, backend="cpu", after=1):
    """Runs until the job has asked this many times whether to stop."""
    asked = itertools.count(1)
    with pytest.raises(Interrupted):
        simulate(config, backend, interrupted=lambda: next(asked) > after)


def run(config, backend="cpu", threads=2, **changes):
    """The workflow's own steps in this process, which spares Snakemake's start-up."""
    sweep = simulate(merged(config, changes), backend, threads)
    aggregate(sweep)
    return settled.load(sweep.outdir)


def fresh(config, backend="cpu", threads=2, **changes):
    return run(config, backend, threads, **changes | {"outdir": next(_fresh_names)})


def row(results, output, **params):
    table = results.summary[results.summary["output"] == output]
    for name, value in params.items():
        table = table[table[name] == value]
    assert len(table) == 1
    return table.iloc[0]


def covers(found, truth):
    return found["ci_low"] <= truth <= found["ci_high"]


def drawn(results):
    return int(results.runs["samples_drawn"].sum())


def assert_same_tables(found, expected):
    """All but `runs`, which is a folder's history."""
    assert found.digest == expected.digest
    for name in set(TABLES) - {"runs"}:
        pd.testing.assert_frame_equal(
            getattr(found, name), getattr(expected, name), check_exact=True, obj=name
        )
    assert found.events().equals(expected.events())
    tallies = [pd.read_parquet(results.folder / "tallies") for results in (found, expected)]
    assert tallies[0].equals(tallies[1])


def contents(folder):
    """Each file's checksum and time of change, and each folder's name."""
    return {
        str(path.relative_to(folder)): path.is_file() and [hash_file(path), path.stat().st_mtime_ns]
        for path in Path(folder).rglob("*")
    }


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))


def write_config(config, path="config.yaml", **changes):
    """Without plots unless they are asked for: they take most of a small run's time."""
    content = merged(
        merged({"plots": {"enabled": False}, "execution": {"backend": "cpu"}}, config), changes
    )
    Path(path).write_text(yaml.safe_dump(content, sort_keys=False))
    return path


def call(*command, ok=True, env=None, **options):
    result = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=600,
        stdin=subprocess.DEVNULL,
        env=os.environ | (env or {}),
        **options,
    )
    assert (result.returncode == 0) == ok, result.stdout + result.stderr
    return result


def cli(*arguments, **options):
    result = call(*SETTLED, *arguments, **options)
    assert "Traceback" not in result.stderr
    return result


def snakemake(*flags, **options):
    """On the Snakefile in this folder."""
    return call(sys.executable, "-m", "snakemake", "--cores", 2, *flags, **options)


def jobs_listed(result):
    """Each rule's count in the last of Snakemake's tables of jobs."""
    table = (result.stdout + result.stderr).rpartition("Job stats:")[2].split("\ntotal")[0]
    return {rule: int(count) for rule, count in re.findall(r"^(\w+) +(\d+)$", table, re.MULTILINE)}


def on_a_terminal(command, held_until):
    """What the command shows. The `patient` model is held until that text is on the screen."""
    Path("hold").touch()
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "150"}
    screen, deadline = b"", time.monotonic() + 120
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        with contextlib.suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while piece := terminal.read(65536):
                screen += piece
                if held_until.encode() in screen or time.monotonic() > deadline:
                    Path("hold").unlink(missing_ok=True)
    assert process.returncode == 0, screen.decode()
    return screen.decode()


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def descendants(process, word=""):
    found = []
    with contextlib.suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [child] if not word or word in child.cmdline() else []
    return found


def _heed_signals():
    """Tests that run in a shell's background, or under nohup, ignore these."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def started(*command, env=None, log="background.log"):
    """A command in its own process group, which does not outlive the test."""
    with Path(log).open("a") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=output,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            env=os.environ | (env or {}),
            preexec_fn=_heed_signals,
        )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def sampling_jobs(outdir="results"):
    return sorted(Path(outdir, "store/live").glob("*.json"))


def stored_files(kind, outdir="results"):
    return sorted(Path(outdir).glob(f"store/models/*/{kind}/*.parquet"))


def fake_gpus(count, with_cupy, listing=None, modes=""):
    """The environment of a machine whose nvidia-smi lists GPUs that nothing can open."""
    folder = Path("fake").absolute()
    (folder / "tmp").mkdir(parents=True)
    listing = listing or "".join(f"GPU {i}: Fake (UUID: GPU-{str(i) * 8})\n" for i in range(count))
    (folder / "nvidia-smi").write_text(
        f"#!/bin/sh\n[ $1 = -L ] && printf '{listing}' || printf '{modes}'\n"
    )
    (folder / "nvidia-smi").chmod(0o755)
    if with_cupy:
        (folder / "cupy.py").write_text(
            "raise ImportError('libcuda.so.1: cannot open shared object file')"
        )
    search = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return {
        "PATH": f"{folder}:{os.environ['PATH']}",
        "PYTHONPATH": search,
        "TMPDIR": str(folder / "tmp"),
    }
