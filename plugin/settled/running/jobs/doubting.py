"""Which doubts hold a chunk back, and which stored stops were made before anything looked."""

from collections.abc import Callable
from dataclasses import replace

from settled.engines.native.backends.backend import Backend
from settled.engines.native.probes.branch_probe import BranchProbe, has_branches_to_probe
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Point
from settled.stats.doubts.statistic import Doubt, stored_doubts
from settled.store.records.record import Record


class Doubting:
    def __init__(
        self,
        backend: Backend,
        experiment: Experiment,
        stop: StopRule,
        execution: Execution,
        gives_up: Callable[[], bool],
    ) -> None:
        self._experiment, self._stop = experiment, stop
        self._probe = (
            BranchProbe(backend, experiment, stop, execution, gives_up)
            if has_branches_to_probe(experiment, stop)
            else None
        )

    def at_start(self, starts: list[tuple[Point, Record | None]]) -> list[list[Doubt] | None]:
        """Of points that share a kernel. A chain keeps the drifts of its earlier rungs."""
        if not (self._probe or self._experiment.layout.forgets):
            return [None] * len(starts)
        points = [point for point, _ in starts]
        branches = self._probe.doubts(points) if self._probe else [[] for _ in points]
        stored = ((record and stored_doubts(record.state)) or [] for _, record in starts)
        return [
            [*own, *(doubt for doubt in earlier if not doubt.chance)]
            for own, earlier in zip(branches, stored, strict=True)
        ]

    def reopened(self, point: Point, record: Record) -> Record:
        """A stop that no probe has seen is judged again, if a probe could overturn it."""
        stopped = record.stop_key == self._stop.key and record.status != "max_samples"
        if not stopped or stored_doubts(record.state) is not None:
            return record
        is_open = self._experiment.layout.forgets or (
            self._probe and self._probe.doubts([point])[0]
        )
        return replace(record, stop_key="") if is_open else record
