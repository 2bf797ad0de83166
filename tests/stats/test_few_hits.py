"""The end of an interval that faces a bound, against Clopper and Pearson and exact coverage."""

import math

import numpy as np
import pytest
from scipy import stats

from settled import SettledError
from settled.stats.estimates.interval import estimate_component
from settled.stats.moments import Moments
from settled.stats.replicates.scatter import Noise
from support.python_models import write_python
from support.sweeps import row, run

Z = stats.norm.ppf(0.975)


def interval(n, hits, bounds, noise=None):
    """`hits` has a count for each whole value but zero."""
    powers = tuple(sum(count * x**k for x, count in hits.items()) for k in range(1, 5))
    nonzero = sum(hits.values())
    seen = [x for x, count in (hits | {0: n - nonzero}).items() if count]
    moments = Moments(n, nonzero, 0, powers, (min(seen), 0), (max(seen), 0))
    return estimate_component("x", None, moments, bounds, Z, noise).interval


def clopper_pearson(k, n):
    return stats.binomtest(k, n).proportion_ci(0.95, "exact").low if k else 0


@pytest.mark.parametrize("k", [1, 4, 7, 16, 100])
def test_the_end_near_a_bound_is_clopper_and_pearsons(k):
    n, exact = 20_000, pytest.approx(clopper_pearson(k, 20_000), rel=1e-5)
    assert interval(n, {1: k}, (0, 1))[0] == exact
    assert 1 - interval(n, {1: n - k}, (0, 1))[1] == exact
    assert interval(n, {5: k}, (0, 9))[0] / 5 == exact
    if k >= 6:
        assert interval(n, {5: k}, None)[0] / 5 == exact
        assert interval(n, {-5: k}, None)[1] / -5 == exact


def test_the_lower_end_rises_with_every_hit_and_joins_the_half_width():
    ends = np.array([interval(10**9, {1: k}, (0, 1)) for k in range(300)])
    assert (np.diff(ends[:, 0]) >= 0).all()
    assert ends[110:].mean(axis=1) == pytest.approx(np.arange(110, 300) / 1e9)


def test_hits_in_bursts_count_as_fewer():
    n = 10**6
    low, _ = interval(n, {1: 70}, (0, 1), Noise(10 * 70 / n**2, jumps=10))
    assert low == pytest.approx(10 * clopper_pearson(7, n), rel=1e-3)


@pytest.mark.parametrize(
    ("other", "bounds"), [(0, (0, 1)), (10, (0, 10)), (3, None), (-1, None), (-1, (-1, 1))]
)
def test_the_lower_end_covers(other, bounds):
    """Poisson counts of ones, and of another value. A chance is summed over both, exactly."""
    n, ones, others = 10**7, np.arange(70), np.arange(14 if other else 1)
    lows = np.array(
        [[interval(n, {1: int(a), other: int(b)}, bounds)[0] for b in others] for a in ones]
    )
    for second in (0.1, 0.5, 1, 2, 4) if other else (0,):
        for first in np.geomspace(0.05, 35, 80):
            chances = np.outer(stats.poisson.pmf(ones, first), stats.poisson.pmf(others, second))
            missed = chances[lows > (first + other * second) / n].sum()
            assert missed < (0.025 if bounds else 0.05), (first, second)


MODEL = """
    from math import nan

    def few(rng, k: int, gap: bool = False):
        x = rng.normal(1)
        seen = x < (1 if k < 0 else 50)
        time = x if seen else nan if gap else 0.0
        return {"fail": rng.index < k or rng.random() < 2e-5 * (k < 0), "seen": seen, "time": time}
"""
DERIVED = {"rate": "1000 * fail", "safe": "1 - fail", "odds": "fail / (1 - fail)"}
DERIVED |= {"where_seen": "time / seen", "per_pass": "time / (1 - fail)"}


def run_few(k, gap=False, **stop):
    config = {"model": write_python(MODEL), "derived": DERIVED, "params": {"k": k, "gap": gap}}
    return run(config, stop={"max_samples": 20_000} | stop)


def test_the_tables_and_derived_quantities_have_those_ends():
    results, least = run_few(7), clopper_pearson(7, 20_000)
    assert row(results, "fail")["ci_low"] == pytest.approx(least)
    assert row(results, "rate")["ci_low"] == pytest.approx(1000 * least)
    assert row(results, "odds")["ci_low"] == pytest.approx(least / (1 - least))
    assert 1 - row(results, "safe")["ci_high"] == pytest.approx(least)
    assert "few events" in row(results, "rate")["warnings"]


@pytest.mark.parametrize("k", [0, 3])
def test_a_ratio_is_not_warned_of_a_flag_that_hardly_changes(k):
    results = run_few(k)
    for name in ("where_seen", "per_pass"):
        found = row(results, name)
        assert found["warnings"] == ""
        assert found["ci_high"] - found["mean"] == pytest.approx(Z / math.sqrt(2e4), rel=0.05)
    assert "the interval is a bound" in row(results, "seen")["warnings"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["fail", "rate"])
def test_an_event_not_yet_seen_is_told_to_draw_more(name):
    stop = {"outputs": [name], "rtol": 0.3, "min_samples": 1000}
    text = row(run_few(-1, **stop, max_samples=1000), name)["warnings"]
    assert "has a hit; raise `stop.max_samples`" in text
    assert "stop.atol" not in row(run_few(2, **stop), name)["warnings"]
    results = run_few(-1, **stop, max_samples=10**7)
    assert row(results, name)["status"] == "converged"
    assert row(results, "fail")["mean"] == pytest.approx(2e-5, rel=0.45)


def test_an_output_without_a_value_is_told_how_to_leave_those_samples_out():
    with pytest.raises(SettledError, match=r"`time` is NaN.*give 0 there.*derive `time / seen`"):
        run_few(-1, gap=True)
    found = row(run_few(-1), "where_seen")
    assert abs(found["mean"] - (1 - math.sqrt(2 / math.pi))) < 4 * found["stderr"] < 0.03
