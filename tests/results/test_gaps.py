"""Tables, stored work and the report of a function whose samples lack values or fail."""

from pathlib import Path

import numpy as np
import pytest

import settled
from settled import notes
from settled.errors import Interrupted
from settled.results.report.page import write_report
from settled.results.text.table import summary_table
from settled.spec.config.plots import Plots
from settled.studies.resolved import resolve
from support.sweeps import assert_same_tables, drawn, fresh, row, run, simulate

CODE = """
import settled

@settled.model(tallies={"seen": {"shape": [1]}})
def trial(rng, period: int = 0, missing: float = 1.0):
    i, x = rng.index, rng.normal()
    rng.tally.seen.add(0, 1.0)
    if period and i % period == 0:
        raise ValueError(f"<b>no root</b> near {x}")
    return {
        "x": 5 + x,
        "odd": 1e9 + i if i % 2 else None,
        "never": None if period else 2 + x,
        "same": 0.25,
    }
"""
CONFIG = {
    "model": "model.py:trial",
    "engine": "python",
    "on_error": "skip",
    "sweep": {"period": [0, 5, 1]},
    "seeds": 2,
    "outputs": {
        "odd": {"histogram": {"min": 1e9, "max": 1e9 + 2048, "bins": 4, "quantiles": [0.5]}},
        "never": {"histogram": {"min": 0, "max": 4, "bins": 4}},
    },
    "derived": {"middle": "quantile(odd, 0.25)", "gap": "x - never", "top": "quantile(never, 0.5)"},
    "stop": {"rtol": 0.04},
}


@pytest.fixture(autouse=True)
def model_file():
    Path("model.py").write_text(CODE)


def test_rows_are_of_the_samples_that_have_a_value():
    results = run(CONFIG, threads=1, stop={"min_samples": 1024, "max_samples": 1024})
    kept = np.array([i for i in range(1024) if i % 2 and i % 5] * 2)
    odd = row(results, "odd", period=5)
    assert (odd["samples"], odd["missing"], odd["status"]) == (2048, 2048 - len(kept), "converged")
    assert (odd["mean"], odd["std"]) == pytest.approx((1e9 + kept.mean(), kept.std(ddof=1)), 1e-14)
    assert odd["warnings"].startswith("skipped: 410 of 2,048 samples failed, and the mean is of")
    assert results.histogram("odd", period=5)["mean"].sum() == pytest.approx(1)
    middle = row(results, "middle", period=5)
    assert middle["mean"] == 1e9 + np.quantile(kept, 0.25, method="inverted_cdf")
    assert middle["missing"] == odd["missing"]
    assert results.tally("seen", period=5).tolist() == [1]
    assert results.chunks.query("period == 5 and output == 'x'")["missing"].tolist() == [205, 205]

    statuses = results.summary.set_index(["period", "output"])["status"]
    assert {*statuses[1], *statuses[5][["never", "gap", "top"]]} == {"no_values"}
    assert statuses[0][["x", "never", "same"]].tolist() == ["converged", "converged", "constant"]
    assert "no sample has a value" in row(results, "never", period=5)["warnings"]
    assert row(results, "x", period=1)["warnings"].startswith("skipped: 2,048 of 2,048")

    counted = results.failures[["period", "seed", "count", "sample"]].to_numpy().tolist()
    assert counted == [[5, 0, 205, 0], [5, 1, 205, 0], [1, 0, 1024, 0], [1, 1, 1024, 0]]
    assert results.failures["message"].str.startswith("ValueError: <b>no root</b> near").all()
    assert results.summary["param_missing"].eq(1).all()
    assert (
        "missing" in summary_table(results.arrow("summary"), results.manifest, 9, brief=True).header
    )
    write_report(results.folder, Plots(enabled=False))
    page = (results.folder / "report.html").read_text()
    assert page.count("<td>ValueError: &lt;b&gt;no root&lt;/b&gt; near") == 4


@pytest.mark.slow
def test_every_plot_is_drawn():
    results = run(CONFIG, threads=1, stop={"min_samples": 64, "rtol": 0.05})
    assert write_report(results.folder, Plots())


@pytest.mark.slow
def test_another_rule_gives_the_tables_of_a_fresh_run():
    config = CONFIG | {"stop": {"min_samples": 64, "outputs": ["x", "never", "top"]}}
    config["seeds"], loose = 1, {"rtol": 0.15}
    run(config, threads=1, stop={"rtol": 0.05, "max_samples": 150})
    # The stored rungs lack the readings of this level, and all lie below its least count.
    other_level = {"derived": {"top": "quantile(never, 0.6)"}, "stop": loose | {"min_samples": 200}}
    for changes in (other_level, {"stop": {"rtol": 0.05}}, {"stop": loose}):
        assert_same_tables(run(config, threads=1, **changes), fresh(config, threads=1, **changes))
    merged = run(config, threads=1, stop=loose, seeds=[7], merge="results", outdir="other")
    assert merged.digest == fresh(config, threads=1, stop=loose, seeds=[0, 7]).digest


