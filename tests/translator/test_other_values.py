"""Complex numbers, sets, dataclasses and strings that vary."""

import cmath
import random
from dataclasses import dataclass, field

import numpy as np
import pytest

import settled
from support.python_models import assert_agrees_with_cpython, sweep_of
from support.sweeps import covers, row

CARRIER = 0.6 + 0.8j


def test_complex_numbers_and_arrays():
    def model(rng, n=5):
        x = rng.normal(size=n) + 1j * rng.normal(size=n)
        h, total = complex(rng.random(), 2), 0
        for k in range(n):
            total += x[k] * CARRIER if k % 2 else 1.5
        y = x.copy()
        alias = y
        y *= h
        y[1:] += y[:-1]
        y[x.real > 0] = 2
        y[0] = y[0] * 1j
        return {
            "total": total,
            "alias": alias,
            "quotients": 1 / x + x / h - h / 2 + (-h) ** 3,
            "product": x @ np.conj(y) + np.ones(n) @ x + np.mean(x) - x.sum(),
            "turn": np.exp(1j * x.real - 1) * cmath.exp(h),
            "sizes": abs(h) + np.abs(x) ** 2 + np.angle(x) + len(x) + x.size + bool(h),
            "rolled": np.roll(x, 2).imag + np.real(x.cumsum()),
        }

    assert_agrees_with_cpython(model)


def test_sets_and_dataclasses():
    @dataclass
    class Walk:
        distinct: int
        returned: bool
        kept: int = 7

    def model(rng):
        place, seen, small = (0, 0), {(0, 0)}, set()
        returned = False
        for _ in range(12):
            place = (place[0] + int(rng.integers(-1, 2)), place[1] + int(rng.integers(-1, 2)))
            returned |= place in seen
            seen.add(place)
            small.add(place[0])
            small.discard(place[1])
        seen.remove((0, 0))
        walk = Walk(len(seen) + 20 * len(small) + 400 * len({i // 3 for i in range(9)}), returned)
        return Walk(walk.distinct + (not small), walk.returned, kept=walk.kept)

    assert_agrees_with_cpython(model, samples=30)


def verdict(rng):
    u = rng.random()
    decision = "early stop" if u < 0.1 else rng.choice(["late stop", "go on"])
    return {"decision": decision, "stopped": "stop" in decision}


@pytest.mark.slow
def test_a_string_that_varies_is_an_output_for_each_of_its_values(backend):
    stop = {"max_samples": 20_000, "confidence": 0.999}
    results = settled.run(
        verdict, stop=stop, execution={"backend": backend}, plots={"enabled": False}
    )
    shares = {
        "decision=early stop": 0.1,
        "decision=go on": 0.45,
        "decision=late stop": 0.45,
        "stopped": 0.55,
    }
    assert list(results.summary["output"]) == list(shares)
    assert all(covers(row(results, name), share) for name, share in shares.items())
    early = results.chunks.iloc[0]["argmax"]
    assert settled.replay(results, sample=early) == {"decision": "early stop", "stopped": True}


@dataclass
class Tidied:
    x: float

    def __post_init__(self):
        self.x = abs(self.x)


@dataclass
class WithList:
    xs: list = field(default_factory=list)


@pytest.mark.slow
def test_a_dataclass_may_tidy_its_fields_and_make_them():
    def model(rng):
        first, second = WithList(), WithList()
        first.xs.append(Tidied(rng.normal()).x)
        return first.xs[0], len(second.xs), Tidied(-1.0).x

    assert_agrees_with_cpython(model)


@pytest.mark.slow
def test_chosen_rows_share_their_items():
    def model(rng):
        rows = random.choices(rng.normal(size=(2, 3)) * 2, k=9)
        rows[0][0] = 1
        return rows[1]

    assert_agrees_with_cpython(model)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda rng: [x for x in {1, 2}], "a list in a set's order"),  # noqa: C416
        (lambda rng: np.sqrt(1j), "does not take complex numbers"),
        (lambda rng: 1j < 2, "it is complex"),
        (lambda rng: 2**1j, "complex numbers have"),
        (lambda rng: np.array([1j, 2]), "it is complex"),
    ],
)
def test_what_would_differ_from_cpython_is_refused(model, message):
    with pytest.raises(settled.SettledError, match=message):
        sweep_of(model)
