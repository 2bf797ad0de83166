"""Time to answer, with a warm compile cache: `latency.py cpu` on two cores, or `latency.py gpu`.

The default config is timed beside a Snakemake run of one trivial rule, taking turns. Its sampling
is taken out in two ways: by subtracting the chunks' own time, and by capping them at 1,024 samples.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import settled
from harness import HERE, Spread, timed

REPEATS = 5
DEFAULT = ["settled", "run", str(HERE.parent / "config/config.yaml")]


def from_nothing(*arguments: str) -> float:
    for folder in ("results", ".snakemake"):
        shutil.rmtree(folder, ignore_errors=True)
    command = [sys.executable, "-m", *arguments]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def commands(backend: str, jobs_at_once: int) -> None:
    Path("Snakefile").write_text(
        'rule one:\n    output: "results/one"\n    shell: "touch {output}"\n'
    )

    def one_round() -> tuple[float, ...]:
        trivial, whole = from_nothing("snakemake", "--cores", "all"), from_nothing(*DEFAULT)
        runs = settled.load().runs
        if set(runs["backend"]) != {backend}:
            raise RuntimeError("it ran on another backend")
        capped = from_nothing(*DEFAULT, "--config", "stop={max_samples: 1024}")
        return trivial, whole, whole - runs["seconds"].sum() / jobs_at_once, capped

    one_round()
    spreads = [
        Spread(list(times)) for times in zip(*(one_round() for _ in range(REPEATS)), strict=True)
    ]
    names = ("one trivial rule", "the default config", "less its sampling", "capped")
    for name, spread in zip(names, spreads, strict=True):
        print(f"{name}: {spread} s, {spread.median / spreads[0].median:.2f} times", flush=True)


def calls(backend: str) -> None:
    def call(radius: float) -> float:
        config = {"model": "pi", "sweep": {"radius": [radius, radius / 2]}, "seeds": 2}
        config |= {"stop": {"rtol": 1e-2}, "execution": {"backend": backend}}
        return timed(
            lambda: settled.run(config | {"plots": {"enabled": False}, "outdir": "calls"}).summary
        )[0]

    first, second, *later = (call(1 - step / 50) for step in range(2 + REPEATS))
    print(f"settled.run on 4 new chunks: first {first:.2f} s, second {second:.3f} s", end="")
    print(f", then {Spread(later)} s")


if __name__ == "__main__":
    chosen = sys.argv[1]
    if chosen == "cpu":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        commands(chosen, 2 if chosen == "cpu" else 1)
        calls(chosen)
