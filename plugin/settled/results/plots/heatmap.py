"""An output over two parameters."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize

from settled.results.plots import style
from settled.results.plots.arrangement import is_number, looks_geometric
from settled.results.plots.marks import NO_VALUE, doubts, draw_hollow, is_bound
from settled.results.plots.naming import Naming, short

_MOST_NAMED = 10
_LEAST_GAP = 0.03  # of the axis, between ticks that can be read


def _middles(places: Any) -> Any:
    return (places[1:] + places[:-1]) / 2


def _cell_edges(axis: Any, values: "pd.Series[float]", log: bool) -> Any:
    if not is_number(values) or len(values) < 2:
        style.name_ticks(axis, [short(value) for value in values])
        return np.arange(len(values) + 1) - 0.5
    centres = np.log(values.to_numpy(float)) if log else values.to_numpy(float)
    middles = _middles(centres)
    edges = np.r_[2 * centres[0] - middles[0], middles, 2 * centres[-1] - middles[-1]]
    if log:
        style.set_log(axis)
    if len(values) <= _MOST_NAMED and np.diff(centres).min() > _LEAST_GAP * np.ptp(edges):
        ends = values.min(), values.max()
        texts = [style.log_tick_text(each, *ends, 4) if log else f"{each:.4g}" for each in values]
        axis.set_ticks(values.to_numpy(float), texts)
        axis.set_ticks([], minor=True)
    return np.exp(edges) if log else edges


def _shown(rows: pd.DataFrame) -> "pd.Series[float]":
    return rows["mean"].where(~is_bound(rows), rows["ci_high"])


class Heatmap(NamedTuple):
    x: str
    y: str
    log_x: bool
    log: bool  # of the colours

    def draw(self, grid: list[Axes], facets: list[pd.DataFrame], naming: Naming, name: str) -> None:
        every = pd.concat(map(_shown, facets))
        values = every[np.isfinite(every) & ((every > 0) | (not self.log))]
        norm = (LogNorm if self.log else Normalize)(values.min(), values.max())
        for axes, rows in zip(grid, facets, strict=True):
            mesh = self._draw_facet(axes, rows, norm)
            axes.set(xlabel=naming.of(self.x), ylabel=naming.of(self.y))
        blank = " (blank: not above zero)" * bool(self.log and (every <= 0).any())
        style.add_colour_bar(mesh, grid, naming.of(name) + blank)

    def _draw_facet(self, axes: Axes, rows: pd.DataFrame, norm: Normalize) -> Any:
        cells = rows.assign(**{"/shown": _shown(rows)})
        shown: Any = cells.pivot(index=self.y, columns=self.x, values="/shown")
        columns, index = shown.columns.to_series(), shown.index.to_series()
        x = _cell_edges(axes.xaxis, columns, self.log_x and bool((columns > 0).all()))
        y = _cell_edges(axes.yaxis, index, looks_geometric(index))
        mesh = axes.pcolormesh(x, y, shown.to_numpy(float), norm=norm, rasterized=True)
        size = float(np.clip(200 / max(shown.shape), 1, 6))
        look: dict[str, Any] = {"color": "0.35", "markersize": size, "markeredgewidth": 0.6}
        across = _middles(x)[shown.columns.get_indexer(rows[self.x])]
        down = _middles(y)[shown.index.get_indexer(rows[self.y])]
        has_none = rows["mean"].isna()
        marks = {mark: which & ~has_none for mark, which in doubts(rows).items()}
        marks = {("upper bound", "v"): is_bound(rows), **marks, (NO_VALUE, "P"): has_none}
        for mark, which in marks.items():
            draw_hollow(axes, across[which], down[which], *mark, **look)
        axes.grid(False)
        return mesh
