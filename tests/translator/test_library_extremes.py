"""The library at the ends of its arguments' ranges, against mpmath and exact values."""

import mpmath as mp
import numpy as np
import pytest

from settled.frontends.python.translator.library.written import covariances
from support.library import edges as library_edges
from support.library import narrow as library_narrow
from support.library.comparing import faults_of, lines_of, model_of
from support.python_models import write_python
from support.sweeps import run


def values_of(backend, cases, keys):
    """The numbers of each case, in one sample."""
    config = {"model": write_python(model_of(cases, keys)) + ":model", "range": {"stop": 1}}
    events = run(config, backend).events()
    found = [group["number"].to_numpy(float) for _, group in events.groupby("case")]
    # Each array's shape comes first, and then a code for its type.
    return [each[np.argmax(each <= -1000) + 1 :] for each in found]


def log_beta(a, b):
    return (mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)).real


def log_binom(k, n, p):
    return k * mp.log(p) + (n - k) * mp.log1p(-p) - mp.log(n + 1) - log_beta(k + 1, n - k + 1)


def log_gamma_density(x, a):
    return (a - 1) * mp.log(x) - x - mp.loggamma(a)


def near_the_mean(sizes, make):
    return [make(n, z * np.sqrt(n)) for n in sizes for z in (-3, 0, 0.7)]


def large_arguments(sizes):
    """For each function, its exact value and rows of arguments."""
    exact = [n for n in sizes if n < 2**53]  # beyond that, a double does not hold n - k
    return {
        "stats.binom.logpmf": (
            log_binom,
            near_the_mean(exact, lambda n, gap: (np.floor(n / 4 + gap / 2), n, 0.25))
            + [(k, n, 2 / n) for n in sizes for k in (0, 1, 7)],
        ),
        "stats.binom.cdf": (
            lambda k, n, p: sum(mp.exp(log_binom(i, n, p)) for i in range(int(k) + 1)),
            [(k, n, 3 / n) for n in sizes for k in (0, 4)],
        ),
        "stats.poisson.logpmf": (
            lambda k, mu: log_gamma_density(mu, k + 1),
            [*near_the_mean(sizes, lambda n, gap: (np.floor(n + gap), n)), (0, sizes[-1])],
        ),
        "stats.gamma.logpdf": (log_gamma_density, near_the_mean(sizes, lambda n, d: (n + d, n))),
        "stats.chi2.logpdf": (
            lambda x, df: log_gamma_density(x / 2, df / 2) - mp.log(2),
            near_the_mean(sizes, lambda n, gap: (n + gap, n)),
        ),
        "stats.beta.logpdf": (
            lambda x, a, b: (a - 1) * mp.log(x) + (b - 1) * mp.log1p(-x) - log_beta(a, b),
            near_the_mean(sizes, lambda n, gap: (0.25 + gap / n / 5, n, 3 * n))
            + [(2 / n, 0.5, n) for n in sizes],
        ),
        "stats.beta.sf": (
            lambda x, a, b: mp.exp(b * mp.log1p(-x)) if a == 1 else 1 - x**a,
            [(2 / n, 1, n) for n in sizes] + [(1e-20, 0.01, 1)],
        ),
        "stats.t.logpdf": (
            lambda x, n: -(n + 1) / 2 * mp.log1p(x * x / n) - mp.log(n) / 2 - log_beta(n / 2, 0.5),
            [(1.5, n) for n in sizes],
        ),
        "special.betaln": (
            log_beta,
            [(a, n) for n in sizes for a in (-0.5, 1e-9, 0.5, 30, n / 3)] + [(sizes[-1], 2)],
        ),
    }


@pytest.mark.parametrize(
    ("precision", "sizes", "tolerance"),
    [
        ("float64", [50.0, 9e4, 2e5, 1e9, 1e15, 1e18], 1e-9),
        pytest.param("float32", [50.0, 200.0, 1e4, 1e7], 1e-4, marks=pytest.mark.slow),
    ],
)
def test_densities_keep_their_digits_at_large_arguments(precision, sizes, tolerance, backend):
    functions = large_arguments(sizes)
    given = {name: np.array(rows, precision).tolist() for name, (_, rows) in functions.items()}
    calls = [
        f"{name}({', '.join(str(list(column)) for column in zip(*rows, strict=True))})"
        for name, rows in given.items()
    ]
    values = values_of(backend, calls, f"precision={precision!r}")
    with mp.workdps(60):
        for name, found in zip(given, values, strict=True):
            exact = [float(functions[name][0](*map(mp.mpf, row))) for row in given[name]]
            np.testing.assert_allclose(found, exact, tolerance / 10, tolerance, err_msg=name)


