"""What simulation studies call, on awkward data and in far tails, against SciPy and CPython."""

import itertools
import warnings
from math import inf, nan

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

from support.library.comparing import HEADER, lines_of
from support.library.errors import gamma_tails
from support.python_models import replayer_of, write_python

pytestmark = pytest.mark.slow


def outcomes(calls, pairs, keys=""):
    """Each call on each pair of arrays `x` and `y`: its numbers or error, here and in CPython."""
    table = np.zeros((len(pairs), 2, 1 + max(len(each) for pair in pairs for each in pair)))
    for rows, pair in zip(table, pairs, strict=True):
        for row, each in zip(rows, pair, strict=True):
            row[: len(each) + 1] = len(each), *each
    np.save("pairs.npy", table)
    lines = [
        f"call, pair = divmod(rng.index, {len(pairs)})",
        "x, y = [PAIRS[pair, i, 1 : 1 + int(PAIRS[pair, i, 0])] for i in (0, 1)]",
    ]
    for number, call in enumerate(calls):
        lines += [f"if call == {number}:", f"    for each in ({call},): report(rng, each)"]
    source = f"""{HEADER}PAIRS = np.load("pairs.npy")
def report(rng, value):
    for number in np.ravel(value): rng.emit(number=float(number))
@settled.model({keys})
def model(rng):
    """ + "\n    ".join([*lines, "return 0"])
    replayer, names = replayer_of(write_python(source) + ":model"), {}
    exec(HEADER, names)
    for index, (call, pair) in enumerate(itertools.product(calls, pairs)):
        trace = replayer.in_kernel(index).trace
        names["x"], names["y"] = (np.array(each, float) for each in pair)
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = np.hstack(eval(f"({call},)", names)).astype(float)
        except (ValueError, RuntimeError) as error:
            expected = type(error).__name__
        yield (call, pair), trace.fault or trace.events["number"], expected


def disagreements(calls, pairs, rtol=1e-9, atol=0, keys=""):
    """A sample fails where CPython raises. It may where that gives no finite result."""

    def agrees(own, expected):
        if isinstance(expected, str):
            return isinstance(own, str) and expected in own
        if isinstance(own, str):
            return not (len(expected) and np.isfinite(expected).all())
        return len(own) == len(expected) and np.allclose(own, expected, rtol, atol, True)

    return [each for each in outcomes(calls, pairs, keys) if not agrees(*each[1:])]


def awkward_pairs():
    rng = np.random.default_rng(0)
    for m, n in [(1, 1), (1, 5), (2, 2), (3, 3), (4, 4), (8, 9), (9, 9), (30, 8), (30, 30)]:
        yield rng.normal(size=m), rng.normal(size=n)
        yield rng.integers(4, size=m) + np.arange(m) % 2 * 4, rng.integers(6, size=n)
        yield rng.normal(size=m), rng.normal(50, size=n)
    plain = [3, 1, 4, 1.5, 9]
    for odd in ([2] * 5, [0] * 5, [1, nan, 2, 5, 3], [1, inf, 2, 5, 3], []):
        yield from ((odd, plain), (plain, odd), (odd, odd))
    yield [2] * 5, [3] * 5
    yield np.arange(30), 2 - 3 * np.arange(30) + rng.normal(size=30) / 10


PAIRS = [tuple(np.asarray(each).tolist() for each in pair) for pair in awkward_pairs()]


def test_ranks_and_their_tests():
    calls = lines_of("""
        stats.rankdata(x), stats.rankdata(y)
        *[stats.rankdata(x, method) for method in ("min", "max", "dense", "ordinal")]
        *stats.mannwhitneyu(x, y)
        *stats.mannwhitneyu(x, y, alternative="less")
        *stats.mannwhitneyu(x, y, False, "greater", method="asymptotic")
        *stats.mannwhitneyu(x, y, method="exact")
        """)
    assert disagreements(calls, PAIRS) == []


