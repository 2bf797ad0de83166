"""quantile() and tail_mean(), against the samples themselves and against closed forms."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from settled import SettledError
from settled.errors import Interrupted
from settled.stats.registry import read_sums
from settled.stats.tails.statistic import TAILS
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.resolved import resolve
from support.commands import cli
from support.files import model, write_model
from support.sweeps import covers, drawn, fresh, row, run, simulate

RISK = {"var": "quantile(x, level)", "es": "tail_mean(x, level)"}
WEIGHTED = {"var": "quantile(x, level, weight=w)", "es": "tail_mean(x, level, weight=w)"}
COUNTED = {"var": "quantile(count, level)", "es": "tail_mean(count, level)"}


def config(derived=RISK, **params):
    return {"model": model("risk"), "derived": derived, "params": params}


@pytest.mark.slow
def test_the_lognormals_quantile_and_tail_mean(backend):
    results = run(config(), backend, stop={"outputs": ["var", "es"], "rtol": 0.01})
    for name, truth in (("var", 21.982184), ("es", 30.169074)):
        found = row(results, name)
        assert covers(found, truth)
        assert found["status"] == "converged"
        assert found["ci_high"] - found["ci_low"] <= 0.02 * found["mean"]


@pytest.mark.slow
def test_weights_reach_a_tail_that_plain_samples_would_not(backend):
    stop = {"outputs": ["var", "es"], "rtol": 0.002}
    results = run(config(WEIGHTED, level=1 - 1e-9, shift=6), backend, stop=stop)
    edge = stats.norm.isf(1e-9)
    assert covers(row(results, "var"), math.exp(edge))
    assert covers(row(results, "es"), math.exp(0.5) * stats.norm.sf(edge - 1) / 1e-9)
    assert row(results, "var")["samples"] < 1e7
    assert row(results, "var")["warnings"] == ""


@pytest.mark.slow
def test_an_integers_quantile_is_exact(backend):
    derived = COUNTED | {"negated": "-quantile(count, level)"}
    stop = {"outputs": ["var", "negated"], "rtol": 1e-6}
    results = run(config(derived), backend, stop=stop)
    truth = stats.poisson.ppf(0.999, 4)
    assert row(results, "var")[["mean", "ci_low", "ci_high"]].tolist() == [truth] * 3
    assert row(results, "negated")[["mean", "status"]].tolist() == [-truth, "converged"]
    excess = stats.poisson.expect(lambda k: np.maximum(k - truth, 0), (4,))
    assert covers(row(results, "es"), truth + excess / 1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "params",
    [
        {"level": 0.9},
        {"level": 0.02, "offset": -3},
        {"level": 0.5, "offset": -1},
        {"level": 0.97, "scale": -1e-12},
        {"level": 0.7, "scale": 1e15},
    ],
    ids=str,
)
def test_the_values_are_those_of_the_sorted_samples(params, weighted, backend):
    own = config(WEIGHTED if weighted else RISK, emits=True, shift=0.3 * weighted, **params)
    results = run(own, backend, seeds=3, stop={"max_samples": 7001})
    events, level = results.events().sort_values("x", ascending=False), params["level"]
    x, w = events["x"].to_numpy(), events["w"].to_numpy()
    wanted = len(x) * (1 - level)
    if level > 0.5:
        at = np.searchsorted(np.cumsum(w), wanted)
    else:
        at = len(x) - 1 - np.searchsorted(np.cumsum(w[::-1]), len(x) * level)
    assert row(results, "var")["mean"] == pytest.approx(x[at], rel=2**-12, abs=0)
    assert covers(row(results, "var"), x[at])
    if wanted < w.sum():
        edge = x[np.searchsorted(np.cumsum(w), wanted)]
        truth = edge + (w * np.maximum(x - edge, 0)).sum() / wanted
        assert row(results, "es")["mean"] == pytest.approx(truth, rel=1e-4, abs=0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "own",
    [
        config(),
        config(level=0.3, offset=-1),
        config(level=0.9999),
        config(WEIGHTED, shift=2),
        config(COUNTED),
        config(COUNTED, level=0.2) | {"outputs": {"count": {"range": [0, 100]}}},
        config(scale=1e-3, offset=1e6)
        | {"outputs": {"x": {"histogram": {"min": 1e6, "max": 1e6 + 1, "bins": 2}}}},
    ],
)
def test_the_device_and_the_tables_agree(own, backend):
    sweep = simulate(own | {"stop": {"max_samples": 1 << 17}}, backend)
    (chunk,), experiment, stop = sweep.chunks, sweep.experiment, sweep.stop
    (record,) = Store(Folders(sweep.outdir), experiment, stop).serving(chunk)
    estimator = experiment.estimator(chunk.point, stop.z)
    estimates = estimator.estimates(read_sums(experiment.shape(chunk.point), record.state))
    for tail, estimate in zip(experiment.declaration.tails, estimates[-2:], strict=True):
        value, half_width = record.state[TAILS.readings(estimator.reading_key(tail))][-1]
        assert value == pytest.approx(estimate.mean, rel=1e-12)
        expected = estimate.half_width if estimate.trusted else math.inf
        assert half_width == pytest.approx(expected, rel=1e-6)


@pytest.mark.slow
def test_a_histogram_moves_the_bins_to_values_far_from_zero_or_of_any_size():
    for scale, offset in ((1, 1e9), (1e-30, 0)):
        own = config(scale=scale, offset=offset, level=0.9) | {"stop": {"max_samples": 1e5}}
        histogram = {"min": offset, "max": offset + 2 * scale, "bins": 2}
        coarse, fine = (
            row(fresh(own, outputs=outputs), "var")
            for outputs in ({}, {"x": {"histogram": histogram}})
        )
        truth = offset + scale * math.exp(stats.norm.ppf(0.9))
        assert covers(coarse, truth)
        assert covers(fine, truth)
        assert fine["ci_high"] - fine["ci_low"] < 0.1 * scale < coarse["ci_high"] - coarse["ci_low"]
        assert "coarse bins" in coarse["warnings"]


@pytest.mark.slow
@pytest.mark.parametrize("derived", [RISK, WEIGHTED])
def test_it_resumes_extends_loosens_merges_and_verifies(derived, backend):
    own = (
        config(derived, level=0.99, shift=0.5, emits=True)
        | {"execution": {"event_buffer": 50_000}}
        | {"stop": {"outputs": ["var", "es"]}}
    )
    run(own, stop={"max_samples": 70_001})
    tight = {"rtol": 0.008}
    asked = itertools.count()
    with pytest.raises(Interrupted):
        simulate(own | {"stop": own["stop"] | tight}, backend, 2, lambda: next(asked) > 0)
    extended = run(own, backend, stop=tight)
    assert extended.digest == fresh(own, threads=1, stop=tight).digest
    assert drawn(extended) == row(extended, "var")["samples"]
    loose = {"rtol": 0.02}
    assert run(own, backend, stop=loose).digest == fresh(own, stop=loose).digest
    run(own, stop=loose, seeds=[1], outdir="other")
    merged, whole = run(own, stop=loose, merge="other"), fresh(own, stop=loose, seeds=2)
    assert merged.summary.equals(whole.summary)
    assert "identical" in cli("verify", "results").stdout


def test_another_level_is_free_unless_the_rule_must_be_replayed_for_it():
    stop = {"max_samples": 200_000}
    before = run(config({"var": "quantile(x, 0.99)"}), stop=stop)
    other = config({"var": "quantile(x, 0.9)"})
    assert drawn(run(other, stop=stop)) == drawn(before)
    longer = run(other, stop={"max_samples": 400_000})
    assert drawn(longer) == 400_000
    watched = {"outputs": ["var"], "rtol": 0.01}
    assert run(other, stop=watched).digest == fresh(other, stop=watched).digest


def test_a_formula_of_tails_adds_their_half_widths_and_can_stop_a_chunk(backend):
    own = config(RISK | {"gap": "es - var - x"}, level=0.9)
    results = run(own, backend, stop={"outputs": ["gap"], "atol": 0.05})

    def half_width(name):
        found = row(results, name)
        return max(found["ci_high"] - found["mean"], found["mean"] - found["ci_low"])

    assert half_width("gap") == pytest.approx(sum(map(half_width, ("es", "var", "x"))))
    assert 0.04 < half_width("gap") <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(
    ("own", "name", "warning"),
    [
        (config(level=0.99999), "var", "few samples: its tail has an effective sample size of"),
        (config(WEIGHTED, level=0.5, shift=5), "var", "poor weights"),
        (config({"var": "quantile(x, 0.9, weight=count)"}), "var", "`count` averages 4"),
        (config({"es": "tail_mean(w, 0.9)"}), "es", "constant"),
    ],
)
def test_a_doubtful_tail_warns(own, name, warning):
    assert warning in row(run(own, stop={"max_samples": 50_000}), name)["warnings"]


@pytest.mark.slow
def test_a_negative_weight_fails_its_chunk(backend):
    with pytest.raises(SettledError, match=r"sample \d+: the weight of `count` is -"):
        run(config({"q": "quantile(count, 0.9, weight=x)"}, offset=-0.1), backend)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("quantile(x, 99.9)", "must lie between 0 and 1"),
        ("quantile(x", "put it in quotes"),
        ("quantile(x)", r"write quantile\(output, level\)"),
        ("quantile(x, 0.9, w)", r"weight=w"),
        ("tail_mean(x - w, 0.9)", "takes scalar outputs by name"),
        ("quantile(x, 0.9, weight=v)", "`v` is none"),
        ("quantile(x, w)", "only numbers and parameters"),
    ],
)
def test_a_wrong_call_is_refused(text, message):
    with pytest.raises(SettledError, match=message):
        resolve(config({"q": text}))


def test_a_search_has_no_quantiles():
    with pytest.raises(SettledError, match=r"a search over a `range` cannot have quantile\("):
        resolve(config() | {"range": {"stop": 10}})


@pytest.mark.slow
@pytest.mark.parametrize("factor", [0.5, 1, 2])
def test_weights_that_do_not_average_one_are_named_for_both_kinds_of_quantile(factor):
    code = f"""void sample(const Params&, Sample& s) {{
        s.out.x = 2 * s.exponential();
        s.out.w = {factor} * 2 * exp(-s.out.x / 2);
    }}"""
    histogram = {"min": 0, "max": 9, "bins": 90, "weight": "w", "quantiles": [0.9]}
    outputs = {"x": {"type": "float32", "histogram": histogram}, "w": "float32"}
    own = {"model": write_model({"outputs": outputs}, code), "stop": {"max_samples": 1e5}}
    results = run(own, derived={"q": "quantile(x, 0.9, weight=w)"})
    for found in (row(results, "q"), row(results, "x"), results.quantiles.iloc[0]):
        assert ("unnormalised weights" in found["warnings"]) == (factor != 1)


@pytest.mark.slow
def test_a_stray_factor_shows_in_heavy_tailed_weights_too():
    code = """void sample(const Params& p, Sample& s) {
        s.out.x = 2.5f + s.normal();
        s.out.w = p.factor * exp(2.5f * (1.25f - s.out.x));
    }"""
    declaration = {"params": {"factor": "float32"}, "outputs": {"x": "float32", "w": "float32"}}
    own = {"model": write_model(declaration, code), "sweep": {"factor": [1, 2]}, "seeds": 60}
    results = run(own, derived={"q": "quantile(x, 0.999, weight=w)"}, stop={"max_samples": 65536})
    rows = results.chunks.query("output == 'q'")
    warned = rows["warnings"].str.contains("unnormalised weights").groupby(rows["factor"]).mean()
    assert warned[1] == 0
    assert warned[2] > 0.85
