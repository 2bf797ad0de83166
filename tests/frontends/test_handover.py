"""Which argument takes a sample's randomness, and as what."""

import functools
import random

import numpy as np
import pytest

from settled.calls.signature.handover import handover_of
from settled.errors import SettledError
from support.python_models import write_python

HELPERS = """
import functools, math, random
import numpy as np

def step(source, scale=1): return source.normal(0, scale)
def pythons_step(source): return source.gauss(0, 1)
def doubled(x): return 2 * x

def passing_on(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper

def nameless(function):
    def wrapper(*args, **kwargs): return function(*args, **kwargs)
    return wrapper

class Queue:
    def __init__(self, source): self.source = source
    def wait(self): return self.source.expovariate(2)
    def run(self, n, rng): return rng.randn(n)
    def __call__(self, n, seed=1): return seed
"""
# The config gives `n`. A star marks what goes by place, first.
CASES = {
    "def f(rng, n): pass": "*rng Generator",
    "def f(n, rng=None): pass": "rng Generator",
    "def f(n, *, rng): return np.random.default_rng(rng).random()": "rng Generator",
    "def f(n, seed=42): np.random.seed(seed)": "seed seed",
    "def f(random_state=None): np.random.RandomState(random_state)": "*random_state seed",
    "def f(n, seed=0, rng=None): pass": "rng Generator",
    "def f(n, seed: int | np.random.Generator = 0): pass": "seed seed",
    "def f(n, seed: np.random.Generator): pass": "seed Generator",
    "def f(n, random_state): return random_state.randn()": "random_state RandomState",
    "def f(n, seed): seed = np.random.RandomState(seed); seed.randn()": "seed seed",
    "def f(n, rng=None): return random.Random(rng).random()": "rng seed",
    "def f(random_state): return law.rvs(random_state=random_state)": "*random_state Generator",
    "def f(seed=1): return law.rvs(random_state=seed)": "*seed seed",
    "def f(n): return np.random.normal(size=n)": None,
    "def f(): pass": None,
    # A first argument of any name.
    "def f(g, n): return g.normal()": "*g Generator",
    "def f(g, seed=3, rng=2.0): return g.normal() * seed": "*g Generator",
    "def f(g=None): draw = g.normal; return draw()": "*g Generator",
    "def f(g=None): return step(scale=2, source=g)": "*g Generator",
    "def f(g: np.random.Generator = None): pass": "*g Generator",
    "def f(g): return g.index % 2": "*g Generator",
    "def f(_, n): return n": "*_ Generator",
    "def f(g): return [(g, 1)][0][0].random()": "*g Generator",
    "def f(*given): return given[0].random()": "*given Generator",
    "f = lambda g: g.random()": "*g Generator",
    "def f(m): return np.random.normal(size=m)": None,
    "def f(m): return sum(random.random() for _ in range(m))": None,
    "def f(m): return doubled(m)": None,
    "def f(m: int): pass": None,
    "def f(m, seed=None): pass": "seed seed",
    "def f(weights=None): return random.choices([1, 2], weights)": None,
    "def f(weights=None): pass": None,
    "def f(table=None): return table.sample(3)": None,
    "def f(rates=None): return rates.beta / rates.gamma": None,
    "def f(names): return names.index('a')": None,
    # An argument that lacks a value, and is used as a generator or as a trial's number.
    "def f(n, g): return g.normal(size=n)": "g Generator",
    "def f(n, g: random.Random): pass": "g Random",
    "def f(s, n): random.seed(s)": "*s seed",
    "def f(n, r, base=7): s = base + 10 * r; np.random.seed(s); return {'r': r}": "r seed",
    "def f(n, r, seed=7): return r, np.random.default_rng([seed, n, r]).random()": "r seed",
    "def f(n, r): return law.rvs(random_state=r + 1)": "r seed",
    "def f(n, rep): print(f'{rep + 1}')": "rep seed",
    "def f(n, trial_id): return trial_id % 2 == 0": "trial_id seed",
    "def f(n, random_seed=42): np.random.seed(random_seed)": "random_seed seed",
    "def f(n, graph_seed=42): random.Random(graph_seed)": None,
    "def f(n, rep): return sum(random.random() for _ in range(rep))": None,
    "def f(n, i): return n * (1 + i)": None,
    "def f(n, w): return w * np.random.default_rng(int(100 * w)).random()": None,
    "def f(n, w): random.seed(w); x = 2 * w; return {'x': x}": None,
    "def f(n, w): print(w)": None,
    # Other libraries' generators.
    "def f(rng): return rng.gauss(0, 1) + rng.randint(1, 6)": "*rng Random",
    "def f(rng): return rng.randn() + rng.randint(1, 6)": "*rng RandomState",
    "def f(rng): return rng.normal() + rng.randint(1, 6)": "*rng RandomState",
    "def f(rng): return rng.randint(6)": "*rng RandomState",
    "def f(rng): return rng.randint(1, 6, size=2)": "*rng RandomState",
    "def f(rng: random.Random): return rng.randint(1, 6)": "*rng Random",
    "def f(rng: 'np.random.RandomState | None'): return rng.randint(1, 6)": "*rng RandomState",
    "def f(n, rng=random): return rng.randint(1, 6)": "rng Random",
    "def f(n, rng=np.random): return rng.randint(1, 6)": "rng RandomState",
    "def f(n, rng=random.Random(1)): return rng.choice([1, 2])": "rng Random",
    "def f(n, rng=None): rng = rng or random.Random(); rng.randint(1, 6)": "rng Random",
    "def f(n, rng=None): r = np.random if rng is None else rng; r.randint(1, 6)": "rng RandomState",
    "def f(n, rng=None):\n if rng is None: rng = random\n rng.randint(1, 6)": "rng Random",
    "def f(rng: random.Random): return rng.integers(3)": "*rng Generator",
    "def f(rng): return pythons_step(rng)": "*rng Random",
    "def f(rng): return Queue(rng).wait()": "*rng Random",
    "def f(rng):\n def inner(r): return r.randrange(3)\n return inner(rng)": "*rng Random",
    "def f(rng): return rng.random() + random.gauss(0, 1)": "*rng Generator",
    # Other callables.
    "@passing_on\ndef f(g, n): return g.normal()": "*g Generator",
    "@passing_on\ndef f(n, seed=None): pass": "seed seed",
    "@passing_on\ndef f(n): pass": None,
    "@nameless\ndef f(g): return g.normal()": "*g Generator",
    "@nameless\ndef f(): pass": None,
    "@functools.cache\ndef f(n, rng): pass": "rng Generator",
    "f = functools.partial(step, scale=2)": "*source Generator",
    "f = functools.partial(Queue.run, None, 3)": "*rng RandomState",
    "f = functools.partial(Queue(None).run, rng=None)": "rng RandomState",
    "f = Queue(None)": "seed seed",
    "f = math.sqrt": None,
}


