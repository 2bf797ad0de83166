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
from settled.stats.idle import Support
from settled.stats.moments import MOMENTS
from settled.stats.registry import read_sums
from settled.stats.state import State
from settled.stats.statistic import Sums

Status = Literal["running", "converged", "enough_hits", "enough_events", "no_values", "max_samples"]


@dataclass(frozen=True, kw_only=True)
class Goals:
    """What ends a chunk: all its targets, or all its hits, or its events, or else its cap."""

    targets: Targets
    hits: dict[str, int]
    events: int
    min_samples: int
    end: int
    threshold: float | None = None  # the one target is then met once its interval excludes this
    gives_up: bool = False  # on what has no values or never varies, and where all samples fail


class Rung(NamedTuple):
    """What a chunk has at one of its layout's rungs, or at its cap."""

    samples: int
    events: int
    sums: Sums
    # Fine bins are kept only as they are now, so an earlier rung has each tail's value by its name.
    readings: Mapping[str, Estimate]
    failed: int = 0  # samples that were skipped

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


def is_idle(
    goals: Goals, estimator: Estimator, estimate: Estimate, sums: Sums, growth: float = 1
) -> bool:
    """Whether the rule gives up on this target, by the time that its samples have grown so."""
    declaration = estimator.declaration
    is_derived = estimate.name in declaration.expressions
    if not goals.gives_up or (is_derived and not declaration.interpreted):  # a kernel cannot tell
        return False
    support = Support.of(estimate, estimator, sums)
    # A side of a threshold takes an interval.
    rtol, atol = goals.targets[estimate.name] if goals.threshold is None else (0, 0)
    rtol = 0 if is_derived and not estimate.mean else rtol
    return support.values * growth >= support.count_to_give_up(rtol, atol, estimator.z)


def judge(goals: Goals, estimator: Estimator, rung: Rung, doubts: Iterable[Doubt] = ()) -> Status:
    """Whether a chunk that has come as far as this rung goes on, or else why it ends."""
    otherwise: Status = "max_samples" if rung.samples == goals.end else "running"
    if rung.samples < goals.min_samples:
        return otherwise
    if goals.gives_up and rung.failed == rung.samples:
        return "no_values"

    # Doubts that are stored with the sums are for a row's warnings. Only those given count here.
    sums = as_judged(rung.sums) | Sums(rung.sums.count, {DOUBTS: frozenset()})
    moments = sums[MOMENTS]
    estimates = estimator.estimates(sums, None, goals.targets, rung.readings)
    watched = [each for each in estimates if each.name in goals.targets]
    in_doubt = first_unmixed(estimates) or any(
        doubt.holds(rung.samples) for doubt in binding_doubts(goals, estimator, doubts)
    )
    unmet = [each for each in watched if not _is_met(goals, each)]
    if watched and not in_doubt and all(is_idle(goals, estimator, each, sums) for each in unmet):
        if any(math.isfinite(each.mean) for each in watched):
            return "converged"
        if not (goals.hits or goals.events):
            return "no_values"

    number_of, hits = estimator.number_of, goals.hits.items()
    has_hits = hits and all(moments[number_of[name]].nonzero >= wanted for name, wanted in hits)
    # A doubt of independent samples is of a mean, and leaves their hits as good as ever.
    if has_hits and not (in_doubt and estimator.declaration.kind.has_chains):
        return "enough_hits"
    return "enough_events" if 0 < goals.events <= rung.events else otherwise
