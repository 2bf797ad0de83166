"""Streams every chunk through once, and writes the result tables and the manifest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from settled.aggregate import schemas
from settled.aggregate.binned import BinnedPoint
from settled.aggregate.chunk_result import Fingerprint
from settled.aggregate.manifest import Manifest, Source, write_manifest
from settled.aggregate.point_table import PointTable
from settled.aggregate.pooled_point import PooledPoint
from settled.aggregate.sources import Found, by_point, contributors_of
from settled.aggregate.writers import BATCH_ROWS, Dataset, Rows, write_csv, write_parquet
from settled.bookkeeping.seals import TABLES_SEAL
from settled.plan.stop_rule import requested_targets
from settled.plan.sweep import Sweep
from settled.statistics.warnings import RowWarning
from settled.store.files import writing_to
from settled.store.folders import TABLES, Folders

_POINTS_WITH_CONVERGENCE = 8


class _Tables:
    def __init__(self, sweep: Sweep) -> None:
        self._sweep, declaration = sweep, sweep.model.declaration
        self._folders = Folders(sweep.outdir)
        self.contributors = contributors_of(sweep)
        # Written last, so that no reader takes a mixture of old and new tables for a result.
        self._folders.output("manifest").unlink(missing_ok=True)
        TABLES_SEAL.remove(self._folders)
        self._points = PointTable(
            declaration,
            (c.point for source in self.contributors for c in source.chunks),
            sweep.setup.numerics,
        )
        self._rows = {name: Rows(self._points, schemas.COLUMNS[name]) for name in TABLES}
        fields = [(name, pa.type_for_alias(kind)) for name, kind in declaration.event.items()]
        self._events = Dataset(
            self._folders.output("events"),
            self._points,
            [("seed", pa.int64()), ("sample", pa.uint64()), *fields],
        )
        rank = max((len(tally.shape) for tally in declaration.tallies.values()), default=0)
        self._tallies = Dataset(
            self._folders.output("tallies"), self._points, schemas.tally_columns(rank)
        )
        self._fingerprints: list[list[Fingerprint]] = [[] for _ in self.contributors]
        self._warnings: dict[int, list[list[RowWarning]]] = {}  # of each row of each point
        self._pooled_targets = (
            requested_targets(sweep.config, declaration) if sweep.config.stop.per == "point" else {}
        )
        spread = np.linspace(0, len(self._points.points) - 1, _POINTS_WITH_CONVERGENCE)
        self._with_convergence = set(spread.round().astype(int).tolist())

    def add_point(self, key: str, chunks: Iterator[Found]) -> None:
        number, z = self._points.number[key], self._sweep.setup.stop.z
        estimator = self._sweep.setup.estimator(self._points.points[number])
        shape, random = estimator.shape, self._sweep.setup.domain.random
        pooled, binned = PooledPoint(estimator, random, self._pooled_targets), None
        for found in chunks:
            result = found.result
            bins = result.read_bins()
            self._add_chunk(number, found, pooled, bins)
            if binned:
                binned.add(result, bins)
            elif shape.bin_count:
                binned = BinnedPoint(number, shape, result, bins)
            if random and pooled.seeds == 1 and number in self._with_convergence:
                for step in estimator.history(
                    result.pieces[0].state, result.setup.stop.min_samples
                ):
                    self._rows["convergence"].add(number, result.chunk.seed, *step)
        counts = (pooled.sums.count, pooled.seeds, pooled.events)
        rows = pooled.rows()
        self._warnings[number] = [row.warnings for row in rows]
        for row in rows:
            self._rows["summary"].add(
                number, *row.statistics(), *counts, pooled.status, row.warnings_text
            )
        if binned:
            binned.write_histograms(
                self._rows["histograms"], self._rows["quantiles"], pooled.sums, z
            )
            binned.write_tallies(self._tallies)

    def finish(self) -> Manifest:
        self._events.close()
        self._tallies.close()
        tables = {name: rows.table() for name, rows in self._rows.items()}
        for name, table in tables.items():
            write_parquet(self._folders.output(name), table)
        write_csv(self._folders.output("csv"), tables["summary"])
        sources = [
            Source(contributor.folder, contributor.sweep.to_json(), chunks)
            for contributor, chunks in zip(self.contributors, self._fingerprints, strict=True)
        ]
        by_row = (found for number in sorted(self._warnings) for found in self._warnings[number])
        extras = {
            "numerics": self._sweep.setup.numerics,
            "parameter_columns": self._points.names,
            "varying_columns": self._points.varying,
            "warnings": [[row, *warning] for row, found in enumerate(by_row) for warning in found],
        }
        return write_manifest(self._folders.output("manifest"), sources, extras)

    def _add_chunk(self, number: int, found: Found, pooled: PooledPoint, bins: Any) -> None:
        result = found.result
        seed, origin = result.chunk.seed, result.setup.domain.origin

        def take_events(table: Any) -> None:
            for first in range(0, table.num_rows, BATCH_ROWS):
                samples, *fields = table.slice(first, BATCH_ROWS).columns
                constants = [np.full(len(samples), value) for value in (number, seed)]
                self._events.add([*constants, samples.to_numpy() + np.uint64(origin), *fields])

        self._fingerprints[found.contributor].append(result.fingerprint(bins, take_events))
        for row in pooled.add(result):
            m = row.estimate.moments
            nonzero, *details = (
                (m.nonzero, origin + m.lowest[1], origin + m.highest[1], *m.central)
                if m
                else [None] * 6
            )
            self._rows["chunks"].add(
                number,
                seed,
                *row.statistics(),
                result.samples,
                result.event_count,
                nonzero,
                result.status,
                row.warnings_text,
                *details,
            )
        for attempt in found.attempts:
            self._rows["runs"].add(number, seed, *attempt)


def aggregate(sweep: Sweep) -> Manifest:
    with writing_to(sweep.outdir):
        tables = _Tables(sweep)
        for key, chunks in by_point(tables.contributors):
            tables.add_point(key, chunks)
        return tables.finish()
