"""A function whose samples are not a function of their streams is caught, and no other is."""

import datetime
import functools
import logging
import os
import random
import secrets
import subprocess
import tempfile
import time
import uuid
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.calls.independence.audit import Audit
from settled.calls.independence.retrial import ChangingSeed, Retrial
from settled.calls.independence.rows import difference, rows_of
from settled.errors import SettledError
from settled.notes import listening
from support.callers import caller_of, drawing_here, load_of, order
from support.sweeps import row, run

CALLS = []
DECK = list(range(52))
SEQUENCE = np.random.SeedSequence(1)
STATE = np.random.RandomState(1).get_state()


def retried(function):
    """The warnings of a trial."""
    notes, trial = [], order(range(16))
    with listening(lambda _, text: notes.append(text)), closing(Retrial()) as retrial:
        with caller_of(function) as draw:
            retrial.begin(load_of(function), trial)
            drawn = draw(trial)
        retrial.compare(drawn)
    return notes


def shuffles_a_global():
    random.shuffle(DECK)
    return {"fine": random.random(), "card": DECK[0], "logged": time.time() > 0}


def copies_it_first():
    random.shuffle(deck := list(DECK))
    return deck[0]


def timing():
    started = time.perf_counter()
    return {"x": random.random(), "seconds": time.perf_counter() - started}


def by_date():
    return random.random() + int(time.time()) // 86400


def by_process():
    return os.getpid()


def by_secrets():
    return secrets.randbelow(10**9)


class Agent:
    def __init__(self, number):
        self.number = number


def by_address():
    agents = {Agent(number) for number in range(500)}
    CALLS.append([Agent(0) for _ in range(random.randrange(9))])
    return sum(place * agent.number for place, agent in enumerate(agents))


def test_arrays_events_and_tallies_are_compared_too():
    def giving(rng, array=(1, 2), field=1, weight=1):
        rng.emit(x=field)
        rng.tally.dose.add(0, weight)
        return np.array(array)

    changes = {
        "item 1 of the output `value` was 2.0, and 3.0": {"array": (1, 3)},
        "item 2 of the output `value` was missing, and 4.0": {"array": (1, 2, 4)},
        "what it emits was {'x': 1}, and {'x': 2}": {"field": 2},
        "the tally `dose` was [[0.0, 1.0]], and [[0.0, 2.0]]": {"weight": 2},
    }
    with drawing_here() as drawing_of:
        drawing = drawing_of(giving)

        def rows(**arguments):
            return rows_of(drawing.block(order(range(2), **arguments), [0]), 2)

        for text, change in changes.items():
            assert text in difference(rows(), rows(**change)).described(0, "")
        assert difference(rows(), rows()) is None
        assert difference(rows(array=[0.1 + 0.2]), rows(array=[0.3])).is_rounding
        assert not difference(rows(array=[1e15]), rows(array=[1e15 + 1])).is_rounding


def test_dependence_on_earlier_calls_is_told_from_a_look_at_the_clock():
    seen = r"in sample 0, the output `card` was \d+\.0, and \d+\.0 in another process\. "
    with pytest.raises(SettledError, match=seen + "The function depends on earlier calls"):
        retried(shuffles_a_global)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (timing, r"`seconds` cannot be repeated.*`started = time.perf_counter\(\)`"),
        (by_date, r"on the clock, which it reads at test_independence.py:\d+"),
        (by_process, r"on the process id, .*`return os.getpid\(\)`"),
        (by_secrets, r"on the system's randomness .*`return secrets.randbelow"),
        (by_address, r"on where objects lie in memory"),
    ],
)
def test_the_cause_is_named(function, message):
    with pytest.raises(SettledError, match=message):
        retried(function)


@pytest.mark.slow
def test_hash_order_gets_a_warning_and_sorting_ends_it():
    def first_of(arrange):
        return lambda: int(random.choice(arrange({str(number) for number in range(30)})))

    (warning,) = retried(first_of(list))
    assert "in another process. The function depends on hash order" in warning
    assert retried(first_of(sorted)) == []


@pytest.mark.slow
def test_a_program_needs_a_seed_and_a_folder():
    def running(seed):
        def program():
            with tempfile.TemporaryDirectory() as folder:
                script = f"RANDOM={seed()}; echo $RANDOM > found"
                subprocess.run(["bash", "-c", script], cwd=folder, check=True)
                return int(Path(folder, "found").read_text())

        return program

    with pytest.raises(SettledError, match="something that settled cannot see"):
        retried(running(lambda: "$$"))
    assert retried(running(lambda: random.randrange(2**31))) == []


@functools.cache
def table(size):
    return np.random.default_rng(0).random(size)


def test_state_that_no_output_reads_is_harmless():
    def harmless():
        CALLS.append((time.time(), os.getpid(), np.random.default_rng()))
        logging.warning("at %s", datetime.datetime.now())
        found = table(5)[random.randrange(5)], copies_it_first(), np.random.rand() < 1e-9
        return *found, np.random.rand(random.randrange(1, 4))

    assert retried(harmless) == []


@pytest.fixture(scope="module")
def objection_to():
    with drawing_here() as drawing_of:

        def objection(function, **arguments):
            drawing, draw = drawing_of(function, arguments), order(range(4), **arguments)
            audit, drawn = Audit(drawing), drawing.block(draw, [0])
            assert not drawn.failures
            return audit.objection(draw, drawn)

        yield objection


