"""An output's histogram, and the chance of lying beyond each value, for a few points."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from settled.plan.stop_rule import normal_quantile
from settled.results.plots import style
from settled.results.plots.canvas import Canvas
from settled.results.plots.marks import draw_band, use_log_values
from settled.results.plots.scene import Scene
from settled.results.plots.style import Pen
from settled.spec.declaration.expression import Tail
from settled.stats.tails.exceedance import curve_name, exceedance

_MOST_STEMS = 60
_FAR = 0.99  # a histogram with a quantile beyond this is about its tail

End = tuple[str, str | None, bool]  # an output, its weight, and whether it is the upper tail


def _per_integer(inner: pd.DataFrame) -> pd.DataFrame:
    """Bins hold unequal numbers of integers, or none. That would show as spikes and gaps."""
    first, after = np.ceil(inner["low"].to_numpy()), np.ceil(inner["high"].to_numpy())
    after[-1] = np.floor(inner["high"].iloc[-1]) + 1
    held = np.where(after > first, after - first, np.nan)
    whole = inner.assign(low=first - 0.5, high=after - 0.5)
    return whole.assign(mean=inner["mean"] / held, stderr=inner["stderr"] / held)[held > 0]


def _draw_stairs(axes: Axes, inner: pd.DataFrame, pen: Pen) -> None:
    starts = style.run_starts(len(inner))  # bins that a picture cannot tell apart are averaged
    edges = np.append(inner["low"].to_numpy()[starts], inner["high"].iloc[-1])
    mean = style.coarsened(inner["mean"].to_numpy())
    variance = style.coarsened(inner["stderr"].fillna(0).to_numpy() ** 2)
    stderr = np.sqrt(variance / np.diff(starts, append=len(inner)))
    colour = pen.colour
    axes.stairs(mean, edges, color=colour, linewidth=1.3, baseline=None)
    if pen.name:
        middles = (edges[1:] + edges[:-1]) / 2
        axes.plot(middles, mean, linewidth=0, **pen.look(len(mean), dotted=False))
    axes.stairs(mean + stderr, edges, baseline=mean - stderr, fill=True, color=colour, alpha=0.25)


def _draw_integers(axes: Axes, inner: pd.DataFrame, pen: Pen) -> None:
    x, mean = inner["low"] + 0.5, inner["mean"]
    axes.plot(x, mean.where(mean > 0), linewidth=0.6, **pen.look(1))
    axes.vlines(x, mean - inner["stderr"], mean + inner["stderr"], color=pen.colour)


def plot_histogram(canvas: Canvas, scene: Scene, name: str) -> None:
    output, naming = scene.declaration.outputs[name], scene.naming
    histogram, (points, remark) = output.histogram, scene.some_points(scene.points)
    assert histogram
    curves = [scene.results.histogram(name, **scene.parameters(rows)) for _, rows in points]
    outside = max(curve["mean"].iloc[[0, -1]].sum() for curve in curves)
    beyond = f"; up to {outside:.2g} lies outside" if outside else ""
    weighted = f" weighted by {naming.of(histogram.weight)}" if histogram.weight else ""
    title = f"Distribution of {naming.of(name)}{weighted}, with one standard error{beyond}{remark}"
    (axes,) = canvas.panels(1, title)
    whole = "float" not in output.type and np.floor(histogram.max) >= histogram.min
    inners = [_per_integer(curve[1:-1]) if whole else curve[1:-1] for curve in curves]
    seen = pd.concat([inner[inner["mean"] != 0] for inner in inners])
    if whole and len(seen):
        least, most = seen["low"].min(), seen["low"].max()
        inners = [each[each["low"].between(least, most)] for each in inners]
    widths = inners[0]["high"] - inners[0]["low"]
    singly = whole and len(widths) <= _MOST_STEMS and widths.max() == 1
    for inner, pen in zip(inners, canvas.pens([point for point, _ in points]), strict=True):
        (_draw_integers if singly else _draw_stairs)(axes, inner, pen)
    positive = seen["mean"][seen["mean"] > 0]
    wish = scene.wishes.yscale
    if wish == "log" or (wish == "auto" and positive.max() > 1000 * positive.min()):
        use_log_values(axes, positive)
    if histogram.spacing == "log":
        style.use_log(axes.xaxis)
    elif whole:
        style.whole_ticks(axes.xaxis)
    what = "each value" if whole else "the bin"
    axes.set(xlabel=naming.of(name), ylabel=f"probability of {what}")
    canvas.add_legend()


def _level(scene: Scene, tail: Tail, rows: pd.DataFrame) -> float:
    values = scene.values(rows)
    # A variant's copy of a quantile is drawn at the point's own level.
    values |= {f"{v}.{name}": x for v in scene.declaration.variants for name, x in values.items()}
    return tail.level.evaluate(values)[0]


def tail_ends(scene: Scene) -> dict[str, End]:
    """Those that the config asks about, by the names of their plots."""
    ends: list[End] = []
    drawn = set(scene.chosen(scene.results.exceedance)["name"])
    for tail in scene.declaration.tails:
        both = [(tail.output, tail.weight, top) for top in (True, False)]
        ends += [end for end in both if curve_name(*end) in drawn]
    for name, output in scene.declaration.outputs.items():
        if histogram := output.histogram:
            far = [level for level in histogram.quantiles if not 1 - _FAR - 1e-9 <= level <= _FAR]
            ends += [(name, histogram.weight, level > 0.5) for level in far]
    unweighted, found = {name for name, weight, _ in ends if not weight}, {}
    for name, weight, top in ends:
        by_weight = f"-{weight}" * bool(weight and name in unweighted)
        found[f"exceedance-{name}{by_weight}{'-low' * (not top)}"] = name, weight, top
    return found


def _curve(scene: Scene, end: End, point: pd.DataFrame) -> pd.DataFrame:
    table = scene.results.exceedance
    if len(table := table[table["name"] == curve_name(*end)]):
        return scene.at_point_of(table, point)
    name, _, top = end
    bins = scene.results.histogram(name, **scene.parameters(point))
    n = int(bins["count"].sum())  # the samples that have a value
    bins = (bins[:0:-1] if top else bins[:-1]).query("mean > 0")
    mean = bins["mean"].to_numpy()
    squares = n * (bins["stderr"].fillna(0).to_numpy() ** 2 * (n - 1) + mean**2)
    edges = bins["low" if top else "high"].to_numpy()
    if "float" not in scene.declaration.outputs[name].type:
        edges = np.ceil(edges) - (not top)
    curve = exceedance(edges, n * mean, squares, n, normal_quantile(scene.stop.confidence))
    columns = "value", "probability", "ci_low", "ci_high"
    return pd.DataFrame(dict(zip(columns, curve, strict=True)))


def _quantiles(scene: Scene, end: End, point: pd.DataFrame) -> list[tuple[float, ...]]:
    """The level, the value and the interval of each."""
    name, weight, top = end
    found = []
    for derived, expression in scene.declaration.expressions.items():
        for tail in expression.tails * expression.is_one_tail:
            if (tail.output, tail.weight, tail.is_mean) == (name, weight, False):
                row = scene.at_point_of(scene.rows(derived), point).iloc[0]
                found.append((_level(scene, tail, point), *row[["mean", "ci_low", "ci_high"]]))
    histogram = scene.declaration.outputs[name].histogram
    if not found and histogram and histogram.weight == weight:
        table = scene.at_point_of(scene.results.quantiles, point)
        columns = ["probability", "value", "ci_low", "ci_high"]
        found = list(table[table["name"] == name][columns].itertuples(index=False))
    return [each for each in found if (each[0] > 0.5) == top and np.isfinite(each[1])]


def plot_exceedance(canvas: Canvas, scene: Scene, end: End) -> None:
    (name, weight, top), naming = end, scene.naming
    points, remark = scene.some_points(scene.points)
    weighted = f" weighted by {naming.of(weight)}" if weight else ""
    title = f"{'Upper' if top else 'Lower'} tail of {naming.of(name)}{weighted}"
    (axes,) = canvas.panels(1, title + scene.with_intervals + remark)
    curves, marked = [_curve(scene, end, rows) for _, rows in points], []
    whole = "float" not in scene.declaration.outputs[name].type
    for (rows, pen), curve in zip(canvas.with_pens(points), curves, strict=True):
        draw_band(axes, curve["value"], curve, pen, "probability", dotted=whole)
        for level, value, low, high in _quantiles(scene, end, rows):
            marked.append(chance := 1 - level if top else level)
            axes.axhline(chance, color="0.45", linewidth=0.8, linestyle=":")
            if np.isfinite([low, high]).all():
                axes.hlines(chance, low, high, color="black", zorder=5)
            look: dict[str, Any] = {"color": pen.colour, "markeredgecolor": "black", "zorder": 6}
            axes.plot(value, chance, "D", **look, **style.legend_key("quantile"))
    # Under importance sampling the curve goes on for many decades below what was asked about.
    every = pd.concat(curves)
    every = every[every["probability"] >= min(marked, default=0) / 300]
    use_log_values(axes, every["probability"], marked)
    x = every["value"]
    if len(x) and x.min() > 0 and x.max() > 1000 * x.quantile(0.1):
        style.use_log(axes.xaxis)
    elif x.max() > x.min():
        axes.set_xlim(*(x.agg(["min", "max"]) + np.array([-0.03, 0.03]) * (x.max() - x.min())))
    if whole and axes.get_xscale() == "linear":
        style.whole_ticks(axes.xaxis)
    axes.set(xlabel=naming.of(name), ylabel=f"probability of this or {'more' if top else 'less'}")
    canvas.add_legend()
