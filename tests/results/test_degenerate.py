"""Plots and the report of results with little in them: zeros, constants and missing intervals."""

import math
import os
import re
from fractions import Fraction
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import settled
from settled.results.plots.canvas import Canvas
from settled.results.plots.gallery import STRICT_VARIABLE
from settled.results.plots.plots import report_drawings
from settled.results.plots.style import STYLE, pens
from settled.results.report.page import write_report
from settled.results.text.numbers import with_ends, with_interval
from settled.spec.config.plots import Plots
from support.commands import cli
from support.files import write_config, write_model
from support.sweeps import row, run

BINS = {"min": 0, "max": 8, "bins": 8, "quantiles": [0.999]}
DECLARATION = {
    "params": {
        "level": {"type": "float64", "default": 0},
        "noise": {"type": "float64", "default": 0},
        "chance": {"type": "float64", "default": 0},
    },
    "outputs": {
        "y": {"type": "float64", "histogram": BINS},
        "hit": "bool",
        "count": {"type": "int32", "histogram": BINS},
        "flags": {"type": "bool", "shape": [3]},
    },
    "tallies": {"line": {"shape": [3]}, "grid": {"shape": [2, 2]}},
    "derived": {"ratio": "y / hit", "top": "quantile(y, 0.9)"},
}
CODE = """void sample(const Params& p, Sample& s) {
    s.out.y = p.level + p.noise * s.normal<double>();
    s.out.hit = s.uniform<double>() < p.chance;
    s.out.count = s.out.hit;
    s.out.flags[1] = s.out.hit;
    if (s.out.hit) { s.tally.line.add(1, 1.0); s.tally.grid.add(0, 1, 1.0); }
}"""


def sweep(**config):
    return run({"model": write_model(DECLARATION, CODE)}, **config)


def drawn(results, name, **wishes):
    with mpl.rc_context(STYLE):
        report_drawings(results, Plots(**wishes))[name](canvas := Canvas())
        canvas.figure.draw_without_rendering()
    return canvas


def marks(axes, label):
    found = [line.get_xydata() for line in axes.lines if line.get_label() == label]
    return np.concatenate([np.empty((0, 2)), *found])


def tick_texts(axis):
    low, high = sorted(axis.get_view_interval())
    ticks = [*axis.get_major_ticks(), *axis.get_minor_ticks()]
    texts = {tick.get_loc(): tick.label1.get_text() for tick in ticks}
    return {at: text for at, text in texts.items() if text and low <= at <= high}


def assert_one_tick_style(figure):
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if axis.get_scale() == "log":
            texts = tick_texts(axis)
            assert len({"e" in text for text in texts.values()}) <= 1, texts
            assert list(map(float, texts.values())) == pytest.approx(list(texts), 1e-3, 0)


@pytest.mark.slow
def test_no_hits_show_as_an_upper_bound_in_the_table_and_the_plots():
    results = sweep(stop={"outputs": ["hit"], "rtol": 0.1, "max_samples": 100_000})
    bound = row(results, "hit")["ci_high"]
    assert bound == pytest.approx(stats.beta.ppf(0.975, 1, 100_000), rel=0.05)
    assert write_report(Path("results"), Plots(enabled=False))
    assert f"<td>&lt; {bound:.2g}</td>" in Path("results/report.html").read_text()
    (axes,) = drawn(results, "hit").grid
    assert marks(axes, "upper bound").tolist() == [[0, bound]]
    assert axes.get_ylim()[0] <= 0
    assert marks(drawn(results, "flags").grid[0], "upper bound")[:, 1].tolist() == [bound] * 3
    falling = drawn(results, "convergence-hit").grid[1].lines[0].get_ydata()
    assert falling[0] > falling[-1] == pytest.approx(bound, rel=0.2)  # at the last rung


