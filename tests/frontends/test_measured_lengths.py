"""An array output whose length only running the function shows."""

import numpy as np
import pytest

import settled
from support.commands import cli
from support.python_models import sweep_of


def walk(horizon: float = 3.0, step: float = 1.0):
    time, path = 0.0, [0.0]
    while time < horizon:
        time += step
        path.append(path[-1] + np.random.normal(step))
    return {"path": path, "twice": 2 * np.array(path[1:])}


def arrivals(rng):
    times = [0.0]
    while times[-1] < 5:
        times.append(times[-1] + rng.exponential())
    return times


def rarely_longer(rng):
    items = []
    while len(items) < 3 or rng.random() < 1e-4:
        items.append(rng.random())
    return items


@pytest.mark.slow
def test_each_point_gets_its_own_lengths():
    results = settled.run(walk, sweep={"horizon": [2.0, 4.0]}, stop={"atol": 0.05})
    assert results.manifest["engine"] == "compiled"
    for horizon, rows in results.summary.groupby("horizon"):
        steps = np.arange(horizon + 1)
        np.testing.assert_allclose(rows["mean"], [*steps, *2 * steps[1:]], atol=0.1)
    assert "identical" in cli("verify", "results").stdout


def test_parameters_that_leave_the_lengths_alone_share_a_kernel():
    model = sweep_of(walk, sweep={"horizon": [2.5, 2.75, 4.0]}).model
    assert sorted(each["path"] for each in model.lengths_by_flavour.values()) == [4, 5]


def test_a_length_that_varies_is_refused():
    with pytest.raises(settled.SettledError, match="must have one length"):
        sweep_of(arrivals)


@pytest.mark.slow
def test_a_sample_of_another_length_fails():
    with pytest.raises(settled.SettledError, match="has 4 items, and must have 3"):
        settled.run(rarely_longer, stop={"rtol": 1e-4})
