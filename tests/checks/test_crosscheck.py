"""The comparison with CPython stops a mistranslated model, and lets a right one run."""

import enum
import functools
import math
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.checks.crosscheck import once
from settled.checks.crosscheck.comparing import Effort
from settled.frontends.python.binding import binding
from settled.frontends.python.translator.reading.capturing import capture
from settled.notes import listening
from settled.running.resolving import sweep_from_config
from support.commands import cli, snakemake
from support.files import stored_files, write_config
from support.python_models import sweep_of, write_python

ROOT = Path(__file__).parents[2]
QUICK = Effort(0.05, 5)


@pytest.fixture(autouse=True)
def comparisons(monkeypatch, crosschecked):
    """No verdict is kept from another test run. This lists the comparisons that were started."""
    started, apart = [], once.Apart
    monkeypatch.setattr(once, "VERSION", os.urandom(8).hex())
    monkeypatch.setattr(once, "Apart", lambda work: started.append(work) or apart(work))
    return started


def agrees(model, effort=QUICK, **config):
    return once.crosscheck(sweep_of(model, **config), effort)


@pytest.fixture
def misread(monkeypatch):
    """Plants a mistranslation: every model is read as the given function."""
    return lambda wrong: monkeypatch.setattr(binding, "capture", lambda _: capture(wrong))


def of_every_kind(mistake):
    @settled.model(precision="float32", tallies={"dose": {"shape": [4]}})
    def model(rng, case: int, weights: np.ndarray, scale: float = 0.1):
        slip = [mistake * (case == place) for place in range(9)]
        x = rng.normal(slip[1], scale=scale)
        rng.choice(2, p=weights + np.array([0.1, -0.1]) * slip[2])
        rng.tally.dose.add(1 + slip[3], x)
        rng.emit(x=x + slip[4])
        for _ in range(1 + slip[5]):
            rng.random()
        for _ in range(1 - slip[6]):
            rng.random()
        ratio = 1 / (case - 7 + slip[7])
        rest = np.array([ratio, 2.0 + slip[8] * (scale > 1)])
        return {"tiny": 1e-30 * math.exp(x) * (1 + 1e-4 * slip[0]), "rest": rest}

    return model


PARAMS = {"weights": np.array([0.25, 0.75])}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("case", "message"),
    [
        (0, r"sample 0 of .*case=0.*output `tiny` is \S+e-3\d in the kernel, and \S+ in CPython"),
        (1, r"argument 1 of `normal` at \S+\.py:\d+ is 1 in the kernel, and 0 in CPython"),
        (2, "argument 2 of `choice` .* is 0.35 in the kernel, and 0.25 in CPython"),
        (3, "argument 1 of `add` .* is 2 in the kernel, and 1 in CPython"),
        (4, "argument 1 of `emit`"),
        (5, "the kernel uses `rng` more often than CPython"),
        (6, r"CPython asks for a draw at \S+\.py:\d+ that the kernel does not make"),
        (7, "CPython raises `ZeroDivisionError: division by zero` at .*, and the kernel goes on"),
    ],
)
def test_a_planted_mistake_is_named(case, message, misread):
    misread(of_every_kind(1))
    with pytest.raises(settled.SettledError, match=message):
        agrees(of_every_kind(0), params=PARAMS | {"case": case}, math="fast")


def test_a_mistake_at_the_last_point_is_found(misread):
    misread(of_every_kind(1))
    config = {"params": PARAMS | {"case": 8}, "math": "fast"}
    assert agrees(of_every_kind(0), sweep={"scale": [0.1, 0.2]}, **config)
    with pytest.raises(
        settled.SettledError, match=r"scale=2.*`rest\[1\]` is 3 in the kernel, and 2"
    ):
        agrees(of_every_kind(0), sweep={"scale": [0.1, 0.2, 0.3, 0.4, 0.5, 2]}, **config)


