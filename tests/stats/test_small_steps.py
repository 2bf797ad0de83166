"""Differences whose terms nearly cancel get their interval from their own samples."""

import math
import re

import numpy as np
import pytest
from scipy.stats import norm

from settled.cli.verify import verify_results
from settled.engines.native.launching.transfers.sums import ContrastsTransfer
from settled.spec.declaration.contrasts import contrasts_of
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.differences import with_differences
from settled.spec.declaration.expression import Expression, parse_formula
from support.files import write_model
from support.sweeps import (
    assert_same_tables,
    covers,
    drawn,
    fresh,
    interrupt,
    row,
    run,
    warm_backend,
)

CODE = """void sample(const Params& p, Sample& s) {
    double end = p.spot * exp(0.03 + 0.2 * double(s.normal()));
    s.out.price = exp(-0.05) * (end > 100 ? end - 100 : 0);
    s.out.barrier = end < 130 ? s.out.price : 0;
    s.out.smooth = end * end;
}"""
DERIVED = {
    "gamma": "(u.price - 2 * price + d.price) / h ** 2",
    "delta": "(u.price - price) / (u.spot - spot)",
    "curvature": "(u.smooth - smooth) / h ** 2 - (smooth - d.smooth) / h ** 2",
    "knock_out": "(u.barrier - barrier) / h",
    "elasticity": "delta * spot / price",
    "growth": "(u.price / price - 1) / h",
    "log_growth": "(log(u.price) - log(price)) / h",
    "convexity": "gamma / delta",
    "spread": "(sqrt(u.smooth - u.price ** 2) - sqrt(smooth - price ** 2)) / h",
    "share": "(u.price / u.smooth - price / smooth) / h",
}
D1, D_BARRIER = 0.35, (0.07 - math.log(1.3)) / 0.2
PRICE = 100 * norm.cdf(D1) - 100 * math.exp(-0.05) * norm.cdf(D1 - 0.2)
DELTA, GAMMA = norm.cdf(D1), norm.pdf(D1) / 20
AT_BARRIER = math.exp(-0.05) * 30 * norm.pdf(D_BARRIER - 0.2) / 20
SMOOTH = 1e4 * math.exp(0.14)
TRUTH = {
    "gamma": GAMMA,
    "delta": DELTA,
    "curvature": 2 * math.exp(0.14),
    "knock_out": DELTA - norm.cdf(D_BARRIER) - AT_BARRIER,
    "elasticity": DELTA * 100 / PRICE,
    "growth": DELTA / PRICE,
    "log_growth": DELTA / PRICE,
    "convexity": GAMMA / DELTA,
    "spread": (SMOOTH / 100 - PRICE * DELTA) / math.sqrt(SMOOTH - PRICE**2),
    "share": (DELTA - PRICE / 50) / SMOOTH,
}
OUTPUTS = dict.fromkeys(("price", "barrier", "smooth"), "float64")


def config_of(h=0.01, **stop):
    declared = {"params": {"spot": "float64", "h": "float64"}, "outputs": OUTPUTS}
    return {
        "model": write_model(declared, CODE),
        "params": {"spot": 100, "h": h},
        "variants": {"u": {"spot": "spot + h"}, "d": {"spot": "spot - h"}},
        "derived": DERIVED,
        "stop": stop,
    }


def in_standard_errors(found):
    return (found["ci_high"] - found["mean"]) / found["stderr"]


@pytest.mark.slow
def test_each_form_of_a_difference_is_about_two_standard_errors_wide(backend):
    results = run(config_of(max_samples=2**21), backend)
    for name, truth in TRUTH.items():
        found = row(results, name)
        assert 1.95 < in_standard_errors(found) < 2.3, name
        assert abs(found["mean"] - truth) < 4 * found["stderr"] + 1e-3 * truth, name
        assert not found["warnings"], name


