"""The CPython engine's sums, against fractions, NumPy and the kernel."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from settled.calls.messages import Failure
from settled.engines.cpython import exact_sums
from settled.engines.cpython.faults import until_fault
from settled.engines.cpython.totals import Totals
from settled.stats.contrasts import CONTRASTS
from settled.stats.covariances import central_product
from settled.stats.exact import UNIT_BITS
from settled.stats.failures import FAILURES
from settled.stats.history import rung_at
from settled.stats.moments import MOMENTS
from settled.stats.registry import read_sums, statistics_of
from settled.stats.statistic import Sums
from settled.studies.resolved import resolve
from support.files import write_model
from support.states import advance, exact
from support.summing import estimates_of, estimator_of, samples_of, summed

N = 600
OUTPUTS = {
    "x": {"type": "float64", "histogram": {"min": -1, "max": 2, "bins": 6, "weight": "w"}},
    "y": {"type": "float64", "histogram": {"min": 0.1, "max": 30, "bins": 7, "spacing": "log"}},
    "w": "float64",
    "flag": "bool",
}
DERIVED = {
    "gap": "x - y",
    "ratio": "x / y",
    "median": "quantile(y, 0.5)",
    "beyond": "tail_mean(x, 0.6, weight=w)",
}
TALLIES = {"grid": {"shape": [3, 4], "resolution": 0.01}, "line": {"shape": [2], "resolution": 1}}
WHOLE = estimator_of(OUTPUTS, derived=DERIVED, tallies=TALLIES, on_error="skip")


def everything(*, gaps):
    rng, numbers = np.random.default_rng(1), np.arange(N)
    x, y, w = rng.normal(size=N), rng.lognormal(size=N), rng.exponential(size=N) ** 9 / 1e5
    x[:7], w[7:10] = np.linspace(-1, 2, 7), (0, 1e-200, 2.0**32)  # on the bins' edges; extremes
    failures = []
    if gaps:
        x[lost := (rng.random(N) < 0.3) | (numbers < 3)] = w[lost] = np.nan
        y[rng.random(N) < 0.3] = np.nan
        failures = [Failure(n, 0, f"Error: {'x' * (n % 90)} {n}") for n in range(0, N, 4)]
    tallies = {
        "grid": np.column_stack([numbers, numbers % 3, numbers % 4, rng.normal(size=N)]),
        "line": np.column_stack([numbers, numbers % 2, (numbers % 2 - 0.5) * 2.0**62]),
    }
    return samples_of(x, y, w, y > 1, tallies=tallies, failures=failures)


def contents(state):
    return {name: (state[name].shape, state[name].tobytes()) for name in state.arrays}


@given(st.lists(st.floats(-1e280, 1e280), min_size=1, max_size=40))
@settings(max_examples=50)
def test_any_doubles_are_summed_exactly(terms):
    sums, places = exact_sums.ExactSums(2), np.zeros(len(terms), int)
    sums.add(places, np.array(terms))
    sums.add_rows([np.array([1])], [np.array([terms])])
    assert sums.units() == [sum(map(Fraction, terms)) * 2**UNIT_BITS] * 2


@pytest.mark.parametrize(
    ("offset", "scale"), [(0, 1), (1e9, 1), (1e9, 1e-6), (0, 1e-40), (-1e69, 1e60), (0.1, 0)]
)
def test_powers_and_products_are_exact(offset, scale):
    estimator = estimator_of("xy", derived={"gap": "x - y"})
    x, y = offset + scale * np.random.default_rng(0).standard_t(2, size=(2, 100))
    state = summed(estimator, samples_of(x, y), rungs=[100])
    sums, (a, b) = read_sums(estimator.shape, state), ([*map(Fraction, each)] for each in (x, y))
    found, mean, other = sums[MOMENTS][0], sum(a) / 100, sum(b) / 100
    assert list(map(exact, found.sums)) == [sum(each**k for each in a) for k in range(1, 5)]
    assert found.central == tuple(float(sum((each - mean) ** k for each in a)) for k in (2, 3, 4))
    assert (found.lowest, found.highest) == ((x.min(), x.argmin()), (x.max(), x.argmax()))
    product = float(sum((p - mean) * (q - other) for p, q in zip(a, b, strict=True)))
    assert central_product(sums, 0, 1) == product
    rounded = rung_at(estimator, state, 0, [0, 1]).sums
    assert rounded[MOMENTS][0].central == pytest.approx(found.central, rel=1e-12, abs=0)
    assert central_product(rounded, 0, 1) == pytest.approx(product, rel=1e-12, abs=0)


@pytest.mark.parametrize("size", [(9, 1024), (9000, 2)])
def test_wide_and_long_blocks(size):
    values = np.random.default_rng(0).normal(size=size)
    values[values > 1.5] = np.nan
    estimator = estimator_of({"x": {"type": "float64", "shape": [size[1]]}})
    found = read_sums(estimator.shape, summed(estimator, samples_of(values)))[MOMENTS]
    assert [m.mean for m in found] == pytest.approx(np.nanmean(values, axis=0), rel=1e-11)
    assert [m.std for m in found] == pytest.approx(np.nanstd(values, axis=0, ddof=1), rel=1e-11)
    assert [m.count for m in found] == np.isfinite(values).sum(axis=0).tolist()
    assert [m.highest[1] for m in found] == np.nanargmax(values, axis=0).tolist()


GAPPED, RUNGS = everything(gaps=True), [1, 2, 5, 64, 500]
PLACES = st.sets(st.integers(1, N - 1), max_size=5)


@given(PLACES, PLACES)
@settings(max_examples=12)
def test_the_state_depends_on_no_cut_and_no_restart(cuts, restarts):
    found = summed(WHOLE, GAPPED, cuts, rungs=RUNGS, restarts=restarts)
    assert contents(found) == contents(summed(WHOLE, GAPPED, rungs=RUNGS))


def test_a_state_outlasts_later_samples_and_a_replay_sees_the_same_rung():
    totals = Totals(WHOLE, 0, None)
    totals.add(GAPPED.within(0, 500))
    rung, state = totals.reach_rung(keep=True), totals.state()
    before = contents(state)
    totals.add(GAPPED.within(500, N))
    totals.reach_rung(keep=False)
    assert contents(state) == before
    assert totals.state().rungs["samples"].tolist() == [500]
    seen, again, precise = (
        [each.half_width for each in WHOLE.estimates(sums, readings=readings)]
        for _, _, sums, readings, _ in (
            rung,
            rung_at(WHOLE, totals.state(), 0, range(4)),
            (0, 0, read_sums(WHOLE.shape, state), {}, 0),
        )
    )
    np.testing.assert_array_equal(seen, again)
    np.testing.assert_allclose(seen, precise, rtol=1e-12)


def test_the_parts_of_a_search_add_up_to_the_whole():
    def imprint(*parts):
        statistics = statistics_of(WHOLE.declaration)
        states = [summed(WHOLE, GAPPED.within(*part)) for part in parts]
        first, *rest = (Sums.read(statistics, WHOLE.shape, state) for state in states)
        found = sum(rest, first).imprint(statistics, states[0])
        return found.sums_hash, found.bins_hash

    assert imprint((0, 2), (2, 77), (77, N)) == imprint((0, N))


def test_a_restored_state_may_have_more_pairs_and_lack_a_contrast_or_a_reading():
    before = {"a": "w / x", "b": "x / y", "c": "quantile(y, 0.9)"}
    start = summed(estimator_of(OUTPUTS, derived=before), GAPPED.within(0, 100), rungs=RUNGS)
    later = estimator_of(OUTPUTS, derived={"gap": "x - y", "median": "quantile(y, 0.5)"})
    found = summed(later, GAPPED, rungs=RUNGS, start=start)
    fresh = summed(later, GAPPED, rungs=RUNGS)
    assert (CONTRASTS.keys(found), len(CONTRASTS.keys(fresh))) == ([], 1)
    lacked = ("contrasts", "tails.1/readings")
    assert contents(found) == {n: e for n, e in contents(fresh).items() if not n.startswith(lacked)}


KERNEL = """
void sample(const Params& p, Sample& s) {
    auto at = [&](int column) { return p.rows(s.index, column); };
    s.out.x = at(0), s.out.y = at(1), s.out.w = at(2), s.out.flag = at(3);
    s.tally.grid.add(s.index % 3, s.index % 4, at(4));
    s.tally.line.add(s.index % 2, at(5));
}
"""


@pytest.mark.slow
def test_the_kernel_has_the_same_bins_and_estimates(backend):
    samples = everything(gaps=False)
    weights = [rows[:, -1] for rows in samples.tallies.values()]
    np.save("rows.npy", np.column_stack([samples.values, *weights]))
    declared = {"outputs": OUTPUTS, "derived": DERIVED, "tallies": TALLIES}
    model = write_model(declared | {"params": {"rows": "float64[][]"}}, KERNEL)
    stop = {"min_samples": N, "max_samples": N}
    sweep = resolve({"model": model, "params": {"rows": "rows.npy"}, "stop": stop})
    compiled, ours = advance(sweep, backend, N), summed(WHOLE, samples)
    parts = ("histograms", "tallies", "tails.1/slots", "tails.1/words")
    binned = {name: own for name, own in contents(compiled).items() if name.startswith(parts)}
    assert len(binned) == 8
    assert binned == {name: contents(ours)[name] for name in binned}
    assert ours["tallies.1/coarse_weights"] > 0
    estimator = sweep.experiment.estimator(sweep.points[0], WHOLE.z)
    theirs = estimator.estimates(read_sums(estimator.shape, compiled))
    for own, other in zip(WHOLE.estimates(read_sums(WHOLE.shape, ours)), theirs, strict=True):
        expected = pytest.approx((other.mean, other.half_width), rel=1e-9, nan_ok=True)
        assert (own.mean, own.half_width) == expected


@pytest.mark.parametrize("histogram", [None, {"min": 0.5, "max": 900, "bins": 3}])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_quantile_of_integers_is_exact(histogram, sign):
    x = sign * (700 + np.random.default_rng(0).poisson(4, 5000))
    outputs = {"x": {"type": "float64", "histogram": histogram}}
    found = estimates_of(estimator_of(outputs, derived={"q": "quantile(x, 0.5)"}), x)["q"]
    assert (found.mean, found.half_width, found.tail_warnings) == (sign * 704, 0, ())


def test_one_fraction_ends_the_rounding_of_quantiles():
    x = np.append(np.full(999, 7.25), 1.0)
    assert estimates_of(estimator_of("x", derived={"q": "quantile(x, 0.5)"}), x)["q"].mean == 7.25


def test_failures_are_counted_by_kind_in_bounded_room():
    texts = [f"ValueError: no root in [{-n / 7}, {n}e-{n}] at 0x{n:x}f" for n in range(200)]
    texts += [f"KeyError: {'k' * n}" for n in range(100)] + ["ValueError: no root in [1] at 0x1"]
    failures = [Failure(sample, 0, text) for sample, text in enumerate(texts)]
    estimator = estimator_of("x", on_error="skip")
    state = summed(estimator, samples_of(np.full(301, np.nan), failures=failures), [150, 270])
    kinds = list(FAILURES.read(estimator.shape, state))
    assert (len(kinds), kinds[0]) == (65, (0, 0, 201, texts[0]))
    assert kinds[-1] == (263, 0, 37, "(other messages)")


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        ((None, 1), -1e71, "the output `y` is -1e+71; beyond 1e+70"),
        ((None, 0), 9.5, "the output `x` is 9.5, outside its declared range [-9.0, 9.0]"),
        ((None, 2), np.nan, "`x` and its weight `w` must both have a value"),
        ((None, 2), -1, "the weight of `x` is -1, and quantile()"),
        (("grid", 2), 4, "index 4 is out of bounds on axis 1 of the tally `grid`"),
        (("grid", 1), -1, "index -1 is out of bounds on axis 0"),
        (("grid", 3), np.nan, "the weight nan overflows the tally `grid`"),
        (("line", 2), 2.0**62, "the weight 4.61168602e+18 overflows the tally `line`"),
    ],
)
def test_a_fault_cuts_the_block_at_its_sample(place, value, words):
    outputs = OUTPUTS | {"x": OUTPUTS["x"] | {"range": [-9, 9]}}
    shape = estimator_of(outputs, derived=DERIVED, tallies=TALLIES).shape
    samples, (tally, column) = everything(gaps=False), place
    assert until_fault(samples, shape, 0)[1] is None
    samples.tallies.get(tally, samples.values)[[40, 90], column] = value
    samples.values[41, 1] = np.inf
    before, error = until_fault(samples.within(10, 100), shape, 1000)
    assert (before.numbers, len(before.tallies["grid"])) == (range(10, 40), 30)
    assert str(error).startswith(f"sample 1040: {words}")
