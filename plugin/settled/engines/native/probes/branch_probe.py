"""Measures what a translated model's rare branches add to its outputs, before a chunk meets them.

A few samples are drawn with those branches made common, and weighted to make up for it. They
depend on the point alone, and never enter a result.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.engine import Assignment, Order
from settled.engines.native.backends.backend import Backend
from settled.engines.native.launching.batch import NativeBatch
from settled.engines.native.launching.launcher import Launcher
from settled.errors import Interrupted
from settled.frontends.python.model import translated
from settled.frontends.python.rare_branches.rare_sites import MEETINGS, plain_chances, tiltings
from settled.frontends.python.translator.writing.tilted import TILT_PARAMS
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.spec.config.schema import Stop
from settled.spec.declaration.shape import Shape
from settled.spec.model import Flavour
from settled.spec.points.chunk import Chunk, Point
from settled.stats.doubts.statistic import Doubt, DoubtKind
from settled.stats.doubts.unseen_tails import doubts_of

_SHARE_OF_LEAST_SAMPLES = 16
_FEWEST_SAMPLES, _MOST_SAMPLES = 256, 4096
_FEWEST_TO_BE_RARE_IN = 2048  # a run that is shorter than this would be mostly probe
_MOST_EVENTS = 1 << 20  # of the points that are probed together
_STREAM = 0x7261_7265  # any key will do
_RATES = {"random": 0.5, "sobol": 0.75}


def _outputs_at_risk(experiment: Experiment) -> list[str]:
    """A range allows for any jump that lasts one sample. A chain's may last for ever."""
    outputs, lasting = experiment.declaration.outputs, experiment.declaration.kind.has_chains
    return [name for name, output in outputs.items() if lasting or not output.bounds]


def has_branches_to_probe(experiment: Experiment, stop: StopRule) -> bool:
    return bool(experiment.model.shows_branches and stop.targets and _outputs_at_risk(experiment))


def _draw(launcher: Launcher, is_interrupted: Callable[[], bool]) -> dict[str, NDArray[Any]]:
    """The events of each point. One with a fault has none: the run itself may never meet that."""
    events: dict[str, list[NDArray[Any]]] = {chunk.point.key: [] for chunk in launcher.chunks}
    batch = NativeBatch(launcher, [Order(c, range(launcher.stop.end)) for c in launcher.chunks])
    if not batch.draw(is_interrupted, lambda chunk, new: events[chunk.point.key].append(new)):
        raise Interrupted
    for slot in batch.dropped:
        del events[launcher.chunks[slot].point.key]
    return {key: np.concatenate(own) for key, own in events.items() if own}


def _measured(shape: Shape, run: int, least_samples: int, events: NDArray[Any]) -> Iterator[Doubt]:
    declaration = shape.declaration
    names = [name for name in declaration.outputs if declaration.run_of(name) == run]
    events = events[np.lexsort((events["sample"], events["item"], events["output"]))]
    changes = np.diff(events["output"]) | np.diff(events["item"])
    for own in np.split(events, 1 + np.flatnonzero(changes)):
        if not declaration.outputs[name := names[own["output"][0]]].bounds:
            number = shape.first_component[name] + int(own["item"][0])
            rate = _RATES[declaration.sampler]
            yield from doubts_of(number, own["value"], own["weight"], least_samples, rate)


def _until_met(shape: Shape, run: int, at_risk: list[str], chance: float) -> Iterator[Doubt]:
    """A chain or a team cannot be tilted, so what its branch adds is not known."""
    for number, component in enumerate(shape.components):
        if component.name in at_risk and shape.declaration.run_of(component.name) == run:
            yield Doubt(DoubtKind.BRANCH, number, 1, int(MEETINGS / chance), chance)


class BranchProbe:
    def __init__(self, backend: Backend, work: Assignment) -> None:
        self._backend, self._work, self._model = backend, work, translated(work.experiment.model)
        self._found: dict[str, list[Doubt]] = {}
        self._probe_experiment = cache(self._tilted)

    def doubts(self, points: list[Point]) -> list[list[Doubt]]:
        """Of points that share a kernel. It takes the backend's buffers."""
        if new := list({p.key: p for p in points if p.key not in self._found}.values()):
            found: dict[str, list[Doubt]] = {point.key: [] for point in new}
            runs = zip(*map(self._work.experiment.kernel_values, new), strict=True)
            for run, values in enumerate(runs):
                for key, doubts in self._of_run(new, run, values):
                    found[key] += doubts
            self._found |= found
        return [self._found[point.key] for point in points]

    def _of_run(
        self, points: list[Point], run: int, values: tuple[dict[str, Any], ...]
    ) -> Iterator[tuple[str, Iterator[Doubt]]]:
        experiment, least, model = self._work.experiment, self._work.stop.min_samples, self._model

        def given(name: str) -> list[Any]:
            column, parameter = [own[name] for own in values], model.kernel_declaration.params[name]
            if not parameter.is_array:
                return column
            distinct = {str(value): value for value in column}
            loaded = {k: experiment.arrays.load(name, parameter, x) for k, x in distinct.items()}
            return [loaded[str(value)] for value in column]

        flavour = model.run_flavour(values[0], experiment.arrays)
        if not (thresholds := model.translation(flavour).thresholds).tests:
            return
        shape, at_risk = experiment.shape(points[0]), _outputs_at_risk(experiment)
        samples = max(least, _FEWEST_TO_BE_RARE_IN)
        if experiment.declaration.form_name != "sample":
            chances = plain_chances(thresholds, given, len(points))
            for point, chance in zip(points, chances, strict=True):
                if chance < MEETINGS / samples:
                    yield point.key, _until_met(shape, run, at_risk, chance)
            return
        chosen = tiltings(thresholds, at_risk, given, len(points), samples)
        tilted = [
            Chunk(Point(point.key, own | dict(zip(TILT_PARAMS, tilting, strict=True))), 0, _STREAM)
            for point, own, tilting in zip(points, values, chosen, strict=True)
            if tilting
        ]
        for launcher in self._launchers(flavour, tilted, shape) if tilted else ():
            for key, events in _draw(launcher, self._work.is_interrupted).items():
                yield key, _measured(shape, run, least, events)

    def _launchers(self, flavour: Flavour, tilted: list[Chunk], shape: Shape) -> Iterator[Launcher]:
        """One after another, each for as many chunks as leave room for their events."""
        probe, stop = self._probe_experiment(flavour)
        size = max(1, _MOST_EVENTS // (stop.end * len(shape.components)))
        for first in range(0, len(tilted), size):
            chunks = tilted[first : first + size]
            yield Launcher(self._backend, probe, stop, chunks, self._work.execution)

    def _tilted(self, flavour: Flavour) -> tuple[Experiment, StopRule]:
        model = self._model.tilted(flavour)
        probe = replace(self._work.experiment, model=model, common_random_numbers=False)
        samples = max(self._work.stop.min_samples // _SHARE_OF_LEAST_SAMPLES, _FEWEST_SAMPLES)
        return probe, stop_rule_for(Stop(max_samples=min(samples, _MOST_SAMPLES)), probe)
