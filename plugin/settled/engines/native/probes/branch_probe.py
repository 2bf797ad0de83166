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
from settled.frontends.python.model import TranslatedModel, translated
from settled.frontends.python.rare_branches.rare_sites import (
    MEETINGS,
    Tilting,
    plain_chances,
    tiltings,
)
from settled.frontends.python.translator.writing.tilted import TILT_PARAMS
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.spec.config.schema import Stop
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


def _draw(launcher: Launcher, is_interrupted: Callable[[], bool]) -> dict[str, list[NDArray[Any]]]:
    """The events of each point. One with a fault has none: the run itself may never meet that."""
    events: dict[str, list[NDArray[Any]]] = {chunk.point.key: [] for chunk in launcher.chunks}
    batch = NativeBatch(launcher, [Order(c, range(launcher.stop.end)) for c in launcher.chunks])
    if not batch.draw(is_interrupted, lambda chunk, new: events[chunk.point.key].append(new)):
        raise Interrupted
    for slot in batch.dropped:
        events[launcher.chunks[slot].point.key].clear()
    return events


def _doubts(
    experiment: Experiment, stop: StopRule, point: Point, run: int, events: NDArray[Any]
) -> Iterator[Doubt]:
    declaration, shape = experiment.declaration, experiment.shape(point)
    names = [name for name in declaration.outputs if declaration.run_of(name) == run]
    events = events[np.lexsort((events["sample"], events["item"], events["output"]))]
    changes = np.diff(events["output"]) | np.diff(events["item"])
    for own in np.split(events, 1 + np.flatnonzero(changes)):
        if not declaration.outputs[name := names[own["output"][0]]].bounds:
            number = shape.first_component[name] + int(own["item"][0])
            rate = _RATES[declaration.sampler]
            yield from doubts_of(number, own["value"], own["weight"], stop.min_samples, rate)


def _until_met(experiment: Experiment, point: Point, run: int, chance: float) -> Iterator[Doubt]:
    """A chain or a team cannot be tilted, so what its branch adds is not known."""
    names = [n for n in _outputs_at_risk(experiment) if experiment.declaration.run_of(n) == run]
    for number, component in enumerate(experiment.shape(point).components):
        if component.name in names:
            yield Doubt(DoubtKind.BRANCH, number, 1, int(MEETINGS / chance), chance)


class BranchProbe:
    def __init__(self, backend: Backend, work: Assignment) -> None:
        self._backend, self._work = backend, work
        self._experiment, self._stop = work.experiment, work.stop
        self._found: dict[str, list[Doubt]] = {}
        self._probe_experiment = cache(self._tilted)

    def doubts(self, points: list[Point]) -> list[list[Doubt]]:
        """Of points that share a kernel. It takes the backend's buffers."""
        if new := list({p.key: p for p in points if p.key not in self._found}.values()):
            found: dict[str, list[Doubt]] = {point.key: [] for point in new}
            runs = zip(*map(self._experiment.kernel_values, new), strict=True)
            for run, values in enumerate(runs):
                for point, doubts in self._of_run(new, run, values):
                    found[point.key] += doubts
            self._found |= found
        return [self._found[point.key] for point in points]

    @property
    def _model(self) -> TranslatedModel:
        return translated(self._experiment.model)

    def _of_run(
        self, points: list[Point], run: int, values: tuple[dict[str, Any], ...]
    ) -> Iterator[tuple[Point, Iterator[Doubt]]]:
        experiment, stop, model = self._experiment, self._stop, self._model

        def given(name: str) -> list[Any]:
            column, parameter = [own[name] for own in values], model.kernel_declaration.params[name]
            if not parameter.is_array:
                return column
            distinct = {str(value): value for value in column}
            loaded = {k: experiment.arrays.load(name, parameter, x) for k, x in distinct.items()}
            return [loaded[str(value)] for value in column]

        thresholds = model.translation(model.run_flavour(values[0], experiment.arrays)).thresholds
        if not thresholds.tests:
            return
        samples = max(stop.min_samples, _FEWEST_TO_BE_RARE_IN)
        if experiment.declaration.form_name == "sample":
            chosen = tiltings(thresholds, _outputs_at_risk(experiment), given, len(points), samples)
            for point, events in self._events(points, values, chosen):
                yield point, _doubts(experiment, stop, point, run, events)
            return
        chances = plain_chances(thresholds, given, len(points))
        for point, chance in zip(points, chances, strict=True):
            if chance < MEETINGS / samples:
                yield point, _until_met(experiment, point, run, chance)

    def _events(
        self, points: list[Point], values: tuple[dict[str, Any], ...], chosen: list[Tilting | None]
    ) -> Iterator[tuple[Point, NDArray[Any]]]:
        """Of one run, for those of the points that may have a rare branch."""
        tilted = {
            number: Point(points[number].key, own | dict(zip(TILT_PARAMS, tilting, strict=True)))
            for number, (own, tilting) in enumerate(zip(values, chosen, strict=True))
            if tilting
        }
        if not tilted:
            return
        flavour = self._model.run_flavour(values[0], self._experiment.arrays)
        probe, stop = self._probe_experiment(flavour)
        each = stop.end * len(self._experiment.shape(points[0]).components)
        numbers, size = list(tilted), max(1, _MOST_EVENTS // each)
        for first in range(0, len(numbers), size):
            own = numbers[first : first + size]
            chunks = [Chunk(tilted[n], 0, _STREAM) for n in own]
            launcher = Launcher(self._backend, probe, stop, chunks, self._work.execution)
            drawn = _draw(launcher, self._work.is_interrupted)
            for point in (points[number] for number in own):
                if drawn[point.key]:
                    yield point, np.concatenate(drawn[point.key])

    def _tilted(self, flavour: Flavour) -> tuple[Experiment, StopRule]:
        model = self._model.tilted(flavour)
        probe = replace(self._experiment, model=model, common_random_numbers=False)
        samples = max(self._stop.min_samples // _SHARE_OF_LEAST_SAMPLES, _FEWEST_SAMPLES)
        return probe, stop_rule_for(Stop(max_samples=min(samples, _MOST_SAMPLES)), probe)