@pytest.mark.slow
def test_a_variance_that_the_covariances_would_lose_is_right(backend):
    found = row(run(config_of(h=2e-3, max_samples=2**20), backend), "curvature")
    lognormal = TRUTH["curvature"] * math.sqrt(math.expm1(0.16))
    assert found["std"] == pytest.approx(lognormal, rel=0.02)
    assert in_standard_errors(found) < 2


@pytest.mark.slow
@pytest.mark.parametrize("h", [1, 0.01, 1e-7])
def test_the_device_and_the_host_agree(h, backend):
    for name in DERIVED:
        config = config_of(h, outputs=[name], atol=1e-30, max_samples=2**17)
        found = row(fresh(config, backend), name)
        on_device = warm_backend(backend).mailboxes[0].worst_half_width
        if math.isnan(found["ci_high"]):
            assert not math.isfinite(on_device), name
        else:
            assert on_device == pytest.approx(found["ci_high"] - found["mean"], rel=1e-5), name


def test_a_difference_that_has_shown_too_little_keeps_the_outputs_guards():
    config = config_of(1e-6, outputs=["gamma", "knock_out"], atol=1e-3, max_samples=2**18)
    results = run(config)
    for name in ("gamma", "knock_out"):
        found = row(results, name)
        assert found["status"] == "max_samples"
        assert covers(found, TRUTH[name])
        assert "small step" in found["warnings"]
        assert "a larger step" in found["warnings"]
    remedied = row(run(config, params={"h": 0.5}, stop={"outputs": ["gamma"]}), "gamma")
    assert (remedied["status"], remedied["warnings"]) == ("converged", "")
    assert abs(remedied["mean"] - GAMMA) < 2e-3


@pytest.mark.slow
def test_a_range_keeps_its_guard_and_says_so():
    config = config_of(max_samples=2**20) | {"derived": {"gamma": DERIVED["gamma"]}}
    found = row(run(config, outputs={"price": {"range": [0, 1000]}}), "gamma")
    assert in_standard_errors(found) > 100
    assert "leaving out the output's `range`" in found["warnings"]
    assert in_standard_errors(row(run(config), "gamma")) < 2.3


@pytest.mark.slow
@pytest.mark.parametrize(("name", "atol"), [("gamma", 0.006), ("knock_out", 0.1)])
def test_stopped_chunks_cover(name, atol, backend):
    config = config_of(0.05, outputs=[name], atol=atol, min_samples=2**14)
    config["derived"] = {each: DERIVED[each] for each in ("gamma", "knock_out")}
    rows = run(config, backend, seeds=200).chunks.query("output == @name")
    assert (rows["status"] == "converged").all()
    assert np.mean((rows["ci_low"] <= TRUTH[name]) & (TRUTH[name] <= rows["ci_high"])) > 0.93


@pytest.mark.parametrize(
    ("sampler", "widest"),  # Sobol points shrink the standard error, and not the guard
    [("random", 2.3), pytest.param("sobol", 4, marks=pytest.mark.slow)],
)
def test_it_resumes_extends_and_pools(sampler, widest, backend):
    config = config_of(outputs=["gamma"], rtol=0.2) | {"seeds": 2, "sampler": sampler}
    run(config, backend, stop={"max_samples": 70_001})
    interrupt(config | {"stop": config["stop"] | {"rtol": 0.1}}, backend)
    extended = run(config, backend, stop={"rtol": 0.1})
    assert_same_tables(extended, fresh(config, stop={"rtol": 0.1}))
    found = row(extended, "gamma")
    assert found["status"] == "converged"
    assert drawn(extended) < found["samples"] + 2000 < 5e6
    assert in_standard_errors(found) < widest


