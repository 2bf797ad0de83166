"""The estimates that the store gives while a sweep is unfinished."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from settled.results.tables.chunk_result import ChunkResult
from settled.results.tables.pooled_point import PooledPoint
from settled.spec.points.chunk import Chunk
from settled.stats.row_warning import RowWarning
from settled.store.store import Store
from settled.studies.resolved import Sweep

_OF_A_FINISHED_POINT = ("cap reached", "target missed")


def _so_far(sweep: Sweep, store: Store, chunk: Chunk) -> tuple[ChunkResult, bool]:
    """The chunk's result and True, or its furthest stored state and False."""
    finished = store.finished(chunk, stop := sweep.stop_at(chunk.point))
    pieces = finished or store.selection(stop).so_far(store.serving(chunk, stop))
    return ChunkResult(store, stop, chunk, pieces), bool(finished)


def estimates_so_far(
    sweep: Sweep, store: Store, findings: Sequence[RowWarning]
) -> Iterator[dict[str, Any]]:
    """The `findings` are about the model, and go on every row."""
    experiment = sweep.experiment
    for _, chunks in groupby(sweep.chunks, key=lambda chunk: chunk.point.key):
        found = [_so_far(sweep, store, chunk) for chunk in chunks]
        begun = [result for result, _ in found if result.pieces]
        if not begun:
            continue
        point, provisional = begun[0].chunk.point, not all(finished for _, finished in found)
        pooled = PooledPoint(experiment, sweep.stop, point, list(findings))
        for result in begun:
            pooled.add(result)
        for row in pooled.rows():
            if not (estimate := row.estimate).name:
                continue
            interval = estimate.interval if experiment.domain.random else (math.nan, math.nan)
            numbers = zip(("mean", "ci_low", "ci_high"), (estimate.mean, *interval), strict=True)
            yield {
                "point": point.label or point.describe(sweep.varying),
                "params": point.values,
                "output": estimate.name,
                "index": estimate.index,
                **{name: value if math.isfinite(value) else None for name, value in numbers},
                "samples": pooled.sums.count,
                "provisional": provisional,
                "warnings": [
                    warning._asdict()
                    for warning in row.warnings
                    if not (provisional and warning.kind in _OF_A_FINISHED_POINT)
                ],
            }
