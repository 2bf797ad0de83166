"""Measures what a translated model's rare branches add to its outputs, before a chunk meets them.

A few samples are drawn with those branches made common, and weighted to make up for it. They
depend on the point alone, and never enter a result.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.config.schema import Stop
from settled.engine.abi import Status
from settled.engine.backend import Backend
from settled.engine.launcher import Launcher
from settled.engine.sharing import GaveUp, Sharing
from settled.engine.simulation import Simulation
from settled.errors import ChunkError
from settled.modelling.python_model import PythonModel
from settled.modelling.rare_sites import Tilting, tiltings
from settled.plan.chunk import Chunk, Point
from settled.plan.setup import Setup
from settled.statistics.doubts import Doubt
from settled.statistics.unseen_tails import doubts_of
from settled.translator.writing.tilted import TILT_PARAMS

_SHARE_OF_LEAST_SAMPLES = 32
_FEWEST_SAMPLES, _MOST_SAMPLES = 256, 4096
_FEWEST_TO_BE_RARE_IN = 2048  # a run that is shorter than this would be mostly probe
_STREAM = 0x7261_7265  # any key will do
_RATES = {"random": 0.5, "sobol": 0.75}


def has_branches_to_probe(setup: Setup) -> bool:
    declaration = setup.declaration
    unbounded = any(not output.bounds for output in declaration.outputs.values())
    by_thread = declaration.form_name == "sample"
    return setup.model.is_translated and by_thread and unbounded and bool(setup.stop.targets)


def _draw(
    backend: Backend, probe: Setup, values: dict[str, Any], gives_up: Callable[[], bool]
) -> NDArray[Any] | None:
    """Its events, in order. None after a fault, which the run itself may never meet."""
    chunk, events = Chunk(Point("probe", values), 0, _STREAM), list[NDArray[Any]]()
    simulation = Simulation(Launcher(backend, probe, [chunk]), 0, range(probe.stop.end))
    try:
        while Sharing().launch([simulation], gives_up)[0].conclude(events.append) == Status.running:
            if gives_up():
                raise GaveUp
    except ChunkError:
        return None
    if not events:
        return None
    found = np.concatenate(events)
    return found[np.lexsort((found["sample"], found["item"], found["output"]))]


def _doubts(setup: Setup, point: Point, run: int, events: NDArray[Any]) -> Iterator[Doubt]:
    declaration, shape = setup.declaration, setup.shape(point)
    names = [name for name in declaration.outputs if declaration.run_of(name) == run]
    changes = np.diff(events["output"]) | np.diff(events["item"])
    for own in np.split(events, 1 + np.flatnonzero(changes)):
        if not declaration.outputs[name := names[own["output"][0]]].bounds:
            number = shape.first_component[name] + int(own["item"][0])
            rate = _RATES[declaration.sampler]
            yield from doubts_of(number, own["value"], own["weight"], setup.stop.min_samples, rate)


class BranchProbe:
    def __init__(self, backend: Backend, setup: Setup, gives_up: Callable[[], bool]) -> None:
        self._backend, self._setup, self._gives_up = backend, setup, gives_up
        self._found: dict[str, list[Doubt]] = {}
        self._probe_setup = cache(self._tilted)

    def doubts(self, points: list[Point]) -> list[list[Doubt]]:
        """Of points that share a kernel. It takes the backend's buffers, and may raise GaveUp."""
        if new := list({p.key: p for p in points if p.key not in self._found}.values()):
            found: dict[str, list[Doubt]] = {point.key: [] for point in new}
            for run, values in enumerate(zip(*map(self._setup.kernel_values, new), strict=True)):
                for point, own, tilting in zip(new, values, self._tiltings(values), strict=True):
                    if tilting and (events := self._events(own, tilting)) is not None:
                        found[point.key] += _doubts(self._setup, point, run, events)
            self._found |= found
        return [self._found[point.key] for point in points]

    @property
    def _model(self) -> PythonModel:
        assert isinstance(self._setup.model, PythonModel)
        return self._setup.model

    def _tiltings(self, values: tuple[dict[str, Any], ...]) -> list[Tilting | None]:
        model, arrays = self._model, self._setup.arrays

        def given(name: str) -> list[Any]:
            column, parameter = [own[name] for own in values], model.kernel_declaration.params[name]
            if not parameter.is_array:
                return column
            distinct = {str(value): value for value in column}
            loaded = {key: arrays.load(name, parameter, each) for key, each in distinct.items()}
            return [loaded[str(value)] for value in column]

        thresholds = model.translation(model.run_flavour(values[0], arrays)).thresholds
        samples = max(self._setup.stop.min_samples, _FEWEST_TO_BE_RARE_IN)
        return tiltings(thresholds, given, len(values), samples)

    def _events(self, values: dict[str, Any], tilting: Tilting) -> NDArray[Any] | None:
        probe = self._probe_setup(self._model.run_flavour(values, self._setup.arrays))
        settings = dict(zip(TILT_PARAMS, tilting, strict=True))
        return _draw(self._backend, probe, values | settings, self._gives_up)

    def _tilted(self, flavour: Any) -> Setup:
        setup = self._setup
        samples = setup.stop.min_samples // _SHARE_OF_LEAST_SAMPLES
        stop = Stop(max_samples=min(max(samples, _FEWEST_SAMPLES), _MOST_SAMPLES))
        changes = {"stop": stop, "solve": None, "common_random_numbers": False}
        config = setup.config.model_copy(update=changes)
        return Setup(config, self._model.tilted(flavour), setup.arrays, 1)
