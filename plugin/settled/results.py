"""A results folder, as pandas and NumPy objects."""

import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
from numpy.typing import NDArray

from settled.aggregate.manifest import read_manifest
from settled.aggregate.schemas import AXES
from settled.errors import SettledError, suggestion
from settled.store.folders import Folders
from settled.store.requests import tables_are_stale


class Results:
    """Tables are read when they are first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: dict[str, Any] = read_manifest(folder).content
        self.digest: str = self.manifest["digest"]
        if tables_are_stale(Folders(folder)):
            warnings.warn(
                (
                    f"the tables in {folder} are of an earlier config: the latest run has not "
                    "finished."
                ),
                stacklevel=3,
            )

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self._table("summary")

    @cached_property
    def chunks(self) -> pd.DataFrame:
        return self._table("chunks")

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self._table("runs")

    @cached_property
    def histograms(self) -> pd.DataFrame:
        return self._table("histograms")

    @cached_property
    def quantiles(self) -> pd.DataFrame:
        return self._table("quantiles")

    @cached_property
    def convergence(self) -> pd.DataFrame:
        return self._table("convergence")

    def events(self, **where: object) -> pd.DataFrame:
        """All events, or those whose columns have the given values."""
        frame: pd.DataFrame = self._scan("events", where).to_table().to_pandas()
        return frame

    def tally(self, name: str, column: str = "mean", /, **point: object) -> NDArray[np.float64]:
        """The `mean` or `stderr` of the point with these parameters, in the tally's shape."""
        declared = self.manifest["model"]["declaration"].get("tallies", {})
        if name not in declared:
            raise SettledError(f"the model has no tally `{name}`. {suggestion(name, declared)}")
        axes = AXES[: len(declared[name]["shape"])]
        pieces, last = [], []
        for batch in self._scan("tallies", {"name": name, **point}, [column, *axes]).to_batches():
            if batch.num_rows:
                pieces.append(batch[column].to_numpy(zero_copy_only=False))
                last = [batch[axis][-1].as_py() for axis in axes]
        shape = [index + 1 for index in last]
        if not pieces or sum(map(len, pieces)) != np.prod(shape):
            raise SettledError(
                f"{'more than one' if pieces else 'no'} point with a tally `{name}` matches "
                f"{point}."
            )
        return np.concatenate(pieces).reshape(shape)

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r}, digest={self.digest[:12]})"

    def _table(self, name: str) -> pd.DataFrame:
        return pd.read_parquet(self.folder / f"{name}.parquet")

    def _scan(self, name: str, where: dict[str, object], columns: list[str] | None = None) -> Any:
        dataset = ds.dataset(self.folder / name)
        condition = pc.scalar(True)
        for column, value in where.items():
            if column not in dataset.schema.names:
                raise SettledError(
                    f"{name} has no column `{column}`. {suggestion(column, dataset.schema.names)}"
                )
            condition &= pc.field(column) == pa.scalar(value, dataset.schema.field(column).type)
        return dataset.scanner(filter=condition, columns=columns)
