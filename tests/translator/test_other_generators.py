"""`np.random` and `random` mean in a kernel what they mean in CPython."""

import random
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from settled import SettledError
from settled.frontends.python.translator.library.catalogue import ENTRIES
from support.library.comparing import faults_of, lines_of, model_of, source_of
from support.library.laws import LEAST_P_VALUE
from support.python_models import replayer_of, sweep_of, write_python
from support.sweeps import run

pytestmark = pytest.mark.filterwarnings("ignore:This function is deprecated:DeprecationWarning")

LEFT_TO_CPYTHON = {"RandomState.bytes", "Random.randbytes"}
NO_DRAWS = {"seed", "get_state", "set_state", "getstate", "setstate", "default_rng"}

NUMPYS = lines_of("""
    np.random.random()
    np.random.random_sample((2, 1))
    np.random.ranf(2)
    np.random.sample(size=2)
    np.random.rand()
    np.random.rand(1, 2)
    np.random.randn()
    np.random.randn(2)
    np.random.standard_normal()
    np.random.standard_exponential(2)
    np.random.uniform(3, -1)
    np.random.uniform(high=[2, -5])
    np.random.randint(3)
    np.random.randint(-2.5, high=1.5)
    np.random.randint(1, [3, 4], dtype=np.int8)
    np.random.randint(4, dtype=np.int64)
    np.random.randint(2, dtype=bool)
    np.random.randint(2, 4, 2)
    np.random.random_integers(3)
    np.random.random_integers(-1, 1, size=2)
    np.random.RandomState().tomaxint()
    np.random.normal(1, 2)
    np.random.lognormal(1, sigma=0.5)
    np.random.exponential(4)
    np.random.standard_gamma(0.4)
    np.random.gamma(3, 2)
    np.random.beta(0.5, 2)
    np.random.chisquare(3)
    np.random.noncentral_chisquare(3, 2)
    np.random.f(2, 30)
    np.random.noncentral_f(4, 7, 3)
    np.random.standard_t(1.5)
    np.random.standard_cauchy()
    np.random.weibull(1.5)
    np.random.laplace(1, 2)
    np.random.logistic(1, 2)
    np.random.gumbel(1, 2)
    np.random.rayleigh(2)
    np.random.pareto(3)
    np.random.power(3)
    np.random.triangular(1, 2, 5)
    np.random.wald(2, 3)
    np.random.vonmises(9, 2)
    np.random.poisson(3)
    np.random.binomial(3, 0.4)
    np.random.geometric(0.4)
    np.random.negative_binomial(2.5, 0.4)
    np.random.logseries(0.9)
    np.random.zipf(2.5)
    np.random.hypergeometric(7, 4, 2)
    np.random.choice(3)
    np.random.choice((3, 5.5, 8), p=[0.2, 0, 0.8])
    np.random.choice(range(2, 5), 2, False)
    np.random.choice(["a", "b"], p=[0.3, 0.7]) == "b"
    np.random.permutation(3)
    a = [0, 1, 2]; np.random.shuffle(a); a
    a = np.array([[0, 1], [2, 3]]); np.random.shuffle(a); a
    np.random.multinomial(2, [0.3, 0.3, 0.4])
    np.random.dirichlet([0.5, 2, 3])
    np.random.multivariate_normal([1, 2], [[2, -1], [-1, 3]])
    """)
