"""How often the intervals of stopped chunks cover the truth, alone and pooled."""

import argparse
import math
import multiprocessing
import operator
from dataclasses import dataclass
from functools import reduce
from statistics import NormalDist, fmean
from typing import NamedTuple

from settled.machine import usable_cores
from settled.plan.stop_rule import normal_quantile
from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.trust import distrusts
from settled.stats.estimates.warnings import distribution_warnings
from settled.stats.statistic import Sums
from support.coverage.questions import QUESTIONS, outcomes
from support.coverage.runs import chunks_of
from support.coverage.strained import CASES, shares
from support.files import model

POOL = 4


@dataclass(frozen=True)
class Law:
    params: dict[str, object]
    output: str
    truth: float
    variance: float
    ideal_samples: float = 2e5  # sets the tolerance


def _bernoulli(p: float, ideal_samples: float) -> Law:
    return Law({"law": "bernoulli", "p": p}, "flag", p, p * (1 - p), ideal_samples)


_TAIL = 1 - NormalDist().cdf(1)
_HAZARD = NormalDist().pdf(1) / _TAIL
LAWS = {
    "normal": Law({"law": "normal"}, "x", 1, 1),
    "exponential": Law({"law": "exponential"}, "x", 1, 1),
    "lognormal, sigma 2": Law({"law": "lognormal"}, "x", math.exp(2), math.exp(8) - math.exp(4)),
    "Pareto 2.5": Law({"law": "pareto"}, "x", 5 / 3, 20 / 9),
    "Bernoulli 1e-2": _bernoulli(1e-2, 2e5),
    "Bernoulli 1e-6": _bernoulli(1e-6, 1e8),
    "Bernoulli 1 - 1e-6": _bernoulli(1 - 1e-6, 1e8),
    "ratio": Law({"law": "ratio"}, "ratio", _HAZARD, (1 + _HAZARD - _HAZARD**2) / _TAIL),
}


class Found(NamedTuple):
    single: float  # the share of chunks that cover
    pooled: float
    samples: float  # over the ideal count
    doubtful: float  # the share of chunks


def study(law: Law, confidence: float, seeds: int, backend: str = "cpu", **stop: object) -> Found:
    z = normal_quantile(confidence)
    half_width = z * math.sqrt(law.variance / law.ideal_samples)
    # A relative tolerance ties the stop to the estimate, which is the harder case.
    tolerance = {"atol": half_width} if 0.5 < law.truth < 1 else {"rtol": half_width / law.truth}
    stop = {"outputs": [law.output], "confidence": confidence, **tolerance, **stop}
    config = {"model": model("coverage"), "params": law.params, "seeds": seeds, "stop": stop}
    results = chunks_of(config, backend)
    experiment, stop, point = results[0].experiment, results[0].stop, results[0].chunk.point

    def estimate(sums: Sums) -> Estimate:
        return next(
            e for e in experiment.estimator(point, stop.z).estimates(sums) if e.name == law.output
        )

    def coverage(size: int) -> float:
        covered = []
        for first in range(0, seeds - size + 1, size):
            sums = reduce(operator.add, (result.sums for result in results[first : first + size]))
            low, high = estimate(sums).interval
            covered.append(low <= law.truth <= high)
        return fmean(covered)

    return Found(
        coverage(1),
        coverage(POOL),
        fmean(result.samples for result in results) / law.ideal_samples,
        fmean(distrusts(distribution_warnings(estimate(each.sums), z)) for each in results),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=4000)
    parser.add_argument("--law", choices=[*LAWS, *CASES, *QUESTIONS], action="append")
    parser.add_argument("--confidence", type=float, action="append")
    parser.add_argument("--gpu", action="store_true", help="for every law, not only the rare ones")
    arguments = parser.parse_args()
    levels = arguments.confidence or [0.9, 0.95, 0.99]
    context = multiprocessing.get_context("spawn")
    with context.Pool(usable_cores()) as cpus, context.Pool(1) as gpu:
        pending = {}
        names = arguments.law or [*LAWS, *CASES, *QUESTIONS]
        for name in filter(LAWS.get, names):
            # The rare laws need 1e8 samples a seed, so they take turns on a GPU if there is one.
            heavy = arguments.gpu or LAWS[name].ideal_samples > 1e7
            pool, backend = (gpu, "auto") if heavy else (cpus, "cpu")
            pending[name] = [
                pool.apply_async(study, (LAWS[name], level, arguments.seeds, backend))
                for level in levels
            ]
        print(f"{arguments.seeds} seeds; alone / in fours at {levels}; samples / ideal; doubtful")
        for name, row in pending.items():
            found = [cell.get() for cell in row]
            cells = [f"{100 * single:.1f} / {100 * pooled:.1f}" for single, pooled, *_ in found]
            middle = found[len(found) // 2]
            cells += [f"{middle.samples:.2f}", f"{100 * middle.doubtful:.1f}"]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
        pool, backend = (gpu, "auto") if arguments.gpu else (cpus, "cpu")
        for heading, cases, measure in (
            ("no interval; missed; warned; missed with no warning", CASES, shares),
            ("covered; stopped before the cap; doubtful", QUESTIONS, outcomes),
        ):
            print(f"At 95%: {heading}")
            rows = {
                name: pool.apply_async(measure, (cases[name], arguments.seeds, backend))
                for name in filter(cases.get, names)
            }
            for name, row in rows.items():
                cells = (f"{100 * share:.1f}" for share in row.get().values())
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