@pytest.mark.parametrize(
    "draw",
    [
        lambda: np.random.seed(12) or np.random.rand() < 0.5,
        lambda: random.seed(12) or np.random.seed(3) or random.random(),
        lambda: np.random.default_rng(12).normal(),
        lambda: np.random.RandomState(12).normal(),
        lambda: np.random.Generator(np.random.PCG64(12)).normal(),
        lambda: random.Random(12).random(),
        lambda seed=None: np.random.default_rng(12).normal(),
    ],
)
def test_a_seed_that_makes_every_sample_the_same_is_named(objection_to, draw):
    line = f"the seed 12 at test_independence.py:{draw.__code__.co_firstlineno} (`lambda"
    assert line in objection_to(draw)


def test_so_is_a_seed_from_the_config_or_a_stored_state(objection_to):
    def seeded(seed):
        return np.random.default_rng(seed).normal()

    assert "the seed 5 at" in objection_to(seeded, seed=5)
    assert objection_to(seeded) is None
    assert "every sample" in objection_to(lambda: np.random.default_rng(SEQUENCE).normal())
    assert "every sample" in objection_to(lambda: np.random.set_state(STATE) or np.random.rand())


def fixed():
    return np.random.RandomState(0).rand()


@pytest.mark.parametrize(
    "honest",
    [
        lambda: 1.5,
        lambda: random.random() < 1e-9,
        lambda: fixed() + (np.random.rand() < 1e-9),
        lambda: fixed() + (np.random.default_rng().random() < 1e-9),
        lambda: (np.random.RandomState().rand() < 1e-9) + fixed(),
        lambda: fixed() + (np.random.rand() < 1e-9) + (np.random.seed(0) or 0),
        lambda: np.random.seed(random.getrandbits(32)) or np.random.rand() < 1e-9,
        lambda rng: fixed() + (rng.index == 10**6),
        lambda rng: fixed() + (rng.spawn(1)[0].random() < 1e-9),
        lambda seed: fixed() + (seed == 1),
    ],
)
def test_a_constant_or_a_rare_event_is_not_accused(objection_to, honest):
    assert objection_to(honest) is None


def means_of(function):
    summary = settled.run(function, stop={"min_samples": 1024, "max_samples": 1024}).summary
    return dict(zip(summary["output"], summary["mean"], strict=True))


def uniform_from(seed):
    return np.random.RandomState(seed).rand()


@pytest.mark.slow
@pytest.mark.usefixtures("automatic")
def test_a_seed_from_the_clock_is_the_samples_and_a_timing_is_left_out(capsys):
    def timed():
        started = time.time()
        seed = int(started)
        first, again = (uniform_from(seed) for _ in range(2))
        fixed = uniform_from(0)
        found = {"x": first, "square": first**2, "equal": first == again, "fixed": fixed}
        return found | {"seconds": round(time.time() - started, 1)}

    means = means_of(timed)
    assert (means.pop("equal"), means.pop("fixed")) == (1, pytest.approx(0.5488135039273248))
    assert means == pytest.approx({"x": 1 / 2, "square": 1 / 3}, abs=0.035)
    assert "`seconds` cannot be repeated" in capsys.readouterr().err


@pytest.mark.slow
def test_a_changing_seed_is_found_behind_a_rare_event():
    def rare():
        seed = uuid.uuid4().int % 2**32
        return uniform_from(seed) < 1e-9

    with pytest.raises(ChangingSeed):
        retried(rare)


@pytest.mark.slow
@pytest.mark.usefixtures("automatic")
def test_a_seed_of_none_stays_none_unless_the_function_needs_a_number():
    def twice(seed=None):
        return np.random.default_rng(seed).random() * uniform_from(seed) * uniform_from(seed)

    def with_offset(seed=None):
        return uniform_from(seed + 1) * uniform_from(seed + 1)

    assert means_of(twice) == {"value": pytest.approx(1 / 8, abs=0.02)}
    assert means_of(with_offset) == {"value": pytest.approx(1 / 3, abs=0.035)}


def tiring(limit: int):
    CALLS.append(None)
    return random.random() + (len(CALLS) > limit)


@pytest.mark.slow
def test_dependence_that_shows_late_fails_the_chunk():
    config = {
        "model": f"{__file__}:tiring",
        "engine": "python",
        "params": {"limit": 900},
        "on_error": "skip",
    }
    with pytest.raises(SettledError, match=r"drawn again later\. .* depends on earlier calls"):
        run(config | {"stop": {"max_samples": 4096}}, threads=1)


def chatty():
    print("a\x1b[2Jb", random.random())
    os.write(2, b"x" * 100 + b"\n")
    breakpoint()
    return input() if random.random() < 0.1 else 1


@pytest.mark.slow
def test_a_function_that_prints_or_asks_neither_floods_nor_blocks(capfd):
    results = settled.run(chatty, engine="python", on_error="skip", stop={"max_samples": 4096})
    assert row(results, "value")["mean"] == 1
    out, err = capfd.readouterr()
    assert out == ""
    assert err.count("The rest is not shown") == 1
    assert len(err) < 2000
    assert "\x1b" not in err
