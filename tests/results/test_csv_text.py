"""Users' text stays text wherever it is shown, and is kept exactly in Parquet."""

import csv
from html import escape
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pyarrow as pa
import pytest

import settled
from settled.results.tables.writers import csv_file
from settled.results.text.table import terminal_table
from settled.running.progress.terminal import print_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "\n=1", "  =1", "\uff1d1"]
HARMLESS = ["a=1", "1-2", "'=1", 'say "x", =1', "é"]


def priced(rng, tag: str, shift: float):
    return {"=cost": shift - rng.random(), "loss": -1.0}


@pytest.mark.slow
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


@pytest.mark.slow
def test_text_reads_back_unchanged_and_stays_text_in_the_page_the_plots_and_the_terminal(capsys):
    texts = ["`a` <b>&amp;", r"$\frac$ \$", "_x\x1b[2J -->", "{0} [red]%s", "007", "nan", "", " é "]
    settled.run(
        priced,
        points=[{"tag": text, "shift": 1.0} for text in texts],
        stop={"rtol": 1e-9, "max_samples": 64},
        plots={"format": "svg", "outputs": ["=cost"]},
        execution={"backend": "cpu"},
        outdir="it's $(a)",
    )
    results = settled.load("it's $(a)")
    for table in (
        results.summary,
        results.chunks,
        pd.read_parquet(results.folder / "runs.parquet"),
    ):
        assert set(table["tag"]) == set(texts)
    shown = [text.replace("\x1b", r"\x1b") for text in texts]
    page = (results.folder / "report.html").read_text()
    assert all(f"<td>{escape(text)}</td>" in page for text in shown)
    assert f"tag={escape(texts[0])})" in page
    assert ElementTree.parse(results.folder / "plots/=cost.svg").getroot().tag.endswith("svg")
    print_table(terminal_table(results.arrow("summary"), results.manifest, 99))
    printed = capsys.readouterr()
    assert all(text in printed.out for text in shown)
    assert "\x1b" not in printed.out


def test_a_columns_name_is_text_too():
    with csv_file(Path("table.csv")) as write:
        write(pa.table({"=x": [-1], "y": pa.array([None], pa.string())}))
    assert Path("table.csv").read_text() == '"\'=x","y"\n-1,\n'
