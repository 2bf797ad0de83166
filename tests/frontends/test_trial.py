"""The outputs of a function in CPython do not depend on how far its trial gets."""

import os
import re
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil
import pytest

import settled
from settled.cli.check import check_config
from settled.cli.models import list_models
from settled.frontends.python.interpreted import survey, trial
from settled.notes import listening
from settled.running.inputs import input_stages
from settled.spec.config.schema import Config
from support.functions import resolved, run_function
from support.python_models import write_python
from support.sweeps import assert_same_tables, row


@pytest.fixture
def hasty(monkeypatch):
    """Makes the trial as short as that of a slow function."""
    return lambda: monkeypatch.setattr(survey, "_QUICK_SECONDS", 0)


@pytest.fixture
def notes():
    heard = []
    with listening(lambda _, text: heard.append(text)):
        yield heard


def types_of(sweep):
    outputs = sweep.model.declaration.outputs
    return [(name, each.type + "[]" * len(each.shape)) for name, each in outputs.items()]


def test_what_has_no_mean_is_left_out_with_one_note(notes):
    def model(rng):
        end = "timeout" if rng.random() < 1e-12 else "done"
        if rng.random() < 1e-12:
            rng.emit(at=rng.index, share=1 / 3)
        return {
            "z": max(0, rng.normal()),
            "history": [np.nan] * (1 + rng.index % 3),
            "end": end,
            "hits": rng.random(3) < 0.5,
            "grid": np.zeros((40, 40)),
            "code": f"{rng.integers(1 << 30)}",
            "a": True,
            "times": [time.time()] * (1 + rng.index % 2),
        }

    sweep = resolved(model)
    labels = [("end=done", "bool"), ("end=timeout", "bool")]
    assert types_of(sweep) == [("z", "float64"), *labels, ("hits", "bool[]"), ("a", "bool")]
    assert sweep.model.declaration.event == {"at": "int64", "share": "float64"}
    (text,) = notes
    for part in ("`history` varies in length", "`grid` has over 1,024", "`code` has over 64"):
        assert part in text


@pytest.mark.slow
def test_a_function_that_returns_only_histories_gets_their_summaries(hasty, notes):
    def history(rng):
        return [*range(5 if rng.index == 30 else 2)]

    hasty()
    summary = run_function(history, stop={"max_samples": 40}).summary
    means = dict(zip(summary["output"], summary["mean"], strict=True))
    expected = {"len(value)": 83 / 40, "mean(value)": 21.5 / 40, "last(value)": 43 / 40}
    assert means == pytest.approx(expected)
    assert "`mean(value)`" in notes[-1]


@pytest.mark.slow
def test_beside_other_outputs_a_summary_must_be_asked_for(notes):
    def model(rng):
        return {"x": 1.0, "waits": [0.5] * (rng.index % 3)}

    assert types_of(resolved(model)) == [("x", "float64")]
    assert "`returns: {waits: summary}`" in notes[0]
    names = {name for name, _ in types_of(resolved(model, returns={"waits": "summary"}))}
    assert names == {"x", "len(waits)", "mean(waits)", "last(waits)"}


@pytest.mark.slow
def test_a_trials_number_seeds_it_and_is_no_output(notes):
    def model(n, rep, base=7):
        np.random.seed(base + 1000 * rep)
        return {"trial": rep + 1, "x": np.random.rand(n).sum()}

    summary = run_function(model, params={"n": 3}, stop={"atol": 0.04}).summary
    assert (list(summary["output"]), list(summary["status"])) == (["x"], ["converged"])
    assert summary["mean"][0] == pytest.approx(1.5, abs=0.06)
    assert "`trial` is the sample's seed" in notes[0]


@pytest.mark.slow
def test_counts_in_a_plain_dict_get_a_note_and_a_lone_string_may_have_many_values(notes):
    resolved(lambda rng: dict(Counter(rng.choice(["a", "b"], 2).tolist())))
    assert "lack the key `a`" in notes.pop()
    assert len(types_of(resolved(lambda rng: f"team {rng.index % 68}"))) == 68
    assert not notes


def test_a_label_that_never_comes_does_not_hold_up_a_relative_tolerance():
    def model(rng):
        return "error" if rng.random() < 0 else "fine"

    assert types_of(resolved(model, stop={"rtol": 0.1})) == [("value=fine", "bool")]