PYTHONS = lines_of("""
    random.random()
    random.uniform(3, b=-1)
    random.uniform(np.float64(1), 2)
    random.triangular()
    random.triangular(1, 5, 2)
    random.triangular(5, 1, mode=2)
    random.triangular(0, 1, -2)
    random.triangular(2.0, 2.0, 3.0)
    random.gauss(1, -2)
    random.gauss()
    random.normalvariate(sigma=2, mu=1)
    random.lognormvariate(1, np.float64(0.5))
    random.expovariate(4)
    random.expovariate(lambd=-0.5)
    random.gammavariate(np.float64(3), 2)
    random.gammavariate(0.4, beta=2)
    random.betavariate(0.5, 2)
    random.paretovariate(3)
    random.paretovariate(-2)
    random.weibullvariate(3, 1.5)
    random.weibullvariate(-3, -1.5)
    random.vonmisesvariate(-7, 2)
    random.vonmisesvariate(1, -3)
    random.randint(-1, 2)
    random.randint(a=np.int64(2), b=2)
    random.randint(0, 2**63 - 1)
    random.randrange(3)
    random.randrange(2, 5)
    random.randrange(1, 10, 3)
    random.randrange(10, 0, step=-3)
    random.getrandbits(2)
    random.getrandbits(0)
    random.getrandbits(63)
    random.choice([3, 5, 8])
    random.choice((True, False))
    random.choice(np.arange(3))
    random.choice(range(10**12, 0, -7))
    random.choice([(0, 1), (1, 0), (0, -1)])
    random.choice([[0, 1], [1, 0]])
    random.choice("ACGT") == "T"
    random.choice(["up", "down", "down"]) == "up"
    random.choices([3, 5, 8])
    random.choices([3, 5, 8], [1, 0, 3], k=2)
    random.choices(range(3), cum_weights=(1, 1.5, 4))
    random.choices(np.arange(3), weights=np.array([0.2, 0.3, 0.1]), k=6)
    random.choices(range(1, 4), (n * n for n in range(3)))
    random.choices([1, 2], k=random.randint(-1, 2))
    random.choices("ab", {"a": 1, "b": 3}.values(), k=9).count("a")
    random.sample([3, 5, 8], 2)
    random.sample(range(10**12), k=3)
    random.sample(range(30), 20)[-2:]
    len(set(random.sample(range(30), 20)))
    random.sample([1, 2, 3], random.randint(0, 2))
    random.sample([1, 2, 4], 2, counts=[3, 0, 1])
    "a" in random.sample("abc", 2)
    a = [0, 1, 2]; random.shuffle(a); a
    a = np.arange(3); random.shuffle(a); a
    a = list("abc"); random.shuffle(a); a[0] == "c"
    """)
if hasattr(random, "binomialvariate"):
    PYTHONS += ["random.binomialvariate()", "random.binomialvariate(3, p=0.4)"]
CASES = NUMPYS + PYTHONS

# One number for a result, which tells its items' order too, and one for its classes and its rank.
DESCRIBE = """
def describe(rng, case, x):
    number = 0.0
    if isinstance(x, (list, tuple, np.ndarray)):
        items = x.ravel() if isinstance(x, np.ndarray) else x
        kind = 100 * np.ndim(x) + 1000 * isinstance(x, list) + 2000 * isinstance(x, tuple)
        for item in items:
            number = 0.375 * number + 1 + float(item)
        item = items[0] if len(items) else 0
    else:
        kind, number, item = 0, float(x), x
    kind += isinstance(item, float) + 2 * isinstance(item, bool) + 4 * isinstance(item, np.generic)
    rng.emit(case=case, number=number, kind=kind + 8 * isinstance(item, np.int8))
"""


def described_model():
    """With a function for each case, so that what is learnt of its lists restarts only that."""
    body = []
    for number, case in enumerate(CASES):
        *first, last = case.split("; ")
        statements = "; ".join([*first, f"describe(rng, {number}, {last})"])
        body += [f"def case(): {statements}", "case()"]
    return source_of(body) + DESCRIBE


def events_in_cpython(source, samples):
    exec(source, names := {})
    np.random.seed(1)
    random.seed(1)
    rows = []
    recorder = SimpleNamespace(emit=lambda **fields: rows.append(fields))
    for _ in range(samples):
        names["model"](recorder)
    return pd.DataFrame(rows)


def disagreement(own, real):
    if set(own["kind"]) != set(real["kind"]):
        return f"the kinds are {set(own['kind'])}, and not {set(real['kind'])}"
    is_support_known = real["number"].value_counts().min() >= 20
    if is_support_known and set(own["number"]) != set(real["number"]):
        return f"the support is {set(own['number'])}, and not {set(real['number'])}"
    p = stats.ks_2samp(own["number"], real["number"], method="asymp").pvalue
    return f"p = {p}" if p < LEAST_P_VALUE else None


@pytest.mark.slow
def test_draws_have_the_laws_the_supports_and_the_types_of_the_real_ones(backend):
    source, stop = described_model(), {"min_samples": 4096, "max_samples": 4096}
    config = {"model": f"{write_python(source)}:model", "stop": stop}
    own = run(config, backend, threads=1).events().groupby("case")
    seeded = source.replace("np.random.RandomState()", "np.random.mtrand._rand")
    real = events_in_cpython(seeded, 1024).groupby("case")
    found = {
        case: disagreement(own.get_group(n), real.get_group(n)) for n, case in enumerate(CASES)
    }
    assert {case: text for case, text in found.items() if text} == {}


@pytest.mark.slow
def test_a_replay_gets_the_same_draws():
    replayer = replayer_of(write_python(described_model()) + ":model")
    for index in range(4):
        replayer.in_python(replay := replayer.in_kernel(index))
        assert replay.tape.left == 0
        real = pd.DataFrame(replay.rng.events)
        for field in ("number", "kind"):
            agree = np.isclose(replay.trace.events[field], real[field], 1e-12, 0)
            assert [case for case, same in zip(CASES, agree, strict=True) if not same] == []


