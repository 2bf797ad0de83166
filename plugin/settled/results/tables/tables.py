"""Streams every chunk through once, and writes the result tables and the manifest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from settled.results.tables.chunk_result import ChunkResult, Fingerprint
from settled.results.tables.common_streams import CommonStreams
from settled.results.tables.manifest import FAILED_POINTS, Manifest, Source, write_manifest
from settled.results.tables.ordered_rows import OrderedRows, Spill
from settled.results.tables.point_table import PointTable
from settled.results.tables.pooled_point import PooledPoint
from settled.results.tables.schemas import tables_of
from settled.results.tables.solutions import Solutions
from settled.results.tables.sources import Contributor, Found, by_point, contributors_of
from settled.results.tables.writers import BATCH_ROWS, Dataset, arrays_of, csv_file, parquet_file
from settled.spec.points.chunk import Point
from settled.stats.failures import FAILURES
from settled.stats.history import chain_means, history
from settled.stats.report import Reading, Remarks
from settled.stats.row_warning import RowWarning, joined
from settled.stats.statistic import Sums
from settled.store.bookkeeping.seals import TABLES_SEAL
from settled.store.files import writing_to
from settled.store.folders import PLUGIN_TABLES, Folders
from settled.studies.resolved import Sweep
from settled.studies.stored import as_visited

_POINTS_WITH_CONVERGENCE = 8
_CHAINS_SHOWN = 32


class _Tables:
    def __init__(
        self,
        sweep: Sweep,
        contributors: list[Contributor],
        folders: Folders,
        findings: Sequence[RowWarning],
        scratch: ExitStack,
    ) -> None:
        self._findings = findings
        self._sweep, declaration = sweep, sweep.model.declaration
        self._folders, self._contributors = folders, contributors
        # Written last, so that no reader takes a mixture of old and new tables for a result.
        self._folders.output("manifest").unlink(missing_ok=True)
        TABLES_SEAL.remove(self._folders)
        for stale in folders.outdir.glob(PLUGIN_TABLES):
            stale.unlink()
        merged = (chunk.point for source in contributors[1:] for chunk in source.chunks)
        self._points = PointTable(declaration, sweep.rows, merged, sweep.experiment.numerics)
        spill = Spill(folders.outdir, scratch)
        self._solutions = Solutions(sweep.study)
        self._tables = {t.name: t for t in tables_of(sweep.experiment, sweep.study.details)}
        self._rows: dict[str, OrderedRows] = {}
        self._datasets: dict[str, Dataset] = {}
        for name, table in self._tables.items():
            if table.is_folder:
                folder = self._folders.output(name)
                self._datasets[name] = Dataset(folder, self._points, table.columns)
            else:
                self._rows[name] = OrderedRows(table.columns, len(self._points.points), spill)
        self._fingerprints: list[list[Fingerprint]] = [[] for _ in contributors]
        self._warnings: dict[int, list[list[RowWarning]]] = {}  # of each row of each point
        self._common_streams = CommonStreams()
        spread = np.linspace(0, len(self._points.points) - 1, _POINTS_WITH_CONVERGENCE)
        self._with_convergence = set(spread.round().astype(int).tolist())

    def add_point(self, key: str, chunks: Iterator[Found]) -> None:
        number, experiment = self._points.number[key], self._sweep.experiment
        point, stop = self._points.points[number], self._sweep.stop
        pooled, further = PooledPoint(experiment, stop, point, list(self._findings)), None
        for found in chunks:
            result = found.result
            own = result.further_sums(result.experiment)
            self._add_chunk(number, found, pooled, own)
            if result.experiment is not experiment:
                own = result.further_sums(experiment)
            further = further + own if further else own
            if experiment.domain.random and pooled.seeds == 1 and number in self._with_convergence:
                self._add_convergence(number, result)
        assert further
        sums, estimator = pooled.sums | further, pooled.estimator
        random = experiment.domain.random
        reading = Reading(estimator.shape, estimator.params, stop.confidence, stop.z, random)
        remarks = self._add_statistics(number, sums, reading)
        rows, counts = pooled.rows(), (pooled.seeds, pooled.events)
        self._warnings[number] = [r.warnings + remarks[r.estimate.name] for r in rows]
        self._solutions.add(point, pooled.sums, rows)
        for row in rows:  # the warnings follow once all points are known
            cells = *pooled.cells(row, sums.count), *row.counts(sums.count)
            self._rows["summary"].add(number, *cells, *counts, row.status, None)

    def finish(self, failed: list[Point]) -> Manifest:
        for dataset in self._datasets.values():
            dataset.close()
        for number, warning in self._common_streams.warnings():
            for of_row in self._warnings[number]:
                of_row.append(warning)
        of_solutions = self._solutions.write(
            self._sweep.given_points, self._points.number, self._rows["solutions"]
        )
        by_row = [row for number in self._points.row_numbers for row in self._warnings[number]]
        self._write_tables(map(joined, by_row))
        sources = [
            Source(contributor.folder, contributor.sweep.to_json(), chunks, contributor.facts)
            for contributor, chunks in zip(self._contributors, self._fingerprints, strict=True)
        ]
        extras: dict[str, Any] = {
            "engine": self._sweep.model.engine,
            "numerics": self._sweep.experiment.numerics,
            "parameter_columns": self._points.names,
            "varying_columns": self._points.varying(failed),
            "warnings": [[row, *warning] for row, found in enumerate(by_row) for warning in found],
        }
        if failed:
            extras[FAILED_POINTS] = self._listed(failed)
        return write_manifest(self._folders.output("manifest"), sources, extras | of_solutions)

    def _listed(self, failed: list[Point]) -> list[dict[str, Any]]:
        """Without a parameter that is solved for, and so one for each crossing."""
        whole, listed = self._contributors[0].sweep, {}
        for point in failed:
            params = {n: x for n, x in point.values.items() if n not in whole.study.solved}
            name = point.label or point.describe(n for n in whole.varying if n in params)
            listed[str(params)] = {"point": name, "params": params}
        return list(listed.values())

    def _add_statistics(
        self, number: int, sums: Sums, point: Reading
    ) -> dict[str, list[RowWarning]]:
        """Gives what they add to each output's warnings."""
        remarks = defaultdict[str, list[RowWarning]](list)
        for statistic, value in sums.values.items():
            for part in statistic.report(value, sums, point):
                if isinstance(part, Remarks):
                    remarks[part.output] += part.warnings
                else:
                    table = self._rows.get(part.table) or self._datasets[part.table]
                    table.add_columns(*arrays_of(part, number, table.schema))
        return remarks

    def _batches(self, name: str) -> Iterator[Any]:
        numbers = lines = np.arange(len(self._points.points))
        if self._tables[name].repeats:
            numbers, lines = self._points.row_numbers, self._points.row_lines
        batches = map(self._points.before, self._rows[name].batches(numbers, lines))
        if name == "solutions":
            return (batch.drop_columns(self._solutions.left_out) for batch in batches)
        return batches

    def _write_tables(self, warnings: Iterator[str]) -> None:
        output = self._folders.output
        for name in self._rows.keys() - {"summary"}:
            with parquet_file(self._folders.table(name)) as write:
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
        estimator = experiment.estimator(chunk.point, stop.z)
        for samples, events, e in history(estimator, state, least, targets):
            counts = (e.index, e.moments and e.moments.nonzero, events)
            self._rows["convergence"].add(
                number, chunk.seed, e.name, samples, e.mean, e.stderr, *e.interval, *counts
            )
        for part, length, means in chain_means(estimator, state, targets):
            for chain, mean in enumerate(means[:_CHAINS_SHOWN].tolist()):
                self._rows["chain_means"].add(
                    number, chunk.seed, part.name, part.index, length, chain, mean
                )

    def _add_chunk(self, number: int, found: Found, pooled: PooledPoint, further: Sums) -> None:
        result = found.result
        seed, origin = result.chunk.seed, result.experiment.domain.origin

        def take_events(table: Any) -> None:
            for first in range(0, table.num_rows, BATCH_ROWS):
                samples, *fields = table.slice(first, BATCH_ROWS).columns
                constants = [np.full(len(samples), value) for value in (number, seed)]
                numbers = samples.to_numpy() + np.uint64(origin)
                self._datasets["events"].add_columns(*constants, numbers, *fields)

        self._fingerprints[found.contributor].append(result.fingerprint(further, take_events))
        self._common_streams.add(number, result)
        for row in pooled.add(result):
            m = row.estimate.moments
            nonzero, *details = (
                (m.nonzero, origin + m.lowest[1], origin + m.highest[1], *m.central)
                if m and m.count
                else [None] * 6
            )
            self._rows["chunks"].add(
                number,
                seed,
                *pooled.cells(row, result.samples),
                *row.counts(result.samples),
                result.event_count,
                nonzero,
                row.status,
                joined(row.warnings),
                *details,
            )
        variants = [None, *result.experiment.declaration.variants]
        for sample, run, count, message in result.sums.get(FAILURES) or ():
            self._rows["failures"].add(number, seed, variants[run], message, count, origin + sample)
        for attempt in found.attempts:
            self._rows["runs"].add(number, seed, *attempt)


def write_tables(
    sweep: Sweep,
    contributors: list[Contributor],
    folders: Folders,
    findings: Sequence[RowWarning],
    failed: list[Point],
) -> Manifest:
    """Of a sweep as it was visited. It lacks the config's points that have `failed`."""
    with writing_to(folders.outdir), ExitStack() as scratch:
        tables = _Tables(sweep, contributors, folders, findings, scratch)
        for key, chunks in by_point(contributors):
            tables.add_point(key, chunks)
        return tables.finish(failed)


def aggregate(sweep: Sweep, findings: Sequence[RowWarning] = ()) -> Manifest:
    """The `findings` are about the model, and go on every row."""
    with writing_to(sweep.outdir):
        sweep = as_visited(sweep)
        return write_tables(sweep, contributors_of(sweep), Folders(sweep.outdir), findings, [])
