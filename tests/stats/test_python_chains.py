"""Generator functions as chains."""

import numpy as np
import pytest

import settled
from settled import SettledError
from settled.checks.python_replay import flat_outputs
from support.files import model
from support.python_models import replayer_of, sweep_of, write_python
from support.sweeps import fresh, row, run


def nested(rng, n: int = 3):
    total, previous = 0.0, np.zeros(n)
    for round in range(10**9):
        order = rng.permutation(n)
        for place, site in enumerate(order):
            kept = previous[site]
            previous[site] = rng.normal()
            if place == 1 and rng.random() < 0.5:
                yield {"total": total, "kept": kept, "all": previous}
                continue
            if kept > 1:
                break
            yield {"total": round, "kept": kept > 0, "all": previous + site}
            total += kept
        else:
            total *= 0.5


def with_helpers(rng):
    def move(x):
        nonlocal accepted
        accepted += (step := rng.normal()) > 0
        return x + step

    state, accepted, pair = {"x": rng.random(), "phase": 1j}, 0, (1.0, 2.0)
    while True:
        state["x"] = np.exp(-abs(move(state["x"])))
        pair = (pair[1], state["x"])
        yield pair[0] + accepted + rng.index
        state["phase"] *= 1j
        while rng.random() < 0.3:
            yield state["phase"].real


def scalars_in_a_team(rng, n: int = 40):
    x, scale = np.zeros(n), 1.0
    while True:
        for half in range(2):
            top = -1e9
            for i in rng.parallel(n):
                x[i] = scale * rng.normal() + half
                top = max(top, x[i])
            yield {"top": top, "x": x[3]}
            scale = 1 / (1 + top * top)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [nested, with_helpers, scalars_in_a_team, model("in_python.py:queueing")],
    ids=["nested", "helpers", "team", "lists"],
)
def test_each_step_is_cpythons(function):
    replayer, layout = replayer_of(function), sweep_of(function).experiment.layout
    for chain, step in [(0, 0), (3, 1), (31, 2), (7, 63), (9, 64), (20, 65), (5, 301)]:
        replay = replayer.in_kernel(layout.sample_at(chain, step))
        expected = flat_outputs(replayer.in_python(replay))
        assert (replay.trace.fault, replay.tape.left) == (None, 0)
        assert replay.trace.outputs == pytest.approx(expected, rel=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["queueing", "diffusing"])
def test_a_run_passes_through_the_steps_of_a_replay(name, backend):
    config = {"model": model(f"in_python.py:{name}"), "stop": {"max_samples": 2**13}}
    found = run(config, backend).chunks.iloc[0]
    outputs = settled.replay(config, sample=int(found["argmax"]))
    assert outputs[found["output"]] == pytest.approx(found["max"])


def test_states_of_another_translation_are_not_continued():
    code = """
    import settled

    @settled.model(max_length={})
    def chain(rng):
        items = [0.0]
        while True:
            items.append(items[-1] / 2 + rng.normal())
            yield items.pop(0) if len(items) > 3 else 0.0
    """
    config = {"model": write_python(code.format(8)), "stop": {"max_samples": 2**11}}
    started = run(config).runs["started"].tolist()
    write_python(code.format(16))
    assert run(config).runs["started"].tolist() == started
    longer = run(config, stop={"max_samples": 2**12})
    assert longer.runs["samples_drawn"].tolist() == [2**11, 2**12]
    assert longer.digest == fresh(config, stop={"max_samples": 2**12}).digest


def test_a_history_that_outgrows_its_room_is_told_what_a_chain_should_keep():
    code = """
    def chain(rng):
        history = [0.0]
        while True:
            history.append(history[-1] / 2 + rng.normal())
            yield history[-1]
    """
    with pytest.raises(SettledError, match="In a chain, keep only the latest steps"):
        run({"model": write_python(code), "stop": {"max_samples": 2**16}})


def test_the_decorator_gives_the_defaults():
    code = """
    import settled

    @settled.model(chains=64, min_length=256)
    def chain(rng):
        while True:
            yield rng.normal()
    """
    results = run({"model": write_python(code), "stop": {"atol": 1}})
    assert row(results, "value")["samples"] == 64 * 128


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("for _ in range(100): yield 1.0", r"step 100 of chain 0\): StopIteration: the chain has"),
        ("while True: yield 1 / rng.integers(500)", r"of chain \d+\): ZeroDivisionError"),
        ("while True: yield {'a': 1}; yield {'b': 1}", "every step must yield a, in that"),
        ("while True: yield", "a step has no outputs"),
        ("while True: x = yield 1", "`yield` within a statement is not supported"),
        ("for i in rng.parallel(3): yield i", "a parallel loop cannot yield"),
        ("while True: rng.emit(x=1); yield 1", "neither events nor"),
    ],
)
def test_faults_and_refusals(body, message):
    with pytest.raises(SettledError, match=message):
        run(
            {
                "model": write_python(f"def chain(rng):\n    {body}\n"),
                "stop": {"max_samples": 2**14},
            }
        )
