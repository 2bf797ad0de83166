"""Chooses the plots that suit a sweep, and draws them."""

import io
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from settled.errors import SettledError, require_known
from settled.results.plots import style
from settled.results.plots.arrangement import arrange
from settled.results.plots.canvas import Canvas, GivenAxes
from settled.results.plots.chain_plot import plot_chains, slowest_outputs
from settled.results.plots.convergence_plot import plot_convergence, rungs_of, watched_names
from settled.results.plots.distribution_plots import plot_exceedance, plot_histogram, tail_ends
from settled.results.plots.gallery import Gallery, Picture
from settled.results.plots.output_plots import plot_output, together
from settled.results.plots.scene import Scene, with_shortfalls
from settled.results.plots.sweep_plots import SweepPlot
from settled.results.plots.tally_plot import plot_tally, points_with
from settled.results.tables.result_tables import ResultTables
from settled.results.text.table import asked_for
from settled.spec.config.plots import Plots

_MOST_OUTPUTS = 24
_MOST_WATCHED = 3
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}

Drawings = dict[str, Callable[[Canvas], None]]


def _has_values(scene: Scene, name: str) -> bool:
    rows = scene.rows(name)
    return bool(rows["index"].notna().any() or np.isfinite(rows["mean"]).any())


def _plot_events(canvas: Canvas, scene: Scene) -> None:
    rows = scene.points.assign(mean=scene.points["events"] * 1.0, ci_low=np.nan, ci_high=np.nan)
    SweepPlot(scene, rows, "events", scene.layout).draw(canvas, "Events found")


def _plot_solutions(canvas: Canvas, scene: Scene) -> None:
    assert scene.solve
    rows, solve = scene.chosen(scene.results.solutions), scene.solve
    rows = with_shortfalls(rows.assign(mean=rows["value"]))
    layout = arrange(rows, [n for n in scene.varying if n in rows], scene.wishes, scene.column_of)
    name, text = scene.column_of[solve.parameter], scene.naming.of(solve.output)
    missing = int(rows["value"].isna().sum())
    remark = f" ({missing} of {len(rows)} not found)" * bool(missing)
    title = f"{scene.naming.of(name)} at which {text} is {solve.equals:g}{scene.with_intervals}"
    SweepPlot(scene, rows, name, layout).draw(canvas, title + remark)


def _outputs(scene: Scene, names: list[str]) -> Drawings:
    shown = (name for name in names if _has_values(scene, name))
    return {name: partial(plot_output, scene=scene, name=name) for name in shown}


def _others(scene: Scene, converging: list[str], chains: list[str]) -> Drawings:
    declaration, found = scene.declaration, Drawings()
    if declaration.event and not declaration.outputs:
        found["events"] = partial(_plot_events, scene=scene)
    for key, end in tail_ends(scene).items():
        found[key] = partial(plot_exceedance, scene=scene, end=end)
    for name in (name for name, output in declaration.outputs.items() if output.histogram):
        found[f"histogram-{name}"] = partial(plot_histogram, scene=scene, name=name)
    for name in (name for name in declaration.tallies if len(points_with(scene, name))):
        found[f"tally-{name}"] = partial(plot_tally, scene=scene, name=name)
    for name in converging:
        found[f"convergence-{name}"] = partial(plot_convergence, scene=scene, name=name)
    for name in chains:
        found[f"chains-{name}"] = partial(plot_chains, scene=scene, name=name)
    return found


def _solutions(scene: Scene) -> Drawings:
    several = scene.solve and scene.chosen(scene.results.solutions)["value"].count() > 1
    return {"solutions": partial(_plot_solutions, scene=scene)} if several else {}


def report_drawings(results: ResultTables, wishes: Plots) -> Drawings:
    """With what was asked for first."""
    scene = Scene(results, wishes)
    solved = [scene.solve.output] if scene.solve else []
    every = [*asked_for(results.manifest, solved), *scene.declaration.quantities]
    names = wishes.outputs or list(dict.fromkeys(every))[:_MOST_OUTPUTS]
    converging = [] if scene.solve else watched_names(scene)[:_MOST_WATCHED]
    chains = slowest_outputs(scene)[:_MOST_WATCHED]
    return _solutions(scene) | _outputs(scene, names) | _others(scene, converging, chains)


def _named(scene: Scene, name: str) -> Callable[[Canvas], None]:
    quantities = scene.declaration.quantities
    if name in quantities and not _has_values(scene, name):
        raise SettledError(f"`{name}` has no finite value to plot.")
    converging = [each for each in quantities if len(rungs_of(scene, each))]
    others = _others(scene, converging, slowest_outputs(scene))
    known = _solutions(scene) | others | _outputs(scene, quantities)
    require_known(name, known, f"there is no plot `{name}`.")
    return known[name]


def show_plot(
    results: ResultTables,
    wishes: Plots,
    name: str | Sequence[str],
    axes: Any,
    where: Mapping[str, Any] | None,
) -> Any:
    """On these axes, or in a new figure of pyplot's. Gives the axes that it drew on."""
    scene = Scene(results, wishes, where)
    draw = _named(scene, name) if isinstance(name, str) else together(scene, list(name))
    if axes is None:
        from matplotlib import pyplot

        # Not within the style, whose end would undo what a notebook's backend sets as it loads.
        canvas = Canvas(pyplot.figure())
    else:
        canvas = GivenAxes(list(np.ravel(axes)))
    with mpl.rc_context(style.STYLE):  # type: ignore[arg-type]
        draw(canvas)
    return canvas.grid[0] if len(canvas.grid) == 1 else np.array(canvas.grid, object)


@cache
def warm_up() -> None:
    """Loads the fonts and the PNG writer, which the first plot would otherwise wait for."""
    with mpl.rc_context(style.STYLE):  # type: ignore[arg-type]
        Figure(figsize=(1, 1)).text(0, 0, "0").figure.savefig(io.BytesIO())  # type: ignore[union-attr]


def draw_plots(results: ResultTables, wishes: Plots, folder: Path, gallery: Gallery) -> None:
    """Writes their files, and adds them to the gallery."""
    # A matplotlibrc may ask for TeX, which would read users' text as commands.
    with mpl.rc_context(style.STYLE | {"text.usetex": False}):  # type: ignore[arg-type]
        for name, draw in report_drawings(results, wishes).items():
            with gallery.attempt(f"the plot `{name}`"):
                draw(canvas := Canvas())
                png = _rendered(canvas.figure, "png")
                wide = canvas.figure.get_figwidth() > style.SIZE[0] + 2
                gallery.pictures.append(Picture(name, png, wide))
                content = png if wishes.format == "png" else _rendered(canvas.figure, wishes.format)
                (folder / f"{name}.{wishes.format}").write_bytes(content)


def _rendered(figure: Figure, kind: str) -> bytes:
    figure.savefig(file := io.BytesIO(), format=kind, metadata=_UNDATED.get(kind))
    return file.getvalue()
