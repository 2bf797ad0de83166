"""Tables are the same however their rows were batched."""

import pytest

from support.files import model
from support.sweeps import assert_same_tables, fresh, run

CONFIG = {"seeds": [4, 1], "stop": {"max_samples": 500}}


@pytest.mark.slow
def test_small_batches_change_no_table(monkeypatch):
    config = {"model": model("ledger"), "sweep": {"lambda": [5, 1, 4, 2, 3]}}
    config |= {"outputs": {"u": {"histogram": {"min": 0, "max": 1, "bins": 7}}}}
    expected = fresh(CONFIG | config)
    monkeypatch.setattr("settled.results.tables.ordered_rows.BATCH_ROWS", 5)
    monkeypatch.setattr("settled.results.tables.ordered_rows._BLOCK_ROWS", 3)
    found = run(CONFIG | config)
    assert_same_tables(found, expected)
    assert found.histograms["lambda"].unique().tolist() == [5, 1, 4, 2, 3]


def test_a_repeated_row_is_in_the_summary_each_time_and_is_drawn_once():
    rows = [
        {"label": label, "radius": radius} for label, radius in zip("abc", [1, 0.5, 1], strict=True)
    ]
    results = run({"model": "pi", "points": rows, "stop": {"max_samples": 500}})
    hits = results.summary.query("output == 'hit'")
    assert hits["label"].tolist() == ["a", "b", "c"]
    assert hits["mean"].iloc[0] == hits["mean"].iloc[2] != hits["mean"].iloc[1]
    assert len(results.runs) == 2
