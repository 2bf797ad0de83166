"""Draws the config's table of theory or measurements beside the results."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from settled.plan.plot_wishes import ERROR_SUFFIX, REFERENCE
from settled.results.plots import style
from settled.results.plots.scene import Scene


def reference_rows(scene: Scene, name: str, x: str | None) -> pd.DataFrame:
    table, needed = scene.reference, [name, x] if x else [name]
    has_them = set(needed) <= set(table)
    return table.dropna(subset=needed) if has_them else pd.DataFrame(columns=needed)


def beside(table: pd.DataFrame, rows: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Those of its rows that have the first row's values, in the columns that it has."""
    for column in columns:
        if column in table:
            table = table[table[column].isna() | (table[column] == rows[column].iloc[0])]
    return table


def draw_reference(
    axes: Axes, scene: Scene, x: Any, table: pd.DataFrame, name: str, colour: Any, *, joined: bool
) -> None:
    """Measurements, which have errors, are points. Theory is a line."""
    if table.empty:
        return
    table = table.assign(**{"/x": x}).sort_values("/x")
    errors = table.get(name + ERROR_SUFFIX)
    look: dict[str, Any] = {"color": colour, "zorder": 4}
    key = style.legend_key(scene.naming.of(REFERENCE))
    if errors is not None and errors.notna().any():
        axes.errorbar(table["/x"], table[name], errors.abs(), fmt="none", capsize=3, **look)
    elif joined and len(table) > 1:
        axes.plot(table["/x"], table[name], "--", linewidth=1.1, **look, **key)
        return
    axes.plot(table["/x"], table[name], "D", markersize=4.5, markerfacecolor="none", **look, **key)
