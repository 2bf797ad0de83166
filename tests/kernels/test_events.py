import pandas as pd
import pytest

from support.files import model
from support.sweeps import fresh


def ledger(samples, **params):
    return {"model": model("ledger"), "params": params, "stop": {"max_samples": samples}}


@pytest.mark.parametrize(
    "config", [ledger(10_001), ledger(301, rate=1), ledger(200, rate=0.03, burst=17)]
)
def test_every_capacity_gives_the_same_events(backend, config):
    roomy = fresh(config, backend)
    count = len(roomy.events())
    assert count > 50
    for capacity in (1, 7, count - 1, count, count + 1):
        results = fresh(config, backend, execution={"event_buffer": capacity})
        pd.testing.assert_frame_equal(results.events(), roomy.events())
        assert results.digest == roomy.digest
        assert (results.runs["launches"][0] == 1) == (capacity >= count)


def test_a_sample_may_emit_more_than_the_buffer_holds(backend):
    events = fresh(ledger(3, rate=1, burst=100), backend, execution={"event_buffer": 8}).events()
    assert events[["sample", "ordinal"]].to_numpy().tolist() == [
        [sample, i] for sample in range(3) for i in range(100)
    ]


@pytest.mark.slow
def test_every_sample_emitting_from_long_strands(backend):
    samples = 5_000_001
    results = fresh(ledger(samples, rate=1), backend, execution={"event_buffer": 300_000})
    events = results.events()
    assert events["sample"].tolist() == list(range(samples))
    assert events["value"].astype(float).mean() == pytest.approx(
        results.summary["mean"][0], rel=1e-12
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "config",
    [
        {"model": model("collatz"), "range": {"start": 1, "stop": 6000}},
        {"model": model("median"), "stop": {"max_samples": 60}},
        {"model": model("clusters"), "stop": {"max_samples": 12}},
    ],
)
def test_every_form_survives_a_full_buffer(backend, config):
    results = fresh(config, backend, execution={"event_buffer": 2})
    assert results.runs["launches"][0] > 2
    assert results.digest == fresh(config, backend).digest


def test_a_chunk_that_needs_no_yield_takes_one_launch(backend):
    results = fresh({"model": "pi", "stop": {"rtol": 3e-4}}, backend)
    assert results.summary["samples"][0] > 100 * 65536
    assert results.runs["launches"].tolist() == [1]
