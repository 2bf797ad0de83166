"""The docs' examples are run as they are printed."""

import math
import os
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import settled
from settled.frontends.python.binding import Keys
from settled.results.report.page import write_report
from settled.results.tables.schemas import RESERVED
from settled.spec.config.overrides import read_config
from settled.spec.config.plots import Plots
from settled.spec.config.schema import Config, Execution, Stop
from settled.spec.model import built_in_names
from support import ROOT
from support.commands import SETTLED, call, cli, snakemake
from support.sweeps import covers, drawn, row, run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("crosschecked")]

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def write_if_named(code):
    """A block whose first line is a comment with a path is that file."""
    if named := re.match(r"(?:#|//) (\S+\.\w+|Snakefile)\n", code):
        Path(named[1]).parent.mkdir(exist_ok=True)
        Path(named[1]).write_text(code)
    return named


def write_files(page):
    assert [code for _, code in blocks(page) if write_if_named(code)]


def run_scripts(page):
    """The page's Python blocks that are not files, as one script."""
    scripts = [code for kind, code in blocks(page) if not write_if_named(code) and kind == "python"]
    Path("script.py").write_text("\n".join(scripts))
    return call(sys.executable, "script.py", env={"MPLBACKEND": "agg"})


def test_the_tutorial():
    for language, code in blocks("docs/tutorial.md"):
        if write_if_named(code):
            continue
        if language == "python":
            assert "ci_high" in call(sys.executable, "-c", code).stdout
        else:
            for line in code.splitlines():
                if line.startswith("cd "):
                    os.chdir(line[3:])
                else:
                    call("bash", "-c", line.replace("settled", " ".join(SETTLED), 1))
    found = row(settled.load(), "shared", people=23, days=365)
    assert found["mean"] == pytest.approx(1 - math.perm(365, 23) / 365**23, abs=0.004)
    assert Path("results/plots/shared.png").exists()


def test_the_readmes_model_and_config():
    run_scripts("README.md")
    results = settled.load()
    cli("run", "walk.yaml")
    again = settled.load()
    assert (again.digest, drawn(again)) == (results.digest, drawn(results))
    found = row(results, "reached", barrier=1, steps=1)
    assert found["mean"] == pytest.approx(0.158655, abs=4 * found["stderr"])


@pytest.mark.parametrize("page", ["reference/python-models", "reference/tables"])
def test_the_scripts(page):
    run_scripts(f"docs/{page}.md")
    assert set(settled.load().summary["status"]) == {"converged"}


def test_the_sobol_page():
    run_scripts("docs/how-to/use-fewer-samples.md")
    for folder, name in (("results", "payoff"), ("controlled", "payoff.controlled")):
        found = row(settled.load(folder), name, strike=100)
        assert found["mean"] == pytest.approx(10.4505836, abs=4 * found["stderr"])


def test_the_chains_page():
    run_scripts("docs/how-to/run-a-markov-chain.md")
    assert _agrees(settled.load(), "energy", [0.25, 1])
    in_cpp = run({"model": "relaxing", "stop": {"rtol": 0.02}, "outdir": "relaxed"})
    assert _agrees(in_cpp, "square", 1 / (1 - 0.9**2))


def _rows(results, output):
    return results.summary[results.summary["output"] == output]


def _agrees(results, output, truths):
    rows = _rows(results, output)
    return bool((abs(rows["mean"] - truths) < 4 * rows["stderr"]).all())


def _median_gains(results):
    """In the limit of a normal law the mean wins, and with three degrees of freedom it loses."""
    gain = _rows(results, "gain")
    return gain["ci_low"].iloc[0] > 0 > gain["ci_high"].iloc[-1]


def _follows_theory(results):
    seen = _rows(results, "error").query("status == 'enough_hits'")
    truth = stats.norm.sf(np.sqrt(2 * 10 ** (seen["ebn0_db"] / 10)))
    return len(seen) == 6 and (abs(seen["mean"] - truth) < 4 * seen["stderr"]).all()


