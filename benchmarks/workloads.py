"""The workloads, and how a contestant is timed and checked on one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from harness import UNREACHABLE, Spread, model, run_job, timed
from settled.engines.native.backends.backend import Backend
from settled.results.tables.chunk_result import ChunkResult
from settled.stats.bins import BinnedStatistic, as_floats
from settled.stats.histograms.statistic import HISTOGRAMS
from settled.stats.moments import MOMENTS

# Runs about this many samples. Gives their answers, their real number, and the seconds taken.
Contestant = Callable[[int], tuple[list[float], int, float]]


@dataclass(frozen=True)
class Answer:
    """A mean over the samples. truths.py has those without a closed form."""

    read: Callable[[ChunkResult], float]
    truth: float
    std: float
    slack: float  # for float32 rounding, and for the digits that the truth lacks


def component(number: int) -> Callable[[ChunkResult], float]:
    return lambda result: result.sums[MOMENTS][number].mean


def bins(first: int, end: int) -> Callable[[ChunkResult], float]:
    """Counted through the histograms, and then the tallies."""

    def mean(result: ChunkResult) -> float:
        binned = (s for s in result.experiment.statistics if isinstance(s, BinnedStatistic))
        every = np.concatenate([result.pieces[0].state[each.bins_array] for each in binned])
        return float(as_floats(every[first:end]).sum() / result.samples)

    return mean


def weights(first: int, end: int) -> Callable[[ChunkResult], float]:
    def mean(result: ChunkResult) -> float:
        sums = result.further_sums(result.experiment)[HISTOGRAMS].weights[::2]
        return sum(each.over(result.samples) for each in sums[first:end])

    return mean


@dataclass(frozen=True)
class Workload:
    config: dict[str, Any]
    answers: list[Answer]
    least_samples: int = 1 << 18


def _of(name: str, *answers: Answer, least_samples: int = 1 << 18, **params: float) -> Workload:
    return Workload({"model": name, "params": params}, list(answers), least_samples)


CLASSIC = {
    "pi": _of("pi", Answer(component(0), math.pi / 4, 0.4105, 1e-6)),
    "asian": _of("asian_option", Answer(component(0), 5.83684762, 8.1, 5e-4)),
    "photon": _of(model("photon"), Answer(component(0), 0.5448, 0.498, 1e-4)),
}
EVERYDAY = {
    "heston": _of(model("heston"), Answer(component(0), 9.479, 13, 0.013)),
    # Onsager's energy, which a lattice of this size has to seven digits.
    "ising": _of("ising", Answer(component(0), -1.7455646, 0.005, 1e-6), size=64, least_samples=8),
    "ruin": _of(model("ruin"), Answer(component(0), 100, 99.5, 1e-5)),
    "dose": _of(
        "photon_slab",
        Answer(component(0), 0.07444, 0.27, 2.5e-4),
        Answer(bins(0, 800), 0.51392, 0.5, 5e-4),
        g=0.9,
        mu_s=100,
        thickness=0.1,
        depth_bins=40,
        radius_bins=40,
        radius_step=0.004,
    ),
    "spectrum": _of(
        model("spectrum"),
        Answer(component(0), math.exp(0.5), 2.2, 1e-5),
        Answer(bins(51, 102), 0.5, 0.5, 1e-5),
    ),
    "epidemic": _of(
        "epidemic",
        Answer(component(100), 0.38343187, 0.4, 1e-6),
        Answer(component(24), 0.05668714, 0.1, 1e-6),
    ),
    # The peer's bins are float32 sums of millions of terms.
    "weighted": _of(
        model("weighted"),
        Answer(component(0), 1, 2981, 1e-5),
        Answer(weights(41, 81), 3.1671e-5, 7.5e-5, 1e-6),
    ),
    "curve": _of(
        model("curve"),
        Answer(component(0), 1, 1.42, 1e-5),
        Answer(component(99), (1 - 0.95**200) / (1 - 0.95**2), 14.6, 2e-3),
    ),
}
WORKLOADS = CLASSIC | EVERYDAY


def peer(means_of: Callable[[int], tuple[float | list[float], int]]) -> Contestant:
    def contestant(samples: int) -> tuple[list[float], int, float]:
        seconds, (means, drawn) = timed(lambda: means_of(samples))
        return means if isinstance(means, list) else [means], drawn, seconds

    return contestant


def product(backend: Backend, workload: Workload, **config: object) -> Contestant:
    def contestant(samples: int) -> tuple[list[float], int, float]:
        stop = {**UNREACHABLE, "max_samples": samples}
        seconds, result = run_job(backend, workload.config | config | {"stop": stop})
        return [answer.read(result) for answer in workload.answers], result.samples, seconds

    return contestant


def samples_per_second(
    contestant: Contestant, workload: Workload, seconds: float, repeats: int
) -> Spread:
    samples = workload.least_samples
    contestant(samples)  # compiles
    while True:
        _, drawn, taken = contestant(samples)
        if taken > seconds / 4:
            break
        samples = int(max(samples, drawn) * min(32, 0.35 * seconds / taken))
    rates = []
    for _ in range(repeats):
        means, count, elapsed = contestant(
            max(workload.least_samples, int(drawn * seconds / taken))
        )
        for mean, answer in zip(means, workload.answers, strict=True):
            if not abs(mean - answer.truth) < 5 * answer.std / math.sqrt(count) + answer.slack:
                raise RuntimeError(f"wrong answer: {mean} for {answer.truth}, {workload.config}")
        rates.append(count / elapsed)
    return Spread(rates)
