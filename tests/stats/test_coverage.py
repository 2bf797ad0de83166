"""Stopped runs cover the truth. support.coverage.replicates has more runs, cases and tolerances."""

import pytest

from support.coverage.replicates import CASES, outcome

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "name",
    [
        *("quarter circle", "event of chance 2e-4", "lognormal, sigma 1.5"),
        *("the same, independent samples", "time 1", "time 30"),
    ],
)
def test_at_the_loosest_tolerance(name):
    found = outcome(CASES[name], CASES[name].tolerances[0], 1000)
    assert (found.covered >= 0.93, found.converged) == (True, 1)
