"""A function compiles whatever ordinary source of randomness it draws from."""

import pickle
import random
import sys

import numpy as np
import pytest

import settled
from settled.checks.crosscheck import once
from settled.checks.crosscheck.comparing import Effort
from settled.errors import SettledError
from settled.frontends.python.binding import binding
from settled.frontends.python.translator.reading.capturing import capture
from support.python_models import assert_agrees_with_cpython, replayer_of, sweep_of, write_python
from support.sweeps import fresh, row

PRELUDE = """\
import functools, random
from dataclasses import dataclass
from random import Random, gauss, random as unit
from typing import NamedTuple
import numpy as np
from numpy.random import default_rng, normal
from scipy import stats
import settled

HELD, LEGACY, PYTHONS = default_rng(42), np.random.RandomState(42), random.Random(42)
TWIN, SYSTEM, bound = default_rng(42), random.SystemRandom(), HELD.normal

def passing_on(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper

def closing_over(source): return lambda: source.normal()
def with_default(source=HELD): return source.normal()
def made_from(seed): return default_rng(seed)
closure = closing_over(default_rng(7))
"""
TRIAL = "def model({}):\n    {}\n    return sum({} for _ in range(n)) > 1\n"
PARAMS = {"n": 3}


def written(arguments, first, draw, decorator=""):
    first = first.replace("\n", "\n    ")
    return write_python(PRELUDE + decorator + TRIAL.format(arguments, first, draw)) + ":model"


def code_of(*parts, **config):
    sweep = sweep_of(written(*parts), params=PARAMS, **config)
    return sweep.model.at(sweep.experiment.flavour(sweep.points[0])).sources


NORMALS = [
    ("n", "pass", "np.random.normal()"),
    ("n", "pass", "normal()"),
    ("n", "import numpy.random as npr", "npr.normal()"),
    ("n", "source = np.random", "source.normal()"),
    ("n", "pass", "HELD.normal()"),
    ("n", "pass", "LEGACY.normal()"),
    ("n", "pass", "bound()"),
    ("n", "pass", "closure()"),
    ("n", "pass", "with_default()"),
    ("n", "pass", "default_rng().normal()"),
    ("n", "draw = np.random.RandomState().normal", "draw()"),
    ("n, rng", "pass", "rng.normal()"),
    ("n, rng, /", "pass", "rng.normal()"),
    ("n, *, rng=None", "rng = default_rng(rng)", "rng.normal()"),
    ("n, rng=np.random", "pass", "rng.normal()"),
    ("n, rng=None", "rng = rng or np.random.RandomState()", "rng.normal()"),
    ("source, n", "pass", "source.normal()"),
    ("n, seed=42", "rng = made_from(seed)", "rng.normal()"),
    ("seed, n", "np.random.seed(seed); random.seed(seed)", "normal()"),
    ("n, seed=None", "if seed is not None: np.random.seed(seed)", "normal()"),
    ("n, seed=0", "if seed: LEGACY.seed(seed)", "LEGACY.normal()"),
    ("n", "np.random.seed(None); random.seed()", "normal()"),
    ("n, random_state=1", "own = np.random.RandomState(seed=random_state)", "own.normal()"),
    ("n, random_state=None", "pass", "random_state.normal()"),
    ("n, rng", "if not isinstance(rng, np.random.Generator): return 0", "rng.normal()"),
    ("n, seed=1", "pass", "normal()", "@passing_on\n"),
    ("source, n", "pass", "source.normal()", "@passing_on\n"),
]


def test_every_source_gives_the_code_of_rng():
    expected = code_of("rng, n", "pass", "rng.normal()")
    assert [case for case in NORMALS if code_of(*case) != expected] == []
    uniform = code_of("rng, n", "pass", "rng.random()")
    for draw in ("random.random()", "unit()", "PYTHONS.random()", "Random().random()"):
        assert code_of("n", "pass", draw) == uniform, draw


