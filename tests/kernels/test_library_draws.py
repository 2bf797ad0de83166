import hashlib
import itertools

import numpy as np
import pytest
from scipy import special, stats

from settled import SettledError
from support.files import model, write_model
from support.sweeps import fresh, run

COUNT = 40_000
UNLIKELY = 1e-4


def draws(backend, law, a=1, b=1, single=False, count=COUNT, numerics=2):
    params = {"law": law, "a": a, "b": b, "single": single}
    config = {"model": model("library_draws"), "params": params, "numerics": numerics}
    return fresh(config, backend, range={"stop": count}).events()


def fits(values, edges, below):
    """Pearson's test, given the chance of a value up to each edge."""
    expected = np.diff([0, *below, 1]) * len(values)
    seen = np.bincount(np.searchsorted(edges, values), minlength=len(expected))
    possible = expected > 0
    return (
        not seen[~possible].any()
        and stats.chisquare(seen[possible], expected[possible]).pvalue > UNLIKELY
    )


@pytest.mark.slow
@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize(
    ("law", "a", "b", "truth"),
    [
        ("lognormal", -1, 2.5, stats.lognorm(2.5, scale=np.exp(-1))),
        *(("beta", a, b, stats.beta(a, b)) for a, b in ((0.5, 0.5), (0.2, 3), (4, 0.7), (2, 1e5))),
        *(("chisquare", df, 1, stats.chi2(df)) for df in (0.5, 7)),
        *(("standard_t", df, 1, stats.t(df)) for df in (0.2, 1, 2, 1e9)),
        *(("weibull", a, 1, stats.weibull_min(a)) for a in (0.3, 5)),
        *(("log_gamma", a, 1, stats.loggamma(a)) for a in (1e-20, 1e-3, 0.7, 30)),
    ],
)
def test_continuous_laws(backend, law, a, b, truth, single):
    assert stats.kstest(draws(backend, law, a, b, single)["value"], truth.cdf).pvalue > UNLIKELY


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a", "b", "single"),
    [(1e-3, 1e-3, True), (1e-3, 3e-3, False), (1e-40, 3e-40, True), (3e-310, 1e-310, False)],
)
def test_beta_with_tiny_shapes(backend, a, b, single):
    edges = np.array([1e-30, 1e-5, 0.5, 1 - 1e-5] if a > 1e-9 else [0.5])
    below = special.betainc(a, b, edges) if a > 1e-9 else [b / (a + b)]
    values = draws(backend, "beta", a, b, single)["value"]
    assert values.between(0, 1).all()
    assert fits(values, edges, below)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n", "p"),
    [
        (1, 0.3),
        (19, 0.5),
        (20, 0.5),
        (60, 0.8),
        (1000, 0.3),
        (1e6, 0.9999),
        (1e15, 3e-15),
        (1e15, 4e-14),
        (1e15, 0.4),
        (9e18, 4e-18),
        (9e18, 0.7),
    ],
)
def test_binomial(backend, n, p):
    truth = stats.binom(int(n), p)
    edges = np.unique(
        np.floor(truth.mean() + truth.std() * np.linspace(-3.2, 3.2, 50)).clip(0, n - 1)
    )
    below = truth.cdf(edges) if truth.std() < 1e6 else special.ndtr((edges - n * p) / truth.std())
    counts = draws(backend, "binomial", n, p, count=400_000)["count"]
    assert counts.between(0, n).all()
    assert fits(counts, edges, below)


@pytest.mark.parametrize("p", [0.9, 0.2, 1e-9, 2e-10, 1e-17])
def test_geometric(backend, p):
    edges = np.unique(np.ceil(np.linspace(0.01, 6, 40) / -np.log1p(-p)))
    counts = draws(backend, "geometric", p)["count"]
    assert counts.min() >= 1
    assert fits(counts, edges, -np.expm1(edges * np.log1p(-p)))
    if p < 1e-6:  # a double alone would leave the longest waits' last bits empty
        assert fits(counts % 8, np.arange(7), np.arange(1, 8) / 8)


