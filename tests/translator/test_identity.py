"""A Python model's identity follows its meaning, and nothing else."""

import sys

import pytest

from support.commands import call
from support.python_models import sweep_of, write_python

HELPERS = """\
FLOOR = 0.25

def payoff(value, strike=1.0):
    return max(value - strike, FLOOR)
"""

MODEL = """\
import math
import numpy as np
import settled
from helpers import payoff

WEIGHTS = np.array([0.5, 0.25])
SETTINGS = {"drift": 0.125}

def scaled_by(factor):
    return lambda x: factor * x

scale = scaled_by(2)

@settled.model(precision="float64")
def model(rng, sigma: float = 0.5, steps: int = 4):
    total = 0.0
    for step in range(steps):
        total += rng.normal(loc=rng.random(), scale=sigma) * math.sqrt(step)
    def shifted(value):
        return value - SETTINGS["drift"]
    parts = [scale(weight) for weight in WEIGHTS]
    assert total < 1e9, f"it is {total:.3f}"
    return {f"price_{1:02d}": payoff(shifted(total), strike=parts[0]), "sign": total > 0}
"""


def identity(*changes):
    texts = {"model.py": MODEL, "helpers.py": HELPERS}
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert any(old in text for text in texts.values())
        texts = {name: text.replace(old, new) for name, text in texts.items()}
    for name, text in texts.items():
        write_python(text, name)
    return sweep_of("model.py").model.identity


def test_the_identity_is_the_same_in_every_python():
    assert identity() == "d95af49a834a908a8228aec7a029b4ac1bb904c2beb79c229e6f86e323afd70b"


@pytest.mark.parametrize(
    "changes",
    [
        ("total = 0.0", "total = 0.0  # so far"),
        ("total = 0.0", "\n\n    total = (\n0.0)"),
        ("total = 0.0", '"""A walk."""\n    total = 0.00'),
        ("total = 0.0", "total: float = 0.0\n    later: int\n    pass"),
        ("def shifted(value):", "def shifted(value: float) -> float:"),
        ("total", "position"),
        ("weight ", "w ", "(weight)", "(w)"),
        ("shifted", "moved", "value", "amount"),
        ("rng", "generator"),
        ("WEIGHTS", "SHARES", "payoff", "gain", "factor", "times"),
        ("import math", "from math import sqrt", "math.sqrt", "sqrt"),
        ("import math", "import math as m", "math.sqrt", "m.sqrt"),
        ("import math\n", "", "total = 0.0", "import math\n    total = 0.0"),
        ("from helpers import payoff", "import helpers", " payoff(sh", " helpers.payoff(sh"),
        ("FLOOR)", "0.25)"),
        ("FLOOR = 0.25", "FLOOR = 0.25\nUNUSED = 1"),
        ("sigma: float = 0.5", "sigma: float = 0.75"),
        ('precision="float64"', "split=False"),
    ],
    ids=str,
)
def test_it_ignores(changes):
    assert identity(*changes) == identity()


@pytest.mark.parametrize(
    "changes",
    [
        ("total = 0.0", "total = 0"),
        ("total = 0.0", "total = -0.0"),
        ("total +=", "total -="),
        ("total > 0", "total >= 0"),
        ("sqrt(step)", "sqrt(steps)"),
        ("math.sqrt", "np.sqrt"),
        ("0.125", "0.126"),
        ("[0.5, 0.25]", "[0.25, 0.5]"),
        ("[0.5, 0.25]", "[0.5, 0.25], np.float32"),
        ("scaled_by(2)", "scaled_by(3)"),
        ("FLOOR = 0.25", "FLOOR = 0.5"),
        ("strike=1.0", "strike=2.0"),
        ("value - strike", "strike - value"),
        ("payoff(value, strike=1.0)", "payoff(value, other=0, strike=1.0)"),
        ("loc=rng.random(), scale=sigma", "scale=rng.random(), loc=sigma"),
        ("loc=rng.random(), scale=sigma", "scale=sigma, loc=rng.random()"),
        ("    def shifted", "        total += 1\n    def shifted"),
        ("sigma", "width"),
        ("steps: int", "steps: np.int32"),
        ('"sign"', '"above"'),
        ('precision="float64"', 'precision="float32"'),
        ('precision="float64"', "checked=False"),
    ],
    ids=str,
)
def test_it_follows(changes):
    assert identity(*changes) != identity()


def test_indentation_that_changes_the_meaning_changes_it():
    outside, inside = (f"{indent}total += 1\n    def shifted" for indent in (" " * 4, " " * 8))
    assert identity("    def shifted", outside) != identity("    def shifted", inside)


def test_it_follows_the_names_of_arguments_that_a_call_uses():
    given = ("payoff(shifted(total), strike=parts[0])", "payoff(value=total, strike=parts[0])")
    swapped = ("(value, strike=1.0)", "(strike, value=1.0)", "value - strike", "strike - value")
    assert identity(*given) != identity(*given, *swapped)


def test_a_lambda_is_found_where_python_keeps_no_columns():
    write_python("from scipy import stats\n\nmodel = lambda rng: stats.expon.cdf(rng.random())")
    script = "from settled.studies.resolved import resolve; resolve({'model': 'model.py:model'})"
    environment = {"PYTHONNODEBUGRANGES": "1"}
    assert not call(sys.executable, "-c", script, env=environment).stderr
