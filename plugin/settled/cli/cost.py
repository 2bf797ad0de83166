"""What a whole sweep will take, as short runs at a few of its points suggest."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Protocol

from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.results.text.numbers import count, duration, size
from settled.spec.points.chunk import Chunk
from settled.stats.estimates.replicate_warnings import first_unmixed
from settled.stats.moments import MOMENTS
from settled.stats.registry import read_sums
from settled.stats.state import State
from settled.store.disk_use import event_bytes, free_bytes, statistics_bytes
from settled.studies.resolved import Sweep

SECONDS_A_POINT = 1.0

_POINTS = 3


class Measured(Protocol):
    @property
    def state(self) -> State: ...
    @property
    def finished(self) -> bool: ...
    @property
    def seconds(self) -> float: ...


def chunks_to_try(sweep: Sweep) -> list[Chunk]:
    last = len(sweep.points) - 1
    numbers = sorted({last * i // (_POINTS - 1) for i in range(_POINTS)})
    return [sweep.chunks[number * len(sweep.seeds)] for number in numbers]


def _samples_needed(experiment: Experiment, rule: StopRule, chunk: Chunk, pilot: Measured) -> float:
    state, shape = pilot.state, experiment.shape(chunk.point)
    if pilot.finished:
        return state.samples
    estimates = experiment.estimator(chunk.point, rule.z).estimates(read_sums(shape, state))
    if rule.has_goal and (stuck := first_unmixed(estimates)):
        note(
            "warning",
            f"`{stuck.label}` had not mixed after the pilot's {count(state.samples)} steps in the "
            f"chunk {chunk}, so the estimate goes by max_samples.",
        )
        return rule.end
    needed = math.inf
    if rule.targets:
        excess = max(e.excess(*rule.targets[e.name]) for e in estimates if e.name in rule.targets)
        needed = state.samples * excess * excess
    if rule.events and state.events:
        needed = min(needed, state.samples * rule.events / state.events)
    if rule.hits:
        nonzero = state[MOMENTS.array("totals")]["nonzero"].tolist()
        share = min(nonzero[shape.first_component[name]] / n for name, n in rule.hits.items())
        needed = min(needed, state.samples / share if share else math.inf)
    return min(max(needed, rule.min_samples), rule.end)


def _estimate_disk(sweep: Sweep, chunks: list[Chunk], events: float) -> None:
    shapes = (sweep.experiment.shape(chunk.point) for chunk in chunks)
    of_a_point = fmean(statistics_bytes(shape, len(sweep.seeds)) for shape in shapes)
    needed = of_a_point * len(sweep.points) + events * event_bytes(sweep.model.declaration)
    free, emitted = free_bytes(sweep.outdir), f", with {count(events)} events" * bool(events)
    print(f"disk: about {size(needed)}{emitted}; {sweep.outdir} has {size(free)} free")
    if needed > free:
        note("warning", f"the results will not fit in {sweep.outdir}.")


def tell_cost(
    sweep: Sweep, chunks: list[Chunk], pilots: Sequence[Measured], device: str
) -> list[float]:
    """Gives the samples that each of these chunks will need."""
    experiment, stop = sweep.experiment, sweep.stop
    samples = [
        _samples_needed(experiment, stop, chunk, pilot)
        for chunk, pilot in zip(chunks, pilots, strict=True)
    ]
    scaled = [(n / pilot.state.samples, pilot) for n, pilot in zip(samples, pilots, strict=True)]
    seconds = fmean(scale * pilot.seconds for scale, pilot in scaled)
    events = fmean(scale * pilot.state.events for scale, pilot in scaled)
    total = len(sweep.chunks)
    about = "at most about" if experiment.declaration.sampler == "sobol" else "about"
    print(
        f"estimate: {about} {count(fmean(samples) * total)} samples and "
        f"{duration(seconds * total)} of sampling on {device}, from pilots at "
        f"{len(chunks)} of {len(sweep.points):,} points"
    )
    _estimate_disk(sweep, chunks, events * total)
    if stop.has_goal and stop.end in samples and experiment.domain.random:
        note("warning", f"a chunk may reach max_samples ({count(stop.end)}) before its target.")
    return samples
