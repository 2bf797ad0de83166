"""A tally's bins, for a few points."""

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm
from numpy.typing import NDArray

from settled.results.plots import style
from settled.results.plots.canvas import Canvas
from settled.results.plots.scene import Scene

_MOST_POINTS = 4


class _Picture:
    def __init__(
        self, point: str, mean: NDArray[np.float64], interval: list[NDArray[np.float64]]
    ) -> None:
        self.point = point
        self.axes = [axis for axis, length in enumerate(mean.shape) if length > 1] or [0]
        self.shape = [mean.shape[axis] for axis in self.axes]
        self.mean = style.coarsened(mean.reshape(self.shape))
        self.interval = [end.ravel() for end in interval if end.size == self.mean.size]


def points_with(scene: Scene, name: str) -> pd.DataFrame:
    """Those at which the tally has any bins."""
    rows = scene.points
    for extent in scene.declaration.tallies[name].shape:
        sized = isinstance(extent, str)
        rows = (
            rows[rows[scene.column_of[str(extent)]] > 0] if sized else rows if extent else rows[:0]
        )
    return rows


def plot_tally(canvas: Canvas, scene: Scene, name: str) -> None:
    points, remark = scene.some_points(points_with(scene, name), _MOST_POINTS)
    pictures = []
    for point, rows in points:
        where = scene.parameters(rows)
        mean = scene.results.tally(name, **where)
        ends = ("ci_low", "ci_high") if mean.size == max(mean.shape) else ()
        interval = [scene.results.tally(name, end, **where) for end in ends]
        pictures.append(_Picture(point, mean, interval))
    lines = all(picture.mean.ndim == 1 for picture in pictures)
    summed = (
        ", summed over its other axes"
        if any(len(picture.shape) > 2 for picture in pictures)
        else ""
    )
    banded = any(picture.interval for picture in pictures)
    title = scene.title(f"Tally {scene.naming.of(name)}", banded=banded) + summed + remark
    grid = canvas.panels(1 if lines else len(pictures), title, share=False)
    pens = style.pens([picture.point for picture in pictures])
    for number, (picture, pen) in enumerate(zip(pictures, pens, strict=True)):
        axes, mean = grid[0 if lines else number], picture.mean
        if mean.ndim == 1:
            bins = np.linspace(0, picture.shape[0] - 1, len(mean))
            axes.plot(bins, mean, **pen.look(len(mean)))
            if picture.interval:
                low, high = picture.interval
                axes.fill_between(bins, low, high, color=pen.colour, alpha=0.25, linewidth=0)
            axes.set(xlabel=f"bin on axis {picture.axes[0]}", ylabel="mean per sample")
            continue
        log = bool(mean.min() >= 0 and mean.max() > 0 and mean.max() > 100 * mean[mean > 0].min())
        extent = (-0.5, picture.shape[1] - 0.5, picture.shape[0] - 0.5, -0.5)
        image = axes.imshow(
            mean,
            aspect="auto",
            extent=extent,
            norm=LogNorm() if log else None,
            interpolation="nearest",
        )
        style.add_colour_bar(image, [axes], "mean per sample")
        axes.set(
            title=picture.point,
            xlabel=f"bin on axis {picture.axes[1]}",
            ylabel=f"bin on axis {picture.axes[0]}",
        )
        axes.grid(False)
    canvas.add_legend()
