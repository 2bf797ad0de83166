"""A pack's chunks share the device, and each ends as it would alone."""

import threading
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.engines.native.backends.cpu import CpuBackend
from settled.engines.native.engine import NativeEngine
from settled.errors import Interrupted
from settled.running.jobs.study_runner import StudyRunner
from settled.spec.points import arrays
from settled.store.folders import Folders
from settled.studies.resolved import resolve
from support.files import model
from support.sweeps import assert_same_tables, drawn, fresh, run, simulate, warm_backend

PACKED, ALONE = ({"chunks_per_job": size} for size in (500, 1))
UNEVEN = {
    "model": model("ledger"),
    "sweep": {"lambda": [0.1, 1, 3, 7, 9], "table": [[1], [2, 5, 7]]},
    "seeds": 2,
    "stop": {"outputs": ["centred"], "atol": 0.01},
}
SWEEPS = {
    "events, tallies and uneven stops": UNEVEN,
    "a small event buffer": UNEVEN | {"execution": {"event_buffer": 150}},
    "more chunks than fit at once": {"model": "pi", "seeds": 150, "stop": {"max_samples": 3001}},
    "two shapes": {
        "model": model("deposit"),
        "sweep": {"columns": [3, 40_000], "weight": [1, -2, 3]},
        "stop": {"max_samples": 50_000},
    },
    "teams in a pool": {
        "model": model("median"),
        "params": {"padding": 300_000},
        "seeds": 5,
        "stop": {"max_samples": 20},
    },
    "rows in a pool": {
        "model": model("wide"),
        "params": {"n": 341, "jitter": 1},
        "seeds": 3,
        "stop": {"max_samples": 700},
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", SWEEPS)
def test_a_pack_gives_what_single_chunks_do(backend, name):
    packed = fresh(SWEEPS[name], backend, threads=4, execution=PACKED)
    assert_same_tables(packed, fresh(SWEEPS[name], execution=ALONE))


def test_chunks_do_share_launches(backend, monkeypatch):
    sweep, counts = resolve(UNEVEN), []
    kernel = warm_backend(backend, 4).kernel(sweep.experiment, sweep.points[0])
    start = kernel.start
    monkeypatch.setattr(kernel, "start", lambda e, *rest: (counts.append(len(e)), start(e, *rest)))
    run(UNEVEN, backend, threads=4, execution=PACKED)
    assert counts[0] >= (4 if backend == "cpu" else 15)


@pytest.mark.slow
def test_a_pack_goes_on_from_stored_work_in_either_direction(backend):
    for atol in (0.02, 0.007, 0.012):
        changes = {"stop": {"atol": atol}, "execution": PACKED}
        assert_same_tables(run(UNEVEN, backend, threads=4, **changes), fresh(UNEVEN, **changes))


@pytest.mark.slow
def test_an_interrupted_pack_keeps_every_chunks_work(backend):
    # A full event buffer makes each chunk yield several times.
    config = UNEVEN | {"execution": PACKED | {"event_buffer": 150}}
    sweep, asked = resolve(config), iter(range(10**9))
    with pytest.raises(Interrupted):
        simulate(config, backend, 4, lambda: next(asked) >= 3)
    assert len(list(Folders(sweep.outdir).store.glob("models/*/segments/*"))) > 1
    results = run(config, backend, threads=4)
    assert_same_tables(results, fresh(UNEVEN))
    assert drawn(results) == results.chunks.query("output == 'u'")["samples"].sum()


def test_a_failing_chunk_is_named_and_its_neighbours_are_kept(backend):
    config = {"model": model("faults"), "stop": {"max_samples": 20_000}, "execution": PACKED}
    good = [{"fault": "none", "first": first} for first in range(4)]
    with pytest.raises(settled.SettledError, match=r"^the chunk fault=nan.*sample 5000: .*NaN,.*$"):
        run(config, backend, threads=4, points=[*good, {"fault": "nan", "first": 5000}])
    kept = set(Path("results").glob("store/models/*/segments/*"))
    run(config, backend, points=good)
    assert set(Path("results").glob("store/models/*/segments/*")) == kept


def test_each_large_array_is_read_once(backend, monkeypatch):
    for value in (3, 5):
        np.save(f"{value}.npy", np.full(1_000_000, value, np.int32))
    config = {"model": model("ledger"), "sweep": {"table": ["3.npy", "5.npy"]}, "seeds": 15}
    sweep = resolve(config | {"stop": {"max_samples": 100}, "execution": {"chunks_per_job": 4}})
    read, reads = arrays.read_array, []
    monkeypatch.setattr(
        arrays, "read_array", lambda file: reads.append(str(file.path)) or read(file)
    )
    (device := warm_backend(backend)).release()
    for job in sweep.jobs():
        assert not StudyRunner(
            Folders(sweep.outdir), sweep.study, sweep.config.execution, job, NativeEngine(device)
        ).run()
    assert sorted(reads) == ["3.npy", "5.npy"]
    summary = run(config, backend, stop={"max_samples": 100}).summary
    assert summary.query("output == 'pair' and index == 1")["mean"].tolist() == [3, 5]


@pytest.mark.slow
def test_the_kernels_of_static_values_are_built_at_the_same_time(monkeypatch):
    backend, all_three = CpuBackend(3), threading.Barrier(3, timeout=60)
    build = backend.build_code
    monkeypatch.setattr(
        backend, "build_code", lambda program: (all_three.wait(), build(program))[1]
    )
    monkeypatch.setattr("support.sweeps.warm_backend", lambda *_: backend)
    config = {"model": model("wide"), "sweep": {"n": [2, 35, 341]}}
    summary = run(config, stop={"max_samples": 10}, execution=PACKED).summary
    assert summary.groupby("n").size().tolist() == [7, 106, 1024]


@pytest.mark.parametrize(
    ("samples", "gpus", "sizes"),
    [(64, 0, {1}), (64, 1, {64}), (64, 4, {16}), (1024, 1, {4}), (10**6, 1, {1})],
)
def test_chunks_too_small_to_fill_a_gpu_are_packed(samples, gpus, sizes):
    sweep = resolve({"model": "ising", "seeds": 64, "stop": {"max_samples": samples}})
    assert {len(job.chunks) for job in sweep.jobs(devices=gpus)} == sizes


@pytest.mark.parametrize(("gpus", "jobs"), [(0, 100), (1, 25), (2, 50), (8, 100)])
def test_a_large_sweep_has_fewer_jobs_on_few_gpus(gpus, jobs):
    assert (
        len(resolve({"model": "pi", "seeds": 1000, "stop": {"rtol": 1e-3}}).jobs(devices=gpus))
        == jobs
    )
