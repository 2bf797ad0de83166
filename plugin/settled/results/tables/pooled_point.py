"""Pools one point's chunks by count, and judges the result."""

import math
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import partial

from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule, normal_quantile
from settled.results.tables.chunk_result import STATUSES, ChunkResult
from settled.spec.points.chunk import Point
from settled.stats.estimates.burn_in import burn_in_warnings
from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.shortfall import (
    Shortfall,
    count_shortfall,
    samples_advice,
    tolerance_shortfall,
)
from settled.stats.estimates.trust import DOUBTFUL, HEAVY_TAIL, distrusts
from settled.stats.estimates.warnings import disagreement_warnings, distribution_warnings
from settled.stats.failures import FAILURES, Skipped, skip_warnings
from settled.stats.idle import CONSTANT, Support
from settled.stats.moments import MOMENTS
from settled.stats.row_warning import RowWarning
from settled.stats.rule import is_idle
from settled.stats.statistic import Sums
from settled.store.records.record import CHECKPOINT

UNWATCHED = "unwatched"  # its chunks converged, but by a rule that left this row out

# The row of a model that has events or tallies, but no output.
_NO_OUTPUT = Estimate("", None, math.nan, math.nan, math.nan, math.nan, False)


@dataclass(slots=True)
class Row:
    estimate: Estimate
    status: str
    warnings: list[RowWarning]
    missing: int | None = None  # the samples that lack its value, if any can

    @property
    def heavy_tails(self) -> list[RowWarning]:
        return [warning for warning in self.warnings if warning.kind == HEAVY_TAIL.kind]

    def counts(self, samples: int) -> tuple[int, ...]:
        """The cells of `samples`, and of `missing` where there is that column."""
        return (samples,) if self.missing is None else (samples, self.missing)

    def as_believed(self) -> "Row":
        doubtful = self.status == "converged" and distrusts(self.warnings)
        return replace(self, status=DOUBTFUL) if doubtful else self