def test_a_mistake_in_a_variant_on_sobol_points_is_found(misread):
    def model(rng, a: float = 1):
        return a * rng.normal()

    def wrong(rng, a: float = 1):
        return min(a, 1.0) * rng.normal()

    misread(wrong)
    assert agrees(model, variants={"other": {"a": 0.5}}, sampler="sobol")
    with pytest.raises(settled.SettledError, match="under the variant `other`, the output `value`"):
        agrees(model, variants={"other": {"a": 2}}, sampler="sobol")


def test_a_mistake_in_a_later_step_of_a_prepared_chain_is_found(misread):
    def chain_with(limit):
        @settled.model(prepare=lambda: {"pull": np.array([0.5, 0.25])})
        def chain(rng, pull):
            x, steps = 0.0, 0
            while True:
                x, steps = pull.sum() * x + rng.normal(), min(steps + 1, limit)
                yield {"x": x, "steps": steps}

        return chain

    misread(chain_with(3))
    assert agrees(chain_with(3))
    with pytest.raises(settled.SettledError, match="`steps` is 3 in the kernel, and 4 in CPython"):
        agrees(chain_with(9))


def test_a_loop_that_a_nudge_keeps_from_converging_excuses_nothing(misread):
    def solver(factor):
        def model(rng):
            target, root = 1 + rng.random(), 1.0
            while abs(root**3 - target) > 1e-14:
                root -= (root**3 - target) / (3 * root * root)
            return factor * root

        return model

    misread(solver(1.001))
    with pytest.raises(settled.SettledError, match="In sample 0 "):
        agrees(solver(1.0))


def clipped(function, top):
    @functools.wraps(function)
    def wrapper(x):
        return min(function(x), top)

    return wrapper


def growing_by(growth):
    def model(rng):
        return growth(rng.normal())

    return model


def test_a_verdict_is_kept_only_for_its_own_function(misread, comparisons):
    misread(growing_by(math.exp))
    for _ in range(2):
        assert agrees(growing_by(math.exp))
        with pytest.raises(settled.SettledError, match="and 1 in CPython"):
            agrees(growing_by(clipped(math.exp, 1.0)))
    assert len(comparisons) == 2


@pytest.mark.slow
def test_a_run_stops_before_it_stores_work_and_the_remedies_work(misread, monkeypatch, backend):
    config = {"stop": {"atol": 0.02}, "plots": {"enabled": False}}
    config["execution"] = {"backend": backend}
    misread(growing_by(math.exp))
    model = growing_by(clipped(math.exp, 1.0))
    for options in ({}, {"snakemake_args": ["--quiet"]}):
        with pytest.raises(settled.SettledError, match="does not do what the function does"):
            settled.run(model, **config, **options)
    assert not stored_files("segments")
    assert max(settled.replay(model, sample=number) for number in range(4)) == 1

    monkeypatch.setenv("SETTLED_CROSSCHECK", "0")
    assert settled.run(model, **config).summary["mean"][0] == pytest.approx(math.exp(0.5), abs=0.05)
    monkeypatch.delenv("SETTLED_CROSSCHECK")
    with pytest.raises(settled.SettledError, match="does not do what the function does"):
        settled.run(model, **config)  # although all its work is stored


MISREAD_FILE = """
    from settled.frontends.python.translator.library.registry import ENTRIES

    import settled.frontends.python.translator.translation  # which fills them

    ENTRIES["math.cos"] = ENTRIES["math.sin"]

    def model(rng):
        from helper import wave

        return wave(rng.random())
"""


@pytest.mark.slow
def test_the_commands_stop_too():
    write_python("import math\ndef wave(x):\n    return math.cos(x)\n", "helper.py")
    config = write_config({"model": write_python(MISREAD_FILE), "stop": {"atol": 0.1}})
    for result in (
        cli("run", config, ok=False),
        cli("check", config, ok=False),
        snakemake("-s", ROOT / "Snakefile", "--configfile", config, ok=False),
    ):
        assert "in the kernel, and 0." in result.stderr
    assert not stored_files("segments")


