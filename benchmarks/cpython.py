"""The CPython engine: `cpython.py`, or some of its parts, as in `cpython.py rate memory`.

Each timing is of a whole call of settled.run, in a new process that may use only the given cores.
Contestants take turns, and each one's mean is checked.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import psutil
from numpy.typing import NDArray

REPEATS = 3
CORES = sorted(os.sched_getaffinity(0))
SECONDS = 10  # of sampling, in each timing of a rate


def walk(steps: int) -> float:
    """Its mean is 1."""
    position = 0.0
    for step in np.random.normal(size=steps).tolist():
        position += step
    return position * position / steps


def rank_test(steps: int) -> float:
    """Its mean is about 1. Each process that calls it must first import SciPy."""
    from scipy.stats import mannwhitneyu

    return 2 * mannwhitneyu(np.random.normal(size=50), np.random.normal(size=50)).pvalue


def loop(function: Callable[[int], float], steps: int, samples: int, seed: int = 0) -> float:
    np.random.seed(seed)
    return sum(function(steps) for _ in range(samples)) / samples


def with_joblib(function: Callable[[int], float], steps: int, samples: int) -> float:
    """At its best: a few large tasks for each core, and no statistic but the mean."""
    from joblib import Parallel, delayed

    cores = len(os.sched_getaffinity(0))
    tasks = (delayed(loop)(function, steps, samples // cores // 4, k) for k in range(4 * cores))
    return float(np.mean(Parallel(cores)(tasks)))


def with_settled(
    function: Callable[[int], float], steps: int, samples: int, **keys: object
) -> float:
    import settled

    # A tolerance that is never met keeps the stop rule at work.
    stop = {"rtol": 1e-9, "max_samples": samples}
    with tempfile.TemporaryDirectory() as outdir:
        keys |= {"params": {"steps": steps}, "stop": stop, "outdir": outdir, "engine": "python"}
        return float(settled.run(function, **keys).summary["mean"].item())


def without_plots(function: Callable[[int], float], steps: int, samples: int) -> float:
    return with_settled(function, steps, samples, plots={"enabled": False})


def one_timing(contestant: str, function: str, steps: int, samples: int, cores: int) -> None:
    os.sched_setaffinity(0, CORES[:cores])
    globals()[function](steps)  # a user's script has made its own imports
    started = time.perf_counter()
    mean = globals()[contestant](globals()[function], steps, samples)
    seconds = time.perf_counter() - started
    if abs(mean - 1) > 0.02 + 6 / math.sqrt(samples):
        raise RuntimeError(f"{contestant} gave {mean}")
    print(seconds)


def command(*arguments: object) -> list[str]:
    return [sys.executable, __file__, json.dumps(arguments)]


def race(contestants: list[str], *task: object) -> NDArray[np.float64]:
    """The median seconds of each."""

    def timing(contestant: str) -> float:
        done = subprocess.run(command(contestant, *task), check=True, capture_output=True)
        return float(done.stdout)

    rounds = [list(map(timing, contestants)) for _ in range(REPEATS)]
    return np.median(rounds, axis=0)


def steps_for(seconds: float) -> int:
    steps = 1000
    for _ in range(3):
        started = time.perf_counter()
        loop(walk, steps, 2000)
        steps = round(steps * seconds * 2000 / (time.perf_counter() - started))
    return steps


def rate(steps: int) -> None:
    """Of the samples that a long call has beyond a short one, and of the long call as a whole."""
    rates = {}
    for cores, peer in ((1, "loop"), (len(CORES), "with_joblib")):
        few, many = 1024 * cores, SECONDS * 10_000 * cores
        contestants = [peer, "with_settled"]
        short, long = (race(contestants, "walk", steps, each, cores) for each in (few, many))
        rates[cores] = theirs, ours = (many - few) / (long - short)
        print(
            f"{cores} cores: {peer} {theirs:,.0f} samples a second, and settled {ours:,.0f} "
            f"({ours / theirs:.2f}); whole calls take {long[0]:.1f} s and {long[1]:.1f} s"
        )
    theirs, ours = rates[len(CORES)] / rates[1]  # with one job, joblib is the bare loop
    print(f"over one core: joblib {theirs:.1f}, settled {ours:.1f}")


def first_answer(steps: int) -> None:
    for function, samples in (("walk", 1024), ("rank_test", 128)):
        contestants = ["loop", "with_settled", "without_plots"]
        bare, *ours = race(contestants, function, steps, samples, len(CORES))
        whole, plain = (seconds - bare / len(CORES) for seconds in ours)
        print(f"{function}: {whole:.2f} s beyond its sampling, or {plain:.2f} s without plots")


def memory(steps: int) -> None:
    for samples in (10**5, 10**6, 10**7):
        peak = 0
        task = command("with_settled", "walk", 1, samples, len(CORES))
        with psutil.Popen(task, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None:
                time.sleep(0.05)
                try:
                    family = [process, *process.children(recursive=True)]
                    sampling = (each for each in family if "writer" not in str(each.cmdline()))
                    peak = max(peak, sum(each.memory_info().rss for each in sampling))
                except psutil.Error:
                    continue
        if process.returncode:
            raise RuntimeError("the run failed")
        print(f"{samples:,} samples: at most {peak / 1e6:.0f} MB in the processes that sample")


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].startswith("["):
        one_timing(*json.loads(sys.argv[1]))
    else:
        calibrated = steps_for(100e-6)
        for part in sys.argv[1:] or ["rate", "first_answer", "memory"]:
            globals()[part](calibrated)
