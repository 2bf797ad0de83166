"""What variants, a quantile and `solve` cost on the Asian option: questions.py gpu, or cpu."""

import sys
import tempfile
from typing import Any

import settled
from harness import compare, run_job, timed
from settled.engines.native.backends.backend import Backend
from settled.engines.native.backends.choice import open_backend
from settled.engines.native.engine import NativeEngine
from settled.results.tables.tables import aggregate
from settled.running.jobs.study_runner import StudyRunner
from settled.store.folders import Folders
from settled.studies.resolved import resolve

SECONDS, REPEATS = 1.0, 5
ASIAN = {"model": "asian_option"}
ASKED = {
    "one run": ("price", {}),
    "two variants": (
        "delta",
        {
            "variants": {"up": {"spot": "spot + 1"}, "down": {"spot": "spot - 1"}},
            "derived": {"delta": "(up.price - down.price) / 2"},
        },
    ),
    "a quantile": ("var", {"derived": {"var": "quantile(price, 0.999)"}}),
    "a quantile and a tail mean": (
        "es",
        {"derived": {"var": "quantile(price, 0.999)", "es": "tail_mean(price, 0.999)"}},
    ),
}
STRIKES, PRICE = (80, 120), 5.83684762  # the price at a strike of 100
SLOPE = 0.54  # of the price against the strike, there


def overheads(backend: Backend) -> None:
    def config(output: str, keys: dict[str, Any], samples: int) -> dict[str, Any]:
        # A tolerance that is never met keeps the rule at work on every rung.
        return ASIAN | keys | {"stop": {"outputs": [output], "rtol": 1e-12, "max_samples": samples}}

    samples = 10**9 if backend.name == "gpu" else 10**6
    for _ in range(2):
        samples = int(samples * SECONDS / run_job(backend, config("price", {}, samples))[0])
    times = compare(backend, [config(*asked, samples) for asked in ASKED.values()], REPEATS)
    for name, seconds in zip(ASKED, times, strict=True):
        print(f"{name}, {samples:.2g} samples: {seconds} s, {seconds.median / times[0].median:.2f}")


def _sweep(backend: Backend, **keys: Any) -> tuple[float, settled.Results]:
    with tempfile.TemporaryDirectory() as scratch:
        sweep = resolve(ASIAN | keys | {"outdir": scratch})

        def work() -> None:
            for job in sweep.jobs():
                if failures := StudyRunner(
                    Folders(sweep.outdir),
                    sweep.study,
                    sweep.config.execution,
                    job,
                    NativeEngine(backend),
                ).run():
                    raise RuntimeError(failures[0])

        seconds, _ = timed(work)
        aggregate(sweep)
        return seconds, settled.load(scratch)


def solving(backend: Backend, tolerance: float) -> None:
    """The grid's spacing is the width of solve's interval, and each price is as precise as that."""
    solve = {"for": "strike", "between": [STRIKES[0], STRIKES[1] + 1], "output": "price"}
    solve |= {"equals": PRICE, "tolerance": tolerance}
    drawn = []
    for seed in range(REPEATS):
        seconds, results = _sweep(backend, solve=solve, seeds=[seed])
        drawn.append(results.runs["samples_drawn"].sum())
        found = results.solutions.iloc[0]
        print(
            f"solve to {tolerance}: {found['ci_low']:.4f} to {found['ci_high']:.4f}, "
            f"{len(results.summary)} points, {drawn[-1]:.3g} samples, {seconds:.2f} s"
        )
    count = round((STRIKES[1] + 1 - STRIKES[0]) / (2 * tolerance)) + 1
    strikes = {"start": STRIKES[0], "stop": STRIKES[1] + 1, "num": count}
    seconds, grid = _sweep(backend, sweep={"strike": strikes}, stop={"atol": SLOPE * tolerance})
    total = grid.runs["samples_drawn"].sum()
    shares = ", ".join(f"{each / total:.3f}" for each in sorted(drawn))
    print(
        f"grid of {count} points: {total:.3g} samples, {seconds:.2f} s; solve drew {shares} of it"
    )


if __name__ == "__main__":
    device = open_backend(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 1)
    print(device.device)
    overheads(device)
    for wanted in (0.1, 0.02, 0.005) if device.name == "gpu" else (0.1,):
        solving(device, wanted)
