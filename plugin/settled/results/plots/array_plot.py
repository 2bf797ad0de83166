"""An array output against its axis, for a few points."""

from settled.results.plots import style
from settled.results.plots.canvas import Canvas
from settled.results.plots.marks import NO_VALUE, draw_band, draw_bounds, use_log_values
from settled.results.plots.reference import beside, draw_reference, reference_rows
from settled.results.plots.scene import SHORTFALL, Scene
from settled.spec.points.variant_values import axis_places


def plot_array(canvas: Canvas, scene: Scene, name: str, title: str) -> None:
    rows, axis = scene.rows(name), scene.declaration.outputs[name].axis
    curves, remark = scene.some_points(rows)
    (axes,) = canvas.panels(1, title + remark)
    x = axis.name if axis else "index"
    known, log = reference_rows(scene, name, x), scene.wishes.yscale == "log"
    by_point = bool(set(known) & set(scene.varying))
    for curve, pen in canvas.with_pens(curves):
        values = scene.values(curve)
        places = (
            axis_places(scene.declaration, name, len(curve), values) if axis else curve["index"]
        )
        shown = curve.assign(mean=curve["mean"].where(curve["mean"] > 0)) if log else curve
        reasons = [NO_VALUE] if curve["mean"].isna().all() else curve[SHORTFALL].unique()
        if shortfalls := ", ".join(filter(None, reasons)):
            pen = pen._replace(name=f"{pen.name} ({shortfalls})" if pen.name else shortfalls)
        draw_band(axes, places, shown, pen).set_linestyle("-." if shortfalls else "-")
        draw_bounds(axes, places, curve, color=pen.colour, markersize=4)
        if by_point:
            own = beside(known, curve, scene.varying)
            draw_reference(axes, scene, own[x], own, name, pen.colour, joined=True)
    if not by_point:
        draw_reference(axes, scene, known[x], known, name, "black", joined=True)
    if scene.wishes.xscale == "log" or (axis and axis.spacing == "log"):
        style.use_log(axes.xaxis)
    elif not axis:
        style.whole_ticks(axes.xaxis)
    if log:
        use_log_values(axes, rows["mean"], rows["ci_high"], known[name])
    axes.set(xlabel=scene.naming.of(x), ylabel=scene.naming.of(name))
    canvas.add_legend()
