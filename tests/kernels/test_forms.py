"""Each form, with a model that the engine was not designed around."""

import numpy as np
import pytest
from scipy import ndimage

from settled import SettledError
from settled.studies.resolved import resolve
from support import reference
from support.files import model
from support.sweeps import fresh, row, run, warm_backend


def collatz(n):
    path = [n]
    while path[-1] != 1:
        path.append(3 * path[-1] + 1 if path[-1] % 2 else path[-1] // 2)
    return path


def test_step(backend):
    results = run({"model": model("collatz"), "range": {"start": 1, "stop": 20_000}}, backend)
    paths = {n: collatz(n) for n in range(1, 20_000)}
    steps = {n: len(path) - 1 for n, path in paths.items()}
    found = results.chunks.iloc[0]
    assert found["mean"] == sum(steps.values()) / len(steps)
    assert (found["argmin"], found["argmax"]) == (1, max(steps, key=steps.get))
    assert np.isnan(found[["stderr", "ci_low", "ci_high"]].astype(float)).all()
    assert results.events()[["sample", "peak"]].to_numpy().tolist() == [
        [n, max(paths[n])] for n in paths if steps[n] > 200
    ]
    odd = sum(value % 2 for path in paths.values() for value in path[:-1])
    assert results.tally("parity")[1] == odd / len(steps)


def test_an_endless_sample_is_named(backend):
    with pytest.raises(SettledError, match=r"sample 0: it has not ended after max_steps \(1000\)"):
        run({"model": model("collatz"), "range": {"stop": 1000}}, backend)


@pytest.mark.parametrize("padding", [1, 300_000])
def test_team(backend, padding):
    config = {
        "model": model("median"),
        "params": {"padding": padding},
        "stop": {"max_samples": 100},
    }
    results, sweep = run(config, backend), resolve(config)
    stream = sweep.chunks[0].stream
    values = reference.uniform(reference.first_words(stream, np.arange(100)[:, None], 2, 301))
    medians = np.median(values, axis=1)
    assert row(results, "median")["mean"] == pytest.approx(medians.astype(float).mean(), rel=1e-15)
    assert row(results, "total")["mean"] == pytest.approx(
        values.astype(float).sum(axis=1).mean(), rel=1e-7
    )
    assert row(results, "width")["max"] == np.ptp(values, axis=1).max()
    assert row(results, "leftover")["max"] == 0
    assert results.tally("halves")[1] == (values < 0.5).sum() / 100
    emitting = (
        reference.uniform(next(reference.sfc32(reference.philox(stream, np.arange(100))))) < 0.25
    )
    assert results.events()["value"].tolist() == medians[emitting].tolist()
    if backend == "gpu":
        assert bool(
            warm_backend("gpu").kernel(sweep.experiment, sweep.points[0]).sizes.pool_per_block
        ) == (padding > 1)


def test_a_team_names_the_first_element_that_failed(backend):
    with pytest.raises(SettledError, match=r"sample 7: first\."):
        run(
            {"model": model("median"), "params": {"bad_element": 37}, "stop": {"max_samples": 50}},
            backend,
        )


@pytest.mark.parametrize("blocks", [1, 3, "auto"])
def test_queue(backend, blocks):
    config = {
        "model": model("clusters"),
        "stop": {"max_samples": 20},
        "execution": {"blocks": blocks},
    }
    results = run(config, backend, threads=2 if blocks == "auto" else blocks)
    words = reference.first_words(resolve(config).chunks[0].stream, np.arange(20)[:, None], 1, 576)
    lattices = (reference.uniform(words) < np.float32(0.6)).reshape(20, 24, 24)
    assert results.events()["count"].tolist() == [ndimage.label(lattice)[1] for lattice in lattices]
    assert results.runs["launches"].tolist() == [1]


@pytest.mark.parametrize(
    ("mischief", "message"),
    [("restless", r"not settled after max_updates \(300\)"), ("stray", "task that does not exist")],
)
def test_a_queue_that_misbehaves_is_stopped(backend, mischief, message):
    with pytest.raises(SettledError, match=f"sample 0: .*{message}"):
        run(
            {
                "model": model("clusters"),
                "params": {"mischief": mischief},
                "stop": {"max_samples": 3},
            },
            backend,
        )


@pytest.mark.parametrize(
    ("name", "params", "sizes"),
    [
        ("median", {"padding": 2**42}, r"workspace 4,096\.0 GiB"),
        ("deposit", {"rows": 2**20, "columns": 2**20}, r"tallies 16,384\.0 GiB"),
    ],
)
def test_too_much_memory_is_refused_with_the_sizes(backend, name, params, sizes):
    with pytest.raises(SettledError, match=f"{sizes}.* has .* GiB to spare"):
        run({"model": model(name), "params": params, "stop": {"max_samples": 1}}, backend)


def test_a_queue_workspace_too_large_is_refused(backend, monkeypatch):
    device = warm_backend(backend)
    device.release()
    monkeypatch.setattr(device, "free_bytes", lambda: 100 << 20)
    with pytest.raises(SettledError, match=r"workspace 1\d\d\.\d MiB.* has 90\.0 MiB"):
        run(
            {"model": "first_passage", "params": {"size": 5000}, "stop": {"max_samples": 1}},
            backend,
        )


def test_a_search_does_not_depend_on_its_parts(backend):
    config = {"model": model("ledger"), "range": {"start": 2**63 + 5, "stop": 2**63 + 1_300_000}}
    whole = fresh(config, backend)
    assert fresh(config, backend, execution={"parts": 7}).digest == whole.digest
    assert whole.events()["sample"].min() > 2**63


def test_a_search_stops_at_the_first_check_with_enough_events(backend):
    config = {"model": "pseudoprimes", "range": {"start": 0, "stop": 1e9}, "stop": {"events": 100}}
    results = run(config, backend, execution={"parts": 4})
    # The rungs at 19/16 and 23/16 of 2^17 lie on either side of the hundredth.
    assert results.summary[["samples", "status"]].to_numpy().tolist() == [
        [188_416, "enough_events"]
    ]
    assert (results.events()["n"] < 19 * 2**13).sum() < 100 <= len(results.events())
