"""Each method of `rng` follows its law, in real runs."""

import math

import pytest
from scipy import stats

from settled.frontends.python.translator.library import catalogue
from support.library.comparing import differences, faults_of, source_of
from support.library.laws import LEAST_P_VALUE, p_value
from support.python_models import write_python
from support.sweeps import run

SAMPLES = 8192


def finite(chances):
    return stats.rv_discrete(values=(list(chances), list(chances.values())))


def equally(*values):
    return finite(dict.fromkeys(values, 1 / len(values)))


ORDERS = equally(12, 21, 102, 120, 201, 210)  # of the digits 0, 1 and 2
DIGITS = "@ np.array([100, 10, 1])"

# Statements that end in a number, and its law.
LAWS = {
    "rng.random()": stats.uniform(),
    "rng.random((2, 2), np.float32)[1, 0]": stats.uniform(),
    "rng.uniform(-1, high=3)": stats.uniform(-1, 4),
    "rng.standard_normal(size=2).sum()": stats.norm(0, math.sqrt(2)),
    "rng.normal(scale=2, loc=1)": stats.norm(1, 2),
    "rng.normal([0, 5], [[1], [3]])[1, 1]": stats.norm(5, 3),
    "rng.lognormal(1, sigma=0.5)": stats.lognorm(0.5, scale=math.e),
    "rng.standard_exponential()": stats.expon(),
    "rng.exponential([1, 4], size=(2, 2))[0, 1]": stats.expon(scale=4),
    "rng.standard_gamma(0.4)": stats.gamma(0.4),
    "rng.gamma(3, 2) + rng.gamma(0)": stats.gamma(3, scale=2),
    "rng.log_gamma(shape=0.1)": stats.loggamma(0.1),
    "rng.beta(b=2, a=0.5)": stats.beta(0.5, 2),
    "rng.chisquare(df=3)": stats.chi2(3),
    "rng.noncentral_chisquare(3, nonc=2)": stats.ncx2(3, 2),
    "rng.f(4, dfden=7)": stats.f(4, 7),
    "rng.noncentral_f(4, 7, nonc=3)": stats.ncf(4, 7, 3),
    "rng.standard_t(4)": stats.t(4),
    "rng.standard_cauchy()": stats.cauchy(),
    "rng.weibull(a=1.5)": stats.weibull_min(1.5),
    "rng.laplace(1, 2)": stats.laplace(1, 2),
    "rng.logistic(scale=2)": stats.logistic(0, 2),
    "rng.gumbel(1, 2, 2)[1]": stats.gumbel_r(1, 2),
    "rng.rayleigh(2)": stats.rayleigh(scale=2),
    "rng.pareto(3)": stats.lomax(3),
    "rng.power(3)": stats.powerlaw(3),
    "rng.triangular(1, 2, right=5)": stats.triang(0.25, 1, 4),
    "rng.wald(2, scale=3)": stats.invgauss(2 / 3, scale=3),
    "rng.vonmises(0, 2)": stats.vonmises(2),
    "rng.vonmises(1, kappa=0)": stats.uniform(-math.pi, 2 * math.pi),
    "rng.vonmises(1, 1e4)": stats.vonmises(1e4, loc=1),
    "rng.poisson(lam=[1, 40])[1]": stats.poisson(40),
    "rng.poisson(2.0**62) - 2**62": stats.norm(0, 2**31),
    "rng.poisson(1e17) % 8": stats.randint(0, 8),
    "rng.binomial(2**62, 0.25) - 2**60": stats.norm(0, 2**29 * math.sqrt(3)),
    "rng.binomial(2**62, 0.5) % 8": stats.randint(0, 8),
    "rng.binomial(10**18, 3e-18)": stats.poisson(3),
    "rng.binomial(20, p=0.3)": stats.binom(20, 0.3),
    "rng.geometric(0.2)": stats.geom(0.2),
    "rng.negative_binomial(2.5, 0.4)": stats.nbinom(2.5, 0.4),
    "rng.logseries(0.9)": stats.logser(0.9),
    "rng.zipf(2.5)": stats.zipf(2.5),
    "rng.hypergeometric(7, 12, nsample=6)": stats.hypergeom(19, 7, 6),
    "rng.hypergeometric(12, 7, 15)": stats.hypergeom(19, 12, 15),
    "rng.integers(5)": stats.randint(0, 5),
    "rng.integers(-2, [1, 3], dtype=np.int8, endpoint=True)[1]": stats.randint(-2, 4),
    "rng.integers(2**64, dtype=np.uint64)": stats.uniform(0, 2.0**64),
    "rng.integers(-(2**63), 2**62 + 2**61)": stats.uniform(-(2.0**63), 1.75 * 2.0**63),
    "rng.choice(4)": stats.randint(0, 4),
    "rng.choice([3, 5, 8], 2, p=[0.2, 0, 0.8])[1]": finite({3: 0.2, 8: 0.8}),
    "rng.choice(['a', 'b'], p=[0.3, 0.7]) == 'b'": stats.bernoulli(0.7),
    "rng.choice(np.arange(6).reshape(3, 2))[1]": equally(1, 3, 5),
    f"rng.choice(3, 3, replace=False) {DIGITS}": ORDERS,
    "rng.choice(9, size=3, replace=False)[0]": stats.randint(0, 9),
    "rng.choice(3, 2, False, [0.5, 0.25, 0.25])[1]": equally(0, 1, 2),
    f"rng.permutation(3) {DIGITS}": ORDERS,
    f"rng.permutation([[0, 9], [1, 9], [2, 9]])[:, 0] {DIGITS}": ORDERS,
    f"a = np.arange(3); rng.shuffle(a); a {DIGITS}": ORDERS,
    f"a = [0, 1, 2]; rng.shuffle(a); a {DIGITS}": ORDERS,
    "rng.multinomial(12, [0.2, 0.3, 0.5])[1]": stats.binom(12, 0.3),
    "rng.multinomial(n=12, pvals=[0.2, 0.3, 0.5], size=2)[1, 2]": stats.binom(12, 0.5),
    "rng.multinomial([3, 12], [0.2, 0.3, 0.5])[1, 1]": stats.binom(12, 0.3),
    "rng.dirichlet([2, 0, 3])[2]": stats.beta(3, 2),
    "rng.dirichlet([0.5, 2, 3])[1]": stats.beta(2, 3.5),
    "rng.multivariate_normal([1, 2], [[2, -1], [-1, 3]], 2)[1].sum()": stats.norm(3, math.sqrt(3)),
    "rng.multivariate_normal([0, 0], cov=[[1, 2], [2, 4]])[1]": stats.norm(0, 2),
    "rng.brownian(7)[4]": stats.norm(0, math.sqrt(5 / 7)),
}


