"""What the progress display and the early warnings are told of a rung."""

import math

from settled.engines.progress import LastRung, Target
from settled.stats.estimates.interval import Estimate
from settled.stats.estimator import Estimator
from settled.stats.idle import Support
from settled.stats.moments import MOMENTS
from settled.stats.rule import Goals, Rung, is_idle


def _target(goals: Goals, estimate: Estimate, values: int) -> Target:
    excess = estimate.excess(*goals.targets[estimate.name])
    is_stuck = estimate.guesses_bounds and math.isinf(excess)  # a zero, under an `rtol`
    half_width = math.nan if is_stuck else estimate.half_width
    return Target(estimate.label, estimate.mean, half_width, excess, values)


def last_rung(goals: Goals, estimator: Estimator, rung: Rung) -> LastRung:
    growth = goals.end / rung.samples
    targets = [
        _target(goals, each, Support.of(each, estimator, rung.sums).values)
        for each in estimator.estimates(rung.sums, None, goals.targets, rung.readings)
        if each.name in goals.targets and not is_idle(goals, estimator, each, rung.sums, growth)
    ]
    hits = [rung.sums[MOMENTS][estimator.number_of[name]].nonzero for name in goals.hits]
    shares = [found / wanted for found, wanted in zip(hits, goals.hits.values(), strict=True)]
    lagging = shares.index(min(shares)) if shares else 0
    worst = max(targets, key=lambda target: target.excess, default=None)
    return LastRung(rung.samples, rung.events, worst, lagging, hits[lagging] if hits else 0)
