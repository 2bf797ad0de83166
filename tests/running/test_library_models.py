"""Functions that no compiler could take: each is right, and has one digest whatever happens."""

import random
import signal
import sys
import time
from math import comb
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.spec.config.overrides import read_config
from support import ROOT, TESTS
from support.commands import descendants, is_alive, started, wait_until
from support.fault_injection import strike
from support.files import stored_files, write_config
from support.sweeps import assert_same_tables, drawn, fresh, row

pytestmark = pytest.mark.slow

RUN = [sys.executable, "-c", "import settled; settled.run('config.yaml', cores=2)"]
BLOWS = [
    ("group", signal.SIGKILL),
    ("settled.running.workers.worker", signal.SIGKILL),
    ("settled.calls.serving", signal.SIGKILL),
]


def example(name, samples, **sweep):
    config = read_config([ROOT / f"config/examples/cpython/{name}.yaml"])
    config |= {"model": str(ROOT / config["model"])}
    return config | {"sweep": sweep, "stop": {"max_samples": samples}}


def assert_near(found, truth):
    assert found["mean"] == pytest.approx(truth, abs=4 * found["stderr"])


def segments():
    return set(stored_files("segments"))


def one_digest(config):
    """On one core, and then on two with kills at random moments."""
    config |= {"engine": "auto", "plots": {"enabled": False}}
    expected, rng = fresh(config, threads=1), random.Random(1)
    write_config(config, execution={"checkpoint_seconds": 0.05})
    blows = rng.sample(BLOWS, len(BLOWS))
    while True:
        with started(*RUN) as process:
            family, hit = [], ""
            while blows and hit != "group" and process.poll() is None:
                before = segments()
                wait_until(lambda: segments() - before or process.poll() is not None)  # noqa: B023
                time.sleep(rng.uniform(0, 0.05))
                family += descendants(process)
                if strike(process, *blows[-1]):
                    hit = blows.pop()[0]
            code = process.wait(300)
        wait_until(lambda: not any(map(is_alive, family)))  # noqa: B023
        if code == 0:
            break
        assert hit == "group", Path("background.log").read_text()
    results = settled.load()
    assert len(blows) < len(BLOWS)
    assert len(results.runs) > len(expected.runs)
    assert set(results.runs["backend"]) == {"python"}
    assert_same_tables(results, expected)
    assert drawn(results) == drawn(expected)
    return results


def test_a_simpy_queue():
    results = one_digest(example("bank", 2000, rate=[1.5]))
    rng, runs = np.random.default_rng(0), 100_000
    work, waited = np.zeros((runs, 2)), 0.0  # that each teller has left, the lesser first
    for _ in range(50):
        work = np.sort(np.maximum(work - rng.exponential(1 / 1.5, (runs, 1)), 0))
        waited += work[:, 0].mean() / 50
        work[:, 0] += rng.exponential(1, runs)
    assert_near(row(results, "wait"), waited)


def test_a_networkx_percolation():
    results = one_digest(example("network", 10_000, p=[0.15, 0.2]))

    def connected(n, p):
        """Gilbert's recursion, over the size of the first node's cluster."""
        known = [1.0]
        for size in range(2, n + 1):
            apart = (
                comb(size - 1, k - 1) * known[k - 1] * (1 - p) ** (k * (size - k))
                for k in range(1, size)
            )
            known.append(1 - sum(apart))
        return known[-1]

    for p in (0.15, 0.2):
        assert_near(row(results, "connected", p=p), connected(20, p))


def test_a_scipy_study_in_which_some_fits_fail():
    results = one_digest(example("fits", 10_000, n=[5]))
    uniform = np.random.default_rng(0).random((10**6, 5))
    means = (-np.log1p(uniform * np.expm1(-1.5)) / 1.5).mean(axis=1)
    found, (failure,) = row(results, "too_high"), results.failures.itertuples()
    assert_near(found, (means[means < 0.5] < 1 / 1.5 - 1 / np.expm1(1.5)).mean())
    assert found["missing"] == failure.count
    assert failure.count / 10_000 == pytest.approx((means >= 0.5).mean(), abs=0.016)
    with pytest.raises(ValueError, match="different signs"):
        settled.replay(results, sample=failure.sample)


def test_a_function_that_runs_another_program():
    config = {"model": str(TESTS / "models/external.py"), "params": {"n": 4}}
    assert_near(row(one_digest(config | {"stop": {"max_samples": 1000}}), "value"), 4 / 5)