AGAIN, OTHER = "may have been used already", "no seed but the sample's"
NOT_THE_STREAM = [
    (AGAIN, "a, b = default_rng(seed), made_from(seed)", "a.normal() - b.normal()"),
    (AGAIN, "pass", "default_rng(seed).normal()"),
    (AGAIN, "for _ in range(n): np.random.seed(seed)", "normal()"),
    (AGAIN, "for _ in (1, 2): random.seed(seed)", "unit()"),
    (AGAIN, "while unit() < 0.5: random.seed(seed)", "unit()"),
    (AGAIN, "if n > 2: random.seed(seed)\nown = Random(seed)", "own.random()"),
    (AGAIN, "np.random.seed(seed); own = np.random.RandomState(seed)", "own.normal() - normal()"),
    (AGAIN, "pass", "stats.norm.rvs(random_state=seed)"),
    (OTHER, "np.random.seed(42)", "normal()"),
    (OTHER, "own = Random('text')", "own.random()"),
    (OTHER, "own = default_rng(n)", "own.normal()"),
    (OTHER, "own = default_rng([seed, 1])", "own.normal()"),
    (OTHER, "pass", "stats.norm.rvs(random_state=1)"),
    ("the sample's seed", "own = default_rng(seed + 1)", "own.normal()"),
    ("the sample's seed", "pass", "seed % 2"),
    ("the sample's seed", "pass", "seed == 42"),
    ("get_state", "state = np.random.get_state()", "normal()"),
    ("getstate", "state = PYTHONS.getstate()", "unit()"),
    ("a Generator", "pass", "HELD.normal() - TWIN.normal()"),
    ("a SystemRandom", "pass", "SYSTEM.random()"),
]


@pytest.mark.parametrize(("reason", "first", "draw"), NOT_THE_STREAM)
def test_other_numbers_than_the_streams_do_not_compile(reason, first, draw):
    with pytest.raises(SettledError, match=reason):
        code_of("n, seed=None", first, draw)


def test_each_path_may_use_the_seed_once():
    either = "if n > 2: own = default_rng(seed)\nelse: own = made_from(seed)"
    assert code_of("n, seed=None", either, "own.normal()")


def test_a_seed_with_a_value_is_a_constant():
    with pytest.raises(SettledError, match=OTHER):
        sweep_of(written("n, seed", "random.seed(seed)", "unit()"), params={"n": 1, "seed": 2})


def test_a_forgotten_parameter_is_named():
    with pytest.raises(SettledError, match="`n` has no default"):
        sweep_of(written("n", "pass", "normal()"))


def test_what_prepare_gives_is_a_parameter():
    @settled.model(prepare=lambda: {"seed": 3})
    def model(seed):
        return seed + np.random.normal()

    assert list(sweep_of(model).model.arguments) == ["seed"]


def identity(arguments, draw, old="", new=""):
    text = (PRELUDE + TRIAL.format(arguments, "pass", draw)).replace(old, new)
    return sweep_of(write_python(text) + ":model", params=PARAMS).model.code


def test_an_identity_has_a_generators_meaning_and_not_its_state():
    assert identity("n", "HELD.normal()") == identity("n", "HELD.normal()", "(42)", "(1)")
    assert identity("n", "bound()") != identity("n", "bound()", "HELD.normal", "HELD.random")
    kinds = ("np.random.Generator", "np.random.RandomState", "random.Random")
    for draw, classes, count in (
        ("rng.random()", kinds, 1),
        ("rng.randint(1, 6)", kinds[1:], 2),
        ("rng.triangular(0, 1, 1)", kinds[::2], 2),
        ("isinstance(rng, np.random.Generator)", kinds, 3),
    ):
        assert len({repr(identity(f"rng: {each}, n", draw)) for each in classes}) == count, draw


EVERYWHERE = """
class Laws(NamedTuple):
    wait: object

@dataclass(frozen=True, slots=True)
class Settings:
    source: object

class Shared:
    source = PYTHONS

LAWS, BY_NAME, SETTINGS = Laws(LEGACY.exponential), {"a": [np.random.rand]}, Settings(HELD)

TABLE = [[row] * 150 for row in range(150)]  # more objects than a fingerprint looks at
def inner(): return np.random.laplace()
def outer(): return inner()

def model(n, /, seed=5, *, spare=PYTHONS.gauss):
    from random import randint
    import late
    np.random.seed(seed)
    own, made = Random(seed), default_rng(seed)
    print(np.random.normal(), late.draw(), default_rng().normal(size=2).mean())
    cards = [1, 2, 3, 4]
    random.shuffle(cards)
    suits = ["hearts", "spades"]
    random.shuffle(suits)
    return {
        "modules": np.random.randn() + normal(2, 3) + np.random.sample() + gauss(0, 2) + unit(),
        "held": HELD.normal() + LEGACY.randint(n) + PYTHONS.randrange(n) + bound(1) + closure(),
        "inside": LAWS.wait(2) + BY_NAME["a"][0]() + SETTINGS.source.random() + late.draw(),
        "defaults": with_default() + spare(1, 2) + Shared.source.random() + randint(1, 6),
        "made": own.uniform(1, 2) + made.integers(9) + isinstance(own, Random),
        "chosen": cards[0] + own.choice(cards) + random.sample(cards, 2)[1] + np.random.choice(n),
        "hearts": suits[0] == "hearts",
        "deep": TABLE[1][2] + outer(),
        "scipy": stats.norm.rvs(1, 2) + stats.poisson.rvs(3, random_state=LEGACY),
    }
"""


