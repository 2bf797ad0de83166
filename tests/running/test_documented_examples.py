"""The docs' examples are run as they are printed."""

import math
import os
import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

import settled
from settled.frontends.cpp.front_end import built_in_names
from settled.results.report.page import write_report
from settled.spec.config.overrides import read_config
from settled.spec.config.plots import Plots
from support import ROOT
from support.commands import SETTLED, call, cli, snakemake
from support.pages import USER_PAGES, blocks_of, scripts_of
from support.sweeps import covers, drawn, row, run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("crosschecked", "automatic")]

TUTORIAL = "docs/tutorial.md"
DEBUGGING = "docs/how-to/debug-a-model.md"
COMPILING = "docs/how-to/make-a-function-compile.md"
FAILING = "docs/how-to/handle-failed-samples.md"
SEARCHING = "docs/how-to/search-and-record-events.md"
SNAKEFILE = "docs/how-to/use-in-a-snakefile.md"


def write_file(block):
    Path(block.file).parent.mkdir(exist_ok=True)
    Path(block.file).write_text(block.code)


def write_files(page):
    for block in blocks_of(page):
        if block.file:
            write_file(block)


@pytest.fixture
def run_script(monkeypatch, tmp_path):
    """In this process, which spares each script its imports and its workers' start."""
    monkeypatch.syspath_prepend(tmp_path)
    plt.switch_backend("agg")

    def run_it(code):
        (script := tmp_path / "script.py").write_text(code)
        return runpy.run_path(str(script), run_name="__main__")

    yield run_it
    plt.close("all")
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


def test_the_tutorial(run_script, capsys):
    runs = []
    for block in blocks_of(TUTORIAL):
        if block.file:
            write_file(block)
        elif block.language == "python":
            run_script(block.code)
        else:
            for line in block.code.splitlines():
                if line.startswith("cd "):
                    os.chdir(line[3:])
                else:
                    call("bash", "-c", line.replace("settled", " ".join(SETTLED), 1))
                if line.startswith("settled run"):
                    runs.append(settled.load())
    assert "ci_high" in capsys.readouterr().out
    assert list(map(_engine, runs)) == ["python", "compiled"]
    for results, slack in zip(runs, (0.04, 0.004), strict=True):
        found = row(results, "shared", people=23, days=365)
        assert found["mean"] == pytest.approx(1 - math.perm(365, 23) / 365**23, abs=slack)
    assert Path("results/plots/shared.png").exists()


def test_the_readmes_model_and_config():
    write_files("README.md")
    Path("script.py").write_text("\n".join(scripts_of("README.md")))
    call(sys.executable, "script.py", env={"MPLBACKEND": "agg"})
    results = settled.load()
    cli("run", "power.yaml")
    again = settled.load()
    assert (again.digest, drawn(again)) == (results.digest, drawn(results))
    a, b = np.random.default_rng(1).normal([[[0]], [[0.5]]], size=(2, 20_000, 40))
    plain = np.mean(stats.brunnermunzel(a, b, axis=1).pvalue < 0.05)
    found = row(results, "significant", n=40)
    assert found["mean"] == pytest.approx(plain, abs=4 * found["stderr"])
    assert _engine(results) == "python"


def test_the_readmes_model_compiles_with_a_t_test():
    (model,) = (each.code for each in blocks_of("README.md") if each.file == "power.py")
    Path("power.py").write_text(model.replace("brunnermunzel", "ttest_ind"))
    results = run({"model": "power.py", "params": {"n": 20}, "stop": {"atol": 0.03}})
    limit, law = stats.t.isf(0.025, 38), stats.nct(38, 0.5 * math.sqrt(10))
    assert _agrees(results, "significant", law.sf(limit) + law.cdf(-limit))
    assert _engine(results) == "compiled"


def _engine(results):
    return results.manifest["engine"]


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


def _converged(results):
    return set(results.summary["status"]) == {"converged"}


def _prices_the_call(results):
    rows = [
        row(results, "payoff", strike=100),
        row(settled.load("controlled"), "payoff.controlled", strike=100),
    ]
    return all(abs(found["mean"] - 10.4505836) <= 4 * found["stderr"] for found in rows)


def _draws_two_curves(results):
    return [bool(axes.lines) for axes in plt.gcf().axes] == [True, True]


