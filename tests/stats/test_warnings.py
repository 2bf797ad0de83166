"""Warnings say true and useful things."""

import re

import numpy as np
import pytest
from scipy import stats

from settled import SettledError
from support.files import model, write_model
from support.sweeps import fresh, row, run

NORMAL = {"model": model("laws"), "params": {"law": "normal", "offset": 1}}


@pytest.mark.parametrize("samples", [16, 30, 90])
def test_a_small_gaussian_sample_has_no_heavy_tail(samples):
    results = run(
        NORMAL, seeds=100, stop={"max_samples": samples}, execution={"chunks_per_job": 100}
    )
    assert set(results.chunks.query("output == 'x'")["warnings"]) == {""}


def test_one_sample_is_not_called_constant():
    found = row(run(NORMAL, stop={"max_samples": 1}), "x")
    assert found["warnings"] == "few samples: one sample gives no interval"


def test_a_range_that_dominates_is_named():
    def warnings(high):
        config = NORMAL | {"outputs": {"x": {"range": [-10, high]}}}
        return row(run(config, stop={"max_samples": 1e5}), "x")["warnings"]

    assert warnings(10) == ""
    assert warnings(1e6).startswith("wide range: the `range` of -10 to 1e+06")


def test_an_output_outside_the_rule_is_not_called_converged():
    summary = run(NORMAL, stop={"outputs": ["flag"], "atol": 4e-3}).summary
    assert dict(zip(summary["output"], summary["status"], strict=True)) == {
        "x": "unwatched",
        "flag": "converged",
    }


def test_neighbours_with_common_streams_and_unequal_counts_get_a_remedy_that_works():
    config = NORMAL | {"sweep": {"scale": [1, 2]}, "common_random_numbers": True}
    results = run(config, stop={"outputs": ["x"], "atol": 5e-3})
    text = row(results, "x", scale=1)["warnings"]
    count = int(re.fullmatch(r"unequal counts: .*max_samples` to (\d+),.*", text)[1])
    stop = {"outputs": ["x"], "atol": 5e-3, "min_samples": count, "max_samples": count}
    summary = run(config, stop=stop).summary
    assert (set(summary["samples"]), set(summary["warnings"])) == ({count}, {""})


def test_a_chain_that_may_remember_its_start_is_warned_of():
    config = {"model": "ising", "params": {"temperature": 2.269, "size": 16, "sweeps": 1}}
    short = row(run(config, params={"warm_up": 10}, stop={"max_samples": 400}), "energy")
    advised = int(re.match(r"burn-in: .* raise it to about (\d+)", short["warnings"])[1])
    long = row(run(config, params={"warm_up": advised}, stop={"max_samples": 400}), "energy")
    exact = -1.45306  # Ferdinand and Fisher (1969), for this size
    assert short["ci_high"] < exact
    assert (long["warnings"], long["ci_low"] < exact < long["ci_high"]) == ("", True)


@pytest.mark.parametrize(
    ("burn_in", "message"),
    [
        ({"steps": "m", "relaxation": "n"}, "`m` is not an integer parameter"),
        ({"steps": "n", "relaxation": "y"}, "burn_in.relaxation: `y` is not"),
    ],
)
def test_a_mistake_in_burn_in_is_refused(burn_in, message):
    declared = {"params": {"n": "int32"}, "outputs": {"y": "bool"}, "burn_in": burn_in}
    with pytest.raises(SettledError, match=message):
        run({"model": write_model(declared, "")})


def test_a_tally_has_students_interval_over_its_seeds():
    code = "void sample(const Params&, Sample& s) { s.tally.t.add(0, 1 + s.uniform()); }"
    config = {"model": write_model({"tallies": {"t": {"shape": [1]}}}, code)}
    config["stop"] = {"max_samples": 1e4}
    means = [fresh(config, seeds=[seed]).tally("t")[0] for seed in range(3)]
    results = run(config, seeds=3)
    found = [results.tally("t", end)[0] for end in ("ci_low", "ci_high")]
    expected = stats.t.interval(0.95, 2, np.mean(means), stats.sem(means))
    assert np.diff(found) == pytest.approx(np.diff(expected), rel=1e-3)
    assert np.mean(found) == pytest.approx(np.mean(means))
