"""What all plots of one result share."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import pandas as pd

from settled.errors import SettledError, suggestion
from settled.results.plots import style
from settled.results.plots.arrangement import Arrangement, arrange, independent
from settled.results.plots.naming import Group, Naming
from settled.results.tables.point_table import column_names
from settled.results.tables.result_tables import ResultTables
from settled.spec.config.plots import Plots
from settled.spec.config.schema import Solve, Stop
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.values import typed_value
from settled.spec.tables.table_header import LABEL
from settled.stats.estimates.trust import DOUBTFUL

SHORTFALL = "/shortfall"  # why a row has not converged, or empty; no parameter can be this column
CAPPED, IN_DOUBT = "hit the cap", "doubtful interval"


def with_shortfalls(rows: pd.DataFrame, *, has_goal: bool = True) -> pd.DataFrame:
    """Without a goal, the cap is just the number of samples that was asked for."""
    words = {"max_samples": CAPPED * has_goal, DOUBTFUL: IN_DOUBT}
    return rows.assign(**{SHORTFALL: [words.get(status, "") for status in rows["status"]]})


def declaration_of(results: ResultTables) -> Declaration:
    return Declaration.parse(results.manifest["model"]["declaration"], "the manifest")


class Scene:
    def __init__(
        self, results: ResultTables, wishes: Plots, where: Mapping[str, Any] | None = None
    ) -> None:
        """`where` keeps only the points with these values."""
        self.results, self.wishes = results, wishes
        self.declaration, config = declaration_of(results), results.manifest["config"]
        self.stop = Stop.parse(config["stop"], "the manifest")
        self.tolerances = self.stop.tolerances(self.declaration.watched_by_default)
        self.solve = Solve.parse(config["solve"], "the manifest") if "solve" in config else None
        self.column_of = column_names(self.declaration) | {LABEL: LABEL}
        self.naming = Naming(wishes.labels | self._by_column(wishes.labels))
        for name in (where or {}).keys() - self.column_of.keys():
            raise SettledError(f"where: there is no `{name}`. {suggestion(name, self.column_of)}")
        self._where = self._by_column({n: self._as_shown(n, x) for n, x in (where or {}).items()})
        summary = self.chosen(results.summary)
        if summary.empty:
            raise SettledError(f"where: no point has {where}.")
        varying = results.manifest["varying_columns"]
        self.varying = [name for name in varying if summary[name].nunique(dropna=False) > 1]
        summary = summary.drop_duplicates([*self.varying, "output", "index"])  # repeated rows
        has_goal = bool(self.tolerances or self.stop.events or self.stop.hits)
        self.summary = with_shortfalls(summary, has_goal=has_goal)
        self.points = (
            self.summary.drop_duplicates(self.varying) if self.varying else self.summary[:1]
        )

    @property
    def with_intervals(self) -> str:
        return f", with {100 * self.stop.confidence:g}% intervals"

    def title(self, subject: str, *, of_means: bool = True, banded: bool = True) -> str:
        """A band could be taken for the spread of the samples, so this says what it is of."""
        what = "mean" if of_means else "estimate"
        return f"{subject}: {what}" + f" and its {100 * self.stop.confidence:g}% interval" * banded

    @cached_property
    def layout(self) -> Arrangement:
        wishes = self.wishes
        if self.solve and not wishes.x:
            wishes = wishes.model_copy(update={"x": self.solve.parameter, "kind": "curves"})
        return arrange(self.points, self.varying, wishes, self.column_of)

    @cached_property
    def reference(self) -> pd.DataFrame:
        """Without the rows that are for other values of a fixed parameter."""
        assert not isinstance(self.wishes.reference, str)
        table = pd.DataFrame(self.wishes.reference or []).rename(columns=self.column_of)
        for column in set(table) & set(self.column_of.values()) - {*self.varying, self.layout.x}:
            if column in self.points:
                table = table[table[column].isna() | table[column].isin(self.points[column])]
        if self.wishes.reference and not self._on_curves(table).any():
            warnings.warn("no row of plots.reference has the values of a curve.", stacklevel=2)
        return table

    def _as_shown(self, name: str, wanted: Any) -> Any:
        """The tables have the name of a value that is an object. A list may be one, or several."""
        if not (parameter := self.declaration.params.get(name)) or not parameter.identities:
            return wanted
        with suppress(SettledError):
            return typed_value(parameter, wanted, "where")
        several = wanted if isinstance(wanted, list) else [wanted]
        return [typed_value(parameter, each, f"where: {name}") for each in several]

    def chosen(self, table: pd.DataFrame) -> pd.DataFrame:
        for column, wanted in self._where.items():
            if column in table:
                table = table[table[column].isin(wanted if isinstance(wanted, list) else [wanted])]
        return table

    def rows(self, name: str) -> pd.DataFrame:
        return self.summary[self.summary["output"] == name]

    def some_points(
        self, table: pd.DataFrame, most: int = style.MOST_CURVES
    ) -> tuple[list[Group], str]:
        """A table's rows by point, for a few points that are spread over the sweep."""
        return self.naming.some_groups(table, self._telling, most)

    def at_point_of(self, table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
        for column, value in self.parameters(rows).items():
            table = table[table[column] == value]
        return table

    def parameters(self, rows: pd.DataFrame) -> dict[str, Any]:
        """Those that pick the first row's point from the whole result."""
        varying = self.results.manifest["varying_columns"]
        return {column: rows[column].tolist()[0] for column in varying if column != LABEL}

    def values(self, rows: pd.DataFrame) -> dict[str, Any]:
        """All parameters of the first row's point, by their own names."""
        return {name: rows[self.column_of[name]].tolist()[0] for name in self.declaration.params}

    def _on_curves(self, table: pd.DataFrame) -> "pd.Series[bool]":
        layout, found = self.layout, pd.Series(True, table.index)
        if layout.x and not self.solve:  # the plot of the solutions has other curves
            for column in {layout.color, *layout.facets} & set(table):
                found &= table[column].isna() | table[column].isin(self.points[column])
        return found

    @cached_property
    def _telling(self) -> list[str]:
        """The columns that a legend needs."""
        return independent(self.points, self.varying)

    def _by_column(self, by_name: Mapping[str, Any]) -> dict[str, Any]:
        return {self.column_of[n]: value for n, value in by_name.items() if n in self.column_of}
