"""Pools one point's chunks by count, and judges the result."""

import math
from dataclasses import dataclass, replace

from settled.aggregate.chunk_result import STATUSES, ChunkResult
from settled.statistics.estimator import Estimator
from settled.statistics.interval import Estimate, Targets
from settled.statistics.moments import Sums
from settled.statistics.warnings import (
    RowWarning,
    Shortfall,
    disagreement_warnings,
    distribution_warnings,
    event_shortfall,
    tolerance_shortfall,
)

# The row of a model that has events or tallies, but no output.
_NO_OUTPUT = Estimate("", None, math.nan, math.nan, math.nan, math.nan, False)


@dataclass(slots=True)
class Row:
    estimate: Estimate
    warnings: list[RowWarning]

    @property
    def warnings_text(self) -> str:
        return " | ".join(map(str, self.warnings))

    def statistics(self) -> tuple[object, ...]:
        e, moments = self.estimate, self.estimate.moments
        extrema = (moments.lowest[0], moments.highest[0]) if moments else (None, None)
        return e.name or None, e.index, e.mean, e.stderr, *e.interval, e.std, *extrema


class PooledPoint:
    def __init__(self, estimator: Estimator, random: bool, pooled_targets: Targets) -> None:
        self._estimator, self._random, self._pooled_targets = estimator, random, pooled_targets
        self._seeds: list[list[Estimate]] = []
        self._shortfalls: list[Shortfall] = []
        self._coarse_weights = 0
        self.sums: Sums
        self.status = STATUSES[-1]
        self.events = 0

    @property
    def seeds(self) -> int:
        return len(self._seeds)

    def add(self, result: ChunkResult) -> list[Row]:
        """Returns the chunk's own rows."""
        shape, sums = self._estimator.shape, result.sums
        if list(sums.products) != shape.pairs:
            sums = result.sums_in(shape)
        self.sums = self.sums + sums if self._seeds else sums
        self.status = min(self.status, result.status, key=STATUSES.index)
        self.events += result.event_count
        self._coarse_weights += result.coarse_weights
        rows = self._rows(sums, result.status, result.coarse_weights)
        self._seeds.append([row.estimate for row in rows])
        if shortfall := self._shortfall(result):
            rows[shortfall.row].warnings.append(shortfall.warning)
            self._shortfalls.append(shortfall)
        return rows

    def rows(self) -> list[Row]:
        rows = self._rows(self.sums, self.status, self._coarse_weights)
        if worst := max(self._shortfalls, key=lambda shortfall: shortfall.size, default=None):
            rows[worst.row].warnings.append(worst.warning)
        for row, seeds in zip(rows, zip(*self._seeds, strict=True), strict=True):
            if self._random:
                row.warnings.extend(disagreement_warnings(row.estimate, seeds, self._estimator.z))
            tolerances = self._pooled_targets.get(row.estimate.name)
            if tolerances and not worst and (excess := row.estimate.excess(*tolerances)) > 1:
                text = f"the pooled half-width is {excess:.3g} times the tolerance"
                row.warnings.append(RowWarning("target missed", text))
        return rows

    def _rows(self, sums: Sums, status: str, coarse_weights: int) -> list[Row]:
        estimates = self._estimator.estimates(sums)
        if status == "exhausted":  # every candidate was seen, so nothing is estimated
            rows = [Row(replace(e, stderr=math.nan, half_width=math.nan), []) for e in estimates]
        else:
            rows = [Row(e, list(distribution_warnings(e))) for e in estimates]
        rows = rows or [Row(_NO_OUTPUT, [])]
        if coarse_weights:
            names = [f"the tally `{tally.name}`" for tally in self._estimator.shape.tallies]
            text = (
                f"{coarse_weights} weights were too small for the resolution, and changed by more "
                f"than 0.1%; lower the `resolution` of {' or '.join(names)}"
            )
            rows[0].warnings.append(RowWarning("coarse tally", text))
        return rows

    def _shortfall(self, result: ChunkResult) -> Shortfall | None:
        stop = result.setup.stop
        if result.status != "max_samples":
            return None
        if stop.targets:
            return tolerance_shortfall(self._seeds[-1], result.samples, stop.targets)
        if stop.events > result.event_count:
            return event_shortfall(result.event_count, stop.events, result.samples)
        undone = None if stop.events else result.setup.domain.shortfall(result.samples)
        return Shortfall(1, 0, undone) if undone else None