# For a page, a check of each of its scripts, which stand alone.
SEPARATE_SCRIPTS = {
    "docs/how-to/compare-two-settings.md": [
        _median_gains,
        lambda r: _agrees(r, "delta", 0.6367447) and _agrees(r, "gamma", 0.0187597),
    ],
    "docs/how-to/estimate-a-rare-event.md": [
        _follows_theory,
        lambda r: _agrees(r, "chance", stats.norm.sf([2, 4, 6])),
    ],
}
# For a page, a check of all its scripts, run as one.
JOINED_SCRIPTS = {
    "docs/how-to/estimate-a-quantile.md": (
        lambda r: _agrees(r, "var", 21.982184) and _agrees(r, "es", 30.169074)
    ),
    "docs/how-to/plot-results.md": _draws_two_curves,
    "docs/how-to/run-a-markov-chain.md": lambda r: _agrees(r, "energy", [0.25, 1]),
    "docs/how-to/run-a-table-of-points.md": (
        lambda r: r.summary["mean"].corr(r.summary["spot"]) > 0.7
    ),
    "docs/how-to/solve-for-a-parameter.md": lambda r: r.solutions["value"].tolist() == [64, 26],
    "docs/how-to/use-fewer-samples.md": _prices_the_call,
    "docs/reference/python-api.md": _converged,
    "docs/reference/python-models.md": _converged,
}


def test_every_page_with_a_script_is_run():
    own_tests = {"README.md", TUTORIAL, DEBUGGING, COMPILING, FAILING, SEARCHING, SNAKEFILE}
    assert set(filter(scripts_of, USER_PAGES)) == {*own_tests, *SEPARATE_SCRIPTS, *JOINED_SCRIPTS}


@pytest.mark.parametrize("page", SEPARATE_SCRIPTS)
def test_the_scripts_that_stand_alone(page, run_script):
    for script, check in zip(scripts_of(page), SEPARATE_SCRIPTS[page], strict=True):
        run_script(script)
        assert check(settled.load())
        assert _engine(settled.load()) == "compiled"


@pytest.mark.parametrize("page", JOINED_SCRIPTS)
def test_the_scripts_of_a_page(page, run_script):
    write_files(page)
    run_script("\n".join(scripts_of(page)))
    assert JOINED_SCRIPTS[page](settled.load())
    assert _engine(settled.load()) == "compiled"


def test_the_search(run_script):
    write_files(SEARCHING)
    (script,) = scripts_of(SEARCHING)
    found = run_script(script)["found"]
    assert (set(found.summary["status"]), _engine(found)) == ({"exhausted"}, "compiled")


def test_the_note_that_the_manual_shows_and_its_change(run_script, capsys):
    write_files(COMPILING)
    slow = run({"model": "survivors.py", "stop": {"atol": 0.05}})
    (note,) = (block.code for block in blocks_of(COMPILING) if block.language == "text")
    assert note in capsys.readouterr().err
    (script,) = scripts_of(COMPILING)
    fast = run_script(script)["results"]
    truth = sum(1 / n for n in range(1, 11))
    assert _agrees(slow, "value", truth)
    assert _agrees(fast, "value", truth)


def test_the_samples_that_fail_or_have_no_value(run_script):
    lacking, skipping, partial = (run_script(each)["results"] for each in scripts_of(FAILING))
    wait = row(lacking, "wait")
    assert _agrees(lacking, "wait", np.average([1, 2, 3], weights=[36, 30, 25]))
    assert wait["missing"] / wait["samples"] == pytest.approx((5 / 6) ** 3, abs=0.03)

    assert list(skipping.failures["count"]) == list(skipping.summary["missing"])
    assert skipping.failures["message"].str.contains("different signs").all()
    assert skipping.summary["warnings"].str.contains("skipped").all()

    assert list(partial.summary["n"]) == [5]
    assert "n=1" in partial.gaps
    assert _agrees(partial, "value", 1)


def test_the_fault_that_the_manual_shows(run_script):
    write_files(DEBUGGING)
    (script,) = scripts_of(DEBUGGING)
    run_script(script)
    (message,) = (block.code for block in blocks_of(DEBUGGING) if block.language == "text")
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
    results = run({"model": f"{name}.py", "params": params, "stop": stop})
    assert covers(row(results, output), truth)
    assert _engine(results) == "compiled"


@pytest.mark.parametrize(
    ("page", "name", "output", "truth"),
    [
        ("reference/cpp-models", "circle", "pi", math.pi),
        ("reference/cpp-forms", "ruin", "rounds", 100),
        ("reference/cpp-forms", "largest_gap", "gap", sum(1 / k for k in range(1, 201)) / 201),
        ("reference/cpp-forms", "running_maximum", "last", 100 / 101),
    ],
)
def test_the_example_models_in_cpp(page, name, output, truth):
    write_files(f"docs/{page}.md")
    assert covers(
        row(run({"model": name, "stop": {"max_samples": 1000, "confidence": 0.999}}), output), truth
    )


def test_the_example_chain_in_cpp():
    write_files("docs/reference/cpp-forms.md")
    assert _agrees(run({"model": "relaxing", "stop": {"rtol": 0.02}}), "square", 1 / (1 - 0.9**2))


def test_the_example_workflow():
    write_files(SNAKEFILE)
    (addition,) = scripts_of(SNAKEFILE)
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
