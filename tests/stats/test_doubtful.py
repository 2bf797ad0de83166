"""A row whose warning says to distrust its interval is not `converged`."""

import math

import numpy as np
import pytest

from support.files import model, write_model
from support.sweeps import covers, fresh, row, run


def law(name, seeds, **params):
    config = {"model": model("laws"), "params": {"law": name, **params}, "seeds": seeds}
    return config | {"execution": {"chunks_per_job": seeds}}


def is_heavy(values):
    """The rule of docs/internals/stop-rule.md, on the samples themselves."""
    distances = np.sort(np.abs(values - values.mean()).to_numpy())
    share, rest = ((d**4).sum() / (d**2).sum() ** 2 for d in (distances, distances[:-1]))
    return share - 1 / len(values) > 0.02 and (share > 0.25 or rest > 0.015)


def test_a_heavy_tail_is_warned_of_by_its_fourth_moment():
    results = run(law("pareto", 20, a=1.8, keep=20_000), stop={"max_samples": 20_000})
    expected = results.events().groupby("seed")["value"].apply(is_heavy)
    warned = results.chunks.query("output == 'x'")["warnings"].str.startswith("heavy tail:")
    assert warned.tolist() == expected.tolist()
    assert warned.sum() > 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "a", "truth", "rtol"), [("pareto", 1.5, 3, 0.1), ("lognormal", 4, math.exp(8), 0.3)]
)
def test_a_heavy_tail_seldom_converges_and_misses(name, a, truth, rtol):
    stop = {"outputs": ["x"], "rtol": rtol, "max_samples": 1e6}
    results = run(law(name, 100, a=a), stop=stop)
    rows = results.chunks.query("output == 'x'")
    missed = ~rows.apply(covers, axis=1, truth=truth)
    assert missed.sum() > 7
    assert (missed & (rows["status"] == "converged")).sum() <= 7
    assert rows.query("status == 'doubtful'")["warnings"].str.startswith("heavy tail:").all()
    assert row(results, "x")["status"] != "converged"


def test_a_few_dozen_heavy_losses_seldom_converge_and_miss():
    code = """void sample(const Params&, Sample& s) {
        if (s.uniform() < 0x1p-11f) s.out.loss = exp(s.exponential<double>() / 1.2);
    }"""
    config = {"model": write_model({"outputs": {"loss": "float64"}}, code), "seeds": 100}
    config |= {"stop": {"rtol": 1, "max_samples": 1e6}, "execution": {"chunks_per_job": 100}}
    rows = run(config).chunks
    missed = ~rows.apply(covers, axis=1, truth=6 / 2**11)
    assert (missed.sum() > 20, (missed & (rows["status"] == "converged")).sum() <= 7) == (
        True,
        True,
    )


@pytest.mark.parametrize("name", ["normal", "exponential", "lognormal"])
def test_a_moderate_tail_converges(name):
    results = run(law(name, 50, offset=1), stop={"outputs": ["x"], "rtol": 0.1})
    assert set(results.chunks.query("output == 'x'")["status"]) == {"converged"}
    assert row(results, "x")["status"] == "converged"


def test_few_hits_of_one_size_are_not_a_heavy_tail():
    config = law("bernoulli", 30, a=5e-4, offset=1)
    rows = run(config, stop={"outputs": ["x"], "rtol": 0.1}).chunks.query("output == 'x'")
    assert set(zip(rows["status"], rows["warnings"], strict=True)) == {("converged", "")}


def test_pooling_keeps_the_warning_of_most_seeds():
    stop = {"outputs": ["x"], "rtol": 10, "min_samples": 2048}
    results = run(law("lognormal", 400, a=1.4), stop=stop)
    pooled = row(results, "x")
    assert (pooled["status"], pooled["warnings"][:11]) == ("doubtful", "heavy tail:")
    one_long_run = fresh(law("lognormal", 1, a=1.4), stop=stop | {"min_samples": 400 * 2048})
    assert row(one_long_run, "x")["status"] == "converged"


def test_a_chain_that_may_remember_its_start_is_doubtful_until_it_is_warmed_up():
    config = {"model": "ising", "params": {"temperature": 2.269, "size": 16, "sweeps": 1}}
    stop = {"outputs": ["energy"], "atol": 1, "min_samples": 64}
    found = [row(run(config, params={"warm_up": n}, stop=stop), "energy") for n in (10, 200)]
    assert [each["status"] for each in found] == ["doubtful", "converged"]
