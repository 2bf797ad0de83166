"""An output or a derived quantity, alone or with others on the same axes."""

from collections.abc import Callable, Sequence
from functools import partial

from settled.errors import SettledError, suggestion
from settled.results.plots.arrangement import wants_log
from settled.results.plots.array_plot import plot_array
from settled.results.plots.canvas import Canvas, Layer
from settled.results.plots.scene import Scene
from settled.results.plots.style import MOST_CURVES
from settled.results.plots.sweep_plots import SweepPlot


def plot_output(canvas: Canvas, scene: Scene, name: str, group: Sequence[str] = ()) -> None:
    """`group` names all that share the axes with it."""
    rows, group = scene.rows(name), group or [name]
    is_array = name in scene.declaration.array_outputs
    bare = (scene.layout.heatmap and not is_array) or rows["ci_low"].isna().all()
    of_means = all(each in scene.declaration.outputs for each in group)
    title = scene.title(", ".join(map(scene.naming.of, group)), of_means=of_means, banded=not bare)
    if is_array:
        return plot_array(canvas, scene, name, title)
    return SweepPlot(scene, rows, name, scene.layout).draw(canvas, title)


def _plot_together(canvas: Canvas, scene: Scene, names: list[str]) -> None:
    texts = list(map(scene.naming.of, names))
    for number, name in enumerate(names):
        plot_output(Layer(canvas, texts, number), scene, name, names)
    shared = {name.rpartition(".")[2] for name in names}
    for axes in (axes for axes in canvas.grid if axes.get_ylabel()):
        axes.set_ylabel(scene.naming.of(min(shared)) if len(shared) == 1 else "")
    canvas.add_legend()


def _needs_all_colours(scene: Scene) -> bool:
    color = scene.layout.color
    return scene.layout.heatmap or bool(color and scene.points[color].nunique() > MOST_CURVES)


def together(scene: Scene, names: list[str]) -> Callable[[Canvas], None]:
    """It gives the scene one scale for all of them."""
    quantities = scene.declaration.quantities
    for name in (name for name in names if name not in quantities):
        raise SettledError(
            f"a list may name outputs and derived quantities, and `{name}` is neither. "
            + suggestion(str(name), quantities)
        )
    are_arrays = [name in scene.declaration.array_outputs for name in names]
    if len(set(are_arrays)) != 1:
        raise SettledError("a list must name only scalars, or only array outputs.")
    if not are_arrays[0] and _needs_all_colours(scene):
        raise SettledError("these points need all the colours; pick fewer with `where`.")
    rows = scene.summary[scene.summary["output"].isin(names)]
    wish = "linear" if are_arrays[0] else "auto"
    wish = wish if scene.wishes.yscale == "auto" else scene.wishes.yscale
    scale = "log" if wants_log(rows["mean"], rows["ci_high"], wish) else "linear"
    scene.wishes = scene.wishes.model_copy(update={"yscale": scale})
    return partial(_plot_together, scene=scene, names=names)
