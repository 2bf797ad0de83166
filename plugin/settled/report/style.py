"""What all plots share."""

from collections.abc import Sequence
from typing import Any, TypeVar

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from settled.report.table import cell

T = TypeVar("T")

MOST_CURVES = 8
STYLE = {
    "text.parse_math": False,  # a label may contain $
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "savefig.dpi": 110,
}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]


def colours(number: int) -> list[Any]:
    if number <= len(_PALETTE):
        return _PALETTE[:number]
    return list(mpl.colormaps["viridis"](np.linspace(0, 0.9, number)))


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most this many, evenly spaced, with both ends."""
    picks = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[i] for i in picks]


def panels(
    number: int, title: str, *, share: bool = True, figure: Figure | None = None
) -> tuple[Figure, list[Axes]]:
    columns = 2 if number == 4 else min(number, 3)
    rows = -(-number // columns)
    size = (7.2, 4.4) if number == 1 else (3.7 * columns + 1.4, 3.0 * rows + 0.6)
    figure = figure or Figure()
    figure.set_size_inches(size)
    figure.set_layout_engine("constrained")
    grid = list(figure.subplots(rows, columns, sharey=share, squeeze=False).flat)
    for unused in grid[number:]:
        unused.remove()
    figure.suptitle(title, fontsize=11)
    return figure, grid[:number]


def use_log(axis: Any) -> None:
    """With plain tick labels, since math text is off."""
    (axis.axes.set_xscale if axis.axis_name == "x" else axis.axes.set_yscale)("log")
    plain_log_labels(axis)


def _tick_text(value: float) -> str:
    mantissa, exponent = f"{value:e}".split("e")
    return f"{value:g}" if 1e-3 <= value < 1e4 else f"{float(mantissa):g}e{int(exponent)}"


def plain_log_labels(axis: Any) -> None:
    def minor_text(value: float, _: object) -> str:
        return _tick_text(value) if _spans_little(axis) and f"{value:e}"[0] in "25" else ""

    axis.set_major_formatter(lambda value, _: _tick_text(value))
    axis.set_minor_formatter(minor_text)


def _spans_little(axis: Any) -> bool:
    low, high = sorted(axis.get_view_interval())
    return bool(high < 80 * low)


def short(value: object) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else cell(value)
    return text if len(text) <= 28 else text[:27] + "…"


def groups_of(table: pd.DataFrame, columns: list[str]) -> list[tuple[str, pd.DataFrame]]:
    """The rows of each combination of these columns' values, with its name."""
    if not columns:
        return [("", table)]
    if "label" in columns and table["label"].nunique() == len(table.drop_duplicates(columns)):
        columns = ["label"]
    return [
        (
            ", ".join(
                short(v) if c == "label" else f"{c} = {short(v)}"
                for c, v in zip(columns, values, strict=True)
            ),
            rows,
        )
        for values, rows in table.groupby(columns, sort=False, dropna=False)
    ]


def some_groups(
    table: pd.DataFrame, columns: list[str], most: int
) -> tuple[list[tuple[str, pd.DataFrame]], str]:
    """At most this many groups, and a remark for the title if there are more."""
    if not columns:
        return groups_of(table, columns), ""
    numbers = table.groupby(columns, sort=False, dropna=False).ngroup()
    total = int(numbers.max()) + 1
    chosen = groups_of(table[numbers.isin(spread(range(total), most))], columns)
    return chosen, f" ({len(chosen)} of {total} shown)" if total > len(chosen) else ""


def legend_entries(grid: list[Axes]) -> dict[str, Any]:
    return {
        str(line.get_label()): line
        for axes in grid
        for line in (*axes.lines, *axes.patches)
        if line.get_gid() == "legend"
    }


def add_legend(figure: Figure) -> None:
    if entries := legend_entries(figure.axes):
        placement: Any = "outside right center"
        figure.legend(entries.values(), entries, loc=placement, fontsize=9)


def legend_entry(name: str) -> dict[str, Any]:
    return {"label": name, "gid": "legend"} if name else {}
