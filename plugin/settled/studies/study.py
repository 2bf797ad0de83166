"""The interface of a study: which chunks are needed next, and what is the answer?"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from settled.errors import PluginError, suggestion
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.plugins import Plugin
from settled.spec.config.schema import Execution, Stop
from settled.spec.declaration.contrasts import contrasts_of
from settled.spec.points.chunk import Chunk, Point
from settled.stats.cells import check_columns
from settled.stats.estimates.interval import Estimate
from settled.stats.row_warning import RowWarning
from settled.stats.statistic import Sums


class Pooled(NamedTuple):
    """A point's finished chunks, taken together."""

    point: Point
    sums: Sums
    capped: bool  # one of them ended at its cap
    warnings: Mapping[str, list[RowWarning]] = {}  # by quantity; only the tables know them


class Finding(NamedTuple):
    """What a study keeps of a point."""

    point: Point
    estimate: Estimate
    samples: int
    warnings: list[RowWarning]


@dataclass(frozen=True)
class Solution:
    """A row of the table `solutions`."""

    point: Point  # one that was visited; it gives the row's parameters
    name: str
    value: float
    low: float
    high: float
    status: str
    warnings: list[RowWarning] = field(default_factory=list)
    details: Mapping[str, object] = field(default_factory=dict)  # the study's own columns


class Step(NamedTuple):
    """Chunks to take to the end of a rule."""

    job: Job
    stop: StopRule


Read = Callable[[list[Chunk], StopRule], list[Pooled] | None]  # None if a chunk is unfinished
Visits = list[list[list[Any]]]  # for each job, each visited point's own values and then its cap


class Study(Plugin, ABC):
    """The defaults suit one that knows all its chunks beforehand, and answers with the summary."""

    over: Sequence[str] = ()  # the parameters whose values it chooses as it goes
    solved: Sequence[str] = ()  # those that a solution gives as its value, and has no column for
    details: Mapping[str, str] = {}  # its own columns in `solutions`, with their Arrow types
    heading = "value"  # of a solution's value, where that is shown
    unknown_cost = ""  # why a pilot cannot tell what it will cost

    def __init__(
        self, key: str, settings: Any, experiment: Experiment, stop: Stop, seeds: Sequence[int]
    ) -> None:
        """`settings` and `stop` are sections of the config. The first is under `key`."""
        self.key = key
        self.settings, self.experiment, self.seeds = settings, experiment, seeds
        self._stop_section = stop
        self.read_settings()
        self._check()

    def read_settings(self) -> None:
        """Sets the attributes above, and refuses wrong settings."""

    def _check(self) -> None:
        params = self.experiment.declaration.params
        known = [name for name, parameter in params.items() if not parameter.is_array]
        for part, names in (("over", self.over), ("solved", self.solved)):
            if isinstance(names, str):
                raise PluginError(f"{self.key}: `{part}` must be a list, as in [{names!r}].")
            for name in names:
                self._require(name, known, "is no scalar parameter")
        check_columns(self.details, self.key)

    def _require(self, name: str, known: list[str], problem: str) -> None:
        if name not in known:
            raise PluginError(f"{self.key}: `{name}` {problem}. {suggestion(str(name), known)}")

    def rule(self, section: Stop) -> StopRule:
        return stop_rule_for(section, self.experiment, len(self.seeds))

    @cached_property
    def stop(self) -> StopRule:
        return self.rule(self._stop_section)

    @cached_property
    def work_key(self) -> str:
        """All that decides whether a chunk's stored work serves this study as it is."""
        experiment, stop, model = self.experiment, self.stop, self.experiment.declaration
        ranges = [output.range for output in model.outputs.values()]
        demands: list[object] = [stop.min_samples, model.pairs, ranges, model.budget]
        demands += sorted({(tail.output, tail.weight or "") for tail in model.tails})
        demands += [each.formula.steps for each in contrasts_of(model).each]
        demands += ["probed"] * (experiment.model.shows_branches or model.kind.has_chains)
        if isinstance(own := experiment.model, InterpretedModel):
            demands += [model.on_error, own.usual_lengths, own.other_lengths]
        demands += [each.bins_array for each in experiment.counters]
        return hash_json([experiment.key, stop.key, demands])[:16]

    def identity(self) -> object:
        """All else that decides its steps and its solutions."""
        return None

    def chunks_at(self, points: Iterable[Point]) -> list[Chunk]:
        return [self.experiment.chunk(point, seed) for point in points for seed in self.seeds]

    @abstractmethod
    def jobs(
        self, chunks: list[Chunk], execution: Execution, earlier: Iterable[Job], devices: int
    ) -> list[Job]:
        """Deals out the config's chunks. `earlier` are the last run's jobs."""

    def steps(self, job: Job, read: Read) -> Iterator[Step]:
        """What a job consists of. Whoever draws must do so before asking for the next step."""
        yield Step(job, self.stop)

    def unfinished(self, points: list[Point], read: Read) -> list[Point]:
        """Those of the config's points for which it has no answer yet."""
        return [point for point in points if read(self.chunks_at([point]), self.stop) is None]

    def visits(self, points: list[Point], read: Read) -> Visits:
        """Where its steps have led so far, from the config's points."""
        return []

    def visited(self, points: list[Point], visits: Visits) -> list[tuple[Point, StopRule]]:
        """The points that those stand for, each with the rule that it was last drawn under."""
        return []

    def findings(self, pooled: Pooled) -> list[Finding]:
        """What solutions() will need of a point, whose sums are not kept."""
        return []

    def solutions(self, points: list[Point], findings: list[Finding]) -> list[Solution]:
        """From the config's points, and the findings at all points of the tables."""
        return []
