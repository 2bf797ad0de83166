"""`rvs` follows SciPy's own law, frozen or not."""

import re

import numpy as np
import pytest
from scipy import stats

from settled import SettledError
from settled.frontends.python.translator.library.catalogue import ENTRIES
from settled.hashing import hash_json
from support.library.comparing import differences, faults_of, lines_of, model_of, source_of
from support.library.laws import LEAST_P_VALUE, p_value
from support.python_models import assert_agrees_with_cpython, sweep_of, write_python
from support.sweeps import run

ARGUMENTS = lines_of("""
    norm(1, 2)
    t(3, scale=2)
    gamma(a=2, loc=1, scale=3)
    chi2(3)
    expon(1, 2)
    uniform(1, 2)
    beta(0.5, 2)
    lognorm(0.5, scale=3)
    cauchy(1, 2)
    chi(df=3)
    erlang(2)
    f(dfn=2, dfd=30)
    gumbel_l(1, 2)
    gumbel_r(1, 2)
    halfnorm(1, 2)
    invgauss(mu=0.4, scale=2)
    laplace(1, 2)
    loggamma(c=0.4)
    logistic(1, 2)
    loguniform(b=30, a=2)
    lomax(c=3)
    ncf(dfn=4, dfd=7, nc=3)
    ncx2(df=3, nc=2)
    pareto(b=3, scale=2)
    powerlaw(a=3)
    rayleigh(1, 2)
    triang(c=0.25, loc=1, scale=4)
    truncnorm(a=-1, b=2, scale=3)
    vonmises(kappa=2)
    wald(1, 2)
    weibull_min(c=1.5, scale=2)
    poisson(3, 1)
    binom(9, 0.3)
    bernoulli(p=0.3)
    geom(p=0.4, loc=-1)
    hypergeom(M=19, n=7, N=6)
    logser(p=0.9)
    nbinom(n=2.5, p=0.4)
    randint(low=-1, high=3)
    zipf(a=2.5)
    """)
COVARIANCE = "[[2, -1], [-1, 3]]"
# Statements that end in a number, and its law.
LAWS = {f"stats.{each.replace('(', '.rvs(')}": f"stats.{each}" for each in ARGUMENTS} | {
    "stats.norm(1, scale=2).rvs()": "stats.norm(1, 2)",
    "stats.lomax([1, 3]).rvs((2, 2), rng)[1, 1]": "stats.lomax(3)",
    "stats.randint([0, 2], 5).rvs(random_state=rng)[1]": "stats.randint(2, 5)",
    "d = stats.expon(u); d = stats.expon(-u) if z > 0 else d; d.cdf(d.rvs())": "stats.uniform()",
    f"stats.multivariate_normal.rvs([1, 2], {COVARIANCE}).sum()": "stats.norm(3, 3**0.5)",
    "stats.dirichlet.rvs([2, 1, 3])[0, 2]": "stats.beta(3, 3)",
    "stats.multinomial.rvs(12, [0.2, 0.3, 0.5], 2)[1, 1]": "stats.binom(12, 0.3)",
}
HELD = """
    from scipy import stats

    SERVICE = stats.gamma(2, scale=3)
    COUNTS = {"few": stats.poisson([1, 2])}

    def model(rng, noise=stats.norm(scale=2)):
        time = SERVICE.rvs()
        return {"time": time, "rank": SERVICE.cdf(time), "few": COUNTS["few"].rvs() + noise.rvs()}
    """


@pytest.mark.slow
def test_draws_follow_their_laws(backend):
    body = []
    for number, case in enumerate(LAWS):
        *first, last = case.split("; ")
        body += [*first, f"rng.emit(case={number}, number=float({last}))"]
    stop = {"min_samples": 4096, "max_samples": 4096}
    config = {"model": write_python(source_of(body)) + ":model", "stop": stop}
    drawn = run(config, backend, threads=1).events().groupby("case")["number"]
    found = {
        case: p_value(drawn.get_group(number).to_numpy(float), eval(law, {"stats": stats}))
        for number, (case, law) in enumerate(LAWS.items())
    }
    assert {case: p for case, p in found.items() if p < LEAST_P_VALUE} == {}


@pytest.mark.slow
def test_scipy_makes_the_same_of_the_same_draws():
    more = lines_of(f"""
        stats.vonmises.rvs(2, loc=3, scale=2, size=3), stats.loguniform.rvs(y, [[1], [2]])
        isinstance(stats.bernoulli.rvs(u), int), isinstance(stats.poisson.rvs(u), np.generic)
        stats.multivariate_normal.rvs([1, 2], {COVARIANCE}, 3), stats.dirichlet.rvs(y)
        stats.multivariate_normal.rvs([z], [[u]]), stats.multinomial.rvs(i, [u, 1 - u])
        (stats.norm() if z > 0 else stats.expon()).rvs()
        d = stats.t(i, z); d.pdf(x), d.logpdf(z), d.sf(x=z), d.ppf(q=u), d.isf(y)
        d = stats.binom(9, p=u); d.pmf(k), d.logpmf(k=i), d.cdf(x=i)
        """)
    assert differences([*LAWS, *more], samples=2) == {}


