"""A replay of a model that runs in CPython."""

import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest

import settled
from settled.cli.replay import replay_sample
from settled.studies.resolved import resolve

HELD = np.random.default_rng(1)
KEPT = []

FRAGILE = """
import os, random

def fragile(rng, mode: int = 0):
    print("drawing", rng.index)
    if rng.index == 1000:
        os.abort()
    if rng.index == 2000:
        raise KeyError("lost")
    if rng.index == 3000:
        breakpoint()
    rng.emit(x=0.5)
    return {"x": random.random(), "lacking": 1.0 if rng.index < 500 else None}
"""


def mixed(rng):
    if not KEPT:
        KEPT.append(np.random.RandomState(3))
    total = HELD.random() + np.random.normal() + random.random() + KEPT[0].rand()
    rng.emit(total=total)
    return {"total": total}


@pytest.fixture
def config(tmp_path):
    (tmp_path / "fragile.py").write_text(FRAGILE)
    return {"model": "fragile.py", "engine": "python"}


@pytest.mark.slow
def test_it_has_the_runs_numbers_and_leaves_the_process_alone(capfd):
    results = settled.run(mixed, engine="python", stop={"max_samples": 1024})

    def state():
        generators = random.getstate(), np.random.get_state(), HELD.bit_generator.state
        return repr(generators), sys.modules[__name__], list(sys.path), list(KEPT)

    before = state()
    assert settled.replay(results, sample=700) == {"total": results.events()["total"][700]}
    assert state() == before
    assert "WARNING" not in capfd.readouterr().err


@pytest.mark.slow
def test_it_raises_what_the_function_does_and_survives_a_crash(config, capfd):
    with pytest.raises(KeyError, match="lost") as raised:
        settled.replay(config, sample=2000)
    assert raised.traceback[-1].name == "fragile"
    assert capfd.readouterr().out == "drawing 2000\n"
    with pytest.raises(settled.SettledError, match="sample 1000 crashed the interpreter"):
        settled.replay(config, sample=1000)


@pytest.mark.slow
def test_the_command_shows_outputs_events_and_failures(config, capfd, monkeypatch):
    sweeps, stops = [resolve(config)], []
    monkeypatch.setattr(sys, "breakpointhook", lambda: stops.append(sys._getframe(1).f_lineno))
    assert replay_sample(sweeps, [], None, "3000", as_json=True) == 0
    found = json.loads(capfd.readouterr().out.splitlines()[-1])
    assert (list(found["outputs"]), found["events"], stops) == (["x"], [{"x": 0.5}], [11])
    assert replay_sample(sweeps, [], None, "2000", as_json=False) == 1
    assert "fails: KeyError: 'lost'" in capfd.readouterr().out


@pytest.mark.slow
def test_another_hash_order_is_pointed_out(tmp_path):
    source = "def first():\n    return int(next(iter({str(n) for n in range(99)})))\n"
    (tmp_path / "first.py").write_text(source)
    code = "import settled; settled.replay('first.py', engine='python', sample=0)"
    for seed, warns in (("1", True), ("0", False)):
        env = os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
        assert (done.returncode, "in this replay" in done.stderr) == (0, warns)
