"""Results.to_xarray"""

import numpy as np
import pytest

from settled import SettledError
from support.sweeps import row, run

ASIAN = {"model": "asian_option", "params": {"steps": 2}, "stop": {"max_samples": 100}}


def test_a_grid_has_its_axes_as_dimensions():
    results = run(ASIAN, sweep={"strike": [110, 90, 100], "kind": ["put", "call"]})
    for column in ("mean", "ci_high"):
        price = results.to_xarray(column)["price"]
        assert price.sizes == {"strike": 3, "kind": 2}
        for each in results.summary.itertuples():
            assert price.sel(strike=each.strike, kind=each.kind) == getattr(each, column)
    assert price["rate"] == 0.05
    with pytest.raises(SettledError, match="Did you mean `stderr`"):
        results.to_xarray("stder")


def test_rows_that_are_a_grid_in_any_order_are_one_and_others_are_a_list():
    points = [{"strike": k, "rate": r} for k, r in ((2, 0), (1, 1), (1, 0), (2, 1), (2, 0))]
    results = run(ASIAN, points=points)
    found = results.to_xarray()["price"].sel(strike=1, rate=0)
    assert found == row(results, "price", strike=1, rate=0)["mean"]
    listed = run(ASIAN, points=points[:3]).to_xarray()
    assert (listed["price"].dims, listed["strike"].values.tolist()) == (("point",), [2, 1, 1])
    labelled = run(ASIAN, points=[{"label": "a", "rate": 0}, {"label": "b", "rate": 1}])
    assert labelled.to_xarray()["price"].sel(label="b")["rate"] == 1


def test_an_array_output_has_its_axis():
    config = {"model": "epidemic", "stop": {"max_samples": 40}}
    for sweep in ({}, {"r0": [2, 3]}):
        results = run(config, sweep=sweep)
        infected = results.to_xarray()["infected"]
        assert infected.dims == (*sweep, "time")
        expected = results.summary.query("output == 'infected' and index == 49")["mean"]
        np.testing.assert_array_equal(
            infected.sel(time=10, method="nearest").values.ravel(), expected
        )
    times = run(config, sweep={"duration": [1, 2]}).to_xarray()["time"]
    assert times.sel(duration=2).values[-1] == 2


def test_a_variants_array_has_a_coordinate_of_its_own():
    config = {"model": "epidemic", "params": {"duration": 10}, "stop": {"max_samples": 64}}
    grid = run(config, variants={"long": {"duration": "4 * duration"}}).to_xarray()
    assert (grid["time"][-1], grid["long.infected_time"][-1]) == (10, 40)
