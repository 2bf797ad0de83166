"""What a run says while it is still going on."""

import json
import sys
from pathlib import Path

import pytest

from settled import notes
from settled.errors import Interrupted
from support import TESTS
from support.commands import started, wait_until
from support.files import model, sampling_jobs, write_model
from support.sweeps import run, simulate

IMPATIENT = """
import json, sys
from support.sweeps import run
from settled.engines.native.launching import stalls
stalls._LOOK_SECONDS, stalls._PATIENCE_SECONDS = 0.1, 1
run(json.loads(sys.argv[1]), sys.argv[2])
"""


def first_warning(config, backend):
    heard = []
    with notes.listening(lambda _, text: heard.append(text)), pytest.raises(Interrupted):
        simulate(config, backend, interrupted=lambda: bool(heard))
    return heard[0]


def live():
    return [json.loads(path.read_text()) for path in sampling_jobs()]


@pytest.mark.slow
@pytest.mark.parametrize(("first", "near"), [(3, 0), (70_000, 69_984)])
def test_a_sample_that_does_not_end_is_named(first, near, backend):
    config = {"model": model("faults"), "params": {"fault": "endless", "first": first}}
    config["stop"] = {"max_samples": first + 900}
    command = [sys.executable, "-c", IMPATIENT, json.dumps(config), backend]
    with started(*command, env={"PYTHONPATH": f"{TESTS}:{':'.join(sys.path)}"}):
        (job,) = wait_until(lambda: [job for job in live() if job["warnings"]])
    assert f"a sample near number {near} has not ended" in job["warnings"][0]
    assert job["warnings"][0] in Path("background.log").read_text()
    assert job["seconds_left"] is None


@pytest.mark.parametrize("stop", [{"rtol": 0.1}, {"events": 5}])
def test_no_time_left_is_given_before_the_first_rung(stop):
    declared = {"outputs": {"y": "float32"}, "event": {"y": "float32"}}
    folder = write_model(
        declared, "void sample(const Params&, Sample& s) { s.out.y = s.normal(); }"
    )
    config = {"model": folder, "stop": stop | {"min_samples": 2**50, "max_samples": 2**60}}
    seen = []
    with pytest.raises(Interrupted):
        simulate(config, interrupted=lambda: bool(seen.extend(live()) or seen))
    assert (seen[0]["rate"] > 0, seen[0]["seconds_left"]) == (True, None)


@pytest.mark.slow
def test_an_element_without_an_interval_is_named_with_a_remedy_that_works(backend):
    code = "void sample(const Params&, Sample& s) { s.out.flux[s.below(3)] = s.uniform(); }"
    folder = write_model({"outputs": {"flux": {"type": "float32", "shape": [4]}}}, code)
    config = {"model": folder, "stop": {"rtol": 1e-2, "max_samples": "unlimited"}}
    text = first_warning(config, backend)
    for part in ("`flux[3]` is 0 every time", "outputs: {flux: {range:", "`stop.atol`"):
        assert part in text
    results = run(config, backend, outputs={"flux": {"range": [0, 1]}}, stop={"atol": 1e-2})
    assert set(results.summary["status"]) == {"converged"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "stop", [{"outputs": ["x"], "atol": 1}, {"outputs": ["side"], "atol": 1}, {"hits": {"high": 1}}]
)
def test_an_output_that_holds_chains_back_is_named(stop, backend):
    code = """struct State { bool odd; };
    State start(const Params&, Sample& s) { return {s.index % 2 == 1}; }
    void advance(const Params&, State& state, Sample& s) {
        s.out.x = s.normal(), s.out.high = s.out.x > 0, s.out.side[0] = s.normal();
        s.out.side[1] = state.odd;
    }"""
    outputs = {"x": "float32", "high": "bool", "side": {"type": "float32", "shape": [2]}}
    folder = write_model({"form": "chain", "outputs": outputs}, code)
    text = first_warning({"model": folder, "stop": stop | {"max_samples": 2**40}}, backend)
    assert text.startswith("`side[1]` has not mixed after")


def test_events_that_will_not_fit_are_warned_of():
    config = {"model": model("ledger"), "params": {"rate": 1e-3}, "stop": {"max_samples": 1e18}}
    config["execution"] = {"launch_seconds": 0.1}
    assert "PB, and results has" in first_warning(config, "cpu")
