"""What the plots draw, read back from their axes."""

import re
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats

import settled
from settled import SettledError
from settled.results.report.page import write_report
from settled.results.text.table import terminal_table
from settled.spec.config.plots import Plots
from support.commands import cli
from support.files import model, write_config, write_model
from support.sweeps import drawn, row, run

RISK = {"model": model("risk")}
ASIAN = {"model": "asian_option", "params": {"steps": 2}, "stop": {"max_samples": 3000}}
RARE = (
    {"params": {"edge": "float32"}, "outputs": {"excess": "float32"}},
    "void sample(const Params& p, Sample& s) { s.out.excess = max(s.normal() - p.edge, 0.0f); }",
)


@pytest.fixture(autouse=True)
def without_a_screen():
    mpl.use("agg")
    yield
    pyplot.close("all")


def marks(axes, label):
    return np.concatenate([line.get_xydata() for line in axes.lines if line.get_label() == label])


def legend(axes):
    return [text.get_text() for entry in axes.figure.legends for text in entry.get_texts()]


@pytest.mark.parametrize("design", ["hypercube", "saltelli", "fraction"])
def test_a_design_that_is_no_grid_is_scattered_against_each_parameter(design):
    names = ["spot", "strike", "rate", "volatility", "maturity"]
    a, b = np.split(stats.qmc.LatinHypercube(5, seed=1).random(24) + 0.1, 2)
    halves = np.array(np.meshgrid(*[[1, 2]] * 4)).reshape(4, -1).T
    rows = {
        "hypercube": a,
        "saltelli": np.vstack([a, b, *(np.where(np.arange(5) == i, b, a) for i in range(5))]),
        "fraction": np.column_stack([halves, 1 + halves.sum(axis=1) % 2]),
    }[design]
    results = run(ASIAN, points=pd.DataFrame(rows, columns=names).to_dict("records"))
    grid = results.plot("price", yscale="linear")
    assert [axes.get_xlabel() for axes in grid] == names
    for axes, name in zip(grid, names, strict=True):
        assert axes.lines[0].get_linewidth() == 0
        np.testing.assert_array_equal(axes.lines[0].get_xydata(), results.summary[[name, "mean"]])
    assert results.plot("price", x="rate").get_xlabel() == "rate"


def test_rows_that_form_curves_stay_curves():
    ragged = [{"strike": 90 + 7 * i + k, "rate": k / 10} for k in range(2) for i in range(4)]
    assert legend(run(ASIAN, points=ragged).plot("price"))[:2] == ["rate = 0", "rate = 0.1"]
    linked = [{"strike": 90 + i, "maturity": 1 / (1 + i)} for i in range(6)]
    assert run(ASIAN, points=linked).plot("price").lines[0].get_linewidth() > 0


def test_capped_warned_and_empty_points_are_marked_and_stay_on_a_log_axis():
    config = {"model": write_model(*RARE), "sweep": {"edge": [0, 3, 9]}}
    results = run(config, stop={"rtol": 0.02, "max_samples": 1e5})
    axes = results.plot("excess")
    assert axes.get_yscale() == "log"
    assert marks(axes, "hit the cap")[:, 0].tolist() == [3]
    assert marks(axes, "not above zero")[:, 0].tolist() == [9]
    assert np.isnan(axes.lines[0].get_ydata()[-1])
    assert axes.get_ylim()[0] > row(results, "excess", edge=3)["mean"] / 3
    fixed = run(config, stop={"max_samples": 5000}).plot("excess")
    assert "hit the cap" not in legend(fixed)
    assert marks(fixed, "has a warning")[:, 0].tolist() == [3]


@pytest.mark.slow
@pytest.mark.usefixtures("automatic")
def test_a_point_at_which_every_sample_failed_is_marked_or_named():
    def ratio(rng, x, y):
        return {"one": rng.random() / (6 - x * y), "three": rng.random(3)}

    sweep, stop = {"x": [1, 2, 3], "y": [1, 2]}, {"max_samples": 64}
    results = settled.run(ratio, sweep=sweep, stop=stop, on_error="skip", plots={"enabled": False})
    curves = results.plot("one", x="x", where={"y": 2})
    assert marks(curves, "no value")[:, 0].tolist() == [3]
    assert curves.get_xlim()[1] > 3
    assert marks(results.plot("one", x="x", kind="heatmap"), "no value").tolist() == [[3, 2]]
    assert legend(results.plot("three", where={"y": 2})) == ["x = 1", "x = 2", "x = 3 (no value)"]


