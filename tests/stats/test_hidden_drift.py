"""Chains do not converge while a slow part of their state, hidden in noise, has not mixed."""

import pytest

from settled.engines.native import chains, engine
from settled.errors import Interrupted
from settled.stats.doubts import statistic as doubts
from support.files import model
from support.python_models import write_python
from support.sweeps import assert_same_tables, covers, drawn, fresh, row, run, simulate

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
    patch.setattr(chains, "hidden_drifts", lambda *_: {})
    patch.setattr(engine, "has_branches_to_probe", lambda *_: False)
    patch.setattr(doubts.Doubts, "parts_of", lambda *_: {})


@pytest.mark.slow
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


SEEN_THROUGH = """
    import math

    def model(rng, through: int, time: float):
        x, storm = 0.0, False
        while True:
            x += (2 - x) / time + math.sqrt(2 / time) * rng.normal()
            if through == 0:
                yield float(rng.poisson(max(10 + x, 0.0)))
            elif through == 1:
                yield float(x + 2 * rng.normal() > 0)
            else:
                if rng.random() < (4 if storm else 1) / time:
                    storm = not storm
                yield 10 + rng.normal() + 5 * storm
"""


@pytest.mark.slow
@pytest.mark.parametrize("through", range(3), ids=["a count", "a bool", "a rare switch"])
def test_a_slow_state_that_seldom_shows_is_found(through, monkeypatch):
    config = {"model": write_python(SEEN_THROUGH), "params": {"through": through, "time": 1e5}}
    config |= {"stop": {"rtol": 0.1, "max_samples": 2**16}, "seeds": 30}
    assert statuses(fresh(config)).get("converged", 0) <= 2
    without_probes(monkeypatch)
    assert statuses(fresh(config))["converged"] > 15


@pytest.mark.slow
def test_clocks_totals_and_angles_that_never_mix_hold_nothing_back(monkeypatch):
    code = """
        import math

        def model(rng):
            clock, angle, x, accepted, steps = 0.0, 0.0, 0.0, 1, 2
            while True:
                clock, angle, steps = clock + rng.exponential(), angle + rng.normal(), steps + 1
                proposal = x + (1 + 2 * accepted / steps) * rng.normal()
                if rng.random() < math.exp(min(x * x - proposal * proposal, 0.0) / 2):
                    x, accepted = proposal, accepted + 1
                yield {"x": x, "cos": math.cos(angle), "tick": clock % 1, "phase": x + steps % 5}
    """
    config = {"model": write_python(code), "stop": {"atol": 0.1}, "seeds": 30}
    probed = fresh(config).chunks["samples"]
    without_probes(monkeypatch)
    assert (probed > fresh(config).chunks["samples"]).mean() <= 0.1


def test_in_cxx_too(backend):
    config = {
        "model": model("autoregressive"),
        "params": {"time": 1e5, "noise": 100},
        "seeds": 10,
    }
    results = run(config, backend, stop={"atol": 10, "max_samples": 2**17})
    assert statuses(results) == {"max_samples": 10}


def test_longer_chains_converge_on_the_truth():
    assert row(run(drifting(time=300, cap=2**16)), "value")["status"] == "max_samples"
    found = row(run(drifting(time=300, cap=2**24)), "value")
    assert (found["status"], found["warnings"], covers(found, 1)) == ("converged", "", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "params", [{"time": 1}, {"time": 5, "echo": 0.8}, {"time": 300, "size": 1e-5}], ids=str
)
def test_chains_that_have_mixed_stop_where_they_would_have(params, backend, monkeypatch):
    probed = fresh(drifting(30, **params), backend)
    without_probes(monkeypatch)
    assert_same_tables(probed, fresh(drifting(30, **params), backend))


@pytest.mark.slow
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

    def cut_short(chunks, is_interrupted):
        asked_to_stop.extend(chunks)
        if chunks:
            raise Interrupted
        return {}

    with monkeypatch.context() as patch:
        patch.setattr(chains, "hidden_drifts", cut_short)
        with pytest.raises(Interrupted):
            simulate(config, interrupted=lambda: bool(asked_to_stop))
    resumed, whole = run(config), fresh(config)
    assert_same_tables(resumed, whole)
    assert resumed.runs["samples_drawn"].tolist() == [drawn(whole), 0]