def test_the_exact_law_of_u_keeps_its_digits_in_large_samples():
    x = np.random.default_rng(1).normal(size=(2, 100))
    pairs = [(x[0], x[1] + shift) for shift in (0, 0.2, 1, 9)]
    call = 'stats.mannwhitneyu(x, y, alternative="less", method="exact").pvalue'
    assert disagreements([call], pairs, keys="max_length=5001") == []


def test_correlations_and_lines():
    calls = lines_of("""
        *stats.pearsonr(x, y), *stats.pearsonr(x * 1e200, y / 1e200, alternative="less")
        *stats.pearsonr(x, y).confidence_interval()
        *stats.pearsonr(x, y, alternative="greater").confidence_interval(0.8)
        *stats.spearmanr(x, y)
        *stats.linregress(x, y), stats.linregress(x, y).intercept_stderr
        stats.linregress(x, y, "greater").pvalue
        """)
    assert disagreements(calls, PAIRS, atol=1e-14) == []


def test_summaries_and_tests_of_groups():
    calls = lines_of("""
        stats.sem(x)
        *[stats.trim_mean(x, share) for share in (0, 0.1, 0.25, 0.49)]
        stats.trim_mean(x, 0.7)
        stats.zscore(x), stats.zscore(x, ddof=1)
        stats.skew(x), stats.skew(x, bias=False)
        stats.kurtosis(x), stats.kurtosis(x, fisher=False, bias=False)
        *stats.f_oneway(x, y), *stats.f_oneway(x, y, x[:2])
        *stats.chisquare(np.abs(x))
        *stats.chisquare(np.abs(x), np.abs(x[::-1]) + (len(x) == 9), ddof=int(len(x) > 2))
        *stats.ttest_1samp(x, 1, alternative="less").confidence_interval(0.9)
        *(r := stats.ttest_ind(x, y)), *r.confidence_interval(), r.df
        *(r := stats.ttest_ind(x, y, equal_var=False)), *r.confidence_interval(0.999), r.df
        """)
    assert disagreements(calls, PAIRS, atol=1e-14) == []


def test_the_standard_librarys_statistics():
    names = "mean fmean median median_low median_high variance pvariance stdev pstdev"
    calls = [f"statistics.{name}(x.tolist())" for name in names.split()]
    calls += [f"statistics.{name}(x.tolist(), 0.5)" for name in names.split()[5:]]
    assert disagreements(calls, [each for each in PAIRS if np.isfinite(each[0]).all()]) == []


def test_a_whole_variance_of_numpys_integers_is_not_cut_to_the_one_below():
    data = np.random.default_rng(0).integers(30, size=(400, 9))
    calls = ["statistics.variance(x.astype(int)), statistics.pvariance(x.astype(int) + 10**9)"]
    assert disagreements(calls, [(each, []) for each in data], rtol=0) == []


def test_points_in_far_tails():
    """SciPy's own tails are the truth, as its points are less accurate than they."""
    chances = [1e-100, 1e-15, 1e-4, 0.3, 0.5, 0.9, 1 - 1e-12]
    shapes = itertools.product([0.02, 0.5, 1, 7, 3e3, 1e5], [0.4, 2, 50, 1e6])
    laws = ["gamma(y[0])", "beta(y[0], y[1])", "f(y[0], y[1])"]
    calls = [f"stats.{law}.{method}(x)" for law in laws for method in ("ppf", "isf")]
    for (call, (_, y)), own, _ in outcomes(calls, [(chances, each) for each in shapes]):
        law, q = eval(call[:-7], {"stats": stats, "y": y}), np.array(chances)
        near = [np.maximum(own * (1 + 1e-10), 1e-300), np.minimum(own * (1 - 1e-10), 1e300)]
        below, above = (q, 1 - q) if "ppf" in call else (1 - q, q)
        lower = (law.cdf(near[1]) <= below) & (below <= law.cdf(near[0]))
        upper = (law.sf(near[0]) <= above) & (above <= law.sf(near[1]))
        assert np.where(below < above, lower, upper).all(), (call, y, own)


