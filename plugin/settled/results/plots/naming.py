"""The words on a plot: the config's labels, and the names of groups of points."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from settled.plan.plot_wishes import is_mathematics
from settled.results.plots.style import spread
from settled.results.text.table import cell
from settled.spec.tables.table_header import LABEL

Group = tuple[str, pd.DataFrame]


def literal(text: str) -> str:
    """Matplotlib would read what lies between two dollar signs as mathematics."""
    return text.replace("$", r"\$")


def short(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else cell(value)
    return literal(text if len(text) <= 28 else text[:27] + "…")


def labels_name(table: pd.DataFrame, columns: list[str]) -> bool:
    """Whether each combination of these columns' values has a label of its own."""
    if LABEL not in table or table[LABEL].isna().any():
        return False
    combinations = len(table.drop_duplicates(columns))
    with_labels = len(table.drop_duplicates([*{*columns, LABEL}]))
    return table[LABEL].nunique() == combinations == with_labels


@dataclass(frozen=True)
class Naming:
    labels: Mapping[str, str]  # by a column's name, or an output's

    def of(self, name: str) -> str:
        variant, _, own = name.partition(".")
        if name not in self.labels and own in self.labels:
            return f"{self.of(own)} ({literal(variant)})"
        text = self.labels.get(name, name)
        if name in self.labels and is_mathematics(text):
            return text
        return literal(text.replace(r"\$", "$"))

    def groups(self, table: pd.DataFrame, columns: list[str]) -> list[Group]:
        """The rows of each combination of these columns' values, with its name."""
        if not columns:
            return [("", table)]
        if labels_name(table, columns):
            return [(short(label), rows) for label, rows in table.groupby(LABEL, sort=False)]
        return [
            (", ".join(map(self._pair, columns, values)), rows)
            for values, rows in table.groupby(columns, sort=False, dropna=False)
        ]

    def some_groups(
        self, table: pd.DataFrame, columns: list[str], most: int
    ) -> tuple[list[Group], str]:
        """At most this many groups, and a remark for the title if there are more."""
        if not columns:
            return self.groups(table, columns), ""
        numbers = table.groupby(columns, sort=False, dropna=False).ngroup()
        total = int(numbers.max()) + 1
        chosen = self.groups(table[numbers.isin(spread(range(total), most))], columns)
        return chosen, f" ({len(chosen)} of {total} shown)" if total > len(chosen) else ""

    def _pair(self, column: str, value: object) -> str:
        return short(value) if column == LABEL else f"{self.of(column)} = {short(value)}"