@pytest.mark.slow
@pytest.mark.parametrize("numerics", [1, 2])
def test_it_holds_beside_a_wide_output(numerics, backend):
    code = CODE.replace("\n}", "\n    for (int i = 0; i < 100; ++i) s.out.wide[i] = end + i;\n}")
    outputs = OUTPUTS | {"wide": {"type": "float64", "shape": [100]}}
    config = config_of(max_samples=2**19) | {"derived": {"gamma": DERIVED["gamma"]}}
    write_model({"params": {"spot": "float64", "h": "float64"}, "outputs": outputs}, code)
    found = row(run(config, backend, numerics=numerics), "gamma")
    assert 1.95 < in_standard_errors(found) < 2.5
    assert abs(found["mean"] - GAMMA) < 4 * found["stderr"]


def run_without_contrasts(config, monkeypatch):
    """As a release did that had none."""
    with monkeypatch.context() as patch:
        patch.setattr("settled.stats.estimator.Estimator.contrasts_in", lambda *_: [])
        patch.setattr(ContrastsTransfer, "save", lambda _, device: [{}] * len(device.chunks))
        return run(config)


@pytest.mark.slow
def test_work_without_contrasts_stands_extends_and_verifies(monkeypatch):
    config = config_of(0.1, outputs=["delta"], rtol=0.02) | {"derived": {"delta": DERIVED["delta"]}}
    old = run_without_contrasts(config, monkeypatch)
    before, digest = drawn(old), old.digest
    assert drawn(fresh(config)) < before
    again = run(config)
    assert (drawn(again), again.digest) == (before, digest)
    assert verify_results(again.folder, 1, "cpu") == 0
    extended = run(config, stop={"rtol": 0.01})
    assert before < drawn(extended) == row(extended, "delta")["samples"]
    assert verify_results(extended.folder, 1, "cpu") == 0


def test_work_whose_guards_swamp_the_answer_is_drawn_again(monkeypatch):
    config = config_of(outputs=["gamma"], rtol=0.2, max_samples=2**20)
    assert row(run_without_contrasts(config, monkeypatch), "gamma")["status"] == "max_samples"
    assert_same_tables(run(config), fresh(config))


@pytest.mark.parametrize(
    ("formula", "weights"),
    [
        ("a - b", [{"a": 1, "b": -1}]),
        ("3 * (k * a - b / 2 + 1) + c", [{"a": 1, "b": -0.125, "c": 1 / 12}]),
        ("sqrt(a - b) / (c + a)", [{"a": 1, "c": 1}, {"a": 1, "b": -1}]),
        ("(a - b) * (a - b)", [{"a": 1, "b": -1}]),
        ("a * b - c", []),
        ("k / a - b", []),
        ("a - 2 * a", []),
        ("a - flag", []),
        ("a - quantile(b, 0.5)", []),
    ],
)
def test_which_parts_are_contrasts(formula, weights):
    content = {"params": {"k": "float64"}, "derived": {"f": formula}}
    outputs = dict.fromkeys("abc", "float64") | {"flag": "bool"}
    found = contrasts_of(Declaration.parse(content | {"outputs": outputs}, "model.yaml"))
    assert [each.at({"k": 4}).weights for each in found.each] == weights


@pytest.mark.parametrize(
    "formula",
    [
        *(
            "a + k * b",
            "k - a * b",
            "a / b",
            "k / a",
            "a / k",
            "sqrt(a - b / 4)",
            "exp(a) * log(b)",
        ),
        *("a**k", "k**a", "abs(a) * b", "(a * b) ** 2 - 1"),
    ],
)
@pytest.mark.parametrize("op", ["-", "/"])
def test_a_rewritten_comparison_has_the_same_value(formula, op):
    other = re.sub(r"\b([abk])\b", r"u.\1", formula)
    values = {"a": 1.3, "b": 2.1, "k": 0.7, "u.a": 1.5, "u.b": 1.6, "u.k": 0.9}
    for text in (other, other.replace("u.k", "k")):
        written = parse_formula(
            f"({text}) {op} ({formula})", ["a", "b", "u.a", "u.b"], ["k", "u.k"]
        )
        rewritten = Expression(tuple(with_differences(written.steps)))
        assert rewritten.evaluate(values)[0] == pytest.approx(written.evaluate(values)[0])
