"""A Results never changes under its holder."""

import os
import shutil

import pytest

import settled
from support.files import model
from support.sweeps import assert_same_tables, fresh, run

FIRST = {"model": model("ledger"), "sweep": {"lambda": [1, 2]}, "stop": {"max_samples": 2000}}
SECOND = FIRST | {"sweep": {"lambda": [3]}, "seeds": [4]}


def test_events_and_tallies_are_picked_by_their_columns():
    results = run(FIRST, seeds=2)
    picked = results.events(seed=1, **{"lambda": 2})
    assert picked.equals(
        results.events().query("seed == 1 and `lambda` == 2").reset_index(drop=True)
    )
    assert results.tally("grid", **{"lambda": 2}).shape == (4, 2)
    with pytest.raises(settled.SettledError, match=r"more than one point.*from: lambda\."):
        results.tally("grid")


@pytest.mark.filterwarnings("error::UserWarning")
def test_events_of_a_point_that_never_ran_are_not_taken_for_none():
    results = run(FIRST, sweep={"lambda": [0.1 + 0.2, 1]})
    with pytest.warns(UserWarning, match=r"lambda=0\.3\. .* are 0\.30000000000000004, 1\.0\.$"):
        assert results.events(**{"lambda": 0.3}).empty
    with pytest.warns(UserWarning, match="no chunk has seed=7"):
        assert results.events(seed=7).empty
    assert results.events(seed=0, sample=10**9, **{"lambda": 1}).empty


@pytest.mark.slow
def test_a_later_run_or_a_deleted_folder_does_not_change_it():
    first, second, expected = settled.run(FIRST), settled.run(SECOND), fresh(FIRST)
    shutil.rmtree("results")
    assert first.summary.equals(expected.summary)
    assert first.convergence.equals(expected.convergence)
    assert first.events().equals(expected.events())
    assert (first.tally("grid", **{"lambda": 1}) == expected.tally("grid", **{"lambda": 1})).all()
    assert set(second.summary["lambda"]) == set(second.events()["lambda"]) == {3}


@pytest.mark.slow
def test_what_is_too_large_to_hold_is_refused_once_replaced(monkeypatch):
    monkeypatch.setattr("settled.results.tables.held.MOST_HELD_BYTES", 0)
    first = settled.run(FIRST)
    assert_same_tables(first, fresh(FIRST))
    events = first.events()
    settled.run(SECOND)
    with pytest.raises(settled.SettledError, match="replaced by a later run, and was too large"):
        first.events()
    settled.run(FIRST)  # as the message advises
    os.chdir("/")
    assert first.events().equals(events)