def test_a_legend_has_the_points_labels_and_the_configs_words():
    points = [{"label": "short", "table": [1] * 20}, {"label": "long $1$", "table": [2] * 30}]
    config = {"model": model("ledger"), "points": points, "sweep": {"lambda": [1, 2, 3]}}
    labels = {"lambda": r"$\lambda$", "u": "cost ($)"}
    axes = run(config, stop={"max_samples": 300}, plots={"labels": labels}).plot("u")
    assert legend(axes) == ["short", r"long \$1\$"]
    assert (axes.get_xlabel(), axes.get_ylabel()) == (r"$\lambda$", r"cost (\$)")


def test_theory_is_a_line_and_measurements_have_bars():
    results = run(ASIAN, sweep={"strike": [90, 100, 110], "kind": ["call", "put"]})
    theory = pd.DataFrame({"strike": [120, 80, 99.5], "price": [1, 20, 6]})
    axes = results.plot("price", reference=theory, labels={"reference": "theory"})
    assert marks(axes, "theory").tolist() == [[80, 20], [99.5, 6], [120, 1]]
    assert legend(axes)[-1] == "theory"
    Path("seen.csv").write_text(
        "strike,kind,rate,price,price_error\n90,put,0.05,1,0.5\n95,put,0.3,9,1\n100,call,0.05,7,1\n"
    )
    axes = results.plot("price", where={"kind": "put"}, reference="seen.csv")
    assert marks(axes, "reference").tolist() == [[90, 1]]
    assert axes.containers[0].lines[2][0].get_segments()[0][:, 1].tolist() == [0.5, 1.5]
    with pytest.warns(UserWarning, match="no row of plots.reference"):
        results.plot("price", reference=[{"strike": 90, "rate": 0.3, "price": 1}])
    with pytest.warns(UserWarning, match="no row of plots.reference"):
        run(ASIAN, sweep={"strike": [90, 95, 100], "rate": [0, 0.1]}).plot(
            "price", reference=[{"strike": 90, "rate": 0.3, "price": 1}]
        )


@pytest.mark.slow
def test_an_edited_reference_redraws_the_plots_in_their_format_and_draws_no_sample():
    plots = {"enabled": True, "format": "SVG", "reference": "theory.csv"}
    path, pictures = write_config(ASIAN, sweep={"strike": [90, 100]}, plots=plots), []
    for value in (1, 2):
        Path("theory.csv").write_text(f"strike,price\n90,{value}\n100,3\n")
        cli("run", path)
        pictures.append(Path("results/plots/price.svg").read_text())
    assert pictures[0] != pictures[1]
    assert drawn(settled.load("results")) == 6000
    write_report(Path("results"), Plots(format="pdf"))
    assert [path.name for path in Path("results/plots").glob("p*")] == ["price.pdf"]
    assert Path("results/plots/price.pdf").read_bytes().startswith(b"%PDF")
    assert 'alt="price" src="data:image/png' in Path("results/report.html").read_text()


@pytest.mark.parametrize(
    ("plots", "message"),
    [
        ({"labels": {"prize": "x"}}, "Did you mean `price`"),
        ({"labels": {"price": r"$\frac$"}}, "plots.labels.price"),
        ({"reference": [{"strike": 1}]}, "needs a column of values"),
        ({"reference": [{"strik": 1, "price": 2}]}, "Did you mean `strike`"),
        ({"reference": [{"price": "high"}]}, "row 1: price"),
        ({"reference": "nowhere.csv"}, "nowhere.csv"),
        ({"format": "gif"}, "plots.format"),
    ],
)
def test_a_mistake_in_plots_is_refused_before_the_run(plots, message):
    with pytest.raises(SettledError, match=message):
        run(ASIAN, plots=plots)
    assert not Path("results").exists()


def test_an_array_is_drawn_against_its_axis_which_costs_no_samples():
    config = {"model": "epidemic", "params": {"duration": 10}, "stop": {"max_samples": 64}}
    axes = run(config).plot("infected")
    assert axes.get_xlabel() == "time"
    np.testing.assert_allclose(axes.lines[0].get_xdata(), np.arange(1, 101) / 10)
    days = {"name": "day", "start": 1, "stop": "5 * duration"}
    results = run(config, outputs={"infected": {"axis": days}})
    assert results.plot("infected").lines[0].get_xdata()[-1] == 50
    assert drawn(results) == 64
    with pytest.raises(SettledError, match="only an array output has an `axis`"):
        run(config, outputs={"major": {"axis": days}})


