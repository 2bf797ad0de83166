"""Sweeps on Sobol points: their intervals, their reuse, and what is said of them."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from settled import SettledError
from settled.engines.native.launching.simulation import Simulation
from settled.errors import Interrupted
from settled.results.report.page import write_report
from settled.studies.resolved import resolve
from support.commands import cli
from support.files import model, write_config, write_model
from support.sweeps import assert_same_tables, covers, drawn, fresh, row, run, simulate

EVEN = {"model": model("even"), "sampler": "sobol"}


def test_the_interval_comes_from_the_replicates_means():
    code = """void sample(const Params&, Sample& s) {
        s.out.a = s.uniform<double>();
        s.out.b = s.out.a * s.uniform<double>();
        s.emit({s.out.a, s.out.b});
    }"""
    fields = {"a": "float64", "b": "float64"}
    outputs = {name: {"type": "float64", "range": [0, 1]} for name in fields}
    folder = write_model({"outputs": outputs, "event": fields, "derived": {"d": "a - b"}}, code)
    results = run({"model": folder, "sampler": "sobol", "seeds": 2, "stop": {"max_samples": 4096}})
    events = results.events()
    means = events.assign(d=events["a"] - events["b"]).groupby(["seed", events["sample"] % 32])
    variances = means[["a", "b", "d"]].mean().groupby("seed").var().sum() / 32 / 4
    for name, variance in variances.items():
        assert row(results, name)["stderr"] == pytest.approx(math.sqrt(variance), rel=1e-6)
    found, t = row(results, "b"), stats.t.ppf(0.975, 31)
    guard = t * t / (2 * 8192)
    half_width = guard + math.sqrt(guard**2 + t * t * variances["b"])
    assert found["ci_high"] - found["mean"] == pytest.approx(half_width, rel=1e-4)
    as_precise = (1.959964 * found["std"] / half_width) ** 2
    assert found["effective_samples"] == pytest.approx(as_precise, rel=1e-3)


@pytest.mark.slow
def test_every_kind_of_result_is_right():
    asked = {"up": {"scale": 2}}, {"gap": "up.z - 2 * z", "top": "quantile(z, 0.9)"}
    results = run(EVEN, seeds=4, variants=asked[0], derived=asked[1], stop={"max_samples": 2**15})
    truths = {"u": 0.5, "inside": 0.5, "z": 0, "count": 53, "gamma": 2.5, "end": 0.6}
    truths |= {"ratio": 0.5 / 53, "gap": 0, "top": stats.norm.ppf(0.9), "up.z": 0}
    for name, truth in truths.items():
        found = row(results, name)
        assert abs(found["mean"] - truth) <= 2 * (found["ci_high"] - found["mean"]), name
    saving = {n: row(results, n)["effective_samples"] / 2**17 for n in ("u", "z", "gamma")}
    assert min(saving["u"], saving["z"]) > 1000
    assert saving["gamma"] < 2
    assert row(results, "top")["warnings"].startswith("conservative")
    for table in (results.histograms, results.quantiles):
        assert table["warnings"].str.startswith("conservative").all()
    assert (abs(results.tally("square") - 1 / 12) < 6 * results.tally("square", "stderr")).all()
    assert len(results.events()) == pytest.approx(2**17 * 1e-3, abs=20)


@pytest.mark.parametrize("name", ["z", "inside", "ratio", "end"])
def test_it_stops_at_the_first_rung_that_the_hosts_interval_allows(name, backend):
    config = EVEN | {"stop": {"outputs": [name], "min_samples": 256}}
    widths = run(config, backend, stop={"atol": 1e-12, "max_samples": 2**13}).convergence
    widths = widths[widths["output"] == name].set_index("samples")
    half_width = widths["ci_high"][4096] - widths["mean"][4096]
    for factor, samples in ((1 + 1e-6, 4096), (1 - 1e-6, 8192)):
        results = fresh(config, backend, stop={"atol": float(half_width * factor)})
        assert row(results, name)["samples"] == samples


def test_a_tighter_tolerance_goes_on_with_the_same_points():
    config = EVEN | {"stop": {"outputs": ["inside"], "atol": 1e-3, "min_samples": 1024}}
    first, tighter = run(config), run(config, stop={"atol": 1e-4})
    assert drawn(first) < drawn(tighter) == row(tighter, "u")["samples"]
    assert tighter.digest == fresh(config, stop={"atol": 1e-4}).digest
    assert run(config, stop={"atol": 3e-4}).digest == fresh(config, stop={"atol": 3e-4}).digest


def test_events_that_overflow_are_drawn_again_on_the_same_points():
    config = EVEN | {"stop": {"max_samples": 2**15}}
    assert fresh(config, execution={"event_buffer": 2}).digest == fresh(config).digest


def test_the_cap_comes_down_to_a_power_of_two():
    results = run(EVEN, stop={"atol": 10, "min_samples": 5000, "max_samples": 5000})
    assert (row(results, "u")["samples"], row(results, "u")["status"]) == (4096, "converged")
    assert resolve(EVEN | {"stop": {"rtol": 0.1, "max_samples": "unlimited"}}).stop.end == 2**37


@pytest.mark.parametrize("excess", [1.01, 3])
def test_the_cap_that_a_warning_asks_for_is_enough(excess):
    config = EVEN | {"stop": {"outputs": ["u"], "atol": 1e-9, "max_samples": 2**16}}
    first = row(run(config), "u")
    stop = {"atol": float(first["ci_high"] - first["mean"]) / excess}
    warnings = row(run(config, stop=stop), "u")["warnings"]
    cap = float(warnings.partition("`u` needs a `max_samples` of at most about ")[2])
    assert row(run(config, stop=stop | {"max_samples": cap}), "u")["status"] == "converged"


def test_a_checkpoint_at_a_new_cap_below_min_samples_gets_its_interval(monkeypatch):
    config = {"model": "pi", "sampler": "sobol", "stop": {"max_samples": 2**20}}
    request, launches = Simulation.request, []

    def pausing(simulation, *given):
        simulation._pause = 4096
        launches.append(simulation)
        return request(simulation, *given)

    with monkeypatch.context() as patch, pytest.raises(Interrupted):  # noqa: PT012
        patch.setattr(Simulation, "request", pausing)
        simulate(config, interrupted=lambda: bool(launches))
    capped = {"max_samples": 4096}
    assert_same_tables(run(config, stop=capped), fresh(config, stop=capped))


def test_solve_finds_a_crossing():
    solve = {"for": "ebn0_db", "between": [0, 14], "output": "error", "equals": 1e-3}
    results = run({"model": "bit_errors", "sampler": "sobol", "solve": solve | {"tolerance": 0.01}})
    assert covers(results.solutions.iloc[0], 6.789523)


def test_an_interval_within_the_rounding_of_float32_is_flagged():
    code = (
        "void sample(const Params&, Sample& s) { s.out.x = 100 + s.uniform(); s.out.y = s.out.x; }"
    )
    folder = write_model({"outputs": {"x": "float32", "y": "float64"}}, code)
    said = [
        run({"model": folder, "sampler": "sobol", "stop": {"max_samples": n}}).summary["warnings"]
        for n in (2**10, 2**18)
    ]
    assert [list(each.str.startswith("rounding")) for each in said] == [
        [False, False],
        [True, False],
    ]


def test_the_report_says_what_was_saved():
    results = run({"model": "pi", "sampler": "sobol", "stop": {"max_samples": 2**16}})
    write_report(results.folder, resolve({"model": "pi", "plots": {"enabled": False}}).config.plots)
    saving = np.format_float_positional(
        results.summary["effective_samples"][0] / 2**16, 2, fractional=False, trim="-"
    )
    assert f"<td>{saving}x</td>" in Path("results/report.html").read_text()
    assert 10 < float(saving) < 100


@pytest.mark.slow
@pytest.mark.parametrize(("draw", "helps"), [("s.uniform()", True), ("s.gamma(2.0f)", False)])
def test_check_says_when_they_would_help(draw, helps):
    code = f"void sample(const Params&, Sample& s) {{ s.out.x = {draw}; }}"
    config = {"model": write_model({"outputs": {"x": "float32"}}, code), "stop": {"rtol": 1e-4}}
    assert ("`sampler: sobol` would help" in cli("check", write_config(config)).stderr) == helps


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model": "ising"}, "one thread draws, and this model is a team"),
        ({"model": "ising_chain"}, "this model is a chain"),
        ({"model": "pseudoprimes", "range": {"stop": 100}}, "neither Sobol points nor chains"),
        ({"model": "pi", "stop": {"max_samples": 63}}, "must be at least 64"),
        ({"model": "pi", "sampler": "halton"}, "sobol"),
    ],
)
def test_refusals(config, message):
    with pytest.raises(SettledError, match=message):
        resolve({"sampler": "sobol"} | config)


def test_folders_of_different_samplers_are_not_merged():
    config = {"model": "pi", "stop": {"max_samples": 1024}}
    run(config, outdir="plain")
    with pytest.raises(
        SettledError, match="used sampler: random, and this sweep uses sampler: sobol"
    ):
        run(config, sampler="sobol", merge="plain")
