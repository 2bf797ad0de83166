"""Decides which parameter goes where in a plot."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from settled.results.plots.style import MOST_CURVES
from settled.spec.config.plots import Plots

_MOST_SIDE_BY_SIDE = 25


@dataclass(frozen=True)
class Arrangement:
    x: str | None = None  # none: the points side by side, by name
    color: str | None = None
    facets: list[str] = field(default_factory=list)
    heatmap: bool = False
    scattered: list[str] = field(default_factory=list)  # a panel for each, if it is no grid


def is_number(column: "pd.Series[float]") -> bool:
    return is_numeric_dtype(column) and not is_bool_dtype(column)


def looks_geometric(column: "pd.Series[float]") -> bool:
    if not is_number(column):
        return False
    values = np.unique(column.to_numpy(float))
    return bool(
        values[0] > 0 and values[-1] >= 10 * values[0] and np.median(values) < 0.33 * values[-1]
    )


def _combinations(points: pd.DataFrame, columns: list[str]) -> int:
    return len(points.drop_duplicates(columns)) if columns else 1


def independent(points: pd.DataFrame, columns: list[str], chosen: Sequence[str] = ()) -> list[str]:
    """Without those that the others determine, such as a second column of a points table."""
    merit = {
        name: (name == "label", not is_number(points[name]), -points[name].nunique())
        for name in columns
    }
    axes = list(chosen)
    for name in sorted(columns, key=merit.__getitem__):
        if name not in axes and _combinations(points, [*axes, name]) > _combinations(points, axes):
            axes.append(name)
    return axes


def _follows(points: pd.DataFrame, name: str, axis: str) -> bool:
    """Whether it is just another way to count along that axis."""
    if _combinations(points, [axis, name]) > min(_combinations(points, [n]) for n in (axis, name)):
        return False
    if not (is_number(points[name]) and is_number(points[axis])):
        return True
    along = points.sort_values(axis)[name]
    return along.is_monotonic_increasing or along.is_monotonic_decreasing


def _unexplained(points: pd.DataFrame, varying: list[str], axes: list[str]) -> list[str]:
    """Those that would jump along a curve."""
    others = (name for name in varying if name not in (*axes, "label"))
    return [name for name in others if not any(_follows(points, name, axis) for axis in axes)]


def _forms_curves(points: pd.DataFrame, axes: list[str]) -> bool:
    on_a_curve = len(points) / _combinations(points, axes[1:])
    return on_a_curve >= min(2.5, 0.75 * points[axes[0]].nunique())


def arrange(
    points: pd.DataFrame, varying: list[str], wishes: Plots, column_of: dict[str, str]
) -> Arrangement:
    """`points` has one row for each point."""
    x, color = (column_of.get(name, name) if name else None for name in (wishes.x, wishes.color))
    x, color = (name if name in points else None for name in (x, color))
    axes = independent(points, varying, [name for name in (x, color) if name])
    # Named cases that differ in several parameters, and form no grid.
    labelled = "label" in varying and points["label"].is_unique and len(varying) > 2
    labelled &= len(points) <= _MOST_SIDE_BY_SIDE and wishes.kind != "scatter"
    if not axes or (x is None and labelled):
        return Arrangement()
    finer = [*axes, *_unexplained(points, varying, axes)]
    if _forms_curves(points, finer):
        axes = finer
    if wishes.kind == "scatter" or (wishes.kind == "auto" and not _forms_curves(points, finer)):
        scattered = [x] if x else [name for name in varying if name not in ("label", color)]
        return Arrangement(color=color, scattered=scattered or axes[:1])

    others = [name for name in axes if name not in (x, color)]
    x = x or (others.pop(0) if others else None)
    color = color or (others.pop(0) if others else None)
    crowded = color is not None and points[color].nunique() > MOST_CURVES
    heatmap = bool(x and color) and (crowded if wishes.kind == "auto" else wishes.kind == "heatmap")
    return Arrangement(x, color, others, heatmap)


def wants_log(means: "pd.Series[float]", upper_ends: "pd.Series[float]", wish: str) -> bool:
    """Rare events span decades."""
    shown = means.where(means != 0, upper_ends)
    shown = shown[np.isfinite(shown)]
    if not (shown > 0).any():
        return False
    return wish == "log" or (
        wish == "auto" and bool((shown > 0).all() and shown.max() > 100 * shown.min())
    )
