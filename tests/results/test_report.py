import csv
import re
from pathlib import Path

import matplotlib as mpl
import pytest

from settled.results.plots.canvas import Canvas
from settled.results.plots.plots import report_drawings
from settled.results.plots.style import STYLE
from settled.results.report.page import write_report
from settled.results.text.numbers import with_error, with_interval
from settled.spec.config.plots import Plots
from support.commands import SNAKEMAKE, call, cli
from support.files import model, write_config
from support.sweeps import run


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (5.83684762, 0.01234, "5.837 ± 0.012"),
        (5.83684762, 0.0999, "5.84 ± 0.10"),
        (12345.6, 230, "12350 ± 230"),
        (9.00601e-9, 1.8e-10, "(9.01 ± 0.18)e-9"),
        (1e9 + 0.00123, 0.002, "1000000000.0012 ± 0.0020"),
        (-0.00001, 0.02, "0.000 ± 0.020"),
        (0.125, float("nan"), "0.125"),
    ],
)
def test_a_value_is_rounded_to_its_error(value, error, text):
    assert with_error(value, error) == text


def test_no_events_reads_as_a_bound():
    assert with_interval(0, 0, 3.84e-6) == "< 3.8e-06"


def plot(config, name, **wishes):
    results = run(config, stop={"max_samples": config.pop("samples", 300)})
    with mpl.rc_context(STYLE):
        report_drawings(results, Plots(**wishes))[name](canvas := Canvas())
    return canvas.figure


def legend(figure):
    return [text.get_text() for entry in figure.legends for text in entry.get_texts()]


def grid(number):
    return {"start": 1, "stop": 2, "num": number}


def test_two_axes_give_a_family_of_curves_and_wishes_override_it():
    config = {"model": "asian_option", "sweep": {"strike": [90, 100], "maturity": grid(5)}}
    figure = plot(config, "price")
    assert (figure.axes[0].get_xlabel(), legend(figure)) == (
        "maturity",
        ["strike = 90", "strike = 100"],
    )
    means = run(config, stop={"max_samples": 300}).summary.query("strike == 90")["mean"]
    assert figure.axes[0].lines[0].get_ydata().tolist() == means.tolist()
    axes = plot(config, "price", x="strike", yscale="log").axes[0]
    assert (axes.get_xlabel(), axes.get_yscale(), len(axes.lines)) == ("strike", "log", 5)


def test_two_long_axes_give_a_heat_map_and_a_third_gives_facets():
    figure = plot(
        {
            "model": "asian_option",
            "sweep": {"kind": ["call", "put"], "rate": grid(9), "maturity": grid(10)},
        },
        "price",
    )
    assert [axes.get_title() for axes in figure.axes[:2]] == ["kind = call", "kind = put"]
    assert figure.axes[0].collections[0].get_array().shape == (9, 10)


def test_rare_events_get_a_log_axis_and_bounds_are_drawn_as_bounds():
    figure = plot(
        {"model": "bit_errors", "sweep": {"ebn0_db": [0, 4, 14]}, "samples": 100_000}, "error"
    )
    assert (figure.axes[0].get_yscale(), legend(figure)) == ("log", ["upper bound"])
    assert figure.axes[0].lines[1].get_xydata().tolist() == [[14, pytest.approx(3.84e-5, rel=1e-2)]]


def test_labelled_cases_stand_side_by_side():
    points = [
        {"label": name, "strike": k, "rate": r}
        for name, k, r in (("a", 1, 0), ("b", 2, 0), ("c", 1, 1))
    ]
    axes = plot({"model": "asian_option", "points": points}, "price").axes[0]
    assert [text.get_text() for text in axes.get_xticklabels()] == ["a", "b", "c"]


@pytest.mark.slow
def test_a_label_stays_text_everywhere():
    labels = [
        "<script>alert(1)</script>",
        '=HYPERLINK("x"), $\\frac$',
        "../up; $(touch pwned) [red]",
        "007",
    ]
    points = [{"label": label, "lambda": i, "rate": i / 10} for i, label in enumerate(labels)]
    output = cli(
        "run",
        write_config(
            {"model": model("ledger"), "points": points, "stop": {"max_samples": 2000}},
            plots={"enabled": True},
        ),
    ).stdout
    assert all(label in output for label in labels)
    assert not list(Path().rglob("pwned"))
    with Path("results/summary.csv").open() as file:
        assert list(dict.fromkeys(row["label"] for row in csv.DictReader(file))) == [
            labels[0],
            "'" + labels[1],
            *labels[2:],
        ]
    page = Path("results/report.html").read_text()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_the_report_is_self_contained_and_has_every_kind_of_plot():
    results = run(
        {
            "model": model("ledger"),
            "sweep": {"lambda": [1, 2]},
            "stop": {"rtol": 1e-9, "max_samples": 9000},
        }
    )
    write_report(Path("results"), Plots())
    page = Path("results/report.html").read_text()
    names = {
        "u",
        "centred",
        "low",
        "pair",
        "ratio",
        *(f"convergence-{name}" for name in ("centred", "low", "pair")),  # the slowest three
        "histogram-u",
        "histogram-centred",
        "tally-grid",
    }
    assert set(re.findall(r'<img alt="([^"]*)" src="data:image/png', page)) == names
    assert not re.search(r'(src|href)="(?!data:)', page)
    for text in (results.digest, "cap reached</b>: <code>", "centre.hpp", "Quantiles"):
        assert text in page


@pytest.mark.slow
def test_plots_are_redrawn_only_when_something_changed_and_snakemake_reports_them():
    config = {
        "model": "pi",
        "sweep": {"radius": [0.5, 1]},
        "stop": {"max_samples": 999},
        "plots": {"enabled": True},
    }

    def times(**changes):
        cli("run", write_config(config, **changes))
        return [
            Path("results", name).stat().st_mtime_ns for name in ("summary.parquet", "plots/pi.png")
        ]

    first = times()
    assert times(execution={"event_buffer": 5}) == first
    tables, plots = times(plots={"yscale": "log"})
    assert (tables == first[0], plots == first[1]) == (True, False)
    call(*SNAKEMAKE, "--configfile", "config.yaml", "--report", "snakemake.html")
    assert "pi.png" in Path("snakemake.html").read_text()
