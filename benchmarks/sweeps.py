"""Whole commands, start-up, tables and report included.

gpu: chunks a second, beside plain Snakemake. cpu: time and memory of large sweeps on two cores.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import settled
from harness import HERE, model


def run(*arguments: str) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    started = time.perf_counter()
    with Path("log").open("w") as log:
        process = subprocess.Popen([sys.executable, "-m", *arguments], stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(Path("log").read_text()[-3000:])
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def run_sweep(outdir: str, config: dict[str, Any], cores: int) -> tuple[float, float]:
    Path("config.json").write_text(json.dumps(config | {"outdir": outdir}))
    return run("settled", "run", "config.json", "--cores", str(cores))


def normals(chunks: int, samples: int, **execution: object) -> dict[str, Any]:
    sweep = {"mean": {"start": 0, "stop": 1, "num": chunks // 10}}
    return {
        "model": model("normal"),
        "sweep": sweep,
        "seeds": 10,
        "stop": {"max_samples": samples},
        "execution": execution,
    }


def on_gpu() -> None:
    def plain(chunks: int) -> float:
        return run(
            "snakemake",
            "-s",
            str(HERE / "plain_snakemake/Snakefile"),
            "-c1",
            "-F",
            "--config",
            f"chunks={chunks}",
        )[0]

    plain(1)  # both sides start with their kernels compiled
    run_sweep("warm", normals(20, 2**24, backend="gpu"), 2)
    baseline = 12 / plain(12)
    print(f"plain Snakemake, one CuPy script a chunk: {baseline:.2f} chunks a second")
    for chunks, packing in ((500, 1), (10_000, "auto")):
        seconds, _ = run_sweep(
            f"packing-{packing}", normals(chunks, 2**24, backend="gpu", chunks_per_job=packing), 2
        )
        summary = settled.load(f"packing-{packing}").summary
        if (abs(summary["mean"] - summary["param_mean"]) > 6 * summary["stderr"]).any():
            raise RuntimeError("wrong answer")
        print(
            f"{chunks} chunks, chunks_per_job {packing}: {chunks / seconds:.1f} a second, "
            f"{chunks / seconds / baseline:.0f} times"
        )


def on_cpu() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    for chunks in (10_000, 100_000):
        (seconds, memory), (again, _) = (
            run_sweep(str(chunks), normals(chunks, 65536, backend="cpu"), 2) for _ in range(2)
        )
        files = sum(path.is_file() for path in Path(str(chunks)).rglob("*"))
        print(
            (
                f"{chunks} chunks: {seconds:.1f} s, {memory:.0f} MB, {files} files; nothing to do: "
                f"{again:.1f} s"
            ),
            flush=True,
        )
    run_sweep(
        "events",
        {
            "model": model("dense"),
            "seeds": 4,
            "stop": {"max_samples": 25 * 10**6},
            "execution": {"backend": "cpu"},
        },
        2,
    )
    seconds, memory = run("settled", "run", "config.json", "--forcerun", "aggregate")
    print(
        f"merging {settled.load('events').summary['events'].sum():.0e} events: {seconds:.1f} "
        f"s, {memory:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        {"gpu": on_gpu, "cpu": on_cpu}[sys.argv[1]]()
