"""An output against the sweep's parameters: curves with bands, or a heat map."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from settled.report import style
from settled.report.arrangement import Arrangement, is_number, looks_geometric, wants_log
from settled.report.canvas import Canvas

_MOST_FACETS = 9
_MOST_MARKERS = 40
_MOST_TICKS = 25


def is_bound(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Nothing was seen, so all that is known is an upper end."""
    return (rows["mean"] == 0) & (rows["ci_low"] == 0) & (rows["ci_high"] > 0)


def draw_curve(
    axes: Axes,
    x: Any,
    rows: pd.DataFrame,
    colour: Any,
    name: str,
    *,
    joined: bool,
    bounds: bool = True,
) -> None:
    bound = is_bound(rows).to_numpy() & bounds
    mean, low, high = (
        np.where(bound, np.nan, rows[column].to_numpy(float))
        for column in ("mean", "ci_low", "ci_high")
    )
    few = len(rows) <= _MOST_MARKERS
    marker: dict[str, Any] = (
        {"marker": "o", "markersize": 4 if few else 1.5} if few or not joined else {}
    )
    axes.plot(x, mean, color=colour, linewidth=1.4 * joined, **marker, **style.legend_entry(name))
    if joined:
        axes.fill_between(x, low, high, color=colour, alpha=0.22, linewidth=0)
    if few or not joined:
        axes.vlines(x, low, high, color=colour, linewidth=1.2 if few else 0.4)
    if bound.any():
        axes.plot(
            np.asarray(x)[bound],
            rows["ci_high"][bound],
            "v",
            color=colour,
            markerfacecolor="none",
            markersize=7 if few else 3,
            **style.legend_entry("upper bound"),
        )


def _name_ticks(axis: Any, names: list[str]) -> None:
    shown = style.spread(range(len(names)), _MOST_TICKS)
    slanted = axis.axis_name == "x" and sum(len(names[i]) + 2 for i in shown) > 60
    axis.set_ticks(
        shown, [names[i] for i in shown], **({"rotation": 40, "ha": "right"} if slanted else {})
    )


def _draw_curves(
    axes: Axes,
    rows: pd.DataFrame,
    everything: pd.DataFrame,
    layout: Arrangement,
    palette: dict[str, Any],
) -> None:
    assert layout.x
    numeric = is_number(everything[layout.x])
    places = {value: place for place, value in enumerate(everything[layout.x].unique())}
    for name, curve in style.groups_of(rows, [layout.color] if layout.color else []):
        if name in palette:
            curve = curve.sort_values(layout.x) if numeric else curve
            x = (
                curve[layout.x].to_numpy(float)
                if numeric
                else curve[layout.x].map(places).to_numpy(float)
            )
            draw_curve(axes, x, curve, palette[name], name, joined=numeric)
    if not numeric:
        _name_ticks(axes.xaxis, [style.short(value) for value in places])
        axes.set_xlim(-0.5, len(places) - 0.5)
    elif layout.log_x:
        style.use_log(axes.xaxis)
    axes.set_xlabel(layout.x)


def _cell_edges(axis: Any, values: "pd.Series[float]", log: bool) -> Any:
    if not is_number(values) or len(values) < 2:
        _name_ticks(axis, [style.short(value) for value in values])
        return np.arange(len(values) + 1) - 0.5
    centres = np.log(values.to_numpy(float)) if log else values.to_numpy(float)
    middles = (centres[1:] + centres[:-1]) / 2
    edges = np.concatenate(
        [[2 * centres[0] - middles[0]], middles, [2 * centres[-1] - middles[-1]]]
    )
    if log:
        style.use_log(axis)
    return np.exp(edges) if log else edges


def _draw_heatmap(axes: Axes, rows: pd.DataFrame, layout: Arrangement, norm: Normalize) -> Any:
    assert layout.x
    assert layout.color
    cells = rows.assign(_bound=is_bound(rows).astype(float))
    shown, bound = (
        cells.pivot(index=layout.color, columns=layout.x, values=column)
        for column in ("_shown", "_bound")
    )
    columns: Any = shown.columns.to_series()
    index: Any = shown.index.to_series()
    x = _cell_edges(axes.xaxis, columns, layout.log_x and bool((columns > 0).all()))
    y = _cell_edges(axes.yaxis, index, looks_geometric(index))
    mesh = axes.pcolormesh(x, y, shown.to_numpy(float), norm=norm)
    down, across = np.nonzero(bound.to_numpy(float) == 1)
    if len(down):
        axes.plot(
            (x[across] + x[across + 1]) / 2,
            (y[down] + y[down + 1]) / 2,
            "v",
            color="0.6",
            markerfacecolor="none",
            markersize=float(np.clip(200 / max(shown.shape), 1, 6)),
            markeredgewidth=0.6,
            **style.legend_entry("upper bound"),
        )
    axes.set(xlabel=layout.x, ylabel=layout.color)
    axes.grid(False)
    return mesh


def plot_output(
    canvas: Canvas,
    rows: pd.DataFrame,
    name: str,
    title: str,
    layout: Arrangement,
    varying: list[str],
    yscale: str,
) -> Figure:
    log_y = wants_log(rows["mean"], rows["ci_high"], yscale)
    rows = rows.assign(_shown=rows["mean"].where(~is_bound(rows), rows["ci_high"]))
    facets, remark = style.some_groups(rows, layout.facets, _MOST_FACETS)
    curves, curve_remark = style.some_groups(
        rows, [layout.color] if layout.color else [], 2 * style.MOST_CURVES
    )
    palette = dict(zip((curve for curve, _ in curves), style.colours(len(curves)), strict=True))
    grid = canvas.panels(len(facets), title + (remark or ("" if layout.heatmap else curve_remark)))
    values = rows["_shown"][rows["_shown"] > 0] if log_y else rows["_shown"]
    norm = (LogNorm if log_y else Normalize)(values.min(), values.max())
    for axes, (facet, part) in zip(grid, facets, strict=True):
        if facet:
            axes.set_title(facet)
        if layout.heatmap:
            mesh = _draw_heatmap(axes, part, layout, norm)
            continue
        if layout.x:
            _draw_curves(axes, part, rows, layout, palette)
        else:
            draw_curve(axes, np.arange(len(part)), part, style.colours(1)[0], "", joined=False)
            labelled = "label" in part and part["label"].notna().all()
            _name_ticks(
                axes.xaxis,
                [style.short(v) for v in part["label"]]
                if labelled
                else [n for n, _ in style.groups_of(part, varying)],
            )
            axes.set_xlim(-0.5, len(part) - 0.5)
        if log_y:
            style.use_log(axes.yaxis)
        if len(grid) == 1 or ((spec := axes.get_subplotspec()) and spec.is_first_col()):
            axes.set_ylabel(name)
    if layout.heatmap:
        blank = " (blank: not above zero)" * bool(log_y and (rows["_shown"] <= 0).any())
        bar = grid[0].figure.colorbar(mesh, ax=grid, label=name + blank)
        if log_y:
            style.plain_log_labels(bar.ax.yaxis)
    canvas.add_legend()
    return canvas.figure