def test_every_distribution_has_a_law():
    names = (name.removeprefix("scipy.") for name in ENTRIES if name.startswith("scipy."))
    assert [x for x in names if x.endswith(".rvs") and f"{x}(" not in " ".join(LAWS)] == []


@pytest.mark.slow
def test_a_frozen_distribution_can_be_held_outside_the_function():
    assert_agrees_with_cpython(write_python(HELD) + ":model")


LISTED = """
    from scipy import stats

    GOALS = stats.rv_discrete(values=([4, 0, 1], [0.2, 0.5, 0.3]))

    def model(rng):
        goals = GOALS.rvs()
        return {"goals": goals, "chance": GOALS.pmf(goals), "season": GOALS.rvs(size=3)}
    """


@pytest.mark.slow
def test_listed_values_can_be_held_outside_the_function():
    assert_agrees_with_cpython(write_python(LISTED) + ":model")
    before, after = (
        sweep_of(write_python(code) + ":model").model.code
        for code in (LISTED, LISTED.replace("[4,", "[5,"))
    )
    assert before != after


@pytest.mark.parametrize(
    "change", [("scale=3", "scale=4"), ("gamma", "chi2"), ("[1, 2]", "[1, 3]"), ("e=2", "e=5")]
)
def test_the_identity_follows_a_frozen_distribution_that_is_held(change):
    before, after = (
        sweep_of(write_python(code) + ":model").experiment.key
        for code in (HELD, HELD.replace(*change))
    )
    assert before != after


def test_a_model_that_draws_from_scipy_keeps_its_identity():
    """The names in the dead branch were once opaque to a capsule."""
    code = """
        from scipy import stats

        NOISE = stats.norm(0, 1)

        def model(rng):
            if False:
                NOISE.rvs(), stats.multivariate_normal.rvs()
            return stats.poisson.rvs(3, random_state=rng)
        """
    assert hash_json(sweep_of(write_python(code) + ":model").model.code)[:16] == "1c529526d83d6cd6"


def test_a_subclass_is_not_taken_for_scipys_own_distribution():
    own = "class Own(type(stats.gamma)): pass\n    SERVICE = Own(a=0, name='gamma')("
    with pytest.raises(SettledError, match="a rv_continuous_frozen"):
        sweep_of(write_python(HELD.replace("SERVICE = stats.gamma(", own)) + ":model")


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("stats.norm.rvs(random_state=3)", "no seed but the sample's"),
        ("stats.skewnorm.rvs(1)", "skewnorm.rvs` is not supported"),
        ("stats.rv_discrete(values=(k, y)).rvs(3)", "too many positional"),
        ("stats.rv_discrete(values=(k, y), seed=1).rvs()", "keyword argument 'seed'"),
        ("stats.wald().cdf(z)", "wald.cdf` is not supported"),
        ("stats.norm(z).entropy()", "entropy` is not supported"),
        ("stats.norm(z).args[0]", "`.args`"),
        ("stats.multivariate_normal.rvs(xs, 2)", "does not go with"),
    ],
)
def test_what_a_kernel_cannot_do_alike_is_refused(case, message):
    with pytest.raises(SettledError, match=rf"(?s)model.py:\d+: .*{re.escape(message)}"):
        sweep_of(write_python(model_of([case])) + ":model")


@pytest.mark.slow
def test_a_sample_fails_where_scipy_raises():
    cases = lines_of("""
        stats.bernoulli.rvs(1 + u)
        stats.geom.rvs(1 + u)
        stats.logser.rvs(0 * u)
        stats.randint.rvs(0, 2 + u)
        stats.randint.rvs(i, i)
        stats.hypergeom.rvs(5, 5 + i, 2)
        stats.loguniform.rvs(1, u)
        stats.triang.rvs(1 + u)
        stats.vonmises.rvs(-u)
        stats.ncx2.rvs(0 * u, 1)
        stats.pareto(0 * u).rvs()
        stats.cauchy(0, -u).rvs()
        """)
    for case, fault in zip(cases, faults_of(cases), strict=True):
        exec(source_of([case]), names := {})
        with pytest.raises(ValueError, match="Domain error"):
            names["model"](np.random.default_rng(0))
        assert "ValueError" in fault
        assert fault.endswith(f"`{case}`")
