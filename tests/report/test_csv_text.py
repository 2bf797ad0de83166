"""Users' text stays text in summary.csv, and is kept exactly in Parquet."""

import csv
from pathlib import Path

import pandas as pd
import pyarrow as pa

import settled
from settled.aggregate.writers import csv_file

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "\n=1", "  =1", "\uff1d1"]
HARMLESS = ["a=1", "1-2", "'=1", 'say "x", =1', "é"]


def priced(rng, tag: str, shift: float):
    return {"=cost": shift - rng.random(), "loss": -1.0}


def test_no_cell_of_text_begins_like_a_formula_and_numbers_stay_numbers():
    texts = FORMULAS + HARMLESS
    points = [{"label": f"-{n} dB", "tag": text, "shift": -1.5} for n, text in enumerate(texts)]
    results = settled.run(
        priced,
        points=points,
        derived={"@twice": "2 * loss"},
        stop={"max_samples": 64},
        plots={"enabled": False},
        execution={"backend": "cpu"},
    )
    with Path("results/summary.csv").open(newline="", encoding="utf-8") as file:
        written = pd.DataFrame(csv.DictReader(file))
    assert written["tag"].unique().tolist() == [f"'{text}" for text in FORMULAS] + HARMLESS
    assert written["output"].unique().tolist() == ["'=cost", "loss", "'@twice"]
    assert written["label"][0] == "'-0 dB"
    assert set(written["shift"]) == {"-1.5"}
    assert written["mean"].map(float).tolist() == results.summary["mean"].tolist()
    assert results.summary["tag"].unique().tolist() == texts
    assert results.summary["output"].unique().tolist() == ["=cost", "loss", "@twice"]


def test_a_columns_name_is_text_too():
    with csv_file(Path("table.csv")) as write:
        write(pa.table({"=x": [-1], "y": pa.array([None], pa.string())}))
    assert Path("table.csv").read_text() == '"\'=x","y"\n-1,\n'
