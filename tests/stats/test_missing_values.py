"""Estimates and stops where samples lack values, or never vary. No function is called."""

import math
from dataclasses import replace

import numpy as np
import pytest

from settled.calls.messages import Failure
from settled.engines.cpython.last_rung import last_rung
from settled.stats.estimates.trust import distrusts
from settled.stats.estimates.warnings import distribution_warnings
from settled.stats.history import history, rung_at
from settled.stats.registry import read_sums
from settled.stats.rule import Goals, judge
from support.coverage.few_samples import COUNTS, LAWS, Study
from support.summing import estimates_of, estimator_of, samples_of, summed

N = 1024
NONE, NOISE = np.full(N, np.nan), np.random.default_rng(0).normal(1, 0.01, N)
ONE = np.where(np.arange(N) == 9, 2.5, np.nan)
DERIVED = {
    "gap": "x - y",
    "ratio": "x / y",
    "twice": "2 * x",
    "median": "quantile(x, 0.5)",
    "mixed": "tail_mean(x, 0.8) - y",
    "better": "controlled(y, x, 1)",
}


def kinds(estimate):
    return [warning.kind for warning in distribution_warnings(estimate, 1.96)]


def correlated(count):
    rng = np.random.default_rng(2)
    x = rng.normal(1, 1, count)
    return x, 2 + 0.99 * x + rng.normal(0, 0.01, count), rng.random((2, count))


def test_samples_that_lack_every_value_change_no_estimate():
    (x, y, chances), estimator = correlated(4000), estimator_of("xy", derived=DERIVED)
    kept = chances[0] < 0.5
    found = estimates_of(estimator, *np.where(kept, [x, y], np.nan))
    for name, alone in estimates_of(estimator, x[kept], y[kept]).items():
        for part in ("mean", "stderr", "half_width", "std"):
            np.testing.assert_equal(getattr(found[name], part), getattr(alone, part), (name, part))
    assert kinds(found["better"]) == ["wrong control"]


def test_means_over_different_samples_have_the_covariance_of_their_overlap():
    (x, y, chances), estimator = correlated(4000), estimator_of("xy", derived=DERIVED)
    x[chances[0] < 0.1], y[chances[1] < 0.4] = np.nan, np.nan
    # What each sample adds to the error of each mean.
    a, b = (np.nan_to_num(v - np.nanmean(v)) / np.isfinite(v).sum() for v in (x, y))
    state = summed(estimator, samples_of(x, y), rungs=[4000])
    for sums in (read_sums(estimator.shape, state), rung_at(estimator, state, 0, [0, 1]).sums):
        _, _, gap, ratio = estimator.estimates(sums, None, ["gap", "ratio"])
        assert gap.mean == pytest.approx(np.nanmean(x) - np.nanmean(y), rel=1e-14)
        assert gap.stderr == pytest.approx(np.linalg.norm(a - b), rel=1e-3)
        expected = np.linalg.norm(a - ratio.mean * b) / np.nanmean(y)
        assert ratio.stderr == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("x", "warning"), [(NONE, "no values"), (ONE, "few samples")])
def test_no_value_and_one_value_give_no_interval(x, warning):
    found = estimates_of(estimator_of("xy", derived=DERIVED), x, NOISE)
    for name in ("x", *DERIVED):
        assert math.isnan(found[name].half_width), name
        assert warning in kinds(found[name]), name
    assert found["y"].trusted


def verdict(x, y, watched, rtol=0.01, atol=0, failures=(), **changes):
    estimator = estimator_of("xy", derived=DERIVED, on_error="skip")
    state = summed(estimator, samples_of(x, y, failures=failures), rungs=[N])
    targets = dict.fromkeys(watched, (rtol, atol))
    goals = Goals(targets=targets, hits={}, events=0, min_samples=N, end=10**6, gives_up=True)
    goals, rung = replace(goals, **changes), rung_at(estimator, state, 0, [0, 1])
    return judge(goals, estimator, rung), last_rung(goals, estimator, rung).worst


ALL_FAIL = [Failure(sample, 0, "ValueError") for sample in range(N)]


@pytest.mark.parametrize(
    ("x", "watched", "rule", "status"),
    [
        (NONE, ["x"], {}, "no_values"),
        (NONE, ["gap", "median"], {}, "no_values"),
        (NONE, ["x", "y"], {}, "converged"),
        (NONE, ["x", "y"], {"rtol": 1e-6}, "running"),
        (NONE, ["x"], {"min_samples": 2 * N}, "running"),
        (NONE, ["x"], {"hits": {"x": 1}}, "running"),
        (NONE, [], {}, "running"),
        (NONE, [], {"failures": ALL_FAIL, "hits": {"x": 1}}, "no_values"),
        (NONE, [], {"failures": ALL_FAIL[1:]}, "running"),
        (NONE, [], {"failures": ALL_FAIL, "gives_up": False}, "running"),
        (ONE, ["x", "y"], {"atol": 1e9}, "running"),
        (ONE, [], {"hits": {"x": 1}}, "enough_hits"),
        (ONE, [], {"hits": {"x": 2}}, "running"),
        (np.full(N, 0.3), ["x", "twice"], {}, "converged"),
        (np.full(N, 0.3), ["x"], {"rtol": 0.001}, "running"),
        (np.full(N, 0.3), ["x"], {"threshold": 0.2}, "running"),
        (np.ones(N), ["x"], {"threshold": 0.9}, "converged"),
        (np.zeros(N), ["x"], {"atol": 0.01}, "converged"),
        (np.zeros(N), ["x"], {}, "running"),
    ],
)
def test_when_the_rule_gives_up(x, watched, rule, status):
    assert verdict(x, NOISE, watched, **rule)[0] == status


def test_progress_follows_what_the_rule_waits_for():
    assert verdict(NONE, NOISE, ["x", "y"], rtol=1e-6)[1].label == "y"
    assert verdict(ONE, NOISE, ["x", "y"])[1].values == 1
    assert math.isnan(verdict(np.zeros(N), NOISE, ["x"])[1].half_width)


def test_zeros_and_ones_have_no_heavy_tail():
    x = np.arange(N) != 5
    found = estimates_of(estimator_of("xy"), x, 1.5 * x)
    assert [distrusts(distribution_warnings(found[name], 1.96)) for name in "xy"] == [False, True]


def test_an_interval_at_a_rung_is_cut_at_zero_only_where_that_is_a_bound():
    estimator, rare = estimator_of("xyz"), np.where(np.arange(N) % 128, 0, NOISE)
    state = summed(estimator, samples_of(NOISE - 1, rare, -rare), rungs=[N])
    found = [estimate.interval for _, _, estimate in history(estimator, state, N, {})]
    last = [each.interval for each in estimator.estimates(read_sums(estimator.shape, state))]
    np.testing.assert_allclose(found, last, rtol=1e-9)
    assert found[0][0] < 0 < found[1][0]


@pytest.mark.slow
@pytest.mark.parametrize("law", [law for law in LAWS if not LAWS[law].formula])
def test_few_samples_are_covered(law):
    study = Study(LAWS[law], 1000)
    for shares in map(study.at_count, COUNTS):
        assert shares["covered"] >= 93
        assert shares["doubtful"] < 25
    assert study.stopped(30)["covered"] >= 93


@pytest.mark.parametrize("law", [law for law in LAWS if LAWS[law].formula])
def test_a_formula_of_few_samples_is_covered(law):
    assert Study(LAWS[law], 200).at_count(100)["covered"] >= 93