RECIPES = [
    lambda r: _agrees(r, "delta", 0.6367447) and _agrees(r, "gamma", 0.0187597),
    _median_gains,
    lambda r: _agrees(r, "chance", stats.norm.sf([2, 4, 6])),
    lambda r: _agrees(r, "var", 21.982184) and _agrees(r, "es", 30.169074),
    lambda r: r.solutions["value"].tolist() == [64, 26],
    _follows_theory,
    lambda r: r.summary["mean"].corr(r.summary["spot"]) > 0.7,
]


@pytest.mark.parametrize("number", range(len(RECIPES)))
def test_the_recipes(number):
    scripts = [code for _, code in blocks("docs/how-to/recipes.md")]
    assert len(scripts) == len(RECIPES)
    Path("script.py").write_text(scripts[number])
    call(sys.executable, "script.py", env={"MPLBACKEND": "agg"})
    assert RECIPES[number](settled.load())


def test_the_fault_that_the_manual_shows():
    write_files("docs/reference/python-models.md")
    (message,) = (
        code for language, code in blocks("docs/reference/python-models.md") if language == "text"
    )
    with pytest.raises(settled.SettledError, match=re.escape(message.strip())):
        run({"model": "ratio.py", "params": {"mean": 9}, "stop": {"max_samples": 1e5}})
    with pytest.raises(ZeroDivisionError):
        settled.replay(
            "ratio.py", params={"mean": 9}, sample=re.search(r"sample (\d+)", message)[1]
        )


@pytest.mark.parametrize(
    ("name", "params", "output", "truth"),
    [
        ("ruin", {"win": 0.5}, "rounds", 100),
        ("circle", {}, "pi", math.pi),
        ("maximum", {"correlation": 0.5}, "value", math.sqrt(0.5 / math.pi)),
        ("largest_gap", {}, "gap", sum(1 / k for k in range(1, 201)) / 201),
    ],
)
def test_the_example_models_in_python(name, params, output, truth):
    write_files("docs/reference/python-models.md")
    stop = {"max_samples": 1000, "confidence": 0.999}
    assert covers(row(run({"model": f"{name}.py", "params": params, "stop": stop}), output), truth)


def test_the_manual_names_every_key_of_the_decorator():
    text = (ROOT / "docs/reference/python-models.md").read_text()
    assert not [key for key in Keys.model_fields.keys() - {"form"} if f"`{key}`" not in text]


@pytest.mark.parametrize(
    ("page", "name", "output", "truth"),
    [
        ("reference/cpp-models", "circle", "pi", math.pi),
        ("reference/cpp-forms", "ruin", "rounds", 100),
        ("reference/cpp-forms", "largest_gap", "gap", sum(1 / k for k in range(1, 201)) / 201),
        ("reference/cpp-forms", "running_maximum", "last", 100 / 101),
    ],
)
def test_the_example_models(page, name, output, truth):
    write_files(f"docs/{page}.md")
    assert covers(
        row(run({"model": name, "stop": {"max_samples": 1000, "confidence": 0.999}}), output), truth
    )


def test_the_example_workflow():
    write_files("docs/how-to/use-in-a-snakefile.md")
    (addition,) = (
        code for _, code in blocks("docs/how-to/use-in-a-snakefile.md") if "rule design" in code
    )
    Path("Snakefile").write_text(Path("Snakefile").read_text() + addition)
    snakemake("all", "designed/summary.csv")
    assert set(settled.load("designed").summary["radius"]) == {0.5, 0.75, 1}
    assert '"pi",,3.14' in Path("largest.txt").read_text()


@pytest.mark.parametrize("name", built_in_names())
def test_each_built_in_model_has_a_study_that_runs(name):
    results = run(read_config([ROOT / f"config/examples/{name}.yaml"]))
    write_report(results.folder, Plots())
    assert results.manifest["model"]["name"] == name
    assert set(results.summary["status"]) & {"converged", "exhausted"}
    assert list(Path("results/plots").iterdir())


def test_the_reference_names_every_key_and_reserved_column():
    text = (ROOT / "config/README.md").read_text()
    assert not [
        key
        for section in (Config, Stop, Execution, Plots)
        for key in section.model_fields
        if f"`{key}`" not in text
    ]
    listed = re.search(
        r"`(argmax argmin .*?)`", (ROOT / "docs/reference/tables.md").read_text(), re.DOTALL
    )
    assert set(listed[1].split()) == RESERVED


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
