"""Chooses the plots that suit a sweep, and draws them."""

import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from settled.aggregate.point_table import column_names
from settled.config.schema import Plots
from settled.modelling.declaration import Declaration
from settled.report import style
from settled.report.arrangement import arrange
from settled.report.detail_plots import (
    TallyPicture,
    plot_array,
    plot_convergence,
    plot_histogram,
    plot_tally,
)
from settled.report.sweep_plots import plot_output
from settled.results import Results

_MOST_OUTPUTS = 24
_MOST_TALLY_POINTS = 4

Plotted = Iterator[tuple[str, Figure]]


def _outputs(
    results: Results, declaration: Declaration, wishes: Plots, varying: list[str]
) -> Plotted:
    summary = results.summary
    points = summary.drop_duplicates(varying) if varying else summary.head(1)
    layout = arrange(points, varying, wishes, column_names(declaration))
    stop = results.manifest["config"]["stop"]
    names = wishes.outputs or [*declaration.outputs, *declaration.derived][:_MOST_OUTPUTS]
    for name in names:
        rows = summary[summary["output"] == name]
        title = (
            name
            if layout.heatmap or rows["ci_low"].isna().all()
            else f"{name}, with {100 * stop['confidence']:g}% intervals"
        )
        if rows["index"].notna().any():
            yield name, plot_array(rows, name, title, varying)
        elif np.isfinite(rows["mean"]).any():
            yield name, plot_output(rows, name, title, layout, varying, wishes.yscale)
    if declaration.event and not declaration.outputs:
        rows = points.assign(mean=points["events"].astype(float), ci_low=np.nan, ci_high=np.nan)
        yield "events", plot_output(rows, "events", "Events found", layout, varying, wishes.yscale)

    watched = [
        name for name in (*stop.get("outputs", ()), *names) if name in declaration.scalar_outputs
    ]
    for name in watched[:1]:
        rows = results.convergence[results.convergence["output"] == name]
        if rows["samples"].nunique() > 1 and (rows["stderr"] > 0).any():
            yield f"convergence-{name}", plot_convergence(rows, name, varying)


def _tallies(results: Results, declaration: Declaration, varying: list[str]) -> Plotted:
    column_of = column_names(declaration)
    for name, tally in declaration.tallies.items():
        rows: pd.DataFrame = results.summary
        for extent in tally.shape:
            rows = (
                rows[rows[column_of[extent]] > 0]
                if isinstance(extent, str)
                else rows[: len(rows) * bool(extent)]
            )
        if rows.empty:
            continue
        points, remark = style.some_groups(rows, varying, _MOST_TALLY_POINTS)
        pictures = []
        for point, part in points:
            where = {column: part[column].tolist()[0] for column in varying if column != "label"}
            mean = results.tally(name, **where)
            is_line = mean.size == max(mean.shape)
            pictures.append(
                TallyPicture(
                    point, mean, results.tally(name, "stderr", **where) if is_line else None
                )
            )
        yield f"tally-{name}", plot_tally(pictures, name, remark)


def figures(results: Results, wishes: Plots) -> Plotted:
    declaration = Declaration.parse(results.manifest["model"]["declaration"], "the manifest")
    varying = results.manifest["varying_columns"]
    yield from _outputs(results, declaration, wishes, varying)
    for name, output in declaration.outputs.items():
        if output.histogram:
            rows = results.histograms[results.histograms["name"] == name]
            yield f"histogram-{name}", plot_histogram(rows, name, output.histogram, varying)
    yield from _tallies(results, declaration, varying)


@cache
def warm_up() -> None:
    """Loads the fonts and the PNG writer, which the first plot would otherwise wait for."""
    with mpl.rc_context(style.STYLE):  # type: ignore[arg-type]
        Figure(figsize=(1, 1)).text(0, 0, "0").figure.savefig(io.BytesIO())  # type: ignore[union-attr]


def draw_plots(results: Results, wishes: Plots, folder: Path) -> list[Path]:
    paths = []
    with mpl.rc_context(style.STYLE):  # type: ignore[arg-type]
        for name, figure in figures(results, wishes):
            paths.append(folder / f"{name}.png")
            figure.savefig(paths[-1])
    return paths
