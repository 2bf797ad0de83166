"""A study that chooses its next points by what it has found.

It keeps no state. Its path depends only on the chunks that it has asked for, so a job, the tables
and `settled status` each follow it anew through the store.
"""

import json
import math
from abc import abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from numbers import Real
from typing import NamedTuple

from settled.errors import PluginError, SettledError, require_known
from settled.hashing import hash_json
from settled.plan.jobs import Job
from settled.plan.stop_rule import StopRule
from settled.plugins import blaming_plugins
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk, Point
from settled.spec.points.values import Value, typed_value
from settled.studies.study import Finding, Pooled, Read, Solution, Step, Study, Visits


class Ask(NamedTuple):
    points: list[Point]  # of one group
    cap: int  # the most samples for each of their seeds; a float is rounded up


Asking = Generator[Ask, list[Finding], None]


class AdaptiveStudy(Study):
    """A group is the points that differ only in the parameters `over`. Each group is one job."""

    output: str  # the quantity whose estimates it is sent
    unknown_cost = "the study's cost depends on what it finds"

    @abstractmethod
    def explore(self, group: list[Point]) -> Asking:
        """Yields each Ask, and is sent a finding for each of its points. It must be pure."""

    @abstractmethod
    def conclude(self, group: list[Point], findings: list[Finding]) -> Iterable[Solution]:
        """From the latest finding at each of the group's visited points, and at merged ones."""

    def identity(self) -> object:
        return [self.settings.model_dump(mode="json"), self.experiment.plugin_code]

    def _check(self) -> None:
        super()._check()
        if not hasattr(self, "output"):
            raise PluginError(f"{self.key}: its class must set `output`.")
        declaration = self.experiment.declaration
        known = [*declaration.scalar_outputs, *declaration.derived]
        self._require(self.output, known, "is no scalar output or derived quantity")

    def groups(self, points: Iterable[Point]) -> list[list[Point]]:
        groups: dict[str, list[Point]] = {}
        for point in points:
            groups.setdefault(self._group_of(point), []).append(point)
        return list(groups.values())

    def moved(self, point: Point, changes: Mapping[str, Value]) -> Point:
        params = self.experiment.declaration.params
        for name in changes:
            require_known(name, params, f"`{name}` is no parameter.")
        typed = {name: typed_value(params[name], value, name) for name, value in changes.items()}
        return self.experiment.point(point.values | typed, point.label)

    def jobs(
        self, chunks: list[Chunk], execution: Execution, earlier: Iterable[Job], devices: int
    ) -> list[Job]:
        common = [self.work_key, self.identity()]
        return [
            Job(hash_json([common, [chunk.key for chunk in own]])[:20], own, 0, self.stop.end)
            for own in map(self.chunks_at, self.groups(_points_of(chunks)))
        ]

    def steps(self, job: Job, read: Read) -> Iterator[Step]:
        for ask, stop in self._follow(_points_of(job.chunks), read):
            chunks = self.chunks_at(ask.points)
            yield Step(Job(job.name, chunks, 0, stop.end, list(self.over)), stop)

    def unfinished(self, points: list[Point], read: Read) -> list[Point]:
        """Whole groups, since an answer from a path that was cut short could be wrong."""

        def is_cut_short(group: list[Point]) -> bool:
            last = list(self._follow(group, read))[-1:]
            return any(read(self.chunks_at(ask.points), stop) is None for ask, stop in last)

        cut = {self._group_of(group[0]) for group in filter(is_cut_short, self.groups(points))}
        return [point for point in points if self._group_of(point) in cut]

    def visits(self, points: list[Point], read: Read) -> Visits:
        def of(group: list[Point]) -> Iterable[list[Value]]:
            return {
                point.key: [*(point.values[name] for name in self.over), ask.cap]
                for ask, _ in self._follow(group, read)
                for point in ask.points
            }.values()

        return [sorted(of(group)) for group in self.groups(points)]

    def visited(self, points: list[Point], visits: Visits) -> list[tuple[Point, StopRule]]:
        given, capped, found = {point.key: point for point in points}, cache(self._capped), []
        for group, own in zip(self.groups(points), visits, strict=True):
            for *values, cap in own:
                point = self.moved(group[0], dict(zip(self.over, values, strict=True)))
                found.append((given.get(point.key, point), capped(cap)))
        return found

    def findings(self, pooled: Pooled) -> list[Finding]:
        point, sums, capped, warnings = pooled
        estimate = self.stop.judge_at(self.experiment, point).judged(self.output, sums, capped)
        doubts = [remark for remark in estimate.remarks if remark.kind == "not mixed"]
        return [Finding(point, estimate, sums.count, [*warnings.get(self.output, ()), *doubts])]

    def solutions(self, points: list[Point], findings: list[Finding]) -> list[Solution]:
        found: dict[str, list[Finding]] = {}
        for finding in findings:
            found.setdefault(self._group_of(finding.point), []).append(finding)
        solutions: list[Solution] = []
        with blaming_plugins():
            for group in self.groups(points):
                own = self.conclude(group, found.get(self._group_of(group[0]), []))
                if not isinstance(own, Iterable):
                    raise PluginError(f"{self.key}: `conclude` must yield its Solutions.")
                solutions += own
        return solutions

    def _follow(self, group: list[Point], read: Read) -> Iterator[tuple[Ask, StopRule]]:
        """It ends early at an Ask that has not been drawn."""
        with blaming_plugins(), suppress(StopIteration):
            if not isinstance(asking := self.explore(list(group)), Generator):
                raise PluginError(f"{self.key}: `explore` must yield its Asks.")
            ask = next(asking)
            while True:
                if fault := self._fault_of(ask, group[0]):
                    asking.throw(error := SettledError(fault))  # which gives it the yield's line
                    raise error
                ask = Ask(list(ask.points), math.ceil(ask.cap))
                yield ask, (stop := self._capped(ask.cap))
                if (pooled := read(self.chunks_at(ask.points), stop)) is None:
                    return
                ask = asking.send([found for each in pooled for found in self.findings(each)])

    def _fault_of(self, ask: object, start: Point) -> str | None:
        if not isinstance(ask, Ask):
            return f"`explore` must yield an Ask, and not a {type(ask).__name__}."
        points = ask.points if isinstance(ask.points, list | tuple) else ()
        if not (points and all(isinstance(point, Point) for point in points)):
            return "an Ask needs a list of one or more points."
        if not (isinstance(ask.cap, Real) and 1 <= ask.cap < math.inf):
            return f"an Ask needs a cap of at least 1, and not {ask.cap!r}."
        # Otherwise the manifest could not tell what it had visited.
        own = {point.key for point in points if self._group_of(point) == self._group_of(start)}
        if len(own) < len(points):
            over = ", ".join(self.over)
            return f"an Ask needs distinct points that differ from {start} only in: {over}."
        return None

    def _group_of(self, point: Point) -> str:
        return json.dumps(point.values | dict.fromkeys(self.over))

    def _capped(self, cap: int) -> StopRule:
        """The config's own cap still holds."""
        section = self._stop_section.model_copy(update={"max_samples": min(cap, self.stop.end)})
        return replace(self.rule(section), is_uneven=True)


def _points_of(chunks: list[Chunk]) -> list[Point]:
    return list({chunk.point.key: chunk.point for chunk in chunks}.values())