@pytest.mark.slow
def test_work_with_skipped_samples_does_not_serve_a_run_that_would_fail():
    config = CONFIG | {"seeds": 1, "stop": {"max_samples": 100}}
    first = run(config, threads=1, on_error="fail", sweep={"period": [0]})
    both = run(config, threads=1, sweep={"period": [0, 5]})
    assert drawn(both) == 200
    assert both.runs["started"][0] == first.runs["started"][0]
    with pytest.raises(settled.SettledError, match="no root"):
        run(config, threads=1, on_error="fail", sweep={"period": [0, 5]})
    names = (resolve(config | {"on_error": each}).jobs()[0].name for each in ("fail", "skip"))
    assert len(set(names)) == 2  # or the receipt of one would pass for the other's


@pytest.mark.slow
def test_a_point_that_always_fails_ends_without_a_goal():
    config = CONFIG | {"seeds": 1, "sweep": {"period": [0, 1]}, "stop": {"max_samples": 3000}}
    assert row(run(config, threads=1), "x", period=1)["samples"] == 1024
    later = run(config, threads=1, stop={"min_samples": 2048})
    assert row(later, "x", period=1)[["samples", "status"]].tolist() == [2048, "no_values"]


@pytest.mark.slow
def test_a_variant_has_its_own_failures():
    config = CONFIG | {"sweep": {"period": [0]}, "variants": {"bad": {"period": 4}}, "seeds": 1}
    results = run(config, threads=1, derived={"change": "bad.x - x"}, stop={"max_samples": 100})
    assert results.failures[["variant", "count"]].to_numpy().tolist() == [["bad", 25]]
    assert (row(results, "x")["missing"], row(results, "x")["warnings"]) == (0, "")
    assert "25 of 100 samples failed in the variant `bad`" in row(results, "change")["warnings"]


@pytest.mark.slow
def test_a_search_in_parts_gives_the_tables_of_a_whole_one():
    config = {key: own for key, own in CONFIG.items() if key not in ("seeds", "stop")}
    config |= {"derived": {"gap": "odd - x"}, "range": {"start": 3, "stop": 900}}
    assert_same_tables(run(config, threads=1, execution={"parts": 3}), fresh(config, threads=1))


RARE = """
def rare(rng, level: float = 0.0, first: int = 1):
    x = rng.normal()
    return {"x": level + x if x > 0 else None, "rare": x if rng.index == first else None}
"""


@pytest.mark.slow
def test_a_rare_value_is_named_early_and_at_the_cap():
    Path("model.py").write_text(RARE)
    config, heard = {"model": "model.py:rare", "engine": "python", "stop": {"atol": 0.1}}, []
    with notes.listening(lambda _, text: heard.append(text)), pytest.raises(Interrupted):
        simulate(config, threads=1, interrupted=lambda: bool(heard))
    assert heard[0].startswith("`rare` has a value in only 1 of")
    results = run(config, threads=1, stop={"max_samples": 4096})
    assert row(results, "rare")["status"] == "max_samples"
    assert "`rare` has too few values" in row(results, "rare")["warnings"]
    results = run(config, threads=1, stop={"atol": 0.1, "outputs": ["x"]})
    assert results.summary["status"].tolist() == ["converged", "unwatched"]


@pytest.mark.slow
def test_a_higher_least_count_finds_a_late_value():
    Path("model.py").write_text(RARE)
    config = {"model": "model.py:rare", "engine": "python", "sweep": {"first": [1, 100]}}
    config["stop"] = {"atol": 0.1, "outputs": ["rare"], "min_samples": 64, "max_samples": 256}
    found = row(run(config, threads=1), "rare", first=100)
    assert (found["samples"], found["status"]) == (64, "no_values")
    assert "raise `stop.min_samples`" in found["warnings"]
    assert (
        row(run(config, threads=1, stop={"min_samples": 128}), "rare", first=100)["missing"] == 255
    )


@pytest.mark.slow
def test_solve_goes_by_the_samples_that_have_a_value():
    Path("model.py").write_text(RARE)
    solve = {"for": "level", "output": "x", "equals": 2, "between": [0, 4], "tolerance": 0.2}
    config = {"model": "model.py:rare", "engine": "python", "solve": solve}
    found = run(config, threads=1).solutions.iloc[0]
    assert found["status"] == "solved"
    assert found["ci_low"] < 2 - np.sqrt(2 / np.pi) < found["ci_high"]
