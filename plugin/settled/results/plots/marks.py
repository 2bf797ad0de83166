"""How estimates are drawn, and how those look that should not be taken at their word."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from settled.results.plots import style
from settled.results.plots.scene import CAPPED, IN_DOUBT, SHORTFALL
from settled.results.plots.style import Pen

_HOLLOW = {CAPPED: "s", IN_DOUBT: "d"}
NO_VALUE = "no value"  # as where every sample failed


def is_bound(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Nothing was seen, so all that is known is an upper end."""
    return (rows["mean"] == 0) & (rows["ci_low"] == 0) & (rows["ci_high"] > 0)


def doubts(rows: pd.DataFrame) -> dict[tuple[str, str], Any]:
    """Which rows have each kind of mark, by its meaning and its marker."""
    shortfall, shown = rows[SHORTFALL].to_numpy(), ~is_bound(rows).to_numpy()
    warned = rows["warnings"].fillna("").ne("").to_numpy() & (shortfall == "")
    marks = {(words, shape): shortfall == words for words, shape in _HOLLOW.items()}
    marks["has a warning", "o"] = warned
    return {mark: which & shown for mark, which in marks.items()}


def draw_hollow(axes: Axes, x: Any, y: Any, meaning: str, marker: str, **look: Any) -> None:
    usual: dict[str, Any] = {"markerfacecolor": "white", "markersize": 6, "zorder": 3}
    if len(x):
        axes.plot(x, y, marker, **usual | look, **style.legend_key(meaning))


def draw_bounds(axes: Axes, x: Any, rows: pd.DataFrame, **look: Any) -> None:
    bound = is_bound(rows).to_numpy()
    draw_hollow(axes, np.asarray(x)[bound], rows["ci_high"][bound], "upper bound", "v", **look)


def draw_curve(
    axes: Axes, x: Any, rows: pd.DataFrame, pen: Pen, *, joined: bool, log: bool
) -> None:
    x, bound, colour = np.asarray(x), is_bound(rows).to_numpy(), pen.colour
    off_scale = (rows["mean"] <= 0).to_numpy() & ~bound & log
    mean, low, high = (
        np.where(bound | off_scale, np.nan, rows[column].to_numpy(float))
        for column in ("mean", "ci_low", "ci_high")
    )
    few = len(rows) <= style.MOST_MARKERS
    line = pen.look(len(rows), 4.5) if joined else pen.look(1, 4.5 if few else 2.5)
    axes.plot(x, mean, linewidth=1.4 * joined, **line)
    if joined:
        banded = ~((low <= 0) & log)
        axes.fill_between(x, low, high, banded.tolist(), color=colour, alpha=0.22, linewidth=0)
    if few or not joined:
        axes.vlines(x, low, high, color=colour, linewidth=1.2 if few else 0.4)
    look = {"color": colour, "markersize": 6.5 if few else 3.5}
    draw_bounds(axes, x, rows, **look)
    if bound.any() and not log:  # or the axis could close in on the bound, as on an estimate
        axes.vlines(x[bound], 0, rows["ci_high"][bound], color=colour, linewidth=0.8)
    for (meaning, shape), which in doubts(rows).items():
        which = which & np.isfinite(mean)
        draw_hollow(axes, x[which], mean[which], meaning, shape, **look)
    on_the_frame = {"transform": axes.get_xaxis_transform(), "clip_on": False, "in_layout": False}
    unplaced = {("not above zero", "X"): off_scale, (NO_VALUE, "P"): rows["mean"].isna().to_numpy()}
    for (meaning, shape), which in unplaced.items():
        draw_hollow(axes, x[which], np.zeros(which.sum()), meaning, shape, **look, **on_the_frame)


def draw_band(
    axes: Axes, x: Any, rows: pd.DataFrame, pen: Pen, column: str = "mean", *, dotted: bool = True
) -> Line2D:
    """For a curve of many values at one point of the sweep."""
    (line,) = axes.plot(x, rows[column], linewidth=1.4, **pen.look(len(rows), dotted=dotted))
    axes.fill_between(x, rows["ci_low"], rows["ci_high"], color=pen.colour, alpha=0.22, linewidth=0)
    return line


def use_log_values(axes: Axes, *values: Any) -> None:
    """An interval that reaches zero runs off the bottom, and does not stretch the axis."""
    set_before = axes.get_yscale() == "log" and not axes.get_autoscaley_on()
    earlier = axes.get_ylim() if set_before else ()  # for curves that are there already
    style.use_log(axes.yaxis)
    shown = np.concatenate([np.asarray(each, float) for each in values])
    if len(shown := shown[np.isfinite(shown) & (shown > 0)]):
        margin = max(shown.max() ** 0.06 / shown.min() ** 0.06, 1.5)
        ends = [shown.min() / margin, shown.max() * margin, *earlier]
        axes.set_ylim(min(ends), max(ends))