def test_elements_that_share_an_item_stop_the_run_and_the_remedy_works():
    def smooth(rng, in_place: bool):
        x, y = rng.random(8), np.zeros(8)
        for i in rng.parallel(8):
            y[i] = (x[i] + x[i - 1]) / 2
            if in_place:
                x[i] = y[i]
        return y.sum()

    with pytest.raises(settled.SettledError, match="read from one array and write to another"):
        agrees(smooth, params={"in_place": True})
    assert agrees(smooth, params={"in_place": False})


class Side(enum.Enum):
    LOW = 1
    HIGH = 2


@dataclass
class Found:
    x: float
    side: Side
    z: complex


def rounds_otherwise(rng, case: int):
    x = rng.random() if case < 3 else 0.3
    if case < 4:
        for _ in range(150):
            x = math.sin(math.pi * x) ** 1.01
        if case == 1:
            x = float(x > 0.999) + float(x < 0.02)
        if case == 2:
            x = rng.poisson(3 * x) + sum(rng.random() for _ in range(int(5 * x)))
    if case == 4:
        y = rng.normal(size=300)
        x = (y - y.mean()).sum()
    if case == 5:
        x = float(np.sum(rng.permutation(np.arange(20) / 10)) >= 19)
    if case == 6:
        x = np.argsort(rng.integers(3, size=200))[7] + np.argpartition(rng.random(200), 90)[3]
    if case == 7:
        y = rng.standard_normal(300, dtype=np.float32)
        x = float(np.exp(y).sum() - 490)
    if case == 8:
        x = np.full(300, 0.1 * rng.integers(1, 9)).std()
    return Found(x, Side.LOW if rng.random() < 0.5 else Side.HIGH, 1j if case else 2.0)


@pytest.mark.slow
@pytest.mark.parametrize("case", range(9))
def test_what_rounding_explains_passes(case):
    assert agrees(rounds_otherwise, Effort(0.15, 5), params={"case": case})


def test_a_float32_clock_passes_although_it_ticks_once_more():
    @settled.model(precision="float32")
    def clock(rng, step: float = 0.01):
        time, x = 0.0, 0.0
        while time < 1:
            time, x = time + step, x + rng.normal()
        return x

    assert agrees(clock)


class Jitted:
    """As Numba's functions, it would draw from a generator's own bits."""

    __module__ = "numba.core.registry"

    def __init__(self, function):
        self.py_func = function

    def __call__(self, rng):
        return self.py_func(np.random.Generator(rng.bit_generator))


def test_a_jitted_helper_is_run_as_python():
    helper = Jitted(lambda rng: rng.random())
    assert agrees(lambda rng: helper(rng))


def test_the_users_state_is_left_alone(misread, capfd):
    calls, table = [], np.zeros(2)

    def model(rng):
        calls.append(np.random.get_bit_generator().random_raw())
        table[0] += 1
        print("noise")
        os.write(2, b"noise")
        breakpoint()
        return math.exp(rng.normal())

    misread(growing_by(math.exp))
    before = np.random.get_state()[1].copy()
    assert agrees(model)
    assert (calls, table[0], capfd.readouterr()) == ([], 0, ("", ""))
    assert (np.random.get_state()[1] == before).all()


def test_a_slow_sample_is_given_up_once(misread):
    def endless(rng):
        while True:
            pass

    misread(growing_by(math.exp))
    notes = []
    with listening(lambda _, text: notes.append(text)):
        for _ in range(2):
            assert not agrees(endless, Effort(0.05, 0.1))
    assert notes == ["`endless` was not compared with CPython: its samples are slow there."]


def test_without_a_compiler_it_says_so_and_keeps_no_verdict(monkeypatch):
    notes = []
    with monkeypatch.context() as patch, listening(lambda _, text: notes.append(text)):
        patch.setenv("CXX", "no-such-compiler")
        assert not agrees(growing_by(math.exp))
    assert "needs a C++17 compiler" in notes[0]
    assert agrees(growing_by(math.exp))


@pytest.mark.slow
@pytest.mark.parametrize("config", sorted(ROOT.glob("config/examples/python/*.yaml")), ids=str)
def test_the_examples_agree(config, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert once.crosscheck(sweep_from_config(config), Effort(0.15, 30))
