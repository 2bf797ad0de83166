"""Results.plot"""

import sys

import matplotlib as mpl
import pytest
from matplotlib import pyplot

import settled
from support.commands import call
from support.files import write_model
from support.sweeps import run

DECLARATION = {
    "params": {name: {"type": "float64", "default": 1} for name in "abc"},
    "outputs": {"height": "float64", "pair": {"type": "float64", "shape": [2]}},
    "derived": {"twice": "2 * height", "never": "log(-height)"},
}
CODE = "void sample(const Params& p, Sample& s) { s.out.height = p.a + p.b + p.c; }"


@pytest.fixture
def config():
    mpl.use("agg")
    yield {
        "model": write_model(DECLARATION, CODE),
        "sweep": {"a": [1, 2, 3], "b": [1, 2]},
        "stop": {"max_samples": 10},
    }
    pyplot.close("all")


def test_a_plot_is_a_figure_of_pyplots(config):
    results = run(config)
    axes = results.plot("twice")
    assert axes.figure is pyplot.gcf()
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("a", "twice")
    assert axes.lines[0].get_ydata().tolist() == [6, 8, 10]
    assert results.plot("pair").get_xlabel() == "index"


def test_given_axes_get_the_title_and_the_legend(config):
    figure, (other, axes) = pyplot.subplots(1, 2)
    assert run(config).plot("height", ax=axes) is axes
    assert axes.get_title().startswith("height")
    assert axes.get_ylabel() == "height"
    texts = [text.get_text() for text in axes.get_legend().get_texts()]
    assert texts == ["b = 1", "b = 2", "has a warning"]  # the output is constant
    assert not any([other.lines, figure.legends, figure.get_suptitle()])
    assert len(pyplot.get_fignums()) == 1


def test_facets_are_an_array_of_axes(config):
    results = run(config, sweep={"c": [1, 2]})
    assert [axes.get_title() for axes in results.plot("height")] == ["c = 1", "c = 2"]
    with pytest.raises(settled.SettledError, match="2 facets, which one `ax` cannot hold"):
        results.plot("height", ax=pyplot.subplots()[1])


@pytest.mark.parametrize(
    ("name", "message"), [("hieght", "Did you mean `height`"), ("never", "no finite value")]
)
def test_what_cannot_be_drawn_leaves_no_figure(config, name, message):
    with pytest.raises(settled.SettledError, match=message):
        run(config).plot(name)
    assert not pyplot.get_fignums()


@pytest.mark.slow
def test_it_follows_the_latest_plots_section(config):
    settled.run(config, plots={"enabled": False})
    results = settled.run(config, plots={"enabled": False, "x": "b", "kind": "heatmap"})
    axes = results.plot("height", ax=pyplot.subplots()[1])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("b", "a")


def test_matplotlib_is_not_loaded_until_then():
    call(
        sys.executable,
        "-c",
        "import sys, settled.running.call; sys.exit('matplotlib' in sys.modules)",
    )