@pytest.mark.slow
def test_an_invalid_argument_fails_even_where_the_formula_would_not_read_it():
    expected = dict(
        line.split("  -> ")
        for line in lines_of("""
        stats.binom.pmf(1, 2 + u, 0.5)  -> must be a whole number
        stats.binom.cdf(1, -i, 0.5)  -> cannot be negative
        stats.binom.sf(9, 3, 1 + u)  -> from 0 to 1
        stats.binom.rvs(2 + u, 0.5, random_state=rng)  -> must be a whole number
        stats.poisson.pmf(-1, -u)  -> cannot be negative
        stats.poisson.sf(-1, math.nan * u)  -> cannot be negative
        stats.gamma.pdf(-1, -u)  -> must be positive
        stats.gamma.rvs(0 * u, random_state=rng)  -> must be positive
        stats.beta.pdf(2, 1, -u)  -> must be positive
        stats.lognorm.cdf(0, -u)  -> must be positive
        stats.norm.rvs(0, -u, random_state=rng)  -> cannot be negative
        special.logit(byte)  -> math domain error
        special.betaln(-3, 1 + i // 3)  -> math domain error
        rng.integers(0, 4 + i, dtype=bool)  -> high is out of bounds for bool
        rng.integers(0, 5, dtype=bool)  -> high is out of bounds for bool
        rng.integers(-i, 200, dtype=np.uint8)  -> low is out of bounds for uint8
        rng.integers(256, dtype=np.uint8, endpoint=True)  -> high is out of bounds for uint8
        rng.integers(2**63 + 1)  -> high is out of bounds for int64
        rng.integers(np.uint64(i), np.uint64(i))  -> low >= high
        rng.uniform(0, u * math.inf)  -> is infinite
        rng.hypergeometric(10**9, i, 2)  -> less than 10**9
        rng.multinomial(3, [u, 1 - u + 1e-9, 0])  -> sum to more than 1
        rng.logseries(1 + u)  -> 0 <= p < 1
        rng.zipf(1 + u * 1e-9)  -> more than an int64 holds
        """)
    )
    for (case, message), fault in zip(expected.items(), faults_of(expected), strict=True):
        assert message in fault, case


@pytest.mark.slow
def test_a_draw_takes_the_arguments_that_numpy_takes():
    outcomes = library_edges.outcomes(library_edges.draws())
    unlike = [str(call) for call, own, numpy in outcomes if np.isnan(own) != np.isnan(numpy)]
    assert unlike == ["('rng.vonmises', nan, 0)"]  # NumPy does not read `mu` where `kappa` is 0


@pytest.mark.slow
def test_a_distribution_has_scipys_value_or_none_at_the_edges():
    outcomes = library_edges.outcomes(library_edges.distributions())
    assert [each for each in outcomes if not np.isclose(*each[1:], 1e-9, 1e-12, True)] == []


@pytest.mark.slow
def test_calls_on_bytes_agree_with_cpython():
    calls = list(library_narrow.calls(["elementwise", "reductions", "algebra"]))
    assert library_narrow.differences("uint8", calls[::9]) == {}


def smooth(n, length):
    t = np.linspace(0, 1, n)
    return np.exp(-((t[:, None] - t) ** 2) / (2 * length**2))


def singular_covariances():
    rng = np.random.default_rng(0)
    yield from (smooth(n, length) for n in (12, 30) for length in (0.1, 0.3, 3))
    yield smooth(20, 0.3).round(9)
    yield smooth(20, 0.3).astype(np.float32)
    yield smooth(20, 0.3) * np.outer(*[np.logspace(-8, 8, 20)] * 2)
    yield np.cov(rng.normal(size=(12, 4))) * 1e12
    prior = smooth(15, 0.3)  # and a process that is known at every third point
    yield prior - prior[:, ::3] @ np.linalg.solve(prior[::3, ::3], prior[::3])


@pytest.mark.parametrize("cov", list(singular_covariances()))
def test_a_covariance_that_is_singular_but_for_rounding_is_factored(cov):
    factor = covariances.factor_of(cov, 1e-8)
    scale = np.sqrt(np.abs(np.outer(np.diag(cov), np.diag(cov))))
    share = 1e-5 if cov.dtype == np.float32 else 1e-6
    assert (np.abs(factor @ factor.T - cov) <= share * scale + 1e-14).all()


@pytest.mark.parametrize(
    "cov", [[[1, 2], [2, 1]], [[0, 1], [1, 0]], [[1, 0], [0, -1e-7]], smooth(20, 0.3) - 0.5]
)
def test_a_matrix_that_numpy_finds_indefinite_is_refused(cov):
    with pytest.raises(ValueError, match="positive-semidefinite"):
        np.random.default_rng(0).multivariate_normal(np.zeros(len(cov)), cov, check_valid="raise")
    with pytest.raises(ValueError, match="not positive semidefinite"):
        covariances.factor_of(np.array(cov), 1e-8)


def test_a_small_unit_does_not_hide_an_impossible_correlation():
    with pytest.raises(ValueError, match="not positive semidefinite"):
        covariances.factor_of(np.array([[1, 2], [2, 1]]) * 1e-12, 1e-8)