@pytest.fixture
def everywhere(monkeypatch):
    write_python(
        "import random\nOWN = random.Random(1)\ndef draw(): return OWN.random()", "late.py"
    )
    monkeypatch.syspath_prepend(".")
    yield __import__(write_python(PRELUDE + EVERYWHERE, "everywhere.py").removesuffix(".py"))
    for name in ("everywhere", "late"):
        sys.modules.pop(name, None)


def all_that_draws(module):
    states = (np.random.get_state(), random.getstate(), module.HELD, module.LEGACY, module.PYTHONS)
    names = [dict(vars(each)) for each in (module, np.random, random)]
    held = (module.SETTINGS.source, module.BY_NAME["a"][0], module.with_default.__defaults__)
    return pickle.dumps(states), names, held, module.Shared.source


@pytest.mark.slow
def test_a_replay_has_the_kernels_draws_and_disturbs_nothing(everywhere):
    config = {"params": PARAMS, "stop": {"atol": 1}, "plots": {"enabled": False}}
    results = settled.run(everywhere.model, **config)
    before = all_that_draws(everywhere)
    assert_agrees_with_cpython(everywhere.model, params=PARAMS)
    stored = settled.replay(results, sample=3)  # which makes a function of the capsule
    assert stored == settled.replay(everywhere.model, sample=3, **config)
    assert all_that_draws(everywhere) == before


@pytest.mark.slow
def test_the_comparison_covers_every_source(everywhere, crosschecked):
    assert once.crosscheck(sweep_of(everywhere.model, params=PARAMS), Effort(0.05, 5))


@pytest.mark.slow
def test_the_comparison_sees_a_wrong_argument(monkeypatch, crosschecked):
    def wrong():
        return random.gauss(0, 2) > 9

    monkeypatch.setattr(binding, "capture", lambda _: capture(wrong))
    with pytest.raises(SettledError, match=r"argument 2 of `gauss` .* is 2 in the kernel, and 1"):
        once.crosscheck(sweep_of(lambda: random.gauss(0, 1) > 9), Effort(0.05, 5))


@pytest.mark.slow
def test_a_replay_that_raises_puts_the_sources_back():
    def model():
        return 1 // (np.random.randint(9) * 0)

    randint, replayer = np.random.randint, replayer_of(model)
    with pytest.raises(ZeroDivisionError):
        replayer.in_python(replayer.in_kernel(0))
    assert np.random.randint is randint


FORMS = {
    "a rare branch": ("return SOURCE.normal() + 1e4 * (SOURCE.random() < 1e-6)", {}),
    "sobol": ("return SOURCE.random() * SOURCE.normal(n)", {"sampler": "sobol"}),
    "variants": ("return SOURCE.normal(n)", {"variants": {"more": {"n": 4}}}),
    "a chain": (
        "x = 0.0\n    while True:\n        x = x / 2 + SOURCE.normal(n)\n        yield x",
        {},
    ),
    "a team": (
        "x = 0.0\n    for _ in rng.parallel(n):\n        x += SOURCE.normal(1)\n    return x",
        {},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_np_random_gives_the_digest_of_rng(form, backend):
    (body, keys), found = FORMS[form], []
    config = {"params": PARAMS, "stop": {"rtol": 0.01, "max_samples": 2**17}, **keys}
    for source, arguments in (("rng", "rng, n"), ("np.random", "n, rng" if "rng" in body else "n")):
        text = f"import numpy as np\ndef model({arguments}):\n    {body}"
        name = write_python(text.replace("SOURCE", source))
        results = fresh(config | {"model": name}, backend)
        found.append((results.digest, row(results, "value")["warnings"]))
    assert found[0] == found[1]
    assert ("rare branch" in found[1][1]) == (form == "a rare branch")
    if form in ("a chain", "a team"):
        assert_agrees_with_cpython(name, samples=3, params=PARAMS)
