"""What the stop rule saw at each rung, for a few points."""

import math
from typing import Any

import numpy as np
import pandas as pd

from settled.results.plots import style
from settled.results.plots.canvas import Canvas
from settled.results.plots.scene import Scene


def _widening(scene: Scene) -> float:
    """Of a chunk's tolerance, where a point's seeds share one."""
    seeds = scene.results.manifest["config"].get("seeds", 1) if scene.stop.per == "point" else 1
    return math.sqrt(len(seeds) if isinstance(seeds, list) else seeds)


def _half_width(rows: pd.DataFrame) -> Any:
    return np.maximum(rows["ci_high"] - rows["mean"], rows["mean"] - rows["ci_low"])


def _watched(scene: Scene, name: str, rows: pd.DataFrame) -> tuple[Any, str, float | None]:
    """The measure that the rule goes by, its name, and where it stops a chunk."""
    rtol, atol = (each * _widening(scene) for each in scene.tolerances.get(name, (0, 0)))
    # An rtol allows nothing for a mean of zero. All that there is to show is its falling bound.
    if atol or (rtol and rungs_of(scene, name)["mean"].any()):
        allowed: Any = np.maximum(atol, rtol * rows["mean"].abs())
        return _half_width(rows) / allowed.where(allowed > 0), "half-width / tolerance", 1
    shared = scene.stop.per == "point"
    if hits := (scene.stop.hits or {}).get(name):
        return rows["nonzero"], "hits", None if shared else hits
    if scene.stop.events:
        return rows["events"], "events", None if shared else scene.stop.events
    return _half_width(rows), "half-width", None


def rungs_of(scene: Scene, name: str) -> pd.DataFrame:
    table = scene.chosen(scene.results.convergence)
    if "ci_low" not in table:  # as before format 3
        return table[:0]
    return table[(table["output"] == name) & (table["ci_high"] > table["ci_low"])]


def watched_names(scene: Scene) -> list[str]:
    """Those that kept the chunks running come first."""

    def last_excess(name: str) -> float:
        rows = rungs_of(scene, name)
        last = rows.groupby(scene.varying or ["seed"], dropna=False).tail(1)
        return float(_watched(scene, name, last)[0].fillna(np.inf).max())

    def has_history(name: str) -> bool:
        return bool(rungs_of(scene, name)["samples"].nunique() > 1)

    names = sorted(filter(has_history, scene.tolerances), key=last_excess, reverse=True)
    names += filter(has_history, scene.stop.hits or ())
    first = filter(has_history, scene.wishes.outputs or scene.declaration.scalar_outputs)
    return list(dict.fromkeys(names)) or list(first)[:1]


def plot_convergence(canvas: Canvas, scene: Scene, name: str) -> None:
    text, rows = scene.naming.of(name), rungs_of(scene, name)
    worst = ", at its slowest component" * bool(rows["index"].notna().any())
    drift, errors = canvas.panels(2, f"Convergence of {text}{worst}, for one seed", share=False)
    curves, _ = scene.some_points(rows)
    drift.axhspan(-1, 1, color="0.92")
    for curve, pen in canvas.with_pens(curves):
        line: dict[str, Any] = pen.look(len(curve), 3.5) | {"linewidth": 1.1}
        moved = (curve["mean"] - curve["mean"].iloc[-1]) / _half_width(curve)
        drift.plot(curve["samples"], moved, **line)
        measure = _watched(scene, name, curve)[0]
        errors.plot(curve["samples"], measure.where(measure > 0), **line)
    _, measure, goal = _watched(scene, name, rows)
    if goal:
        errors.axhline(goal, color="black", linewidth=1, linestyle=":", **style.legend_key("stop"))
    counted = "steps of all chains" if scene.declaration.kind.has_chains else "samples"
    drift.set(xlabel=counted, ylabel="(estimate - last estimate) / half-width")
    errors.set(xlabel=counted, ylabel=measure)
    for axis in (drift.xaxis, errors.xaxis, errors.yaxis):
        style.use_log(axis)
    canvas.add_legend()
