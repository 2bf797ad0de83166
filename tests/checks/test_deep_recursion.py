"""A kernel has no recursion limit, and that is no difference from CPython."""

import sys

import pytest

import settled
from settled.checks.crosscheck import once
from settled.checks.crosscheck.comparing import Effort
from settled.notes import listening
from support.python_models import replayer_of, sweep_of

pytestmark = pytest.mark.slow


def depth_of(n):
    return 1 + depth_of(n - 1) if n else 0


def deep(rng, shallow: int = 0):
    return depth_of(5 if rng.index < shallow else 2 * 10**4) + 0 * rng.random()


@pytest.fixture
def notes():
    heard = []
    with listening(lambda *note: heard.append(note)):
        yield heard


@pytest.mark.usefixtures("crosschecked")
def test_the_crosscheck_goes_by_the_samples_that_cpython_can_finish(monkeypatch, notes):
    monkeypatch.setattr(once, "_kept", lambda _, find: find())
    monkeypatch.setattr(once, "THOROUGH", effort := Effort(0.2, 5))
    assert once.crosscheck(sweep_of(deep, params={"shallow": 1}), effort)
    assert not notes
    assert not once.crosscheck(sweep_of(deep), effort)
    ((kind, text),) = notes
    assert kind == "advice"
    assert text.endswith("not compared with CPython: its samples pass the recursion limit there.")


def test_a_replay_says_how_to_follow_it(notes):
    shown = replayer_of(deep).shown(0)
    assert (shown.outputs, shown.fault) == ({"value": 20_000}, None)
    ((kind, text),) = notes
    assert kind == "info"
    assert "`sys.setrecursionlimit`" in text
    with pytest.raises(RecursionError) as raised:
        settled.replay(deep, sample=0)
    assert raised.value.__notes__ == [text]
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(30_000)
    try:
        assert settled.replay(deep, sample=0) == 20_000
    finally:
        sys.setrecursionlimit(limit)
