"""How often the CPython engine's intervals cover the truth with few samples."""

import argparse
import math
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from settled.engines.cpython.totals import Totals
from settled.stats.estimates.trust import distrusts
from settled.stats.estimates.warnings import distribution_warnings
from settled.stats.registry import read_sums
from settled.stats.rule import Goals, is_idle
from support.summing import estimator_of, samples_of

COUNTS = (30, 100, 1000)
_TOGETHER = 50  # runs, each of which has outputs of its own in one model
_CAP = 10**5


class Law(NamedTuple):
    draw: Callable  # from a generator and a shape, an array for each output
    truth: float
    variance: float  # for each sample that is drawn
    kind: str = "float64"
    formula: str = ""


def _bernoulli(p, kind):
    return Law(lambda rng, size: [rng.random(size) < p], p, p * (1 - p), kind)


def _halved(rng, values):
    return np.where(rng.random(values.shape) < 0.5, values, np.nan)


def _pair(rng, size):
    """With means of 2 and 1, variances of 2 and 1, and a covariance of 1."""
    y = rng.exponential(size=size)
    return [y + rng.exponential(size=size), y]


def _with_gaps(draw):
    return lambda rng, size: [_halved(rng, each) for each in draw(rng, size)]


def _normal(rng, size):
    return [rng.normal(size=size)]


def _exponential(rng, size):
    return [rng.exponential(size=size)]


LAWS = {
    "normal": Law(_normal, 0, 1),
    "exponential": Law(_exponential, 1, 1),
    **{f"Bernoulli {p}, bool": _bernoulli(p, "bool") for p in (0.5, 0.1, 0.01)},
    **{f"Bernoulli {p}, 0 or 1": _bernoulli(p, "float64") for p in (0.5, 0.1, 0.01, 0.95)},
    "normal, half missing": Law(_with_gaps(_normal), 0, 2),
    "exponential, half missing": Law(_with_gaps(_exponential), 1, 2),
    "difference": Law(_pair, 1, 1, formula="x{0} - y{0}"),
    "difference, half of each missing": Law(_with_gaps(_pair), 1, 4, formula="x{0} - y{0}"),
    "ratio": Law(_pair, 2, 2, formula="x{0} / y{0}"),
    "ratio, half of each missing": Law(_with_gaps(_pair), 2, 8, formula="x{0} / y{0}"),
}


def rare_jump(chance, size):
    """Under noise of 1."""

    def draw(rng, shape):
        return [rng.normal(size=shape) + size * (rng.random(shape) < chance)]

    return Law(draw, chance * size, 1)


class Study:
    def __init__(self, law, runs):
        self._law, self._batches, runs = law, runs // _TOGETHER, range(_TOGETHER)
        outputs = [f"{name}{run}" for name in "xy"[: 1 + bool(law.formula)] for run in runs]
        derived = {f"d{run}": law.formula.format(run) for run in runs if law.formula}
        self._estimator = estimator_of(dict.fromkeys(outputs, law.kind), derived=derived)
        self._names = list(derived or outputs)

    def at_count(self, count):
        return self._shares([count], 0)

    def stopped(self, ideal, least=30):
        """By the `atol` that would ideally take that many samples."""
        atol = self._estimator.z * math.sqrt(self._law.variance / ideal)
        rungs = self._estimator.declaration.kind.layout(None).rungs(least, _CAP)
        return self._shares(sorted(rungs), atol)

    def _shares(self, rungs, atol):
        """In percent, but for the mean of `samples`. A run without an interval is not covered."""
        rng, z, found = np.random.default_rng(rungs[0]), self._estimator.z, Counter()
        for _ in range(self._batches):
            for samples, estimate in self._stops(rng, rungs, atol):
                low, high = estimate.interval
                found["covered"] += 100 * (low <= self._law.truth <= high)
                found["no interval"] += 100 * math.isnan(estimate.half_width)
                found["doubtful"] += 100 * distrusts(distribution_warnings(estimate, z))
                found["samples"] += samples
        return {name: total / self._batches / _TOGETHER for name, total in found.items()}

    def _stops(self, rng, rungs, atol):
        estimator, running = self._estimator, dict.fromkeys(self._names, (0, atol))
        goals = Goals(targets=running, hits={}, events=0, min_samples=0, end=0, gives_up=True)
        totals = Totals(estimator, 0, None)
        for count in rungs:
            drawn = samples_of(*self._law.draw(rng, (count - totals.samples, _TOGETHER)))
            totals.add(drawn._replace(numbers=range(totals.samples, count)))
            sums = read_sums(estimator.shape, totals.state())
            for each in estimator.estimates(sums, None, running):
                if each.name in running and (
                    count == rungs[-1]
                    or each.excess(0, atol) <= 1
                    or is_idle(goals, estimator, each, sums)
                ):
                    del running[each.name]
                    yield count, each
            if not running:
                return


def _cells(results, name, form=".1f"):
    return " / ".join(format(each[name], form) for each in results)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    runs = parser.parse_args().runs
    print("| law | covered | no interval | `doubtful` | stopped: covered | stopped: samples |")
    print("|---" * 6 + "|")
    for name, law in LAWS.items():
        study = Study(law, runs)
        fixed, stopped = ([*map(way, COUNTS)] for way in (study.at_count, study.stopped))
        cells = [_cells(fixed, "covered")]
        cells += [_cells(fixed, share, ".0f") for share in ("no interval", "doubtful")]
        cells += [_cells(stopped, "covered"), _cells(stopped, "samples", ",.0f")]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print("\n| chance of the jump | covered | `doubtful` |\n|---|---|---|")
    for chance in (1e-2, 3e-3, 1e-3, 1e-4):
        found = Study(rare_jump(chance, 1 / chance), runs).at_count(1024)
        print(f"| {chance:g} | {found['covered']:.1f} | {found['doubtful']:.1f} |")


if __name__ == "__main__":
    main()
