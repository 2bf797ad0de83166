"""A parameter's value that is neither a number nor an array is compiled in."""

import argparse
import enum
import math
import random
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytest
from scipy import stats

import settled
from settled import SettledError
from settled.checks.python_replay import PythonReplayer, flat_outputs
from settled.studies.resolved import Sweep
from support.commands import SNAKEMAKE, call, cli
from support.python_models import assert_agrees_with_cpython, replayer_of, sweep_of, write_python
from support.sweeps import drawn

FEW = {"stop": {"min_samples": 64, "max_samples": 64}, "plots": {"enabled": False}}
Level = enum.IntEnum("Level", "LOW HIGH")


class Mode(enum.Enum):
    FAST = 2
    SLOW = 5


@dataclass
class Settings:
    rate: float
    label: str = ""


class Pair(NamedTuple):
    low: float
    high: float


class Bank:
    def __init__(self, money):
        self.money, self.debts = money, [[1.0], [2.0, 3.0]]

    def pay(self, amount):
        self.money -= amount


def greedy(x):
    return x + random.random()


def scaled(factor):
    return lambda x: factor * x


def everything(rng, rates, own, names, rows, cap, mode, level, strategy, maker, law, pair, options):
    name, row = names[rng.integers(2)], rows[rng.integers(2)]
    (bank := maker(own.rate)).pay(rng.random())
    return [
        rates[name]["beta"],
        sum(row) + (1 if cap is None else cap),
        mode.value + (level is Level.HIGH),
        strategy(bank.money),
        law.cdf(rng.random()) * pair.high * options.n,
    ]


def spending(rng, bank, stock, queue):
    bank.pay(rng.random())
    bank.debts[rng.integers(2)].append(bank.money)
    stock["nuts"] += 1
    queue.append(queue.pop(0) + 1)
    return [bank.money, len(bank.debts[0]), stock["nuts"], (queue * 2)[1], len(queue * 2)]


def apply(rng, strategy, own=None):
    return strategy(rng.random() if own is None else own)


def test_all_kinds_agree_with_cpython_from_the_stored_sweep_too():
    params = {
        "rates": {"ann": {"beta": 0.3}, "bob": {"beta": 0.5}},
        "own": Settings(2.0),
        "names": ["ann", "bob"],
        "rows": [[1, 2], [3]],
        "cap": None,
        "mode": Mode.SLOW,
        "level": Level.HIGH,
        "strategy": partial(scaled(3)),
        "maker": Bank,
        "law": stats.norm(1, 2),
        "pair": Pair(1.0, 4.0),
        "options": argparse.Namespace(n=3),
    }
    assert_agrees_with_cpython(everything, 4, params=params)
    stored = Sweep.from_json(sweep_of(everything, params=params).to_json())
    replayer = PythonReplayer(stored.experiment, stored.chunks[0])
    replay = replayer.in_kernel(0)
    assert replay.trace.outputs["value[2]"] == 6
    assert flat_outputs(replayer.in_python(replay)) == pytest.approx(replay.trace.outputs)


def test_each_sample_changes_a_copy_of_its_own():
    params = {"bank": Bank(5.0), "stock": {"nuts": 1}, "queue": [1, 7]}
    assert_agrees_with_cpython(spending, params=params)
    assert (params["bank"].money, params["stock"], params["queue"]) == (5, {"nuts": 1}, [1, 7])


def test_a_member_of_an_int_enum_stays_one():
    def model(rng, level):
        return level is Level.HIGH

    replayer = replayer_of(model, params={"level": Level.HIGH})
    assert replayer.in_kernel(0).trace.outputs == {"value": 1}


def keys_of(**config):
    sweep = sweep_of(apply, **config)
    return [(sweep.model.identity, point.key) for point in sweep.points]


def test_a_point_follows_its_own_values_and_no_others():
    first = keys_of(sweep={"strategy": [scaled(2), scaled(3)]})
    later = keys_of(sweep={"strategy": [scaled(4), greedy, scaled(3), lambda x: 2 + x, scaled(2)]})
    assert [later[4], later[2]] == first
    assert len(set(later)) == 5

    def reading(own):
        return own.money

    rich, poor = (keys_of(params={"strategy": reading, "own": Bank(x)}) for x in (9.0, 1.0))
    assert rich != poor
    alike = keys_of(params={"strategy": lambda _: 1}, sweep={"own": [Bank(1.0), Bank(2.0)]})
    assert len(set(alike)) == 2


@pytest.mark.parametrize("values", [[None, 1, "0,5"], [{"a": "1 000"}], [[1, "2O", None]]])
def test_a_spoilt_number_does_not_become_text(values):
    with pytest.raises(SettledError, match="looks like a number"):
        sweep_of(apply, params={"strategy": bool}, sweep={"own": values})


@pytest.mark.parametrize("own", [[[1] * (n % 3) for n in range(300)], ["word"] * 9000])
def test_a_large_value_is_refused(own):
    with pytest.raises(SettledError, match="too much in `own`"):
        sweep_of(apply, params={"strategy": len, "own": own})


@pytest.mark.slow
def test_a_run_is_checked_extended_and_named_as_in_cpython(crosschecked):
    def model(rng, strategy, cap):
        return strategy(min(2, math.inf if cap is None else cap))

    config = {"params": {"cap": None}, "variants": {"capped": {"cap": 1}}, **FEW}
    first = settled.run(model, sweep={"strategy": [scaled(3.0)]}, **config)
    sweep = {"strategy": [greedy, scaled(3.0)]}
    second = settled.run(model, sweep=sweep, **config)
    assert (drawn(first), drawn(second)) == (64, 128)  # in all
    means = second.summary.set_index(["strategy", "output"])["mean"]
    assert (means["lambda", "value"], means["lambda", "capped.value"]) == (6, 3)
    assert means["greedy", "value"] == pytest.approx(2.5, abs=0.2)
    other = settled.run(model, sweep=sweep, engine="python", outdir="other", **config)
    named = ["strategy", "cap", "output"]
    assert other.summary[named].equals(second.summary[named])


@pytest.mark.slow
def test_snakemake_and_verify_get_the_values_from_the_store():
    write_python("""
        def model(rng, rates, names):
            return rates[names[-1]] + rng.random() / 1000
    """)
    Path("config.yaml").write_text(
        "model: model.py\nparams: {rates: {a: 1, b: 2}}\nsweep: {names: [[a, b], [b, a]]}\n"
        "stop: {min_samples: 64, max_samples: 64}\nplots: {enabled: false}"
    )
    call(*SNAKEMAKE, "--configfile", "config.yaml", "--cores", 1)
    assert settled.load().summary["mean"].round().tolist() == [2, 1]
    Path("model.py").unlink()
    cli("verify", "results")
    results = settled.run(
        apply,
        params={"strategy": scaled(3), "own": 2},
        snakemake_args=["--quiet"],
        outdir="b",
        **FEW,
    )
    assert results.summary["mean"].tolist() == [6]
