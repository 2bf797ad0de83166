"""A setting inside an installed library is caught, and no good function is refused."""

import importlib
import os
import random
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

import settled
from settled.calls.witness import Witness
from settled.errors import SettledError
from support.callers import caller_of, load_of, order
from support.sweeps import row

LIBRARY = """
import random, types
RATE = 1.0
rng = random.Random()
engine = types.SimpleNamespace(rng=random.Random())
def draw():
    return RATE * rng.random()
"""
KEYS = {"stop": {"atol": 0.1}, "plots": {"enabled": False}}


@pytest.fixture
def library(tmp_path, monkeypatch):
    (tmp_path / "site/rates-1.dist-info").mkdir(parents=True)
    (tmp_path / "site/rates-1.dist-info/METADATA").write_text("Name: rates\nVersion: 1\n")
    (tmp_path / "site/rates.py").write_text(LIBRARY)
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield importlib.import_module("rates")
    del sys.modules["rates"]


def witnessed(function):
    load, trial = load_of(function), order(range(8))
    with closing(Witness(load, trial)) as witness, caller_of(function) as draw:
        witness.compare([(trial, drawn := draw(trial))])
    assert len(drawn.samples) == 8


@pytest.mark.slow
def test_a_setting_is_caught_and_the_advice_works(library, monkeypatch):
    def outside(scale):
        return scale * library.draw()

    def inside():
        library.RATE = 5.0
        return library.draw()

    library.RATE = 5.0
    monkeypatch.setattr("settled.calls.witness._HASH_SEEDS", [2])  # which spares nine callers
    with pytest.raises(SettledError, match="Make that setting inside the function"):
        settled.run(outside, sweep={"scale": [0, 1]}, engine="python", **KEYS)
    assert row(settled.run(inside, engine="python", **KEYS), "value")["mean"] == pytest.approx(
        2.5, abs=0.2
    )


@pytest.mark.slow
def test_a_compiled_model_reads_the_setting(library):
    def scaled(rng):
        return library.RATE * rng.random()

    library.RATE = 5.0
    assert row(settled.run(scaled, **KEYS), "value")["mean"] == pytest.approx(2.5, abs=0.2)


@pytest.mark.slow
def test_what_differs_in_a_fork_for_other_reasons(library, capfd):
    def by_hash_order():
        print("once")
        return int("".join(set("0123456789")))

    def by_a_hidden_generator():
        return library.engine.rng.random()

    def with_a_scratch_file():
        Path("scratch").write_text(str(random.random()))
        time.sleep(0.005)
        return float(Path("scratch").read_text())

    def in_trouble():
        getattr(library, "trouble", int)()
        return 1

    for function in (by_hash_order, by_a_hidden_generator, with_a_scratch_file):
        witnessed(function)
    for library.trouble in (lambda: os._exit(3), lambda: time.sleep(600), lambda: 1 / 0):
        witnessed(in_trouble)
    assert capfd.readouterr() == ("", "")
