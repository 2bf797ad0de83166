"""A quantity against the sweep's parameters: as curves, side by side, or scattered."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from pandas.api.types import is_integer_dtype

from settled.results.plots import style
from settled.results.plots.arrangement import Arrangement, is_number, looks_geometric, wants_log
from settled.results.plots.canvas import Canvas
from settled.results.plots.heatmap import Heatmap
from settled.results.plots.marks import draw_curve, use_log_values
from settled.results.plots.naming import labels_name, short
from settled.results.plots.reference import beside, draw_reference, reference_rows
from settled.results.plots.scene import Scene
from settled.results.plots.style import Pen
from settled.spec.tables.table_header import LABEL

_MOST_FACETS = 9
_MOST_SCATTERS = 16


@dataclass(frozen=True)
class SweepPlot:
    scene: Scene
    rows: pd.DataFrame  # one for each point
    name: str
    layout: Arrangement

    def draw(self, canvas: Canvas, title: str) -> None:
        naming, layout = self.scene.naming, self.layout
        if layout.scattered:
            columns = layout.scattered[:_MOST_SCATTERS]
            remark = f" ({_MOST_SCATTERS} parameters shown)" * (columns != layout.scattered)
            for axes, x in zip(canvas.panels(len(columns), title + remark), columns, strict=True):
                self._draw_scatter(canvas, axes, x)
            if self._shades and layout.color:
                style.add_colour_bar(self._shades, canvas.grid, naming.of(layout.color))
            return self._finish(canvas)
        facets, remark = naming.some_groups(self.rows, layout.facets, _MOST_FACETS)
        colour_by = [layout.color] if layout.color else []
        ordered = self.rows.sort_values(colour_by, kind="stable") if self._shades else self.rows
        curves, curve_remark = naming.some_groups(ordered, colour_by, 2 * style.MOST_CURVES)
        grid = canvas.panels(len(facets), title + (remark or curve_remark * (not layout.heatmap)))
        for axes, (facet, rows) in zip(grid, facets, strict=True):
            if facet:
                axes.set_title(facet)
            if layout.x and not layout.heatmap:
                self._draw_curves(axes, layout.x, rows, canvas.with_pens(curves))
            elif not layout.x:
                self._draw_side_by_side(axes, canvas.pens([""])[0])
        if not (layout.heatmap and layout.x and layout.color):
            return self._finish(canvas)
        heatmap = Heatmap(layout.x, layout.color, self._is_log_x(layout.x), self._log)
        heatmap.draw(grid, [rows for _, rows in facets], naming, self.name)
        return canvas.add_legend()

    @cached_property
    def _shades(self) -> ScalarMappable | None:
        """For a numeric `color` with more values than there are distinct colours."""
        values = self.rows[self.layout.color] if self.layout.color else None
        if values is None or not is_number(values) or values.nunique() <= style.MOST_CURVES:
            return None
        norm = LogNorm if looks_geometric(values) else Normalize
        return ScalarMappable(norm(values.min(), values.max()), "viridis")

    @cached_property
    def _log(self) -> bool:
        solve, wish = self.scene.solve, self.scene.wishes.yscale
        if solve and solve.output == self.name and wish == "auto":
            # The far end of the range may lie decades lower, and is of little interest.
            wish = "auto" if 0 < solve.equals < self.rows["mean"].max() / 10 else "linear"
        return wants_log(self.rows["mean"], self.rows["ci_high"], wish)

    def _known(self, x: str | None) -> pd.DataFrame:
        table = reference_rows(self.scene, self.name, x)
        quantities = self.scene.declaration.quantities
        if self.name in quantities:
            return table
        # It is the solved parameter. A row that has an output's value lies on that one's curve.
        return table[table.filter(quantities).isna().all(axis="columns")]

    def _finish(self, canvas: Canvas) -> None:
        for axes in canvas.grid:
            if self._log:
                known = self._known(self.layout.x)[self.name]
                use_log_values(axes, self.rows["mean"], self.rows["ci_high"], known)
            if len(canvas.grid) == 1 or ((spec := axes.get_subplotspec()) and spec.is_first_col()):
                axes.set_ylabel(self.scene.naming.of(self.name))
        canvas.add_legend()

    def _places(self, column: str, table: pd.DataFrame) -> Any:
        if is_number(self.rows[column]):
            return table[column].to_numpy(float)
        places = {value: place for place, value in enumerate(self.rows[column].unique())}
        return table[column].map(places).to_numpy(float)

    def _is_log_x(self, column: str) -> bool:
        values, wish = self.rows[column], self.scene.wishes.xscale
        return looks_geometric(values) if wish == "auto" else wish == "log" and is_number(values)

    def _name_x_axis(self, axes: Axes, column: str) -> None:
        if not is_number(self.rows[column]):
            shown = LABEL if labels_name(self.rows, [column]) else column
            style.name_ticks(axes.xaxis, list(map(short, self.rows[shown].unique())))
            axes.set_xlim(-0.5, self.rows[column].nunique(dropna=False) - 0.5)
        elif self._is_log_x(column):
            style.use_log(axes.xaxis)
        elif self.rows[column].dtype.kind in "iu":
            style.whole_ticks(axes.xaxis)
        axes.set_xlabel(self.scene.naming.of(column) * (column != LABEL))

    def _draw_known(self, axes: Axes, x: str, known: pd.DataFrame, colour: Any = "black") -> None:
        places = self._places(x, known)
        joined = is_number(self.rows[x]) and not self.layout.scattered
        draw_reference(axes, self.scene, places, known, self.name, colour, joined=joined)

    def _draw_curves(
        self, axes: Axes, x: str, facet: pd.DataFrame, curves: list[tuple[pd.DataFrame, Pen]]
    ) -> None:
        color, numeric = self.layout.color, is_number(self.rows[x])
        known = beside(self._known(x), facet, self.layout.facets)
        for curve, pen in curves:
            if (curve := curve[curve.index.isin(facet.index)]).empty:
                continue
            curve = curve.sort_values(x) if numeric else curve
            draw_curve(axes, self._places(x, curve), curve, pen, joined=numeric, log=self._log)
            if color and color in known:
                self._draw_known(axes, x, beside(known, curve, [color]), pen.colour)
            self._draw_crossings(axes, curve, pen.colour)
        if color not in known:
            self._draw_known(axes, x, known)
        self._name_x_axis(axes, x)

    def _draw_crossings(self, axes: Axes, curve: pd.DataFrame, colour: Any) -> None:
        solve, x, results = self.scene.solve, self.layout.x, self.scene.results
        if not (solve and solve.output == self.name and x == self.scene.column_of[solve.parameter]):
            return
        found = beside(results.solutions, curve, results.manifest["varying_columns"])
        level = np.full(len(found), solve.equals)
        axes.axhline(solve.equals, color="0.45", linewidth=0.8, linestyle=":")
        axes.hlines(level, found["ci_low"], found["ci_high"], color="black", zorder=5)
        look: dict[str, Any] = {"markersize": 13, "markeredgecolor": "black", "color": colour}
        if is_integer_dtype(curve[x]):  # the first value to reach it lies beyond it
            level = found["value"].map(curve.set_index(x)["mean"]).fillna(solve.equals).to_numpy()
        if found["value"].notna().any():
            axes.plot(found["value"], level, "*", **look, zorder=6, **style.legend_key("crossing"))

    def _draw_side_by_side(self, axes: Axes, pen: Pen) -> None:
        rows, places = self.rows, np.arange(len(self.rows))
        draw_curve(axes, places, rows, pen, joined=False, log=self._log)
        known = self._known(None)
        for place in places if len(known) else ():
            own = beside(known, rows[place:], self.scene.varying)
            draw_reference(axes, self.scene, place, own, self.name, "black", joined=False)
        groups = self.scene.naming.groups(rows, [c for c in self.scene.varying if c in rows])
        style.name_ticks(axes.xaxis, [point for point, _ in groups])
        axes.set_xlim(-0.5, len(rows) - 0.5)

    def _draw_scatter(self, canvas: Canvas, axes: Axes, x: str) -> None:
        color = self.layout.color
        groups = self.scene.naming.groups(self.rows, [color] if color else [])
        pens = canvas.pens([name for name, _ in groups])
        if self._shades:
            pens = [Pen("", self._shades.to_rgba(rows[color].iloc[0]), "o") for _, rows in groups]
        elif len(groups) > 2 * style.MOST_CURVES:
            pens = [pen._replace(name="") for pen in pens]
        for (_, rows), pen in zip(groups, pens, strict=True):
            draw_curve(axes, self._places(x, rows), rows, pen, joined=False, log=self._log)
        self._draw_known(axes, x, self._known(x))
        self._name_x_axis(axes, x)
