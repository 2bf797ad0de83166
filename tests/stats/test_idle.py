"""A function as people have it ends in an answer, though some of its outputs never vary."""

import pytest

from support.sweeps import fresh

CODE = """
import numpy as np

def trial({}rate: float = 2.0):
    cases = np.zeros(4)
    for day in range(2, 4):
        cases[day] = cases[day - 1] + np.random.poisson(rate)
    return dict(cases=cases, rate=rate, rare=1e3 * (np.random.random() < 1e-4))
"""
CAP = 2**20


def summary(tmp_path, engine, first="", backend="cpu", **stop):
    (tmp_path / "model.py").write_text(CODE.format(first))
    config = {"model": "model.py", "engine": engine, "execution": {"backend": backend}}
    stop = {"rtol": 0.02, "outputs": ["cases", "rate"], "max_samples": CAP} | stop
    return fresh(config | {"stop": stop, "plots": {"enabled": False}}).summary


def assert_settled(found):
    assert found["status"].tolist()[:5] == ["constant"] * 2 + ["converged"] * 2 + ["constant"]
    assert found["mean"].tolist()[:5] == pytest.approx([0, 0, 2, 4, 2], rel=0.04)
    assert found["samples"].max() < CAP


def test_a_start_and_a_parameter_do_not_hold_up_a_kernel(tmp_path, backend):
    assert_settled(summary(tmp_path, "compiled", backend=backend))


@pytest.mark.slow
def test_nor_do_they_in_cpython(tmp_path):
    assert_settled(summary(tmp_path, "python"))


def test_an_output_that_is_zero_so_far_is_waited_for(tmp_path):
    found = summary(tmp_path, "compiled", outputs=["rare"], atol=0.1, min_samples=64)
    assert (found["status"].iloc[-1], found["mean"].iloc[-1] > 0) == ("converged", True)


@pytest.mark.slow
def test_a_model_that_takes_rng_first_waits_for_all(tmp_path):
    assert set(summary(tmp_path, "compiled", "rng, ")["status"]) == {"max_samples"}
