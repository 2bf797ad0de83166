"""The host's stop rule gives the kernel's verdict at every rung."""

import math
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from settled.engines.engine import Order
from settled.engines.native.chains import simulation_class
from settled.engines.native.launching.batch import NativeBatch
from settled.engines.native.launching.launcher import Launcher
from settled.stats.doubts.statistic import Doubt, DoubtKind
from settled.stats.history import rung_at
from settled.stats.rule import Rung, judge
from settled.studies.resolved import resolve
from support.files import model, write_model
from support.sweeps import warm_backend

JUDGED = {"model": model("judged"), "controls": {"x": {"z": 0, "weight": 1}}}
CHAIN = """
struct State { double z; };
State start(const Params& p, Sample&) { return {p.start}; }
void advance(const Params& p, State& state, Sample& s) {
    state.z = p.memory * state.z + sqrt(1 - p.memory * p.memory) * s.normal();
    set_outputs(p, state.z, s.uniform(), s);
}
"""
PARAMS = {
    "law": [0, 1, 2, 3],
    "chance": [0.5, 0.02, 0.002, 0.0005],
    "offset": [0, 0.05, 3, 1e6],
    "scale": [1, 1, 1, 1e-75],
    "step": [0.1, 0.01, 1e-9, 0],
    "jump": [0, 0, 0.01],
    "level": [0.9, 0.1, 0.995],
    "memory": [0, 0.5, 0.9, 0.99],
    "start": [0, 30],
}
TAILS = {"tail": "tail_mean(x, level)", "above_mean": "quantile(x, level) - x"}
RARER_TAILS = {
    "whole": "quantile(count, level)",
    "weighted": "quantile(z, level, weight=weight)",
    "bounded": "tail_mean(share, level)",
}


def chain_model():
    declared = yaml.safe_load(Path(model("judged"), "model.yaml").read_text())
    del declared["event"]
    code = Path(model("judged"), "outputs.hpp").read_text() + CHAIN
    return write_model(declared | {"form": "chain"}, code)


@pytest.fixture(autouse=True)
def without_drift_probe(monkeypatch):
    """It would overrule a chain's stop, and here the doubts are the test's own."""
    monkeypatch.setattr("settled.engines.native.chains.hidden_drifts", lambda *_: {})


def run_kernel(backend, sweep, rule, doubts):
    experiment, (chunk,) = sweep.experiment, sweep.chunks
    launcher = Launcher(warm_backend(backend), experiment, rule, [chunk], sweep.config.execution)
    orders, kind = [Order(chunk, range(rule.end))], simulation_class(experiment)
    batch = NativeBatch(launcher, orders, kind, doubts=[doubts])
    ((_, snapshot),) = batch.advance(lambda: False, lambda *_: None)
    return snapshot.state, snapshot.status


def rungs_of(estimator, state):
    """Those that are stored, as the kernel rounded them; and the chunk's end, from its sums."""
    every = range(len(estimator.shape.components))
    stored = [rung_at(estimator, state, place, every) for place in range(len(state.rungs))]
    return [*stored, Rung.latest(estimator.shape, state)]


def estimate_at(estimator, rung, name):
    """Of an array, the widest."""
    found = estimator.estimates(rung.sums, None, [name], rung.readings)
    return max((each for each in found if each.name == name), key=lambda each: each.half_width)


def goals_near(rng, estimator, rung, names):
    """They are just met or just missed at this rung, or wait only for an interval to be trusted."""
    kind = rng.choice(["targets"] * 4 + ["threshold", "both"] * 2 + ["counts"])
    goals = {"targets": {}}
    for name in rng.sample(names, 0 if kind == "counts" else rng.choice([1, 1, 1, 2])):
        found = estimate_at(estimator, rung, name)
        width = found.half_width * rng.choice([1 - 1e-5, 1 + 1e-5, 1e9])
        patient = estimator.z**2 / rung.samples * rng.choice([1 - 1e-5, 1 + 1e-5])
        width = width if math.isfinite(width) else rng.choice([1e9, patient])
        if kind == "threshold" and math.isfinite(found.mean):
            return {
                "targets": {name: (0, 0)},
                "threshold": found.mean + rng.choice([-1, 1]) * width,
            }
        is_relative = abs(found.mean) > 0 and rng.random() < 0.5
        goals["targets"][name] = (width / abs(found.mean), 0) if is_relative else (0, width)
    if kind in ("counts", "both"):
        goals["events"] = rng.choice([0, rung.events, rung.events + 1])
        goals["hits"] = {
            name: max(estimate_at(estimator, rung, name).moments.nonzero + rng.choice([0, 1]), 1)
            for name in rng.sample(["hit", "count", "rare"], rng.choice([0, 1, 2]))
        }
    return goals