def late(rng, n):
    number = rng.index
    found = {"flag": 0.5 if number == 30 else number % 2 == 0, "seen": Counter([number // 35])}
    found["ragged"] = [1.0] * (2 + (number == 20))
    if number == 25:
        found["rare"] = 7
    if number > 10:
        rng.emit(**{"size": 1.5 if number == 38 else number})
    return found | {"head": np.ones(n), "tail": np.zeros(4 - n)}


@pytest.mark.slow
def test_a_run_that_learns_late_equals_one_that_knew_all(hasty, notes):
    config = {"sweep": {"n": [1, 3]}, "stop": {"max_samples": 40}}
    knowing = run_function(late, outdir="knowing", **config)
    assert not any("starts again" in text for text in notes)
    means = {n: row(knowing, n, n=3)["mean"] for n in ("flag", "seen=0", "seen=1", "rare")}
    assert means == {"flag": 19.5 / 40, "seen=0": 35 / 40, "seen=1": 5 / 40, "rare": 7}
    hasty()
    assert_same_tables(run_function(late, outdir="learning", **config), knowing)
    assert any("starts again" in text for text in notes)


@pytest.mark.slow
def test_stored_work_is_not_read_with_lengths_that_were_only_assumed(hasty):
    def model(n):
        return {"head": np.ones(n), "tail": np.zeros(4 - n)}

    config = {"sweep": {"n": [1, 3]}, "stop": {"max_samples": 8}, "plots": {"enabled": False}}
    before = settled.run(model, engine="python", cores=1, **config).summary
    hasty()
    assert settled.run(model, engine="python", cores=1, **config).summary.equals(before)


@pytest.mark.slow
def test_once_two_lengths_differ_every_point_is_tried(monkeypatch):
    monkeypatch.setattr(survey, "_QUICK_SAMPLES", 65)
    monkeypatch.setattr(survey, "_QUICK_SECONDS", 60)
    sweep = resolved(lambda n: np.zeros(n), sweep={"n": range(1, 30)})
    assert [sweep.experiment.lengths(point)["value"] for point in sweep.points] == [*range(1, 30)]


def test_a_label_is_zero_where_a_number_stands_in_its_place():
    results = run_function(
        lambda rng: rng.index if rng.index % 4 else "none", stop={"max_samples": 8}
    )
    assert (row(results, "value")["mean"], row(results, "value=none")["mean"]) == (4, 0.25)


def test_the_decorator_declares_what_it_does_for_a_compiled_model():
    @settled.model(
        params={"bins": {"min": 1, "description": "Of the tally"}},
        outputs={"odd": "float64", "x": {"range": [0, 5000]}},
        tallies={"visits": {"shape": ["bins"]}},
        event={"at": "float32"},
        min_samples=4,
    )
    def model(rng, bins=2):
        """Counts"""
        rng.tally.visits.add(rng.index % bins, 1.0)
        rng.emit(at=rng.index)
        return {"x": rng.index, "odd": rng.index % 2 == 1}

    results = run_function(model, stop={"atol": 1e4})
    declared = results.manifest["model"]["declaration"]
    assert (declared["description"], declared["event"]) == ("Counts", {"at": "float64"})
    assert declared["outputs"]["odd"] == {"type": "float64"}
    assert declared["outputs"]["x"]["range"] == [0, 5000]
    assert row(results, "x")["samples"] < 1024
    assert results.tally("visits").sum() == 1


def test_other_points_give_the_outputs_if_some_fail():
    def model(n):
        if n == 0:
            os.abort()
        return {"x": 1 / (n - 9)}

    assert types_of(resolved(model, sweep={"n": [0, 1, 9]})) == [("x", "float64")]


@pytest.mark.slow
def test_it_goes_on_for_an_output_that_the_config_names(hasty):
    hasty()
    model = lambda rng: {"x": 1, "rare": 2 if rng.index == 300 else None}  # noqa: E731
    assert "rare" in resolved(model, derived={"y": "rare / x"}).model.declaration.outputs


def test_a_function_that_always_fails_shows_its_own_error():
    def model(n):
        return {}["absent"]

    with pytest.raises(
        settled.SettledError, match=r"(?s)n=1, sample 0: KeyError.*\{\}\[.absent.\]"
    ):
        resolved(model, sweep={"n": [1, 2]})


@pytest.mark.slow
def test_a_function_with_nothing_to_average_is_told_what_to_return():
    with pytest.raises(
        settled.SettledError, match=r"`value` is a range_iterator\. Return a number"
    ):
        resolved(lambda: iter(range(2)))
    model = lambda rng: 1 if rng.index > 10**5 else None  # noqa: E731
    with pytest.raises(settled.SettledError, match=r"returns: \{value: float64}"):
        resolved(model)
    assert types_of(resolved(model, returns={"value": "float64"})) == [("value", "float64")]


@pytest.mark.slow
def test_a_slow_point_is_left_to_the_run_and_a_slow_start_is_named(monkeypatch, notes):
    def model(seconds):
        time.sleep(seconds)
        return 1

    assert types_of(resolved(model, sweep={"seconds": [0, 3600]})) == [("value", "float64")]
    assert not notes

    def interrupt(_, text):
        notes.append(text)
        raise KeyboardInterrupt

    before = set(psutil.Process().children())
    monkeypatch.setattr(trial, "_NOTE_SECONDS", 1)
    with listening(interrupt), pytest.raises(KeyboardInterrupt):
        resolved(model, params={"seconds": 3600})
    assert re.match("(at seconds=3600, sample 0|the function) has been", notes[0])
    assert set(psutil.Process().children()) <= before


@pytest.mark.slow
def test_check_and_models_need_no_compiler(monkeypatch, capsys):
    write_python(
        """
        import functools, random
        def _walk(steps, file=""):
            return {"end": sum(random.choice([-1, 1]) for _ in range(steps)), "ups": [True] * 2}
        walk = functools.partial(_walk)
        """
    )
    Path("points.csv").write_text("steps,file\n4,data.txt\n")
    content = {"model": "model.py:walk", "engine": "python", "points": "points.csv"}
    Path("c.yaml").write_text(str(content | {"stop": {"atol": 0.02}}))
    monkeypatch.setenv("CXX", "absent")
    check_config(Path("c.yaml"), [])
    list_models("model.py:walk")
    printed = capsys.readouterr().out
    assert "outputs: end (float64), ups (bool[2])\na sample takes: " in printed
    assert "_walk(steps, file='')" in printed
    needed = float(printed.partition("estimate: about ")[2].split()[0].replace(",", ""))
    assert needed == pytest.approx((1.96 * 2 / 0.02) ** 2, rel=0.25)
    assert list(input_stages(Config.parse(content, "")))[1] == [Path("data.txt")]