@pytest.mark.slow
@pytest.mark.parametrize("bins", [7, 20, 33])
def test_an_integers_histogram_has_neither_spikes_nor_gaps(bins):
    histogram = {"min": 0, "max": 20, "bins": bins}
    results = run(RISK, outputs={"count": {"histogram": histogram}}, stop={"max_samples": 1e5})
    axes = results.plot("histogram-count")
    if axes.lines:
        x, chance = axes.lines[0].get_xydata().T
        np.testing.assert_allclose(chance[:12], stats.poisson.pmf(np.arange(12), 4), atol=0.004)
        assert x[:12].tolist() == list(range(12))
    else:
        chance, edges, _ = axes.patches[0].get_data()
        truth = np.diff(stats.poisson.cdf(edges, 4)) / np.diff(edges)
        np.testing.assert_allclose(chance, truth, atol=0.004)


@pytest.mark.slow
def test_a_tail_has_its_exceedance_curve_with_the_quantile_marked():
    histogram = {"min": 0, "max": 20, "bins": 20, "quantiles": [0.999]}
    config = RISK | {"derived": {"var": "quantile(x, 0.999)", "low": "quantile(x, 0.01)"}}
    results = run(config, outputs={"count": {"histogram": histogram}}, stop={"max_samples": 3e5})
    for name, chance in (
        ("exceedance-x", stats.lognorm(1).sf),
        ("exceedance-x-low", stats.lognorm(1).cdf),
        ("exceedance-count", lambda k: stats.poisson.sf(k - 1, 4)),
    ):
        x, found = results.plot(name).lines[0].get_xydata().T
        np.testing.assert_allclose(found[found > 1e-3], chance(x[found > 1e-3]), rtol=0.15)
    mark = marks(results.plot("exceedance-x"), "quantile")
    np.testing.assert_allclose(mark, [[row(results, "var")["mean"], 1e-3]])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["var", "ratio", "w"])
def test_convergence_shows_what_the_rule_watched(name):
    config = RISK | {"derived": {"var": "quantile(x, 0.9)", "ratio": "x / count"}}
    results = run(config, params={"shift": 1}, stop={"outputs": [name], "rtol": 0.005})
    _, errors = results.plot(f"convergence-{name}")
    excess = errors.lines[0].get_ydata()
    assert excess[-1] <= 1 < excess[:-1].min()
    last = results.convergence.query("output == @name").iloc[-1]
    assert last["mean"] == pytest.approx(row(results, name)["mean"], rel=1e-12)
    write_report(Path("results"), Plots())
    assert [p.stem for p in Path("results/plots").glob("conv*")] == [f"convergence-{name}"]


@pytest.mark.slow
def test_a_crossing_is_drawn_on_its_curve_and_opens_the_report():
    solve = {"for": "offset", "between": [-9, 7], "output": "x", "equals": 2, "tolerance": 0.2}
    results = run(RISK, solve=solve, sweep={"scale": [1, 2, 30]}, stop={"min_samples": 1024})
    solved = results.solutions["value"][:2].tolist()
    assert marks(results.plot("x"), "crossing").tolist() == [[value, 2] for value in solved]
    theory = [{"scale": 1, "offset": 0.35}, {"scale": 2, "offset": -1.3}, {"offset": 0, "x": 1}]
    axes = results.plot("solutions", reference=theory)
    assert axes.lines[0].get_ydata()[:2].tolist() == solved
    assert marks(axes, "reference").tolist() == [[1, 0.35], [2, -1.3]]
    assert "1 of 3 not found" in axes.figure.get_suptitle()
    write_report(Path("results"), Plots())
    page = Path("results/report.html").read_text()
    assert re.findall(r"<h2>(.*?)</h2>", page)[:3] == ["Warnings", "Answer", "Plots"]
    assert page.index("no crossing") < page.index("offset where x = 2") < page.index("<img")
    assert "offset where x = 2" in results._repr_html_()


@pytest.mark.slow
def test_the_answer_is_what_was_asked_for():
    config = ASIAN | {"variants": {"up": {"spot": 101}}, "derived": {"delta": "up.price - price"}}
    html = run(config, points=[{"label": "<b>"}, {"label": "a", "rate": 0}], params={"rate": 1})
    cells = re.findall(r"<td>(.*?)</td>", html._repr_html_())
    assert (cells.count("delta"), cells.count("price"), cells[0]) == (2, 0, "&lt;b&gt;")


