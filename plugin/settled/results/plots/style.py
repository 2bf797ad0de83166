"""What all plots share."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple, TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

T = TypeVar("T")

MOST_CURVES = 8
MOST_MARKERS = 40  # a longer curve does not have one at each value
SIZE = (7.2, 4.4)
STYLE = {
    "text.parse_math": True,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "savefig.dpi": 130,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "svg.hashsalt": "settled",
}

_MOST_TICKS = 25
_MOST_PIXELS = 600
_SPARSE_MARKERS = 12
_CURVE, _KEY = "curve", "key"

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
# For print in grey. None is a bound's triangle, a crossing's star or the cross on the frame.
_MARKERS = "os^DP<p>dhx+1234"


class Pen(NamedTuple):
    """How one curve is told from the others."""

    name: str  # in the legend
    colour: Any
    marker: str

    def look(self, length: int, size: float = 4, *, dotted: bool = True) -> dict[str, Any]:
        """For a line through this many values. A short `dotted` one marks each of them."""
        every = dotted and length <= MOST_MARKERS
        step = 1 if every else max(length // _SPARSE_MARKERS, 1)
        return {
            "color": self.colour,
            "marker": self.marker if every or self.name else "",
            "markersize": size,
            "markevery": (_MARKERS.index(self.marker) * 5 % step, step),  # apart, if curves meet
            **({"label": self.name, "gid": _CURVE} if self.name else {}),
        }


def colours(number: int) -> list[Any]:
    if number <= len(_PALETTE):
        return _PALETTE[:number]
    return list(mpl.colormaps["viridis"](np.linspace(0, 0.9, number)))


def pens(names: list[str]) -> list[Pen]:
    return list(map(Pen, names, colours(len(names)), cycle(_MARKERS)))


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most this many, evenly spaced, with both ends."""
    picks = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[i] for i in picks]


def panels(figure: Figure, number: int, title: str, share: bool) -> list[Axes]:
    columns = 2 if number == 4 else 4 if number in (7, 8) or number > 9 else min(number, 3)
    rows = -(-number // columns)
    size = {1: SIZE, 2: (12, 3.8)}.get(number, (3.7 * columns + 1.4, 3.0 * rows + 0.6))
    figure.set_size_inches(size)
    figure.set_layout_engine("constrained")
    grid = list(figure.subplots(rows, columns, sharey=share, squeeze=False).flat)
    for unused in grid[number:]:
        unused.remove()
    figure.suptitle(title, fontsize=11, wrap=True)
    return grid[:number]


def use_log(axis: Any) -> None:
    """For an axis that has been drawn on. With nothing above zero to show, it stays linear."""
    if np.isfinite(axis.get_minpos()):
        set_log(axis)


def set_log(axis: Any) -> None:
    (axis.axes.set_xscale if axis.axis_name == "x" else axis.axes.set_yscale)("log")
    _label_log_ticks(axis)


def log_tick_text(value: float, low: float, high: float, digits: int = 6) -> str:
    """The ends of the axis decide whether all of its ticks have an exponent, or none."""
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if low >= 1e-4 and high < 1e5:
        return f"{float(f'{mantissa}e{exponent}'):g}"
    return f"{float(mantissa):g}e{int(exponent)}"


def _label_log_ticks(axis: Any) -> None:
    def text(value: float, _: object) -> str:
        low, high = sorted(axis.get_view_interval())
        return log_tick_text(value, low, high) if np.isfinite(value) else ""

    def minor_text(value: float, _: object) -> str:
        low, high = sorted(axis.get_view_interval())
        shown = high < 4 * low or (high < 80 * low and f"{value:e}"[0] in "25")
        return text(value, _) if shown else ""

    axis.set_major_formatter(text)
    axis.set_minor_formatter(minor_text)


def add_colour_bar(shades: ScalarMappable, grid: list[Axes], label: str) -> None:
    bar = grid[0].figure.colorbar(shades, ax=grid, label=label)
    if isinstance(shades.norm, LogNorm):
        _label_log_ticks(bar.ax.yaxis)


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def name_ticks(axis: Any, names: list[str]) -> None:
    shown = spread(range(len(names)), _MOST_TICKS)
    slanted = axis.axis_name == "x" and sum(len(names[i]) + 2 for i in shown) > 60
    look = {"rotation": 40, "ha": "right"} if slanted else {}
    axis.set_ticks(shown, [names[i] for i in shown], **look)


def run_starts(length: int) -> NDArray[np.int64]:
    return np.arange(0, length, -(-length // _MOST_PIXELS))


def coarsened(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Summed over all but the first two axes, and averaged down to what a picture can show."""
    values = values.sum(axis=tuple(range(2, values.ndim)))
    for axis, length in enumerate(values.shape):
        starts = run_starts(length)
        widths = np.diff(starts, append=length).reshape([-1] + [1] * (values.ndim - 1 - axis))
        values = np.add.reduceat(values, starts, axis) / widths
    return values


def legend_key(meaning: str) -> dict[str, Any]:
    """For a kind of mark, which means the same in any colour."""
    return {"label": meaning, "gid": _KEY}


def legend_entries(grid: list[Axes]) -> dict[str, Any]:
    drawn = [each for axes in grid for each in (*axes.lines, *axes.patches)]
    entries: dict[str, Any] = {str(a.get_label()): a for a in drawn if a.get_gid() == _CURVE}
    for mark in (each for each in drawn if each.get_gid() == _KEY):
        entries[str(mark.get_label())] = grey = Line2D([], [])
        grey.update_from(mark)
        grey.set(color="0.25", markeredgecolor="0.25", markersize=7, gid=None)
        if grey.get_markerfacecolor() not in ("white", "none"):
            grey.set_markerfacecolor("0.7")
    return entries
