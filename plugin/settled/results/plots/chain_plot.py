"""Each chain's mean against its length, for a few points."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from settled.results.plots import style
from settled.results.plots.canvas import Canvas
from settled.results.plots.scene import Scene

_MOST_PANELS = 4


def slowest_outputs(scene: Scene) -> list[str]:
    """Those whose chains can be drawn, with the highest R-hat first."""
    if not scene.declaration.kind.has_chains:
        return []
    names = scene.chosen(scene.results.chain_means)["output"].unique()
    r_hat = scene.chosen(scene.results.summary).groupby("output")["r_hat"].max()
    return list(r_hat[names].sort_values(ascending=False, kind="stable").index)


def _fit_later_rungs(axes: Axes, means: pd.DataFrame) -> None:
    """Starts that lie far apart would press the rest into one line."""
    later = means.iloc[len(means) // 3 :].to_numpy()
    if (spread := np.ptp(later)) > 0:
        low, high = axes.get_ylim()
        axes.set_ylim(max(low, later.min() - spread / 2), min(high, later.max() + spread / 2))


def plot_chains(canvas: Canvas, scene: Scene, name: str) -> None:
    text, table = scene.naming.of(name), scene.chosen(scene.results.chain_means)
    curves, _ = scene.some_points(table[table["output"] == name])
    curves = curves[:: -(-len(curves) // _MOST_PANELS)]
    title = f"Each chain's mean of {text} over its latest half, for one seed"
    panels, (colour,) = canvas.panels(len(curves), title, share=False), style.colours(1)
    for axes, (point, rows) in zip(panels, curves, strict=True):
        means = rows.pivot_table("mean", "chain_length", "chain")
        axes.plot(means.index, means.to_numpy(), color=colour, linewidth=0.7, alpha=0.45)
        axes.plot(means.index, means.mean(axis=1), color="black", marker="o", markersize=3)
        _fit_later_rungs(axes, means)
        axes.set(xlabel="steps of each chain", ylabel=text)
        if len(curves) > 1:
            axes.set_title(point)
        style.use_log(axes.xaxis)