@pytest.mark.slow
@settings(max_examples=3)
@given(
    points=st.lists(
        st.fixed_dictionaries(
            {
                "level": st.sampled_from([0, 1, -3, 1e-12, 1e12]),
                "noise": st.sampled_from([0, 1e-9, 1]),
                "chance": st.sampled_from([0, 1e-3, 1]),
            }
        ),
        min_size=1,
        max_size=3,
    ),
    samples=st.sampled_from([1, 2, 5000]),
    goal=st.sampled_from([{}, {"rtol": 0.01}, {"atol": 0.01}, {"hits": {"hit": 5}}]),
    scale=st.sampled_from(["auto", "log"]),
)
def test_every_plot_of_a_degenerate_run_is_drawn(points, samples, goal, scale):
    results = sweep(points=points, stop={"max_samples": samples, **goal})
    wishes = {"xscale": scale, "yscale": scale}
    names = report_drawings(results, Plots(**wishes))
    assert {"y", "hit", "flags", "histogram-y", "exceedance-y", "tally-grid"} <= set(names)
    for name in names:
        assert_one_tick_style(drawn(results, name, **wishes).figure)


MEANS = st.sampled_from([0.0, 0.0, 1.0, -1.0, 0.5, 3e-7, 2e9, 1e-200, 1e200, math.nan, math.inf])
MARGINS = st.sampled_from([0.0, 0.0, 1e-9, 0.1, 1e4, math.inf, math.nan])
ESTIMATES = st.builds(
    lambda mean, below, above, status: (mean, mean - below, mean + above, status),
    MEANS,
    MARGINS,
    MARGINS,
    st.sampled_from(["converged", "max_samples", "doubtful"]),
)
DESIGNS = {
    "one": {},
    "curve": {"sweep": {"level": [0.001, 1, 1000]}},
    "grid": {"sweep": {"level": [-1, 0, 1], "noise": [0, 1]}},
}


