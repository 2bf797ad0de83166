"""A sample that outgrows its arena changes nothing but the speed. The CPU starts small here too."""

from types import SimpleNamespace

import pytest

from settled import SettledError
from settled.engines.native.abi import FIRST_ARENA_WORDS, LAST_ARENA_WORDS
from settled.engines.native.backends.backend import Geometry
from settled.engines.native.launching.arenas import with_room_for_arenas
from settled.engines.native.launching.launcher import Launcher
from support.files import model
from support.sweeps import assert_same_tables, drawn, fresh, row, run, warm_backend

SAMPLES = 32_768
HOARD = {
    "model": model("hoarding.py:hoard"),
    "derived": {"median": "quantile(u, 0.5)"},
    "stop": {"max_samples": SAMPLES},
}
SWEEPS = {
    "a pack": HOARD | {"sweep": {"scale": [1e-4, 1, 3]}, "seeds": 2},
    "a stop rule": HOARD | {"stop": {"outputs": ["u"], "atol": 0.004}},
    "a search": {"model": HOARD["model"], "range": {"start": 5, "stop": 20_005}},
    "variants": HOARD | {"variants": {"longer": {"scale": 2}}},
    "sobol": HOARD | {"sampler": "sobol"},
    "split": {"model": model("hoarding.py:excursion"), "stop": {"max_samples": 8192}},
    "objects and recursion": {"model": model("hoarding.py:forest"), "stop": {"max_samples": 8192}},
}
THREADS = 4  # of the backend whose arenas start small; fresh() has another


@pytest.fixture
def launches(backend, monkeypatch):
    """Each one's words in an arena, and its threads. Few of the larger arenas fit at once."""
    device, seen = warm_backend(backend, THREADS), []
    memory = (2 << 20) * (1 if backend == "cpu" else 512)
    launch = Launcher._launch

    def noted(launcher, requests, blocks, watch):
        if launcher.backend is device:
            threads = len(requests) * blocks * launcher.geometry.threads
            seen.append((launcher.kernel.arena_words, threads))
        return launch(launcher, requests, blocks, watch)

    device.release()
    monkeypatch.setattr(device, "_kernels", {})
    monkeypatch.setattr(device, "first_arena_words", FIRST_ARENA_WORDS)
    monkeypatch.setattr(device, "reservable_bytes", lambda: memory - device.bytes_held("arenas"))
    monkeypatch.setattr(Launcher, "_launch", noted)
    yield seen
    device.release()


@pytest.mark.slow
@pytest.mark.parametrize("name", SWEEPS)
def test_growth_loses_and_doubles_nothing(backend, launches, name):
    execution = {"chunks_per_job": 6, "event_buffer": 100}
    results = fresh(SWEEPS[name], backend, THREADS, execution=execution)
    assert_same_tables(results, fresh(SWEEPS[name]))
    assert (results.summary.query("output == 'intact'")["mean"] == 1).all()
    assert len({words for words, _ in launches}) > 2
    assert launches[-1][1] < launches[0][1]


@pytest.mark.slow
def test_a_chunk_goes_on_from_stored_work_in_a_small_arena(backend, launches):
    run(HOARD, stop={"max_samples": 5_001})
    results = run(HOARD, backend, THREADS)
    assert launches[0][0] < launches[-1][0]
    assert_same_tables(results, fresh(HOARD))
    assert drawn(results) == SAMPLES
    assert list(results.tally("visits")) == [1, 1]  # for each sample
    assert len(results.events()) == round(row(results, "rare")["mean"] * SAMPLES)

    found = launches[-1][0]
    launches.clear()
    fresh(HOARD, backend, THREADS)
    assert {words for words, _ in launches} == {found}


@pytest.mark.slow
def test_a_probe_grows_its_arenas_too(backend, launches):
    config = {"model": model("hoarding.py:jumper"), "stop": {"rtol": 0.05, "max_samples": 4096}}
    results = fresh(config, backend, THREADS)
    assert max(launches)[0] > FIRST_ARENA_WORDS
    assert_same_tables(results, fresh(config))


@pytest.mark.slow
def test_a_sample_fails_beyond_64_mib(backend, launches):
    config = {"model": model("hoarding.py:glutton"), "stop": {"max_samples": 64}}
    with pytest.raises(SettledError, match=r"sample 40: MemoryError.* 64 MiB.*items \+ items"):
        run(config, backend, THREADS)
    assert launches[-1][0] == LAST_ARENA_WORDS


@pytest.mark.parametrize(
    ("gib", "words", "blocks", "threads"),
    [
        (80, FIRST_ARENA_WORDS, 264, 512),
        (80, 1 << 17, 264, 128),
        (80, LAST_ARENA_WORDS, 4, 32),
        (3, LAST_ARENA_WORDS, 1, 32),
    ],
)
def test_a_gpus_blocks_shrink_by_whole_warps_and_then_get_fewer(gib, words, blocks, threads):
    gpu = SimpleNamespace(bytes_held=lambda _: 0, reservable_bytes=lambda: gib << 30)
    kernel = SimpleNamespace(arena_words=words, local_bytes=lambda: 0)
    assert with_room_for_arenas(gpu, kernel, Geometry(264, 512, 9)) == Geometry(blocks, threads, 9)
