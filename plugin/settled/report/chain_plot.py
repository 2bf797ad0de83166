"""Each chain's mean against its length, for a few points."""

import pandas as pd

from settled.report import style
from settled.report.canvas import Canvas
from settled.report.scene import Scene

_MOST_PANELS = 4


def chain_rows(scene: Scene, name: str) -> pd.DataFrame:
    table = scene.results.chain_means
    return table if table.empty else scene.chosen(table[table["output"] == name])


def plot_chains(canvas: Canvas, scene: Scene, name: str) -> None:
    text, (curves, _) = scene.naming.of(name), scene.some_points(chain_rows(scene, name))
    curves = curves[:: -(-len(curves) // _MOST_PANELS)]
    title = f"Each chain's mean of {text} over its latest half, for one seed"
    panels, (colour,) = canvas.panels(len(curves), title, share=False), style.colours(1)
    for axes, (point, rows) in zip(panels, curves, strict=True):
        means = rows.pivot_table("mean", "chain_length", "chain")
        axes.plot(means.index, means.to_numpy(), color=colour, linewidth=0.7, alpha=0.45)
        axes.plot(means.index, means.mean(axis=1), color="black", marker="o", markersize=3)
        axes.set(xlabel="steps of each chain", ylabel=text)
        if len(curves) > 1:
            axes.set_title(point)
        style.use_log(axes.xaxis)
