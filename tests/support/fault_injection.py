"""Kills a sweep at random moments until it finishes. As a program: KILLS BACKEND [SEED]."""

import contextlib
import os
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

import psutil

import settled
from support.commands import SETTLED, SNAKEMAKE, descendants, is_alive, started, wait_until
from support.files import model, write_config
from support.sweeps import fresh

COMMANDS = [
    [*SETTLED, "run", "config.yaml", "--cores", "2"],
    [*SNAKEMAKE, "--configfile", "config.yaml", "--cores", "2"],
]
BLOWS = [
    ("group", signal.SIGKILL),
    ("snakemake", signal.SIGKILL),
    ("settled.running.workers.worker", signal.SIGKILL),
    ("group", signal.SIGINT),
    ("head", signal.SIGKILL),
    ("settled.running.workers.command", signal.SIGKILL),
    ("group", signal.SIGTERM),
    ("settled.running.workers.worker", signal.SIGURG),
]


def strike(process, target, number):
    """False if there was nothing to hit."""
    with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
        if target == "group":
            os.killpg(process.pid, number)
            return True
        head = psutil.Process(process.pid)
        victims = (
            [head] if target == "head" or target in head.cmdline() else descendants(process, target)
        )
        for victim in victims[:1]:
            victim.send_signal(number)
            return True
    return False


def torment(config, backend, rng, kills, longest_wait):
    """Returns how many blows landed before the sweep finished, and its results."""
    write_config(config, execution={"backend": backend, "checkpoint_seconds": 0.05})
    landed = 0
    while True:
        with started(*rng.choice(COMMANDS)) as process:
            # Most of the time, wait for the start-up to pass.
            if rng.random() < 0.85:
                wait_until(
                    lambda: (
                        process.poll() is not None
                        or descendants(process, "settled.running.workers.worker")
                        or descendants(process, "settled.running.workers.writer")
                    )
                )
            hit = False
            while process.poll() is None and landed < kills and not hit:
                time.sleep(rng.uniform(0, longest_wait))
                family = descendants(process)
                target, number = (
                    BLOWS[landed % len(BLOWS)] if rng.random() < 0.7 else rng.choice(BLOWS)
                )
                hit = process.poll() is None and strike(process, target, number)
            landed += hit
            if hit and target.startswith("settled."):
                with contextlib.suppress(Exception):  # the rest of the run goes on, so end it too
                    process.wait(rng.uniform(0, 1))
                strike(process, "group", signal.SIGKILL)
            if process.wait(300) == 0:
                return landed, settled.load()
            assert hit, Path("background.log").read_text()[-4000:]
            wait_until(lambda: not any(map(is_alive, family)))  # noqa: B023


def sweep_for(backend, scale):
    spin = 400_000 if backend == "gpu" else 300
    return {
        "model": model("ledger"),
        "params": {"spin": spin, "rate": 0.001},
        "sweep": {"lambda": [1, 2]},
        "seeds": 2,
        "stop": {"outputs": ["u"], "rtol": 1e-3 / scale**0.5},
        "execution": {"chunks_per_job": 2},
    }


if __name__ == "__main__":
    wanted, chosen = int(sys.argv[1]), sys.argv[2]
    generator, total = random.Random(int(sys.argv[3]) if sys.argv[3:] else 0), 0
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sweep = sweep_for(chosen, 4 if chosen == "cpu" else 2)
        expected = fresh(sweep, chosen).digest
        while total < wanted:
            os.chdir(tempfile.mkdtemp(dir=scratch))
            blows, results = torment(
                sweep, chosen, generator, wanted - total, 1.5 if chosen == "cpu" else 3
            )
            total += blows
            assert results.digest == expected
            assert (
                results.runs["samples_drawn"].sum()
                == results.summary.groupby("lambda")["samples"].first().sum()
            )
            print(
                f"{total} kills; {len(results.runs)} attempts ended on the uninterrupted digest",
                flush=True,
            )