def defined(text, file="<nowhere>"):
    names = {"__name__": "study"}
    exec(compile(text, file, "exec"), names)
    return names["f"]


def shown(handover):
    return handover and f"{'*' * handover.is_first}{handover.argument} {handover.kind}"


def test_the_argument_and_its_kind_follow_the_evidence():
    found = {}
    for number, case in enumerate(CASES):
        file = write_python(text := f"{HELPERS}\n{case}\n", f"handover_{number}.py")
        found[case] = shown(handover_of(defined(text, file), {"n"}))
    assert found == CASES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("def f(g=None): return [g.normal() for _ in 'ab']", "*g Generator"),
        ("def f(n, rng): return rng.gauss(0, 1)", "rng Random"),
        ("def f(m): return range(m)", None),
    ],
)
def test_a_function_needs_no_source(text, expected):
    assert shown(handover_of(defined(text), {"n"})) == expected


def test_an_argument_with_a_value_is_a_parameter():
    assert handover_of(lambda seed: np.random.seed(seed), {"seed"}) is None
    assert handover_of(lambda rng: random.uniform(0, rng), {"rng"}) is None
    with pytest.raises(SettledError, match="Leave it out of the config"):
        handover_of(lambda rng: rng.normal(), {"rng"})


def test_the_meaning_of_randint_is_never_guessed():
    def die(rng):
        return rng.randint(1, 6)

    for function in (die, functools.partial(die)):
        with pytest.raises(SettledError, match=r"annotate the argument as `rng: random\.Random`"):
            handover_of(function, ())
