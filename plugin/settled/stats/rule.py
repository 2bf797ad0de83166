"""The stop rule. judge() gives the verdict of its namesake in rule/stop_rule.hpp."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from settled.spec.declaration.shape import Shape
from settled.stats.doubts.statistic import DOUBTS, Doubt
from settled.stats.estimates.interval import Estimate, Targets
from settled.stats.estimates.noise import as_judged
from settled.stats.estimates.replicate_warnings import first_unmixed
from settled.stats.estimator import Estimator
from settled.stats.moments import MOMENTS
from settled.stats.registry import read_sums
from settled.stats.state import State
from settled.stats.statistic import Sums

Status = Literal["running", "converged", "enough_hits", "enough_events", "max_samples"]


@dataclass(frozen=True, kw_only=True)
class Goals:
    """What ends a chunk: all its targets, or all its hits, or its events, or else its cap."""

    targets: Targets
    hits: dict[str, int]
    events: int
    min_samples: int
    end: int
    threshold: float | None = None  # the one target is then met once its interval excludes this


class Rung(NamedTuple):
    """What a chunk has at one of its layout's rungs, or at its cap."""

    samples: int
    events: int
    sums: Sums
    # Fine bins are kept only as they are now, so an earlier rung has each tail's value by its name.
    readings: Mapping[str, Estimate]

    @classmethod
    def latest(cls, shape: Shape, state: State) -> "Rung":
        return cls(state.samples, state.events, read_sums(shape, state), {})


def binding_doubts(goals: Goals, estimator: Estimator, doubts: Iterable[Doubt]) -> list[Doubt]:
    """Every output of a chain must have mixed. Others count only where a target reads them."""
    if estimator.declaration.kind.has_chains:
        return list(doubts)
    return [doubt for doubt in doubts if doubt.component in estimator.means_read(goals.targets)]


def _is_met(goals: Goals, estimate: Estimate) -> bool:
    if not math.isfinite(estimate.mean):
        return False
    if goals.threshold is None:
        return estimate.excess(*goals.targets[estimate.name]) <= 1
    return estimate.trusted and estimate.half_width < abs(estimate.mean - goals.threshold)


def judge(goals: Goals, estimator: Estimator, rung: Rung, doubts: Iterable[Doubt] = ()) -> Status:
    """Whether a chunk that has come as far as this rung goes on, or else why it ends."""
    otherwise: Status = "max_samples" if rung.samples == goals.end else "running"
    if rung.samples < goals.min_samples:
        return otherwise

    # Doubts that are stored with the sums are for a row's warnings. Only those given count here.
    sums = as_judged(rung.sums) | Sums(rung.sums.count, {DOUBTS: frozenset()})
    moments = sums[MOMENTS]
    estimates = estimator.estimates(sums, None, goals.targets, rung.readings)
    watched = [each for each in estimates if each.name in goals.targets]
    in_doubt = first_unmixed(estimates) or any(
        doubt.holds(rung.samples) for doubt in binding_doubts(goals, estimator, doubts)
    )
    if watched and not in_doubt and all(_is_met(goals, each) for each in watched):
        return "converged"

    number_of, hits = estimator.number_of, goals.hits.items()
    has_hits = hits and all(moments[number_of[name]].nonzero >= wanted for name, wanted in hits)
    # A doubt of independent samples is of a mean, and leaves their hits as good as ever.
    if has_hits and not (in_doubt and estimator.declaration.kind.has_chains):
        return "enough_hits"
    return "enough_events" if 0 < goals.events <= rung.events else otherwise
