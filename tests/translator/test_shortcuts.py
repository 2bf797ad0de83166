"""Each pass that picks cheaper code gives the bits of the code that it replaces.

A factor that is a parameter hides a number's range, and so keeps the pass away from it.
"""

import math

import settled
from support.python_models import sweep_of
from support.sweeps import run

NEARLY_TWO = 2 - 2**-23  # the hardest divisor to go by its reciprocal


@settled.model(precision="float32")
def both_ways(rng, one=1.0):
    wrong = False
    for _ in range(16):
        x, y, u = 1 + rng.random(), 0.25 + 3 * rng.random(), rng.random()
        rest, angle, power = 1.5 - x, 900 * (u - 0.5), 170 * (u - 0.5)
        wrong |= x / y != x / (y * one) or rest / -y != rest / (-y * one)
        wrong |= x / NEARLY_TWO != x / (NEARLY_TWO * one) or rest / 0.3 != rest / (0.3 * one)
        wrong |= math.sin(angle) != math.sin(angle * one) or math.cos(angle) != math.cos(
            angle * one
        )
        wrong |= math.log(u) != math.log(u * one) or math.exp(power) != math.exp(power / one)
    return wrong


def test_the_passes_take_these_shortcuts():
    sweep = sweep_of(both_ways)
    code = sweep.model.at(sweep.experiment.flavour(sweep.points[0])).sources["model.hpp"]
    for name in (
        "divide_moderate",
        "divide_by_constant",
        "near_sin",
        "near_cos",
        "log_normal",
        "exp<tame>",
    ):
        assert name in code
    for name in ("divide(", "py::sin(", "py::cos(", "py::log(", "exp<false>"):
        assert name in code


def test_they_change_no_bit(backend):
    samples = 10**9 if backend == "gpu" else 10**5
    config = {"model": f"{__file__}:both_ways", "stop": {"max_samples": samples}}
    found = run(config, backend).summary.iloc[0]
    assert (found["samples"], found["max"]) == (samples, 0)
