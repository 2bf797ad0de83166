"""The three workloads, and how a contestant is timed and checked on one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from harness import UNREACHABLE, Spread, model, run_job, timed
from settled.engine.backend import Backend

# Runs about this many samples. Gives their mean, their real number, and the seconds taken.
Contestant = Callable[[int], tuple[float, int, float]]


@dataclass(frozen=True)
class Workload:
    model: str
    truth: float
    std: float
    slack: float  # for float32 rounding, and for the digits that the truth lacks


WORKLOADS = {
    "pi": Workload("pi", math.pi / 4, 0.4105, 1e-6),
    "asian": Workload("asian_option", 5.83684762, 8.1, 5e-4),
    "photon": Workload(model("photon"), 0.5448, 0.498, 1e-4),
}


def peer(mean_of: Callable[[int], tuple[float, int]]) -> Contestant:
    def contestant(samples: int) -> tuple[float, int, float]:
        seconds, (mean, drawn) = timed(lambda: mean_of(samples))
        return mean, drawn, seconds

    return contestant


def product(backend: Backend, model_name: str, math_mode: str) -> Contestant:
    def contestant(samples: int) -> tuple[float, int, float]:
        stop = {**UNREACHABLE, "max_samples": samples}
        seconds, result = run_job(backend, {"model": model_name, "math": math_mode, "stop": stop})
        return result.sums.components[0].mean, result.samples, seconds

    return contestant


def samples_per_second(
    contestant: Contestant, workload: Workload, seconds: float, repeats: int
) -> Spread:
    samples = 1 << 18
    contestant(samples)  # compiles
    while True:
        _, drawn, taken = contestant(samples)
        if taken > seconds / 2:
            break
        samples = int(max(samples, drawn) * min(16, 0.7 * seconds / taken))
    rates = []
    for _ in range(repeats):
        mean, count, elapsed = contestant(max(1 << 18, int(drawn * seconds / taken)))
        if not abs(mean - workload.truth) < 5 * workload.std / math.sqrt(count) + workload.slack:
            raise RuntimeError(f"wrong answer: {mean} for {workload}")
        rates.append(count / elapsed)
    return Spread(rates)
