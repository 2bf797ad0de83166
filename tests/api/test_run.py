"""settled.run, whose workers stay warm."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import settled
from support.commands import call, cli, descendants, is_alive, started, wait_until
from support.files import contents, copy_model, edit, model, sampling_jobs, write_config
from support.goldens import GOLDEN
from support.sweeps import drawn, fresh

SMALL = {
    "model": model("ledger"),
    "stop": {"max_samples": 2000},
    "plots": {"enabled": False},
    "execution": {"backend": "cpu"},
}


def workers():
    return {
        process.pid for process in descendants(psutil.Process(), "settled.running.workers.worker")
    }


def test_it_gives_the_golden_digest_and_shares_the_store_with_snakemake(backend):
    config = write_config(GOLDEN["ledger"]["config"], execution={"backend": backend})
    results = settled.run(config)
    assert results.digest == GOLDEN["ledger"]["digest"]
    assert set(results.runs["backend"]) == {backend}
    assert not Path(".snakemake").exists()
    before = contents("results/store/models")
    cli("run", config)
    assert "Nothing to be done" in Path("results/logs/snakemake.log").read_text()
    assert contents("results/store/models") == before


@pytest.mark.slow
def test_snakemake_takes_part_if_it_is_given_arguments():
    results = settled.run(SMALL, snakemake_args=["--config", "seeds=2"])
    assert results.digest == fresh(SMALL, seeds=2).digest
    assert Path(".snakemake").exists()


def test_a_config_may_hold_numpy_values_and_paths():
    config = SMALL | {"sweep": {"lambda": np.array([1.0, 2.0])}, "outdir": Path("api")}
    results = settled.run(config, cores=2)
    assert results.digest == settled.load("api").digest
    assert results.digest == fresh(SMALL, sweep={"lambda": [1, 2]}).digest
    with pytest.raises(settled.SettledError, match=r"^the config: `sedes` is not a known key"):
        settled.run({"model": "pi", "sedes": 2})


@pytest.mark.slow
def test_a_warm_worker_follows_the_folder_the_model_and_its_arrays(backend):
    config = SMALL | {"model": "model", "params": {"table": "a.npy"}}
    config["execution"] = {"backend": backend}
    seen = []
    for value in (3, 4):
        Path("next").mkdir()
        os.chdir("next")
        copy_model("ledger")
        edit("model/model.hpp", "s.out.u = u", f"s.out.u = 0.125f * {value}")
        for item in (5, 6):
            np.save("a.npy", np.full(5000, item))
            means = settled.run(config, cores=1).summary["mean"]
            assert (means[0], means[4]) == (value / 8, item)
            seen.append(workers())
    assert seen[0]
    assert all(alive == seen[0] for alive in seen)


@pytest.mark.slow
def test_a_crashing_model_is_an_error_and_the_next_call_works(backend):
    config = SMALL | {"model": model("faults"), "stop": {"max_samples": 9000}}
    config["execution"] = {"backend": backend}
    with pytest.raises(settled.SettledError, match=r"fault=crash.* crashed with"):
        settled.run(config | {"sweep": {"fault": ["crash", "none"]}})
    assert drawn(settled.run(config | {"sweep": {"fault": ["none"]}})) == 9000


@pytest.mark.slow
def test_a_worker_that_died_while_idle_is_replaced():
    settled.run(SMALL)
    for worker in descendants(psutil.Process(), "settled.running.workers.worker"):
        worker.kill()
        wait_until(lambda: not is_alive(worker))  # noqa: B023
    assert settled.run(SMALL | {"seeds": 2}).digest == fresh(SMALL, seeds=2).digest


def digest_at(seed):
    return settled.run(SMALL | {"seeds": [seed], "outdir": f"seed{seed}"}).digest


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forked_processes_may_call_it():
    expected = [fresh(SMALL, seeds=[seed]).digest for seed in range(5)]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(digest_at, range(3))) == expected[:3]
    with multiprocessing.get_context("fork").Pool(1) as processes:
        assert processes.apply(digest_at, [3]) == expected[3]
    assert digest_at(4) == expected[4]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_callers_end_keeps_the_work_and_leaves_no_worker(number):
    config = write_config({"model": model("patient"), "stop": {"max_samples": 1e6}})
    Path("hold").touch()
    with started(sys.executable, "-c", "import settled; settled.run('config.yaml')") as caller:
        wait_until(sampling_jobs)
        family = descendants(caller)
        os.killpg(caller.pid, number)
        assert caller.wait(60) != 0
        wait_until(lambda: not any(map(is_alive, family)))
    Path("hold").unlink()
    results = settled.run(config)
    assert (len(results.runs), drawn(results)) == (2, 1e6)


@pytest.mark.slow
def test_points_may_be_a_data_frame():
    table = pd.DataFrame({"lambda": [0.5, 2], "burst": [1, 3]})
    listed = [{"lambda": 0.5, "burst": 1}, {"lambda": 2, "burst": 3}]
    assert settled.run(SMALL | {"points": table}).digest == fresh(SMALL, points=listed).digest


INTERRUPTED_IMPORT = """
import signal, sys, threading, settled

class Interrupter:
    def find_spec(self, name, *_):
        if name == "pandas.core.frame":
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.meta_path.insert(0, Interrupter())
try:
    settled.run({0})
except KeyboardInterrupt:
    print(settled.run({0}).digest)
"""


@pytest.mark.slow
def test_an_interrupt_during_the_first_import_does_not_spoil_the_next_call():
    output = call(sys.executable, "-c", INTERRUPTED_IMPORT.format(SMALL)).stdout
    assert output.strip() == fresh(SMALL).digest


@pytest.mark.slow
def test_a_crash_in_a_pack_names_its_chunk_and_keeps_the_others():
    good = [{"fault": "none", "first": first} for first in range(3)]
    config = SMALL | {"model": model("faults"), "points": [*good, {"fault": "crash", "first": 8}]}
    config["execution"] = {"backend": "cpu", "chunks_per_job": 4}
    said = r"^the chunk fault=crash, first=8, seed 0 crashed[^\n]*\nPartial tables[^\n]*$"
    with pytest.raises(settled.SettledError, match=said):
        settled.run(config)
    kept = set(Path("results").glob("store/models/*/segments/*"))
    assert settled.run(config | {"points": good}).digest == fresh(config, points=good).digest
    assert set(Path("results").glob("store/models/*/segments/*")) == kept