@pytest.mark.slow
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_draws_follow_their_laws(precision, backend):
    body = []
    for number, case in enumerate(LAWS):
        *first, last = case.split("; ")
        body += [*first, f"rng.emit(case={number}, number=float({last}))"]
    model = write_python(source_of(body, f"precision={precision!r}"))
    stop = {"min_samples": SAMPLES, "max_samples": SAMPLES}
    events = run({"model": f"{model}:model", "stop": stop}, backend, threads=1).events()
    drawn = [group["number"].to_numpy(float) for _, group in events.groupby("case")]
    assert {len(numbers) for numbers in drawn} == {SAMPLES}
    found = {case: p_value(x, law) for (case, law), x in zip(LAWS.items(), drawn, strict=True)}
    assert {case: p for case, p in found.items() if p < LEAST_P_VALUE} == {}


@pytest.mark.slow
def test_a_replay_gets_the_same_draws():
    assert differences(list(LAWS), samples=2) == {}


def test_every_method_has_a_law():
    names = {n.removeprefix("Generator.") for n in catalogue.ENTRIES if n.startswith("Generator.")}
    assert {name for name in names if f"rng.{name}(" not in " ".join(LAWS)} == {"emit", "parallel"}


@pytest.mark.slow
def test_impossible_arguments_fail_with_their_line():
    expected = {
        "rng.uniform(1, u)": "`high - low` is -0.",
        "rng.normal(0, -y)": "`scale` is -0.",
        "rng.lognormal(0, u * math.nan)": "`sigma` is nan",
        "rng.exponential(-u)": "`scale` is -0.",
        "rng.gamma(-u)": "`shape` is -0.",
        "rng.beta(1, 0 * u)": "`b` is 0, and must be above 0",
        "rng.standard_t(-u)": "`df` is -0.",
        "rng.weibull(-u)": "`a` is -0.",
        "rng.poisson(-u)": "`lam` is -0.",
        "rng.binomial(3, 1 + u)": "must be at most 1",
        "rng.geometric(0 * u)": "`p` is 0",
        "rng.integers(i, i)": "low >= high",
        "rng.pareto(0 * u)": "must be positive",
        "rng.vonmises(0, -u)": "cannot be negative",
        "rng.zipf(u)": "needs a > 1",
        "rng.triangular(0, 1 + u, 1)": "left <= mode <= right",
        "rng.hypergeometric(i, 1, 5)": "nsample <= ngood + nbad",
        "rng.choice(x[x > 9])": "nothing to choose from",
        "rng.choice(2, p=[u, 1])": "must sum to 1",
        "rng.choice(i, 4, replace=False)": "too few options",
        "rng.multinomial(3, [u, 1, 0])": "sum to more than 1",
        "rng.dirichlet([1, -u])": "must be above 0",
        "rng.multivariate_normal([0, 0], [[u, 1], [1, u]])": "not positive semidefinite",
        "rng.multivariate_normal([0, 0], [[1, u], [0, 1]])": "not symmetric",
        "rng.random(-i)": "is negative",
    }
    for (case, message), fault in zip(expected.items(), faults_of(expected), strict=True):
        assert message in fault
        assert fault.endswith(f"`{case}`")
