"""A tally's bins, for a few points."""

from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from settled.results.plots import style
from settled.results.plots.canvas import Canvas
from settled.results.plots.scene import Scene
from settled.results.plots.style import Pen

_MOST_POINTS = 4


class _Picture:
    """A tally at one point, without its axes of length one."""

    def __init__(self, scene: Scene, name: str, point: pd.DataFrame) -> None:
        read = partial(scene.results.tally, name, **scene.parameters(point))
        mean = read("mean")
        self.axes = [axis for axis, length in enumerate(mean.shape) if length > 1] or [0]
        self.shape = [mean.shape[axis] for axis in self.axes]
        self.mean = style.coarsened(mean.reshape(self.shape))
        is_whole_line = self.shape == [len(self.mean)]
        self.interval = [read(end).ravel() for end in ("ci_low", "ci_high") if is_whole_line]

    def draw_line(self, axes: Axes, pen: Pen) -> None:
        bins = np.linspace(0, self.shape[0] - 1, len(self.mean))
        axes.plot(bins, self.mean, **pen.look(len(bins)))
        if self.interval:
            low, high = self.interval
            axes.fill_between(bins, low, high, color=pen.colour, alpha=0.25, linewidth=0)
        axes.set(xlabel=f"bin on axis {self.axes[0]}", ylabel="mean per sample")

    def draw_image(self, axes: Axes, pen: Pen) -> None:
        mean, (down, across, *_) = self.mean, self.axes
        log = mean.min() >= 0 and mean.max() > 0 and mean.max() > 100 * mean[mean > 0].min()
        norm = LogNorm() if log else None
        extent = (-0.5, self.shape[1] - 0.5, self.shape[0] - 0.5, -0.5)
        image = axes.imshow(mean, aspect="auto", extent=extent, norm=norm, interpolation="nearest")
        style.add_colour_bar(image, [axes], "mean per sample")
        axes.set(title=pen.name, xlabel=f"bin on axis {across}", ylabel=f"bin on axis {down}")
        axes.grid(False)


def points_with(scene: Scene, name: str) -> pd.DataFrame:
    """Those at which the tally has any bins."""
    rows, shape = scene.points, scene.declaration.tallies[name].shape
    sizes = [scene.column_of[extent] for extent in shape if isinstance(extent, str)]
    return rows[(rows[sizes] > 0).all(axis="columns") & all(shape)]


def plot_tally(canvas: Canvas, scene: Scene, name: str) -> None:
    points, remark = scene.some_points(points_with(scene, name), _MOST_POINTS)
    pictures = {_Picture(scene, name, rows): pen for rows, pen in canvas.with_pens(points)}
    most_axes = max(len(picture.shape) for picture in pictures)
    banded = any(picture.interval for picture in pictures)
    title = scene.title(f"Tally {scene.naming.of(name)}", banded=banded)
    title += ", summed over its other axes" * (most_axes > 2) + remark
    grid = canvas.panels(1 if most_axes == 1 else len(pictures), title, share=False)
    for axes, (picture, pen) in zip(cycle(grid), pictures.items()):
        (picture.draw_line if len(picture.shape) == 1 else picture.draw_image)(axes, pen)
    canvas.add_legend()
