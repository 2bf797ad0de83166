"""Passes the rows that a point's statistics give on to the tables."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from settled.results.tables.ordered_rows import OrderedRows
from settled.results.tables.writers import Dataset
from settled.stats.estimator import Estimator
from settled.stats.row_warning import RowWarning


class PointReport:
    """A `Report`, for the point of this number."""

    def __init__(
        self,
        number: int,
        estimator: Estimator,
        confidence: float,
        random: bool,
        files: Mapping[str, OrderedRows],
        folders: Mapping[str, Dataset],
    ) -> None:
        self.shape, self.params, self.z = estimator.shape, estimator.params, estimator.z
        self.confidence, self.random = confidence, random
        self.warnings = defaultdict[str, list[RowWarning]](list)  # by output
        self._number, self._files, self._folders = number, files, folders

    def add_row(self, table: str, *cells: object) -> None:
        self._files[table].add(self._number, *cells)

    def add_columns(self, table: str, size: int, /, **columns: Any) -> None:
        def column(field: Any) -> Any:
            if (given := columns.get(field.name)) is None:
                return pa.nulls(size, field.type)
            if isinstance(given, str):
                return pa.repeat(given, size)
            return pa.array(given, field.type, from_pandas=True)

        rows = self._files.get(table) or self._folders[table]
        _, *fields = rows.schema
        rows.add_columns(np.full(size, self._number), *map(column, fields))

    def warn(self, output: str, warnings: list[RowWarning]) -> None:
        self.warnings[output] += warnings
