"""What the progress display and the early warnings are told of a rung."""

from settled.engines.progress import LastRung, Target
from settled.stats.estimator import Estimator
from settled.stats.moments import MOMENTS
from settled.stats.rule import Goals, Rung


def last_rung(goals: Goals, estimator: Estimator, rung: Rung) -> LastRung:
    targets = [
        Target(each.label, each.mean, each.half_width, each.excess(*goals.targets[each.name]))
        for each in estimator.estimates(rung.sums, None, goals.targets, rung.readings)
        if each.name in goals.targets
    ]
    hits = [rung.sums[MOMENTS][estimator.number_of[name]].nonzero for name in goals.hits]
    shares = [found / wanted for found, wanted in zip(hits, goals.hits.values(), strict=True)]
    lagging = shares.index(min(shares)) if shares else 0
    worst = max(targets, key=lambda target: target.excess, default=None)
    return LastRung(rung.samples, rung.events, worst, lagging, hits[lagging] if hits else 0)
