"""Runs one sample again. A compiled model does so in a debug build."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from settled.engines.native.backends.cpu import CpuBackend
from settled.engines.native.compiling.cxx import Build
from settled.engines.native.launching.launcher import Launcher
from settled.engines.native.launching.trace import Trace, trace_sample
from settled.errors import SettledError, require_known
from settled.notes import note
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import stop_rule_for
from settled.spec.config.schema import Execution, Stop
from settled.spec.points.chunk import Chunk, Point
from settled.spec.points.values import typed_value
from settled.spec.text.scalars import whole_number
from settled.studies.resolved import Sweep

_EVENT_CAPACITY = 1 << 20


def _matches(sweep: Sweep, wishes: Mapping[str, Any], place: str) -> list[Point]:
    points, params = sweep.points, sweep.model.declaration.params
    for name, given in wishes.items():
        if name == "label":
            points = [point for point in points if point.label == str(given)]
            continue
        require_known(name, params, f"{place} {name}: write NAME=VALUE.")
        value = typed_value(params[name], given, f"{place} {name}")
        points = [point for point in points if point.values[name] == value]
    return points


def pick_chunk(
    sweeps: list[Sweep], wishes: Mapping[str, Any], seed: int | None, dashes: str = ""
) -> tuple[Sweep, Chunk]:
    """`dashes` go before the options' names in a message."""
    place = f"{dashes}point"
    points = {p.key: p.values for sweep in sweeps for p in _matches(sweep, wishes, place)}
    if not points:
        raise SettledError(
            f"{place} matches none of the sweep's points, such as {sweeps[0].points[0]}."
        )
    if len(points) > 1:
        first, *others = points.values()
        differing = [name for name in first if any(each[name] != first[name] for each in others)]
        how = "Repeat --point for each" if dashes else "Give each in `point`"
        raise SettledError(
            f"{place} matches {len(points)} points. They differ in: {', '.join(differing)}. {how}."
        )
    for sweep in sweeps:
        for chunk in sweep.chunks:
            if chunk.point.key in points and seed in (None, chunk.seed):
                return sweep, chunk
    raise SettledError(f"{dashes}seed: the sweep has no seed {seed}.")


def sample_index(experiment: Experiment, given: object, dashes: str = "") -> int:
    try:
        index = whole_number(given)
    except ValueError as error:
        raise SettledError(f"{dashes}sample: {error}.") from None
    if not 0 <= index - experiment.domain.origin < (experiment.domain.size or 2**63):
        raise SettledError(f"{dashes}sample: {index} is outside this sweep's range.")
    return index


class Shown(NamedTuple):
    outputs: dict[str, float]
    events: list[dict[str, Any]]  # the first of them
    event_count: int
    fault: str | None


class Replays(ABC):
    """The samples of one chunk."""

    @abstractmethod
    def returned(self, index: int) -> Any:
        """What settled.replay gives."""

    @abstractmethod
    def shown(self, index: int) -> Shown:
        """What `settled replay` prints."""


@dataclass(frozen=True)
class Replay:
    index: int
    trace: Trace


class Replayer(Replays):
    def __init__(self, experiment: Experiment, chunk: Chunk, build: Build = "debug") -> None:
        if experiment.math == "fast":
            note("warning", "with math: fast, the CPU's values differ slightly from a GPU's.")
        self._experiment, self._point = experiment, chunk.point
        stop, execution = stop_rule_for(Stop(), experiment), Execution(event_buffer=_EVENT_CAPACITY)
        self._launcher = Launcher(CpuBackend(1, build), experiment, stop, [chunk], execution)

    def returned(self, index: int) -> Any:
        return self.result(self.in_kernel(index))

    def shown(self, index: int) -> Shown:
        trace = (replay := self.in_kernel(index)).trace
        self.remark_on(replay)
        fields = self._experiment.declaration.event
        events = [{name: record[name].item() for name in fields} for record in trace.events]
        return Shown(trace.outputs, events, trace.event_count, trace.fault)

    def in_kernel(self, index: int) -> Replay:
        trace = trace_sample(self._launcher, 0, index - self._experiment.domain.origin)
        return Replay(index, trace)

    def result(self, replay: Any) -> Any:
        """What settled.replay gives for this replayer's in_kernel()."""
        if replay.trace.fault:
            raise SettledError(f"sample {replay.index}: {replay.trace.fault}.")
        return replay.trace.outputs

    def remark_on(self, replay: Any) -> None:
        """Notes what the kernel's trace does not show."""
