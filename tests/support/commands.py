"""Runs commands, and watches their processes."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

import settled
from support import TESTS

SETTLED = [sys.executable, "-m", "settled"]

QUICK_SNAKEMAKE = [sys.executable, "-P", str(TESTS / "support/quick_snakemake.py")]
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", settled.SNAKEFILE]


def call(*command, ok=True, fits=True, env=None, **options):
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
    assert ("this Snakemake is not one that settled knows" not in result.stderr) == fits
    return result


def cli(*arguments, **options):
    result = call(*SETTLED, *arguments, **options)
    assert "Traceback" not in result.stderr
    return result


def snakemake(*flags, **options):
    """On the Snakefile in this folder."""
    return call(*QUICK_SNAKEMAKE, "--cores", 2, *flags, **options)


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
