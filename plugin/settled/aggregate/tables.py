"""Streams every chunk through once, and writes the result tables and the manifest."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from settled.aggregate import schemas
from settled.aggregate.binned import BinnedPoint
from settled.aggregate.chunk_result import ChunkResult, Fingerprint
from settled.aggregate.manifest import Source, write_manifest
from settled.aggregate.point_table import PointTable
from settled.aggregate.pooled_point import PooledPoint
from settled.aggregate.sources import Found, by_point, contributors_of
from settled.aggregate.writers import BATCH_ROWS, Dataset, Rows, write_csv, write_parquet
from settled.engine.abi import rung_dtype
from settled.plan.stop_rule import requested_targets
from settled.plan.sweep import Sweep
from settled.store.files import writing_to
from settled.store.folders import Folders

_POINTS_WITH_CONVERGENCE = 8


class _Tables:
    def __init__(self, sweep: Sweep) -> None:
        self._sweep, declaration = sweep, sweep.model.declaration
        self.contributors = contributors_of(sweep)
        self._points = PointTable(
            declaration, (c.point for source in self.contributors for c in source.chunks)
        )
        self._rows = {name: Rows(self._points, columns) for name, columns in schemas.TABLES.items()}
        fields = [(name, pa.type_for_alias(kind)) for name, kind in declaration.event.items()]
        self._events = Dataset(
            sweep.outdir / "events",
            self._points,
            [("seed", pa.int64()), ("sample", pa.uint64()), *fields],
        )
        rank = max((len(tally.shape) for tally in declaration.tallies.values()), default=0)
        self._tallies = Dataset(sweep.outdir / "tallies", self._points, schemas.tally_columns(rank))
        self._fingerprints: list[list[Fingerprint]] = [[] for _ in self.contributors]
        self._pooled_targets = (
            requested_targets(sweep.config, declaration) if sweep.config.stop.per == "point" else {}
        )
        spread = np.linspace(0, len(self._points.points) - 1, _POINTS_WITH_CONVERGENCE)
        self._with_convergence = set(spread.round().astype(int).tolist())

    def add_point(self, key: str, chunks: Iterator[Found]) -> None:
        number, z = self._points.number[key], self._sweep.setup.stop.z
        shape = self._sweep.setup.shape(self._points.points[number])
        pooled, binned = PooledPoint(z, self._pooled_targets), None
        for found in chunks:
            result = found.result
            bins = result.read_bins()
            self._add_chunk(number, found, pooled, bins)
            if binned:
                binned.add(result, bins)
            elif shape.bin_count:
                binned = BinnedPoint(number, shape, result, bins)
            if pooled.seeds == 1 and number in self._with_convergence:
                self._add_convergence(number, result)
        counts = (pooled.sums.count, pooled.seeds, pooled.events)
        for row in pooled.rows():
            self._rows["summary"].add(
                number, *row.statistics(), *counts, pooled.status, " | ".join(row.warnings)
            )
        if binned:
            binned.write_histograms(
                self._rows["histograms"], self._rows["quantiles"], pooled.sums, z
            )
            binned.write_tallies(self._tallies)

    def finish(self) -> None:
        outdir = self._sweep.outdir
        self._events.close()
        self._tallies.close()
        tables = {name: rows.table() for name, rows in self._rows.items()}
        for name, table in tables.items():
            write_parquet(outdir / f"{name}.parquet", table)
        write_csv(outdir / "summary.csv", tables["summary"])
        sources = [
            Source(contributor.folder, contributor.sweep.to_json(), chunks)
            for contributor, chunks in zip(self.contributors, self._fingerprints, strict=True)
        ]
        write_manifest(
            Folders(outdir).manifest,
            sources,
            {"parameter_columns": self._points.names, "varying_columns": self._points.varying},
        )

    def _add_chunk(self, number: int, found: Found, pooled: PooledPoint, bins: Any) -> None:
        result = found.result
        seed, origin = result.chunk.seed, result.setup.origin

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
                " | ".join(row.warnings),
                *details,
            )
        for attempt in found.attempts:
            self._rows["runs"].add(number, seed, *attempt)

    def _add_convergence(self, number: int, result: ChunkResult) -> None:
        if result.setup.stop.search_length:
            return
        shape = result.setup.shape(result.chunk.point)
        rungs = np.frombuffer(
            result.pieces[0].state.rungs, rung_dtype(len(shape.components), len(shape.pairs))
        )
        for name in self._sweep.model.declaration.scalar_outputs:
            for rung in rungs[rungs["samples"] > 1]:
                n, component = (
                    float(rung["samples"]),
                    rung["components"][shape.first_component[name]],
                )
                offset = component["power"][0] / n
                m2 = max(component["power"][1] - offset * component["power"][0], 0.0)
                mean, stderr = component["shift"] + offset, math.sqrt(m2 / (n * (n - 1)))
                self._rows["convergence"].add(number, result.chunk.seed, name, int(n), mean, stderr)


def aggregate(sweep: Sweep) -> None:
    with writing_to(sweep.outdir):
        tables = _Tables(sweep)
        for key, chunks in by_point(tables.contributors):
            tables.add_point(key, chunks)
        tables.finish()
