"""Chains do not converge while a slow part of their state, hidden in noise, has not mixed."""

import pytest

from harness import model as benchmark_model
from python_support import write_python
from settled.engine.sharing import GaveUp
from settled.jobs import batch
from settled.jobs.serving import Interrupted
from settled.statistics import doubts
from support import assert_same_tables, covers, drawn, fresh, row, run, simulate

DRIFTING = """
    import math

    def model(rng, time: float, jitter: float = 0.1, echo: float = 0.0, size: float = 1.0):
        x, noise, memory = 0.0, 0.0, math.exp(-1 / time)
        while True:  # x relaxes from 0 to 1
            x = 1 + memory * (x - 1) + jitter * math.sqrt(1 - memory * memory) * rng.normal()
            noise = echo * noise + math.sqrt(1 - echo * echo) * rng.normal()
            yield size * x + noise
"""


def drifting(seeds=1, atol=0.05, cap=2**18, **params):
    config = {"model": write_python(DRIFTING), "params": params, "seeds": seeds}
    stop = {"atol": atol, "max_samples": cap}
    return config | {"stop": stop, "execution": {"chunks_per_job": seeds}}


def statuses(results):
    return results.chunks["status"].value_counts().to_dict()


def without_probes(patch):
    patch.setattr(batch, "hidden_drifts", lambda *_: {})
    patch.setattr(doubts, "_KEY", "nothing")


@pytest.mark.parametrize(
    "params",
    [{"time": 1e4}, {"time": 1e6}, {"time": 1e6, "jitter": 0}, {"time": 1e6, "echo": 0.8}],
    ids=str,
)
def test_a_hidden_drift_never_converges(params, backend, monkeypatch):
    results = fresh(drifting(10, **params), backend)
    assert statuses(results) == {"max_samples": 10}
    assert results.chunks["warnings"].str.startswith("not mixed").all()
    without_probes(monkeypatch)
    assert statuses(fresh(drifting(10, **params), backend)).get("converged", 0) > 0


def test_in_cxx_too(backend):
    config = {
        "model": benchmark_model("autoregressive"),
        "params": {"time": 1e5, "noise": 100},
        "seeds": 10,
    }
    results = run(config, backend, stop={"atol": 10, "max_samples": 2**17})
    assert statuses(results) == {"max_samples": 10}


def test_longer_chains_converge_on_the_truth():
    assert row(run(drifting(time=300, cap=2**16)), "value")["status"] == "max_samples"
    found = row(run(drifting(time=300, cap=2**24)), "value")
    assert (found["status"], found["warnings"], covers(found, 1)) == ("converged", "", True)


@pytest.mark.parametrize(
    "params", [{"time": 1}, {"time": 5, "echo": 0.8}, {"time": 300, "size": 1e-5}], ids=str
)
def test_chains_that_have_mixed_stop_where_they_would_have(params, backend, monkeypatch):
    probed = fresh(drifting(30, **params), backend)
    without_probes(monkeypatch)
    assert_same_tables(probed, fresh(drifting(30, **params), backend))


def test_any_order_of_rules_gives_what_a_fresh_run_would():
    for atol in (0.05, 0.002, 0.1, 0.01):
        config = drifting(atol=atol, cap=2**24, time=300)
        assert_same_tables(run(config), fresh(config))


def test_a_stop_that_no_probe_has_seen_is_judged_again(monkeypatch):
    config = drifting(time=1e6)
    with monkeypatch.context() as patch:
        without_probes(patch)
        assert statuses(run(config)) == {"converged": 1}
    again = run(config)
    assert_same_tables(again, fresh(config))
    assert drawn(again) == 2**18


def test_a_probe_that_is_cut_short_loses_nothing(monkeypatch):
    asked_to_stop, config = [], drifting(time=1)

    def cut_short(chunks, gives_up):
        asked_to_stop.extend(chunks)
        if chunks:
            raise GaveUp
        return {}

    with monkeypatch.context() as patch:
        patch.setattr(batch, "hidden_drifts", cut_short)
        with pytest.raises(Interrupted):
            simulate(config, interrupted=lambda: bool(asked_to_stop))
    resumed, whole = run(config), fresh(config)
    assert_same_tables(resumed, whole)
    assert resumed.runs["samples_drawn"].tolist() == [drawn(whole), 0]