def with_estimates(folder, estimates):
    """Gives them in turn to the rows of the summary."""
    table = pq.read_table(path := Path(folder, "summary.parquet"))
    rows = [estimates[i // 8 % len(estimates)] for i in range(len(table))]  # a point has 8 rows
    for name, *values in zip(("mean", "ci_low", "ci_high", "status"), *rows, strict=True):
        table = table.set_column(table.column_names.index(name), name, pa.array(values))
    pq.write_table(table, path)
    return settled.load(folder)


@pytest.mark.slow
@pytest.mark.parametrize("design", DESIGNS)
def test_any_estimates_are_drawn_and_reported(design):
    sweep(**DESIGNS[design], stop={"rtol": 0.1, "max_samples": 64})

    @settings(max_examples=10)
    @given(
        estimates=st.lists(ESTIMATES, min_size=1, max_size=6),
        name=st.sampled_from(["y", "y", "flags"]),
        kind=st.sampled_from(["auto", "heatmap", "scatter"]),
        scale=st.sampled_from(["auto", "linear", "log"]),
    )
    def check(estimates, name, kind, scale):
        results = with_estimates("results", estimates)
        write_report(Path("results"), Plots(enabled=False))
        page, rows = Path("results/report.html").read_text(), results.summary.query("output == 'y'")
        assert ("A doubtful row" in page) == any(rows["status"] == "doubtful")
        assert not re.search(r"\bnan\b", page.partition("<h2>Answer")[2].partition("<h2>")[0])
        if name == "y" and not np.isfinite(rows["mean"]).any():
            assert "y" not in report_drawings(results, Plots())
            return
        canvas = drawn(results, name, kind=kind, xscale=scale, yscale=scale)
        assert_one_tick_style(canvas.figure)
        if name == "y" and not (kind == "heatmap" and design == "grid"):
            low, high = (axes := canvas.grid[0]).get_ylim()
            bound = (rows["mean"] == 0) & (rows["ci_low"] == 0) & (rows["ci_high"] > 0)
            shown = rows["mean"].where(~bound, rows["ci_high"])
            shown = shown[np.isfinite(shown) & ((shown > 0) | (axes.get_yscale() == "linear"))]
            assert shown.between(low, high).all()

    check()


NUMBERS = st.floats() | st.sampled_from([0.0, 1.0])


@given(st.lists(NUMBERS, min_size=3, max_size=3).map(sorted))
def test_any_interval_reads_as_its_value(numbers):
    low, value, high = numbers
    for text in (with_interval(value, low, high), *with_ends(value, low, high)):
        assert "nan" not in text
    found = re.fullmatch(r"\(?(\S+) ± ([\d.]+)\)?(e-?\d+)?", with_interval(value, low, high))
    if found:
        shown, margin = (Fraction(found[i] + (found[3] or "")) for i in (1, 2))
        assert abs(shown - Fraction(value)) <= margin / 10 + Fraction(math.ulp(value))


def test_an_endless_interval_is_not_shown_as_an_exact_value():
    assert with_interval(0.123456789, -math.inf, math.inf) == "0.1235 ± inf"
    assert with_ends(2.5, 1, math.inf) == ("2.5", "1 to inf")


def test_a_doubtful_row_is_marked_like_one_that_hit_the_cap():
    sweep(**DESIGNS["curve"], stop={"rtol": 0.1, "max_samples": 64})
    statuses = ["converged", "max_samples", "doubtful"]
    results = with_estimates("results", [(2.0, 1.0, 3.0, status) for status in statuses])
    (axes,) = drawn(results, "y").grid
    assert marks(axes, "hit the cap").tolist() == [[1, 2]]
    assert marks(axes, "doubtful interval").tolist() == [[1000, 2]]
    assert [text.get_text() for text in drawn(results, "flags").figure.legends[0].get_texts()] == [
        "level = 0.001",
        "level = 1 (hit the cap)",
        "level = 1000 (doubtful interval)",
    ]


def test_curves_differ_in_marker_and_a_band_says_what_it_is_of():
    points = {"level": [1, 2, 3], "chance": [0.2, 0.8]}
    results = sweep(sweep=points, params={"noise": 1}, stop={"max_samples": 5000})
    titles = {}
    drawings = report_drawings(results, Plots())
    for name in drawings.keys() - {"tally-grid", "hit", "count", "ratio"}:
        drawings[name](canvas := Canvas())
        curves = [line for line in canvas.grid[0].lines if line.get_gid() == "curve"]
        assert len({line.get_marker() for line in curves} - {""}) == len(curves) > 1, name
        titles[name] = canvas.figure.get_suptitle()
    for name in ("y", "flags", "tally-line"):
        assert "mean and its 95% interval" in titles[name]
    assert titles["top"] == "top: estimate and its 95% interval"
    long = [pen.look(1000) for pen in pens(["a", "b"])]
    assert [(look["marker"], look["markevery"][1]) for look in long] == [("o", 83), ("s", 83)]


def test_a_heat_map_and_its_bar_have_logarithmic_axes_with_one_tick_style():
    points = {"level": [1e-6, 1e-4, 1e-2, 1], "chance": [1e-3, 1e-2, 1]}
    figure = drawn(sweep(sweep=points, stop={"max_samples": 64}), "y", kind="heatmap").figure
    cells, bar = figure.axes
    assert (cells.get_xscale(), cells.get_yscale(), bar.get_yscale()) == ("log",) * 3
    assert list(tick_texts(cells.xaxis).values()) == ["1e-6", "1e-4", "1e-2", "1e0"]
    assert list(tick_texts(cells.yaxis).values()) == ["0.001", "0.01", "1"]
    assert_one_tick_style(figure)


def test_a_plot_that_fails_is_named_and_the_others_are_drawn(monkeypatch, capsys):
    sweep(stop={"max_samples": 64})
    monkeypatch.delenv(STRICT_VARIABLE)
    few = {"broken": lambda _: 1 / 0, "y": report_drawings(settled.load(), Plots())["y"]}
    monkeypatch.setattr("settled.results.plots.plots.report_drawings", lambda *_: few)
    assert not write_report(Path("results"), Plots())
    page = Path("results/report.html").read_text()
    assert "the plot <code>broken</code> could not be drawn (ZeroDivisionError" in page
    assert re.findall('<img alt="(.*?)"', page) == ["y"]
    assert "`broken` could not be drawn" in capsys.readouterr().err


@pytest.mark.slow
def test_plots_that_take_their_process_down_cost_no_answer_and_are_drawn_by_the_next_run():
    Path("site").mkdir()
    Path("site/matplotlib.py").write_text("import os\nos._exit(70)\n")
    write_config({"model": "pi", "stop": {"max_samples": 999}}, plots={"enabled": True})
    search = os.pathsep.join([str(Path("site").absolute()), os.environ.get("PYTHONPATH", "")])
    ended = cli("run", "config.yaml", env={"PYTHONPATH": search, STRICT_VARIABLE: "0"})
    assert "the plots could not be drawn" in ended.stderr
    assert "±" in ended.stdout
    assert "<h2>Answer" in Path("results/report.html").read_text()
    cli("run", "config.yaml")
    assert Path("results/plots/pi.png").exists()