@pytest.mark.parametrize(("low", "high"), [(-3, 4), (-(2**63), 2**62)])
def test_integers(backend, low, high):
    counts = draws(backend, "integers", float(low), float(high))["count"]
    assert counts.between(low, high - 1).all()
    edges = [low + (high - low) * k // 7 - 1 for k in range(1, 7)]
    assert fits(counts, edges, np.arange(1, 7) / 7)


@pytest.mark.parametrize(("law", "n"), [("shuffle", 4), ("shuffle", 3), ("permutation", 4)])
def test_every_order_is_equally_likely(backend, law, n):
    seen = draws(backend, law, n)["count"].value_counts()
    orders = itertools.permutations("0123"[:n])
    assert set(seen.index) == {int("".join(order) + "0123"[n:]) for order in orders}
    assert stats.chisquare(seen).pvalue > UNLIKELY


@pytest.mark.parametrize(
    ("law", "a", "b", "certain"),
    [
        ("binomial", 0, 0.5, 0),
        ("binomial", 1e15, 0, 0),
        ("binomial", 1e15, 1, 1e15),
        ("geometric", 1, 1, 1),
        ("integers", 5, 6, 5),
        ("shuffle", 0, 1, 123),
        ("lognormal", 0, 0, 1),
        ("weibull", 0, 1, 0),
    ],
)
def test_laws_with_one_outcome(backend, law, a, b, certain):
    found = draws(backend, law, a, b, count=100)
    assert (found["count"] + found["value"] == certain).all()


@pytest.mark.parametrize(
    ("law", "a", "b"),
    [
        ("lognormal", 0, -1),
        ("beta", 0, 1),
        ("beta", 1, -1),
        ("chisquare", 0, 1),
        ("standard_t", -1, 1),
        ("weibull", -1, 1),
        ("log_gamma", 0, 1),
        ("binomial", -1, 0.5),
        ("binomial", 3, 1.5),
        ("geometric", 0, 1),
        ("geometric", 1e-30, 1),
        ("integers", 2, 2),
        ("shuffle", -1, 1),
    ],
)
def test_impossible_arguments_fail_the_sample(backend, law, a, b):
    with pytest.raises(SettledError, match=rf"{law}\(.*\) (needs|drew more)"):
        draws(backend, law, a, b, count=10)


@pytest.mark.slow
@pytest.mark.parametrize(("numerics", "pinned"), [(1, "1cb4f53bfa6ceddc"), (2, "44dc48e5f3b97039")])
def test_the_bits_are_pinned(backend, numerics, pinned):
    reals = ("lognormal", "beta", "chisquare", "standard_t", "weibull", "log_gamma")
    cases = [
        (law, a, 2, single)
        for law in reals
        for a, single in ((0.3, True), (0.3, False), (5, True), (5, False))
    ]
    cases += [("binomial", *pair) for pair in ((12, 0.7), (300, 0.2), (1e15, 0.4))]
    cases += [
        ("geometric", 0.1),
        ("geometric", 1e-15),
        ("integers", -5, 1e12),
        ("shuffle", 4),
        ("permutation",),
    ]
    digest = hashlib.sha256()
    for case in cases:
        found = draws(backend, *case, count=5000, numerics=numerics)
        digest.update(found["value"].to_numpy().tobytes() + found["count"].to_numpy().tobytes())
    assert digest.hexdigest()[:16] == pinned


@pytest.mark.parametrize("shape", [0.5, 0.01, 0.001])
def test_tiny_shapes_are_symmetric_through_beta_and_log_gamma(shape):
    code = """void sample(const Params& p, Sample& s) {
        s.out.by_beta = s.beta(p.a, p.a) > 0.5f;
        float x = s.log_gamma(p.a), y = s.log_gamma(p.a);
        s.out.by_logs = x > y;
    }"""
    declared = {"params": {"a": "float32"}, "outputs": {"by_beta": "bool", "by_logs": "bool"}}
    config = {"model": write_model(declared, code), "params": {"a": shape}}
    summary = run(config, stop={"max_samples": 1e5}).summary
    assert summary["mean"].tolist() == pytest.approx([0.5, 0.5], abs=0.006)
