"""Intervals of derived quantities, where the first order serves and where it does not."""

import math

import pytest

from settled import SettledError
from settled.plan.stop_rule import StopRule
from settled.store.migrations.first_order_stops import first_order_key
from settled.studies.resolved import resolve
from support.coverage.strained import CASES, shares
from support.files import edit, write_model
from support.sweeps import drawn, fresh, row, run, warm_backend

DERIVED = {
    "square": "x ** 2",
    "cube": "x ** 3 - y",
    "root": "sqrt(abs(x))",
    "length": "sqrt(x ** 2 + z ** 2)",
    "growth": "exp(30 * x)",
    "logarithm": "log(abs(x))",
    "size": "abs(x)",
    "ratio": "y / x",
    "paired": "(z - x) / z",
    "product": "x * z * mu",
    "power": "y ** (20 * x)",
    "inverse": "x ** -2",
    "binder": "1 - z / (3 * x ** 2)",
}
CODE = """void sample(const Params& p, Sample& s) {
    s.out.x = p.mu + s.normal();
    s.out.y = 1 + s.exponential();
    s.out.z = s.out.x + s.uniform() / 8;
}"""


def config_of(derived=DERIVED, **keys):
    declared = {"params": {"mu": "float64"}, "outputs": dict.fromkeys("xyz", "float64")}
    return {"model": write_model(declared | {"derived": derived}, CODE), **keys}


@pytest.mark.slow
def test_the_device_and_the_host_give_the_same_interval(backend):
    kinds = set()
    for name in DERIVED:
        for mu in (1e-9, 0.005, 0.06, 0.15, 2):
            stop = {"outputs": [name], "atol": 1e-30, "min_samples": 4096, "max_samples": 4096}
            found = row(fresh(config_of(params={"mu": mu}, stop=stop), backend), name)
            on_device = warm_backend(backend).mailboxes[0].worst_half_width
            if math.isnan(found["ci_high"]):
                assert not math.isfinite(on_device), (name, mu)
            else:
                assert on_device == pytest.approx(found["ci_high"] - found["mean"], rel=1e-9)
            kinds.add(found["warnings"].partition(":")[0])
    assert kinds == {"cap reached", "nonlinear", "no interval"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "x² at 0.016, stopped",
        "y / x at 0.03",
        "twice a Pareto 4/3",
        "weighted median, shift 4",
        "tally, 2 seeds",
    ],
)
def test_a_strained_case_covers_or_warns(name):
    found = shares(CASES[name], 300)
    assert found["missed with no warning"] <= 0.07
    assert found["missed"] <= 0.07 or found["warned"] >= 0.93


@pytest.mark.slow
def test_a_denominator_that_may_be_zero_gives_no_interval():
    results = run(config_of(sweep={"mu": [1e-9, 1]}, stop={"max_samples": 4096}))
    denominator, ratio = (row(results, name, mu=1e-9) for name in ("x", "ratio"))
    assert denominator["ci_low"] < 0 < denominator["ci_high"]
    assert math.isnan(ratio["ci_low"])
    assert ratio["warnings"].startswith("no interval:")
    assert row(results, "ratio", mu=1)["warnings"] == ""


def test_a_derived_row_inherits_its_inputs_warnings():
    found = row(run(config_of(params={"mu": 50}, stop={"max_samples": 9})), "square")
    assert "few samples: in its input `x`" in found["warnings"]


def stored_by_the_first_order(config, monkeypatch):
    """As release 0.2 left it: converged at the first rung, under that release's key."""
    key = first_order_key(resolve(config).stop)
    with monkeypatch.context() as patch:
        patch.setattr(StopRule, "key", key)
        return run(config, stop={"atol": 1e9})


def test_stored_chunks_are_judged_again(monkeypatch):
    stop = {"outputs": ["square"], "atol": 1e-3, "min_samples": 4096}
    config = config_of(sweep={"mu": [0.001]}, seeds=6, stop=stop)
    stored_by_the_first_order(config, monkeypatch)
    expected, found = fresh(config), run(config)
    assert expected.summary["samples"][0] > 6 * 4096
    assert (found.digest, drawn(found)) == (expected.digest, drawn(expected))


def test_a_merge_takes_only_the_first_order_stops_that_still_hold(monkeypatch):
    stop = {"outputs": ["square"], "atol": 1e-3, "min_samples": 4096}
    for mu, atol in ((2, 0.5), (0.001, 1e-3)):
        config = config_of(params={"mu": mu}, seeds=6, stop=stop | {"atol": atol})
        stored_by_the_first_order(config, monkeypatch)
        edit("results/manifest.json", '"atol": 1000000000.0', f'"atol": {atol}')
        merging = {"seeds": [9], "merge": ["results"]}
        if mu == 2:
            assert len(fresh(config, **merging).runs) == 7
            continue
        with pytest.raises(SettledError, match="has not met this release's stop rule"):
            fresh(config, **merging)
    run(config)
    assert len(fresh(config, **merging).chunks.query("output == 'square'")) == 7


def test_a_stored_chunk_that_still_converges_is_kept(monkeypatch):
    stop = {"outputs": ["square"], "atol": 0.5, "min_samples": 4096}
    config = config_of(params={"mu": 2}, stop=stop)
    old = stored_by_the_first_order(config, monkeypatch)
    assert run(config).runs.equals(old.runs)
    assert old.digest == fresh(config).digest


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x * 1" + "0" * 400, "above 1.8e308"),
        ("x + 1e999", "above 1.8e308"),
        ("x" + " + x" * 600, "the limit is 500"),
        ("x" + " " * 10_000 + "+ 1", "the limit is 10,000"),
        ("(" * 300 + "x" + ")" * 300, "not an arithmetic expression"),
        ("x" + " * (x" * 20 + ")" * 20, "more than 16 deep"),
    ],
    ids=range(6),
)
def test_an_expression_past_a_limit_is_refused(text, message):
    with pytest.raises(SettledError, match=message):
        resolve(config_of({"bad": text}, params={"mu": 1}))