class PooledPoint:
    def __init__(
        self, experiment: Experiment, stop: StopRule, point: Point, standing: list[RowWarning]
    ) -> None:
        """The `standing` warnings hold for all of its rows."""
        self._experiment, self._stop, self._standing = experiment, stop, standing
        self.estimator = experiment.estimator(point, stop.z)
        self._watched = set(experiment.declaration.quantities)
        self._seeds: list[list[Estimate]] = []
        self._shortfalls: list[Shortfall] = []
        self._heavy_seeds: Counter[tuple[int, RowWarning]] = Counter()  # by row
        self._with_columns = [each for each in experiment.statistics if each.summary_columns]
        self.sums: Sums
        self._status = STATUSES[-1]
        self.events = 0

    @property
    def seeds(self) -> int:
        return len(self._seeds)

    def cells(self, row: Row, count: int) -> tuple[object, ...]:
        """With those of the columns that statistics add. The row is of `count` samples."""
        e, moments = row.estimate, row.estimate.moments
        extrema = (moments.lowest[0], moments.highest[0]) if moments else (None, None)
        cells: tuple[object, ...] = e.name or None, e.index, e.mean, e.stderr, *e.interval, e.std
        cells += extrema
        for each in self._with_columns:
            cells += each.summary_cells(e, count, normal_quantile(self._stop.confidence))
        return cells

    def add(self, result: ChunkResult) -> list[Row]:
        """Returns the chunk's own rows."""
        shape = self.estimator.shape
        sums = result.sums if result.shape is shape else result.sums_in(shape)
        self.sums = self.sums + sums if self._seeds else sums
        self._status = min(self._status, result.status, key=STATUSES.index)
        self.events += result.event_count
        self._watched.intersection_update(watched := result.stop.targets)
        rows = self._rows(sums, result.status, watched)
        self._seeds.append([row.estimate for row in rows])
        self._heavy_seeds.update((n, own) for n, row in enumerate(rows) for own in row.heavy_tails)
        if shortfall := self._shortfall(result):
            if result.stop.key != self._stop.key:
                text = f"by a merged sweep's own rule, {shortfall.text}"
                shortfall = shortfall._replace(text=text)
            rows[shortfall.row].warnings.append(shortfall.warning)
            self._shortfalls.append(shortfall)
        return [row.as_believed() for row in rows]

    def rows(self) -> list[Row]:
        rows = self._rows(self.sums, self._status, self._watched)
        if worst := max(self._shortfalls, key=lambda shortfall: shortfall.size, default=None):
            rows[worst.row].warnings.append(worst.warning)
        for (number, warning), count in self._heavy_seeds.items():
            # One seed in many has a chance outlier. Most of them show what the law is like.
            if 2 * count >= self.seeds and warning not in rows[number].warnings:
                rows[number].warnings.insert(0, warning)
        for row, seeds in zip(rows, zip(*self._seeds, strict=True), strict=True):
            if self._experiment.domain.random:
                row.warnings.extend(disagreement_warnings(row.estimate, seeds, self.estimator.z))
            tolerances = self._stop.point_targets.get(row.estimate.name)
            excess = row.estimate.excess(*tolerances) if tolerances and not worst else 0
            if 1 < excess < math.inf:
                text = f"the pooled half-width is {excess:.3g} times the tolerance"
                row.warnings.append(RowWarning("target missed", text))
        return [row.as_believed() for row in rows]

    def _row(self, estimate: Estimate, status: str, watched: Container[str]) -> Row:
        if status == "exhausted":  # every candidate was seen, so nothing is estimated
            return Row(replace(estimate, stderr=math.nan, half_width=math.nan), status, [])
        if status == "converged" and estimate.name not in watched:
            status = status if estimate.excess(*self._stop.tolerance) <= 1 else UNWATCHED
        return Row(estimate, status, list(distribution_warnings(estimate, self.estimator.z)))

    def _note_gaps(self, row: Row, sums: Sums, skipped: Skipped) -> None:
        declaration, estimator = self._experiment.declaration, self.estimator
        support = Support.of(row.estimate, estimator, sums)
        outputs = (
            estimator.shape.components[n].name for n in estimator.components_of(row.estimate)
        )
        runs = set(map(declaration.run_of, outputs)) or {0}
        row.missing = sums.count - support.values if row.estimate.name else skipped.in_run(0)
        if any(skipped.in_run(run) == sums.count for run in runs):  # more samples would not help
            row.warnings = []
        row.warnings += skip_warnings(skipped, runs, list(declaration.variants), sums.count)
        if row.missing == sums.count and row.status not in (CHECKPOINT, "exhausted"):
            row.status = "no_values"

    def _rows(self, sums: Sums, status: str, watched: Container[str]) -> list[Row]:
        rows = [self._row(each, status, watched) for each in self.estimator.estimates(sums)]
        rows = rows or [Row(_NO_OUTPUT, status, [])]
        if (skipped := sums.get(FAILURES)) is not None:
            for row in rows:
                self._note_gaps(row, sums, skipped)
        if self._experiment.model.gives_up:
            for row in (each for each in rows if each.status == "converged"):
                if Support.of(row.estimate, self.estimator, sums).is_constant:
                    row.status = CONSTANT
        burn_in = burn_in_warnings(self._experiment.declaration, self.estimator.params, sums.count)
        for row in rows:
            row.warnings += self._standing + burn_in
        for statistic, value in sums.values.items():
            rows[0].warnings += statistic.warnings(value, self.estimator.shape)
        return rows

    def _awaited(self, result: ChunkResult) -> list[Estimate]:
        """The latest seed's, with a blank for each target that its rule has given up on."""
        stop, estimates = result.stop, self._seeds[-1]
        awaited = [
            _NO_OUTPUT
            if e.name in stop.targets and is_idle(stop, self.estimator, e, result.sums)
            else e
            for e in estimates
        ]
        return awaited if any(e.name in stop.targets for e in awaited) else estimates

    def _shortfall(self, result: ChunkResult) -> Shortfall | None:
        stop = result.stop
        if result.status != "max_samples":
            return None
        if stop.targets:
            unjudged = result.experiment.layout.unjudged(stop.min_samples, stop.end, stop.least_by)
            needs = partial(samples_advice, result.experiment.declaration, result.drawn)
            estimates = self._awaited(result)
            return tolerance_shortfall(estimates, stop.targets, stop.z, unjudged, needs)
        for name, wanted in stop.hits.items():
            row = result.shape.first_component[name]
            if (found := result.sums[MOMENTS][row].nonzero) < wanted:
                return count_shortfall(found, wanted, result.samples, "hits", row)
        if stop.events > result.event_count:
            return count_shortfall(result.event_count, stop.events, result.samples, "events")
        undone = None if stop.has_goal else result.experiment.domain.shortfall(result.samples)
        return Shortfall(1, 0, undone) if undone else None
