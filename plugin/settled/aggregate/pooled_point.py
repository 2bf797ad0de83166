"""Pools one point's chunks by count, and judges the result."""

import math
from dataclasses import dataclass, replace

from settled.aggregate.chunk_result import STATUSES, ChunkResult
from settled.plan.stop_rule import Targets
from settled.statistics.interval import Estimate, estimate_all
from settled.statistics.moments import Sums
from settled.statistics.warnings import cap_warning, disagreement_warnings, distribution_warnings

# The row of a model that has events or tallies, but no output.
_NO_OUTPUT = Estimate("", None, math.nan, math.nan, math.nan, math.nan, False)


@dataclass(frozen=True)
class Row:
    estimate: Estimate
    warnings: list[str]

    def statistics(self) -> tuple[object, ...]:
        e, moments = self.estimate, self.estimate.moments
        extrema = (moments.lowest[0], moments.highest[0]) if moments else (None, None)
        return e.name or None, e.index, e.mean, e.stderr, *e.interval, e.std, *extrema


class PooledPoint:
    def __init__(self, z: float, pooled_targets: Targets) -> None:
        self._z, self._pooled_targets = z, pooled_targets
        self._seeds: list[list[Estimate]] = []
        self._worst_cap = (0, -1.0, "")
        self._coarse_weights = 0
        self._latest: ChunkResult
        self.sums: Sums
        self.status = STATUSES[-1]
        self.events = 0

    @property
    def seeds(self) -> int:
        return len(self._seeds)

    def add(self, result: ChunkResult) -> list[Row]:
        """Returns the chunk's own rows."""
        self.sums = self.sums + result.sums if self._seeds else result.sums
        self._latest = result
        self.status = min(self.status, result.status, key=STATUSES.index)
        self.events += result.event_count
        coarse_weights = sum(piece.state.coarse_weights for piece in result.pieces)
        self._coarse_weights += coarse_weights
        rows = self._rows(result.sums, result.status, coarse_weights)
        self._seeds.append([row.estimate for row in rows])
        if cap := self._cap(result):
            rows[cap[0]].warnings.append(cap[2])
            self._worst_cap = max(self._worst_cap, cap, key=lambda found: found[1])
        return rows

    def rows(self) -> list[Row]:
        rows = self._rows(self.sums, self.status, self._coarse_weights)
        held_back, _, warning = self._worst_cap
        if warning:
            rows[held_back].warnings.append(warning)
        for row, seeds in zip(rows, zip(*self._seeds, strict=True), strict=True):
            if not self._latest.setup.stop.search_length:
                row.warnings.extend(disagreement_warnings(row.estimate, seeds, self._z))
            tolerances = self._pooled_targets.get(row.estimate.name)
            if tolerances and not warning and (excess := row.estimate.excess(*tolerances)) > 1:
                row.warnings.append(
                    f"target missed: the pooled half-width is {excess:.3g} times the tolerance"
                )
        return rows

    def _rows(self, sums: Sums, status: str, coarse_weights: int) -> list[Row]:
        setup, point = self._latest.setup, self._latest.chunk.point
        estimates = estimate_all(
            setup.model.declaration, setup.shape(point), sums, point.values, self._z
        )
        if status == "exhausted":  # every candidate was seen, so nothing is estimated
            rows = [Row(replace(e, stderr=math.nan, half_width=math.nan), []) for e in estimates]
        else:
            rows = [Row(e, list(distribution_warnings(e))) for e in estimates]
        rows = rows or [Row(_NO_OUTPUT, [])]
        if coarse_weights:
            rows[0].warnings.append(
                f"coarse tally: {coarse_weights} weights were too small for the resolution, and "
                "changed by more than 0.1%; lower the tally's `resolution`"
            )
        return rows

    def _cap(self, result: ChunkResult) -> tuple[int, float, str] | None:
        rule = result.setup.stop
        if result.status != "max_samples":
            return None
        if rule.targets:
            return cap_warning(self._seeds[-1], result.samples, rule.targets)
        if rule.events > result.event_count:
            missing = rule.events - result.event_count
            need = (
                (
                    f"; about {missing * result.samples / result.event_count:.2g} more samples are "
                    "needed"
                )
                if result.event_count
                else ""
            )
            return 0, missing, f"cap reached: {result.event_count} of {rule.events} events{need}"
        if rule.search_length and not rule.events:
            return (
                0,
                1,
                f"cap reached: {rule.search_length - result.samples} candidates were not tried",
            )
        return None
