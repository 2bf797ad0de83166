"""Streams every chunk through once, and writes the result tables and the manifest."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from settled.plan.estimators import estimator_at
from settled.results.tables import schemas
from settled.results.tables.binned import BinnedPoint
from settled.results.tables.chunk_result import ChunkResult, Fingerprint
from settled.results.tables.common_streams import CommonStreams
from settled.results.tables.manifest import Manifest, Source, write_manifest
from settled.results.tables.ordered_rows import OrderedRows, Spill
from settled.results.tables.point_table import PointTable
from settled.results.tables.pooled_point import PooledPoint
from settled.results.tables.solutions import Solutions
from settled.results.tables.sources import Found, by_point, contributors_of
from settled.results.tables.writers import BATCH_ROWS, Dataset, csv_file, parquet_file
from settled.stats.history import chain_means, history
from settled.stats.row_warning import RowWarning, joined
from settled.stats.tails.exceedance import tail_curves
from settled.store.bookkeeping.seals import TABLES_SEAL
from settled.store.files import writing_to
from settled.store.folders import TABLES, Folders
from settled.studies.resolved import Sweep
from settled.studies.stored import as_visited

_POINTS_WITH_CONVERGENCE = 8
_CHAINS_SHOWN = 32
_REPEATED_WITH_THE_CONFIG = ("summary", "quantiles")  # the others hold each point once


class _Tables:
    def __init__(self, sweep: Sweep, findings: Sequence[RowWarning], scratch: ExitStack) -> None:
        self._findings = findings
        self._sweep, declaration = sweep, sweep.model.declaration
        self._folders = Folders(sweep.outdir)
        self.contributors = contributors_of(sweep)
        # Written last, so that no reader takes a mixture of old and new tables for a result.
        self._folders.output("manifest").unlink(missing_ok=True)
        TABLES_SEAL.remove(self._folders)
        merged = (chunk.point for source in self.contributors[1:] for chunk in source.chunks)
        self._points = PointTable(declaration, sweep.rows, merged, sweep.experiment.numerics)
        spill = Spill(sweep.outdir, scratch)
        self._solutions = Solutions(sweep.study)
        columns = {name: schemas.table_columns(name, declaration) for name in TABLES}
        self._rows = {
            name: OrderedRows(own, len(self._points.points), spill)
            for name, own in (columns | {"solutions": self._solutions.columns}).items()
        }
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
        self._common_streams = CommonStreams()
        spread = np.linspace(0, len(self._points.points) - 1, _POINTS_WITH_CONVERGENCE)
        self._with_convergence = set(spread.round().astype(int).tolist())

    def add_point(self, key: str, chunks: Iterator[Found]) -> None:
        number, experiment = self._points.number[key], self._sweep.experiment
        point, stop = self._points.points[number], self._sweep.stop
        shape, random = experiment.shape(point), experiment.domain.random
        pooled, binned = PooledPoint(experiment, stop, point, list(self._findings)), None
        for found in chunks:
            result = found.result
            bins = result.read_bins()
            self._add_chunk(number, found, pooled, bins)
            if binned:
                binned.add(result, bins)
            elif shape.bin_count:
                binned = BinnedPoint(number, shape, result, bins)
            if random and pooled.seeds == 1 and number in self._with_convergence:
                self._add_convergence(number, result)
        for name, curve in (
            tail_curves(estimator_at(experiment, point, stop.z), pooled.sums)
            if shape.tail_tables
            else ()
        ):
            size = len(curve[0])
            self._rows["exceedance"].add_columns(np.full(size, number), [name] * size, *curve)
        counts = (pooled.sums.count, pooled.seeds, pooled.events)
        of_histograms = {}
        if binned:
            of_histograms = binned.write_histograms(
                self._rows["histograms"], self._rows["quantiles"], pooled.sums, stop.z
            )
            binned.write_tallies(self._tallies, stop.confidence)
        rows = pooled.rows()
        self._warnings[number] = [r.warnings + of_histograms.get(r.estimate.name, []) for r in rows]
        self._solutions.add(point, pooled.sums, rows)
        for row in rows:  # the warnings follow once all points are known
            statistics = pooled.statistics(row, pooled.sums.count)
            self._rows["summary"].add(number, *statistics, *counts, row.status, None)

    def finish(self) -> Manifest:
        self._events.close()
        self._tallies.close()
        for number, warning in self._common_streams.warnings():
            for of_row in self._warnings[number]:
                of_row.append(warning)
        of_solutions = self._solutions.write(
            self._sweep.given_points, self._points.number, self._rows["solutions"]
        )
        by_row = [row for number in self._points.row_numbers for row in self._warnings[number]]
        self._write_tables(map(joined, by_row))
        sources = [
            Source(contributor.folder, contributor.sweep.to_json(), chunks)
            for contributor, chunks in zip(self.contributors, self._fingerprints, strict=True)
        ]
        extras = {
            "numerics": self._sweep.experiment.numerics,
            "parameter_columns": self._points.names,
            "varying_columns": self._points.varying,
            "warnings": [[row, *warning] for row, found in enumerate(by_row) for warning in found],
        }
        return write_manifest(self._folders.output("manifest"), sources, extras | of_solutions)

    def _batches(self, name: str) -> Iterator[Any]:
        numbers = lines = np.arange(len(self._points.points))
        if name in _REPEATED_WITH_THE_CONFIG:
            numbers, lines = self._points.row_numbers, self._points.row_lines
        batches = map(self._points.before, self._rows[name].batches(numbers, lines))
        if name == "solutions":
            return (batch.drop_columns(self._solutions.left_out) for batch in batches)
        return batches

    def _write_tables(self, warnings: Iterator[str]) -> None:
        output = self._folders.output
        for name in set(TABLES) - {"summary"}:
            with parquet_file(output(name)) as write:
                for batch in self._batches(name):
                    write(batch)
        with parquet_file(output("summary")) as write, csv_file(output("csv")) as write_text:
            for batch in self._batches("summary"):
                texts = pa.array(islice(warnings, len(batch)), pa.string())
                whole = batch.set_column(batch.num_columns - 1, "warnings", texts)
                write(whole)
                write_text(whole)

    def _add_convergence(self, number: int, result: ChunkResult) -> None:
        experiment, stop, chunk = result.experiment, result.stop, result.chunk
        targets = stop.tolerances
        state, least = result.pieces[0].state, stop.min_samples
        for samples, events, e in history(
            estimator_at(experiment, chunk.point, stop.z), state, least, targets
        ):
            counts = (e.index, e.moments and e.moments.nonzero, events)
            self._rows["convergence"].add(
                number, chunk.seed, e.name, samples, e.mean, e.stderr, *e.interval, *counts
            )
        for part, length, means in (
            chain_means(estimator_at(experiment, chunk.point, stop.z), state, targets)
            if experiment.layout.forgets
            else ()
        ):
            for chain, mean in enumerate(means[:_CHAINS_SHOWN].tolist()):
                self._rows["chain_means"].add(
                    number, chunk.seed, part.name, part.index, length, chain, mean
                )

    def _add_chunk(self, number: int, found: Found, pooled: PooledPoint, bins: Any) -> None:
        result = found.result
        seed, origin = result.chunk.seed, result.experiment.domain.origin

        def take_events(table: Any) -> None:
            for first in range(0, table.num_rows, BATCH_ROWS):
                samples, *fields = table.slice(first, BATCH_ROWS).columns
                constants = [np.full(len(samples), value) for value in (number, seed)]
                self._events.add([*constants, samples.to_numpy() + np.uint64(origin), *fields])

        self._fingerprints[found.contributor].append(result.fingerprint(bins, take_events))
        self._common_streams.add(number, result)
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
                *pooled.statistics(row, result.samples),
                result.samples,
                result.event_count,
                nonzero,
                row.status,
                joined(row.warnings),
                *details,
            )
        for attempt in found.attempts:
            self._rows["runs"].add(number, seed, *attempt)


def aggregate(sweep: Sweep, findings: Sequence[RowWarning] = ()) -> Manifest:
    """The `findings` are about the model, and go on every row."""
    with writing_to(sweep.outdir), ExitStack() as scratch:
        sweep = as_visited(sweep)
        tables = _Tables(sweep, findings, scratch)
        for key, chunks in by_point(tables.contributors):
            tables.add_point(key, chunks)
        return tables.finish()
