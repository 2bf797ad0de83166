"""An honest stop."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from settled.stats.estimates.interval import Estimate
from settled.stats.estimates.warnings import disagreement_warnings
from support.coverage.laws import LAWS, study
from support.files import model
from support.sweeps import covers, fresh, row, run, warm_backend


def law(name, **params):
    return {"model": model("laws"), "params": {"law": name, **params}}


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in LAWS if "1e-6" not in name])
def test_intervals_cover_the_truth(name):
    # Ten times fewer samples than in the full study, which is harder on the rule.
    single, pooled, cost, _ = study(
        replace(LAWS[name], ideal_samples=2e4), 0.95, 4000, min_samples=4096
    )
    assert 0.93 <= single <= 0.985
    assert pooled >= 0.93
    assert cost < (2 if "lognormal" in name else 1.5)


@pytest.mark.slow
def test_intervals_of_rare_events_cover_the_truth():
    rare = replace(
        LAWS["Bernoulli 1e-6"],
        params={"law": "bernoulli", "p": 1e-4},
        truth=1e-4,
        variance=1e-4,
        ideal_samples=4e5,
    )
    single, _, cost, _ = study(rare, 0.95, 1200, min_samples=1024)
    assert single >= 0.93
    assert cost < 1.6


@pytest.mark.parametrize("output", ["u", "centred", "low", "ratio"])
def test_the_device_stops_at_the_first_rung_that_meets_the_tolerance(backend, output):
    config = {
        "model": model("ledger"),
        "params": {"lambda": 3},
        "stop": {"outputs": [output], "rtol": 0.01},
    }
    results = fresh(config, backend)
    found, rungs = row(results, output), sorted(set(results.convergence["samples"]))
    half_width = found["ci_high"] - found["mean"]
    assert (found["status"], found["samples"]) == ("converged", rungs[-1])
    assert half_width <= 0.01 * abs(found["mean"])
    assert warm_backend(backend).mailboxes[0].worst_half_width == pytest.approx(
        half_width, rel=1e-9
    )
    earlier = row(fresh(config, backend, stop={"max_samples": rungs[-2]}), output)
    assert earlier["status"] == "max_samples"
    assert earlier["ci_high"] - earlier["mean"] > 0.01 * abs(earlier["mean"])


def test_each_output_may_have_its_own_tolerance():
    results = run(
        {"model": model("ledger"), "stop": {"outputs": {"u": {"rtol": 0.1}, "low": {"atol": 2e-3}}}}
    )
    assert 1.7e-3 < row(results, "low")["ci_high"] - row(results, "low")["mean"] <= 2e-3


def test_a_very_rare_event_under_a_small_cap_ends_with_an_upper_bound(backend):
    found = row(
        run(
            law("bernoulli", a=1e-9),
            backend,
            stop={"outputs": ["flag"], "rtol": 0.1, "max_samples": 100_001},
        ),
        "flag",
    )
    assert found[["status", "samples", "mean", "ci_low"]].tolist() == ["max_samples", 100_001, 0, 0]
    assert found["ci_high"] == pytest.approx(3.84 / 100_001, rel=1e-3)
    assert "no events" in found["warnings"]
    assert "cap reached: `flag`" in found["warnings"]


@pytest.mark.parametrize(
    ("config", "warning", "has_interval"),
    [
        (law("normal", scale=0, offset=3), "constant", False),
        (law("normal", scale=0), "no events", False),
        (law("normal", scale=1e-100), "underflow", False),
        (law("bernoulli", a=5e-5), "few events", True),
    ],
)
def test_warnings(config, warning, has_interval):
    found = row(run(config, stop={"outputs": ["x"], "atol": 1e-3, "max_samples": 100_000}), "x")
    assert found["warnings"].startswith(warning + ":")
    assert found["status"] == "max_samples"
    assert math.isnan(found["ci_low"]) != has_interval


def test_a_well_behaved_sweep_has_no_warning():
    assert set(run(law("normal", offset=5), seeds=30, stop={"rtol": 0.01}).summary["warnings"]) == {
        ""
    }


def test_the_cap_warning_names_the_output_and_the_samples_still_needed():
    results = run(law("normal", offset=0.5), stop={"rtol": 1e-3, "max_samples": 1e5})
    needed = re.fullmatch(
        r"cap reached: `x` needs about (.*) more.*", row(results, "x")["warnings"]
    )
    assert float(needed[1]) == pytest.approx((1.96 / 0.5e-3) ** 2, rel=0.05)
    assert row(results, "flag")["warnings"] == ""


def test_seeds_that_disagree_are_noticed():
    def warnings(means):
        pooled, *seeds = (
            Estimate("x", None, mean, 1, 1.96, 1, True) for mean in (np.mean(means), *means)
        )
        return list(disagreement_warnings(pooled, seeds, 1.96))

    assert not warnings([0, 1, -2, 1.5])
    assert warnings([0, 1, -2, 9])[0].kind == "seeds disagree"


def test_per_point_shares_the_target_among_the_seeds_and_warns_if_it_is_missed():
    config = law("normal", offset=1) | {"stop": {"outputs": ["x"], "rtol": 2e-3}}
    alone, shared = row(fresh(config), "x"), row(fresh(config, seeds=8, stop={"per": "point"}), "x")
    assert shared["samples"] == pytest.approx(alone["samples"], rel=0.2)
    assert shared["ci_high"] - shared["mean"] <= 2e-3 * shared["mean"]
    # Around zero, seeds stop when they happen to be far out, and on opposite sides.
    results = fresh(
        law("normal"),
        seeds=6,
        stop={"outputs": ["x"], "per": "point", "rtol": 0.8, "min_samples": 32},
    )
    assert "target missed" in row(results, "x")["warnings"]


def test_seeds_pool_by_count():
    config = law("lognormal", keep=10**7) | {
        "seeds": 5,
        "stop": {"outputs": ["x"], "rtol": 0.05, "min_samples": 64},
    }
    results = run(config)
    values, found = results.events()["value"], row(results, "x")
    assert results.chunks["samples"].nunique() > 1
    expected = [values.mean(), values.std(), values.sem(), values.min(), values.max(), len(values)]
    assert found[["mean", "std", "stderr", "min", "max", "samples"]].tolist() == pytest.approx(
        expected, rel=1e-12
    )


@pytest.mark.slow
def test_quantiles_and_a_conditional_mean(backend):
    results = run({"model": model("tail"), "seeds": 2, "stop": {"max_samples": 200_000}}, backend)
    assert covers(row(results, "mean_excess"), stats.norm.pdf(1) / stats.norm.sf(1))
    far, low, median, beyond = (found for _, found in results.quantiles.iterrows())
    for found, truth in (
        (far, stats.norm.isf(1e-7)),
        (low, math.exp(stats.norm.ppf(0.1))),
        (median, 1),
    ):
        assert covers(found, truth)
        assert found["value"] == pytest.approx(truth, rel=5e-3)
        assert found["ci_high"] - found["ci_low"] < 0.05 * truth
    assert math.isnan(beyond["value"])
    assert (beyond["ci_low"], beyond["ci_high"]) == (10, math.inf)
    bins = results.histograms[results.histograms["name"] == "size"]
    truth = stats.lognorm.cdf(bins["high"], 1) - stats.lognorm.cdf(bins["low"], 1)
    assert stats.kstest((bins["mean"] - truth) / bins["stderr"], "norm").pvalue > 1e-3
