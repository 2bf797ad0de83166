"""A results folder's tables, as pandas and NumPy objects."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from settled.errors import SettledError, require_known, suggestion
from settled.results.tables.disproved import refuse_disproved
from settled.results.tables.held import hold_tables, identity_of
from settled.results.tables.manifest import partial_notice, read_manifest
from settled.results.tables.schemas import COLUMNS
from settled.stats.counters import TABLE_PREFIX
from settled.stats.tallies import AXES, MEASURES
from settled.store.bookkeeping.seals import tables_are_stale
from settled.store.folders import Folders

_MOST_LISTED = 20


def _read_once(name: str, since_format: int = 1) -> cached_property[pd.DataFrame]:
    def table(tables: "ResultTables") -> pd.DataFrame:
        is_there = tables.manifest["format"] >= since_format
        return tables._table(name) if is_there else pd.DataFrame(columns=COLUMNS[name])

    return cached_property(table)


class ResultTables:
    """The tables as they were when this was made. Later runs do not change them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folders = Folders(folder.absolute())
        before = identity_of(folders.output("manifest"))
        refuse_disproved(manifest := read_manifest(folder), folder, folder)
        self.manifest: dict[str, Any] = manifest.content
        self.digest: str = self.manifest["digest"]
        self.gaps = manifest.gaps  # what partial tables lack
        self._tables = hold_tables(folders)
        if identity_of(folders.output("manifest")) != before:
            raise SettledError(
                f"a run is replacing the tables in {folder}. Load them once it ends."
            )
        if tables_are_stale(folders):
            warnings.warn(
                f"the tables in {folder} are of an earlier config: the latest run has not "
                f"finished. {partial_notice(Folders(folder))}".rstrip(),
                stacklevel=4,
            )

    summary = _read_once("summary")
    chunks = _read_once("chunks")
    runs = _read_once("runs")
    histograms = _read_once("histograms")
    quantiles = _read_once("quantiles")
    convergence = _read_once("convergence")
    solutions = _read_once("solutions", since_format=3)
    exceedance = _read_once("exceedance", since_format=3)
    chain_means = _read_once("chain_means", since_format=4)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The messages of the samples that `on_error: skip` has passed over."""
        if self.manifest["model"]["declaration"].get("interpreted"):
            return self._table("failures")
        return pd.DataFrame(columns=COLUMNS["failures"])  # an earlier release wrote no such file

    def arrow(self, name: str) -> Any:
        """One of the tables, for this package's own use."""
        with self._scan(name, {}) as scanner:
            return scanner.to_table()

    def histogram(self, name: str, /, **point: object) -> pd.DataFrame:
        """One output's rows of `histograms` at the matching points, without reading the others."""
        return self._table("histograms", {"name": name, **point})

    def statistic(self, name: str, /, **point: object) -> pd.DataFrame:
        """The table of a statistic that the config names under `plugins`."""
        own = [each.removeprefix(TABLE_PREFIX) for each in self._tables if TABLE_PREFIX in each]
        require_known(name, own, f"the sweep has no statistic `{name}`.")
        return self._table(TABLE_PREFIX + name, point)

    def events(self, **where: object) -> pd.DataFrame:
        """All events, or those whose columns have the given values."""
        found = self._table("events", where)
        if found.empty:
            self._warn_of_values_not_run(where)
        return found

    def tally(self, name: str, column: str = "mean", /, **point: object) -> NDArray[np.float64]:
        """One statistic of the point with these parameters, in the tally's shape."""
        require_known(column, MEASURES, f"a tally has no `{column}`.")
        declared = self.manifest["model"]["declaration"].get("tallies", {})
        require_known(name, declared, f"the model has no tally `{name}`.")
        axes = AXES[: len(declared[name]["shape"])]
        pieces, last = [], []
        with self._scan("tallies", {"name": name, **point}, [column, *axes]) as scanner:
            for batch in filter(len, scanner.to_batches()):
                pieces.append(batch[column].to_numpy(zero_copy_only=False))
                last = [batch[axis][-1].as_py() for axis in axes]
        shape = [index + 1 for index in last]
        if not pieces:
            raise SettledError(f"no point with a tally `{name}` matches {point}.")
        if sum(map(len, pieces)) != np.prod(shape):
            varying = ", ".join(self.manifest["varying_columns"])
            raise SettledError(
                f"more than one point with a tally `{name}` matches {point}. Choose one with "
                f"keywords, from: {varying or 'its parameters'}."
            )
        return np.concatenate(pieces).reshape(shape)

    def _warn_of_values_not_run(self, where: dict[str, object]) -> None:
        """A mistyped or rounded value would otherwise read as a point without events."""
        for column in where.keys() & {*self.manifest["parameter_columns"], "seed"}:
            if self._table("chunks", {column: where[column]}).empty:
                values = self.chunks[column].drop_duplicates().tolist()
                warnings.warn(
                    f"no chunk has {column}={where[column]!r}. The sweep's values are "
                    f"{', '.join(map(repr, values[:_MOST_LISTED]))}"
                    f"{', ...' if len(values) > _MOST_LISTED else '.'}",
                    stacklevel=3,
                )

    def _table(self, name: str, where: dict[str, object] | None = None) -> pd.DataFrame:
        with self._scan(name, where or {}) as scanner:
            frame: pd.DataFrame = scanner.to_table().to_pandas()
        return frame

    @contextmanager
    def _scan(
        self, name: str, where: dict[str, object], columns: list[str] | None = None
    ) -> Iterator[Any]:
        with self._tables[name].opened() as dataset:
            condition = pc.scalar(True)
            for column, value in where.items():
                if column not in (names := dataset.schema.names):
                    raise SettledError(
                        f"{name} has no column `{column}`. {suggestion(column, names)}"
                    )
                condition &= pc.field(column) == pa.scalar(value, dataset.schema.field(column).type)
            yield dataset.scanner(filter=condition, columns=columns, batch_readahead=2)
