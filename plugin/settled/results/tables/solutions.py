"""The table of a study's own answers."""

from collections.abc import Mapping
from typing import Any

from settled.errors import PluginError
from settled.results.tables.ordered_rows import OrderedRows
from settled.results.tables.point_table import column_names
from settled.results.tables.pooled_point import Row
from settled.results.tables.schemas import OF_A_SOLUTION
from settled.spec.points.chunk import Point
from settled.stats.cells import typed_row
from settled.stats.row_warning import RowWarning, joined
from settled.stats.statistic import Sums
from settled.studies.study import Finding, Pooled, Solution, Study


class Solutions:
    def __init__(self, study: Study) -> None:
        self._study, names = study, column_names(study.experiment.declaration)
        self.left_out = [names[name] for name in study.solved]
        for name in study.details.keys() & {"label", *names.values(), *OF_A_SOLUTION}:
            raise PluginError(f"{study.key}: its column `{name}` is already one of `solutions`.")
        self._capped = {"max_samples", study.stop.statuses.get("max_samples")}
        self._findings: list[Finding] = []

    def add(self, point: Point, sums: Sums, rows: list[Row]) -> None:
        warnings = {row.estimate.name: row.warnings for row in rows}
        pooled = Pooled(point, sums, rows[0].status in self._capped, warnings)
        self._findings += self._study.findings(pooled)

    def write(
        self, points: list[Point], numbers: dict[str, int], table: OrderedRows
    ) -> dict[str, Any]:
        """From the config's points. Gives what the manifest says of them."""
        found = self._study.solutions(points, self._findings)
        for each in found:
            self._check(each, numbers)
        found.sort(key=lambda each: numbers[each.point.key])  # as the table will have them
        key, details = self._study.key, self._study.details
        columns = {**OF_A_SOLUTION, **details}
        for each in found:
            cells = each.name, each.value, each.low, each.high, each.status, joined(each.warnings)
            row = *cells, *(each.details[name] for name in details)
            table.add(numbers[each.point.key], *typed_row(row, columns, key))
        warnings = [[row, *own] for row, each in enumerate(found) for own in each.warnings]
        said = {"solution_heading": self._study.heading, "solution_warnings": warnings}
        return said if found else {}

    def _check(self, found: object, numbers: dict[str, int]) -> None:
        declared = list(self._study.details)
        if not isinstance(found, Solution):
            fault = f"it must give each row as a Solution, and not as a {type(found).__name__}"
        elif not (isinstance(found.point, Point) and found.point.key in numbers):
            fault = "a Solution's `point` must be one that was visited, such as a Finding's"
        elif not (
            isinstance(found.warnings, list | tuple)
            and all(isinstance(each, RowWarning) for each in found.warnings)
        ):
            fault = "a Solution's `warnings` must be a list of RowWarning, such as a Finding's"
        elif not isinstance(found.details, Mapping):
            fault = "a Solution's `details` must be a dict from each column's name to its cell"
        elif set(found.details) != set(declared):
            fault = f"a Solution has the `details` {list(found.details)}, and not {declared}"
        else:
            return
        raise PluginError(f"{self._study.key}: {fault}.")