def test_a_crowded_terminal_keeps_what_was_asked_for():
    config = ASIAN | {"variants": {"up": {"spot": 101}}, "derived": {"delta": "up.price - price"}}
    results = run(config, sweep={"strike": [90, 100, 110]})
    whole, cut = (terminal_table(results.arrow("summary"), results.manifest, n) for n in (9, 8))
    assert (len(whole.rows), whole.left_out, cut.left_out) == (9, 0, 6)
    assert [cells[:2] for cells in cut.rows] == [[k, "delta"] for k in ("90", "100", "110")]


def test_facets_can_go_on_given_axes():
    sweep = {"strike": [90, 100, 110], "rate": [0, 0.1], "kind": ["call", "put"]}
    results, (_, grid) = run(ASIAN, sweep=sweep), pyplot.subplots(1, 2)
    assert list(results.plot("price", ax=grid)) == list(grid)
    assert [axes.get_title() for axes in grid] == ["kind = call", "kind = put"]
    with pytest.raises(SettledError, match="no point has"):
        results.plot("price", where={"rate": 5})


def test_a_variants_array_has_the_axis_of_its_own_parameters():
    config = {"model": "epidemic", "params": {"duration": 10}, "stop": {"max_samples": 64}}
    results = run(config, variants={"long": {"duration": "4 * duration"}})
    ends = [results.plot(name).lines[0].get_xdata()[-1] for name in ("infected", "long.infected")]
    assert ends == [10, 40]
    logarithmic = {"name": "r", "start": "r0 - 1", "stop": 9, "spacing": "log"}
    with pytest.raises(SettledError, match=r"outputs.low.infected.axis: .* from 0 to 9"):
        run(config, variants={"low": {"r0": 1}}, outputs={"infected": {"axis": logarithmic}})


def test_a_list_draws_a_variant_beside_its_base_on_one_scale():
    config = {"model": write_model(*RARE), "variants": {"far": {"edge": "edge + 2.5"}}}
    results = run(config, sweep={"edge": [0, 0.5, 1]}, stop={"max_samples": 1e5})
    axes = results.plot(["excess", "far.excess"], labels={"excess": "loss"})
    own, far = (marks(axes, name)[:, 1] for name in ("loss", "loss (far)"))
    assert far.tolist() == results.summary.query("output == 'far.excess'")["mean"].tolist()
    assert (axes.get_yscale(), axes.get_ylabel()) == ("log", "loss")
    assert axes.get_ylim()[0] < far.min() < own.max() < axes.get_ylim()[1]
    assert legend(axes)[:2] == ["loss", "loss (far)"]
    assert len({line.get_color() for line in axes.lines if line.get_gid() == "curve"}) == 2
    with pytest.raises(SettledError, match="`histogram-excess` is neither"):
        results.plot(["excess", "histogram-excess"])


def test_colours_follow_a_numeric_parameters_values():
    rates = np.random.default_rng(1).permutation(12) / 50
    design = run(
        ASIAN, points=[{"strike": 90 + i, "rate": r} for i, r in enumerate(rates.tolist())]
    )
    axes = design.plot("price", x="strike", color="rate", yscale="linear")
    dots = [line.get_color() for line in axes.lines if line.get_gid() is None]
    np.testing.assert_allclose(dots, mpl.colormaps["viridis"](rates / rates.max()))
    assert axes.figure.axes[-1].get_ylabel() == "rate"
    grid = run(ASIAN, sweep={"strike": [90, 95, 100], "rate": rates.tolist()})
    names = legend(grid.plot("price", x="strike", kind="curves"))[:12]
    assert names == [f"rate = {rate:g}" for rate in sorted(rates)]


def test_an_integers_crossing_lies_on_a_linear_curve():
    code = "void sample(const Params& p, Sample& s) { s.out.y = p.n * p.n * s.exponential(); }"
    config = {"model": write_model({"params": {"n": "int32"}, "outputs": {"y": "float32"}}, code)}
    results = run(config, solve={"for": "n", "between": [1, 20], "output": "y", "equals": 210})
    axes = results.plot("y")
    assert axes.get_yscale() == "linear"
    assert marks(axes, "crossing").tolist() == [[15, row(results, "y", n=15)["mean"]]]
