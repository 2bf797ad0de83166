"""The table of a study's own answers."""

from typing import Any

from settled.errors import SettledError
from settled.results.tables.ordered_rows import OrderedRows
from settled.results.tables.point_table import column_names
from settled.results.tables.pooled_point import Row
from settled.results.tables.schemas import COLUMNS
from settled.spec.points.chunk import Point
from settled.stats.row_warning import joined
from settled.stats.statistic import Sums
from settled.studies.study import Finding, Pooled, Study


class Solutions:
    def __init__(self, study: Study) -> None:
        self._study, names = study, column_names(study.experiment.declaration)
        self.left_out = [names[name] for name in study.solved]
        for name in study.details.keys() & {"label", *names.values(), *COLUMNS["solutions"]}:
            raise SettledError(f"the study's column `{name}` is already one of `solutions`.")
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
        found.sort(key=lambda each: numbers[each.point.key])  # as the table will have them
        for each in found:
            cells = each.name, each.value, each.low, each.high, each.status, joined(each.warnings)
            table.add(numbers[each.point.key], *cells, *map(each.details.get, self._study.details))
        warnings = [[row, *own] for row, each in enumerate(found) for own in each.warnings]
        said = {"solution_heading": self._study.heading, "solution_warnings": warnings}
        return said if found else {}
