"""Decides which parameter goes where in a plot."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from settled.config.schema import Plots
from settled.report.style import MOST_CURVES


@dataclass(frozen=True)
class Arrangement:
    x: str | None  # none: the points side by side, by name
    color: str | None
    facets: list[str]
    heatmap: bool
    log_x: bool


def is_number(column: "pd.Series[float]") -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def looks_geometric(column: "pd.Series[float]") -> bool:
    if not is_number(column):
        return False
    values = np.unique(column.to_numpy(float))
    return bool(
        values[0] > 0 and values[-1] >= 10 * values[0] and np.median(values) < 0.33 * values[-1]
    )


def arrange(
    points: pd.DataFrame, varying: list[str], wishes: Plots, column_of: dict[str, str]
) -> Arrangement:
    """`points` has one row for each point."""
    x, color = (column_of.get(name, name) if name else None for name in (wishes.x, wishes.color))
    x, color = (name if name in points else None for name in (x, color))
    merit = {
        name: (name == "label", not is_number(points[name]), -points[name].nunique())
        for name in varying
    }
    ranked = sorted(varying, key=merit.__getitem__)

    # A parameter that the earlier ones determine, such as a second column of a points table, adds
    # nothing.
    axes = [name for name in (x, color) if name]
    for name in ranked:
        combinations = len(points.drop_duplicates(axes)) if axes else 1
        if name not in axes and len(points.drop_duplicates([*axes, name])) > combinations:
            axes.append(name)
    # Named cases that differ in several parameters, and form no grid.
    labelled = "label" in varying and points["label"].is_unique and len(varying) > 2
    if not axes or (x is None and labelled):
        return Arrangement(None, None, [], False, False)

    others = [name for name in axes if name not in (x, color)]
    x = x or (others.pop(0) if others else None)
    color = color or (others.pop(0) if others else None)
    crowded = color is not None and points[color].nunique() > MOST_CURVES
    heatmap = bool(x and color) and (
        wishes.kind == "heatmap" or (wishes.kind == "auto" and crowded)
    )
    log_x = x is not None and (
        looks_geometric(points[x])
        if wishes.xscale == "auto"
        else wishes.xscale == "log" and is_number(points[x])
    )
    return Arrangement(x, color, others, heatmap, log_x)


def wants_log(means: "pd.Series[float]", upper_ends: "pd.Series[float]", wish: str) -> bool:
    """Rare events span decades."""
    shown = means.where(means != 0, upper_ends).dropna()
    if shown.empty or not (shown > 0).any():
        return False
    return wish == "log" or (
        wish == "auto" and bool((shown > 0).all() and shown.max() > 100 * shown.min())
    )