def installed():
    """The public functions, as the catalogue would name them."""
    homes = {
        "RandomState": [*np.random.__all__, *dir(np.random.RandomState)],
        "Random": [*random.__all__, *dir(random.Random)],
    }
    return {
        f"{home}.{name}"
        for home, names in homes.items()
        for name in names
        if name[0].islower() and name not in NO_DRAWS
    }


def test_every_draw_is_compiled_or_known_to_be_left_to_cpython():
    assert installed() - ENTRIES.keys() == LEFT_TO_CPYTHON


def test_every_draw_has_a_case():
    texts = {"RandomState": " ".join(NUMPYS), "Random": " ".join(PYTHONS)}
    names = (name.split(".") for name in installed() - LEFT_TO_CPYTHON)
    assert [name for home, name in names if f".{name}(" not in texts[home]] == []


def code_of(call):
    sweep = sweep_of(write_python(source_of([f"return {call}"])) + ":model")
    return sweep.model.translation(sweep.experiment.flavour(sweep.points[0])).code


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("np.random.normal()", "rng.normal()"),
        ("np.random.normal(z, u, 5)", "rng.normal(z, u, 5)"),
        ("np.random.randn()", "rng.normal()"),
        ("np.random.rand(2, 3)", "rng.random((2, 3))"),
        ("np.random.uniform(-1, 1)", "rng.uniform(-1, 1)"),
        ("random.random()", "rng.random()"),
        ("random.uniform(-1, 1)", "rng.uniform(-1, 1)"),
        ("random.gauss(2, 3)", "rng.normal(2, 3)"),
        ("random.randint(1, 6)", "int(rng.integers(1, 7))"),
    ],
)
def test_a_common_draw_gives_the_code_of_a_generators(theirs, ours):
    assert code_of(theirs) == code_of(ours)


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("np.random.bytes(2)", "is not supported"),
        ("random.randbytes(2)", "is not supported"),
        ("np.random.choice(m)", "takes no rows"),
        ("np.random.rand((2, 3))", "must be a number"),
        ("np.random.random(2, np.float32)", "too many positional"),
        ("np.random.multinomial([1, 2], y)", "must be a number"),
        ("random.uniform(x, y)", "must be a number"),
        ("random.randint(0, 1e6)", "must be an integer"),
        ("random.randint(0, 2**64)", "more than 64 bits"),
        ("random.randrange(0, 2**70, 2)", "more than 64 bits"),
        ("random.getrandbits(64)", "from 0 to 63 random bits"),
        ("random.choice({1, 2})", "chooses from a sequence"),
        ("random.choice({1: 2}.keys())", "chooses from a sequence"),
        ("random.choices(xs, xs, cum_weights=xs)", "and not both"),
        ("random.sample(x, 2)", "takes a list"),
        ("random.shuffle(m)", "copies some of an array's rows"),
    ],
)
def test_what_a_kernel_cannot_do_alike_is_refused(case, message):
    with pytest.raises(SettledError, match=rf"(?s)model.py:\d+: .*{re.escape(message)}"):
        sweep_of(write_python(model_of([case])) + ":model")


@pytest.mark.slow
def test_a_sample_fails_where_cpython_raises():
    cases = lines_of("""
        np.random.uniform(0, u * math.inf)
        np.random.normal(0, -u)
        np.random.randint(i, i)
        np.random.random_integers(i - i)
        np.random.hypergeometric(3, 3, i - i)
        np.random.dirichlet([1, 0 * u])
        random.expovariate(0 * u)
        random.gammavariate(0 * u, 1)
        random.gammavariate(1, -u)
        random.betavariate(-u, 1)
        random.paretovariate(0 * u)
        random.weibullvariate(1, 0 * u)
        random.lognormvariate(1000 + u, 0)
        random.randint(i, i - 1)
        random.randrange(i - i)
        random.randrange(0, 5, i - i)
        random.randrange(0, 5, -i)
        random.choice(range(i - i))
        random.choices(range(i - i))
        random.choices([1, 2], [0 * u, 0])
        random.choices([1, 2], [u, math.inf])
        random.choices(range(i + 2), [u, u])
        random.sample(range(i), 4)
        random.sample(xs, -i)
        random.sample([1, 2], 3, counts=[1, i - i])
        """)
    for case, fault in zip(cases, faults_of(cases), strict=True):
        exec(source_of([case]), names := {})
        with pytest.raises((ValueError, IndexError, ArithmeticError)) as raised:
            names["model"](np.random.default_rng(0))
        assert fault.endswith(f"`{case}`")
        assert raised.typename in fault, case