def doubts_near(rng, estimator, rung, targets):
    every = range(len(estimator.shape.components))
    doubts = []
    for _ in range(rng.choice([0, 0, 0, 1, 4])):
        component = rng.choice(rng.choice([every, sorted(estimator.means_read(targets)) or every]))
        since = 1 << rung.samples.bit_length() - rng.choice([1, 2])
        doubts.append(Doubt(DoubtKind.BRANCH, component, since, since << rng.choice([1, 2, 30])))
    return doubts


def check_a_chunk(backend, config, rng, names=None, **choices):
    """It runs once to its cap, and then under rules that are aimed at what it had on the way."""
    stop = {
        "confidence": rng.choice([0.95, 0.6, 0.999]),
        "min_samples": rng.choice([2, 600, 600, 4096, 20_000]),
        "max_samples": rng.choice([1024, 5001, 16_384, 40_001]),
    }
    params = {name: rng.choice(values) for name, values in (PARAMS | choices).items()}
    sweep = resolve(config | {"params": params, "stop": stop, "seeds": [rng.randrange(1000)]})
    estimator = sweep.stop.judge_at(sweep.experiment, sweep.points[0])
    aims = rungs_of(estimator, run_kernel(backend, sweep, sweep.stop, None)[0])
    # Only at the end does the host read tails from their bins.
    for aim in [*rng.choices(aims, k=3), aims[-1]]:
        goals = goals_near(rng, estimator, aim, names or estimator.declaration.quantities)
        goals["gives_up"] = not sweep.experiment.layout.replicates and rng.random() < 0.5
        rule, doubts = (
            replace(sweep.stop, **goals),
            doubts_near(rng, estimator, aim, goals["targets"]),
        )
        state, status = run_kernel(backend, sweep, rule, doubts)
        for rung in rungs_of(estimator, state):
            expected = status if rung.samples == state.samples else "running"
            found = judge(rule, estimator, rung, doubts)
            assert found == expected, (rung.samples, params, stop, goals, doubts)


def chunks(count):
    # Hypothesis seeds the generator. Its own choices would repeat too much for so few examples.
    seeded = given(rng=st.randoms(use_true_random=True))
    return lambda test: settings(max_examples=count)(seeded(test))


@chunks(60)
def test_independent_samples(backend, rng):
    check_a_chunk(backend, JUDGED, rng)


@chunks(20)
def test_what_never_varies(backend, rng):
    check_a_chunk(backend, JUDGED, rng, ["x", "path", "reached", "square"], law=[0, 2, 3, 3])


@pytest.mark.slow
@chunks(15)
def test_contrasts(backend, rng):
    check_a_chunk(
        backend, JUDGED, rng, ["gap", "log_gap"], law=[0, 1], scale=[1], step=[0.5, 0.1, 0.01]
    )


@pytest.mark.slow
@chunks(12)
def test_tails(backend, rng):
    tails = TAILS | RARER_TAILS
    check_a_chunk(backend, {"model": model("judged"), "derived": tails}, rng, list(tails))


@pytest.mark.slow
@chunks(30)
def test_sobol_points(backend, rng):
    check_a_chunk(backend, JUDGED | {"sampler": "sobol"}, rng)


@pytest.mark.slow
@chunks(40)
def test_chains(backend, rng):
    check_a_chunk(backend, JUDGED | {"model": chain_model(), "chains": 16, "derived": TAILS}, rng)