def test_laws_with_closed_forms_in_far_tails():
    laws = "cauchy() laplace() logistic() gumbel_r() weibull_min(y[0]) pareto(y[0]) triang(y[1])"
    methods = "d.ppf(x), d.isf(x), d.cdf(at := d.ppf(x[1:]) + 0.01), d.sf(at), d.pdf(at)"
    calls = [f"*(lambda d: ({methods}))(stats.{law})" for law in laws.split()]
    pairs = [([1e-30, 1e-6, 0.1, 0.4, 0.5, 0.8, 0.99], y) for y in ([0.3, 0.01], [1, 0.3], [4, 1])]
    assert disagreements(calls, pairs) == []


def test_points_of_counts():
    chances = [0, 1e-12, 1e-4, 0.125, 0.3, 0.5, 0.875, 0.99, 1 - 1e-9, 1]
    shapes = [(0, 0.3), (1, 0.5), (3, 0.5), (21, 0.5), (40, 0.01), (1e3, 0.999), (1e6, 0.2)]
    laws = ["poisson(y[0] * y[1])", "binom(y[0], y[1])", "nbinom(y[0], y[1])"]
    calls = [f"stats.{law}.{method}(x)" for law in laws for method in ("ppf", "isf")]
    calls += [f"stats.{law}.ppf(stats.{law}.cdf(stats.{law}.ppf(x[2:-2])))" for law in laws]
    assert disagreements(calls, [(chances, each) for each in shapes], rtol=0) == []


def test_points_where_scipys_tails_lose_their_digits():
    calls = ["stats.gamma.ppf(x, y), stats.poisson.isf(x, y)"]
    ((_, (point, count), _),) = outcomes(calls, [([1e-15], [2e7])])
    with mp.workdps(40):
        size = mp.mpf(2e7)
        assert float(gamma_tails(size, mp.mpf(point))[0] * 1e15) == pytest.approx(1, rel=1e-9)
        beyond, from_it = (gamma_tails(mp.mpf(k), size)[0] for k in (count + 1, count))
        assert beyond <= 1e-15 < from_it


def test_brentq_visits_scipys_points():
    """With a loose tolerance or several roots, other points would give another result."""
    calls = lines_of("""
        optimize.brentq(lambda v: v**3 - 2, x[0], x[1])
        optimize.brentq(lambda v, a, b: math.sin(a * v) + b * v, x[0], x[1], (9, 0.3), 0.01)
        optimize.brentq(lambda v: 1 if v > 0.7 else -1, x[0], x[1], rtol=1e-3)
        optimize.brentq(lambda v: math.expm1(min(v, 99)) * 1e-200, x[0], x[1])
        optimize.brentq(lambda v: (v - 1) ** 9, x[0], x[1], maxiter=20)
        optimize.brentq(lambda v: math.nan if 0 < v < 2 else v - 1, x[0], x[1])
        optimize.brentq(math.atan, x[0], x[1], xtol=x[0])
        """)
    ends = [(-4, 5), (5, -4), (0, 1), (1, 1), (2, 3), (-1e9, 1e6), (0.1, 30), (nan, 1)]
    assert disagreements(calls, [(each, []) for each in ends], atol=4e-12) == []


def test_iterations_end_in_single_precision():
    calls = lines_of("""
        optimize.brentq(lambda v: v**3 - y[0], 0, 99)
        stats.gamma.ppf(x, y[0]), stats.f.isf(x, y[0], y[1]), stats.poisson.ppf(x, y[0])
        *stats.mannwhitneyu(x, y)
        """)
    pairs = [([2**-20, 0.25, 0.5, 0.875], y) for y in ([0.75, 3], [7, 40], [900, 5])]
    assert disagreements(calls, pairs, rtol=1e-4, keys="precision='float32'") == []
