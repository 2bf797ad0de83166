"""Points tables as other programs write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from settled import SettledError, notes
from settled.spec.config.overrides import read_config
from settled.spec.declaration.parts import Parameter
from settled.spec.tables.points_table import read_points_table
from settled.studies.resolved import resolve
from support.python_models import sweep_of

FRAME = pd.DataFrame({"strike": [90.5, 110.0, 90.5], "steps": [4, 8, 4]})
ARRAY = FRAME.to_numpy()


def rows(given, **keys):
    if isinstance(given, str) and "\n" in given:
        Path("p.csv").write_text(given)
        given = "p.csv"
    return resolve({"model": "asian_option", "points": given, **keys}).rows


WRITERS = {
    "index.csv": FRAME.to_csv,
    "saved twice.csv": lambda path: FRAME.reset_index(names="Unnamed: 0").to_csv(path),
    "filtered.csv": FRAME.set_axis([7, 2, 40]).to_csv,
    "by strike.csv": FRAME.set_index("strike").to_csv,
    "tabs.tsv": lambda path: FRAME.to_csv(path, sep="\t"),
    "aligned.txt": lambda path: Path(path).write_text(FRAME.to_string()),
    "plain.parquet": FRAME.to_parquet,
    "by strike.parquet": FRAME.set_index("strike").to_parquet,
    "index.xlsx": FRAME.to_excel,
    "offset.xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "numpy.txt": lambda path: np.savetxt(path, ARRAY, header="strike steps"),
    "numpy.csv": lambda path: np.savetxt(path, ARRAY, delimiter=",", header="strike,steps"),
    "remarks.txt": lambda path: np.savetxt(path, ARRAY, header="A design\nstrike steps"),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_librarys_file_gives_the_clean_rows(name):
    WRITERS[name](name)
    assert rows(name) == rows(FRAME.to_dict("records"))


@pytest.mark.parametrize(
    "text",
    [
        '"","strike","steps"\n"1",90.5,4\n"2",110,8\n"3",90.5,4\n',  # write.csv
        '"";"strike";"steps"\n"1";90,5;4\n"2";110;8\n"3";90,5;4\n',  # write.csv2
        '"strike" "steps"\n"1" 90.5 4\n"2" 110 8\n"3" 90.5 4\n',  # write.table
    ],
)
def test_rs_files_give_the_clean_rows(text):
    assert rows(text) == rows(FRAME.to_dict("records"))


@pytest.mark.parametrize(
    "text",
    [
        '"kind"\n"1" "put"\n"2" "call"\n',
        '"kind"\n"1";"put"\n"2";"call"\n',
        "\tkind\n0\tput\n1\tcall\n",
        "   kind\n0   put\n1  call\n",
        '# kind\n"put"\ncall\n',
    ],
)
def test_one_column_is_told_from_its_row_names(text):
    assert [row.values["kind"] for row in rows(text)] == ["put", "call"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_cells_keep_their_spelling_and_their_digits(suffix):
    params = {"n": Parameter(type="uint64")}
    frame = pd.DataFrame({"label": ["007", "NA", "a\nb"], "n": [str(2**63 + 1), None, "1"]})
    if suffix == "parquet":
        frame["n"] = pd.array([2**63 + 1, None, 1], "UInt64")
    getattr(frame, "to_" + suffix.replace("xlsx", "excel"))(f"p.{suffix}", index=False)
    assert list(read_points_table(Path(f"p.{suffix}"), params).rows.values()) == [
        {"label": "007", "n": "9223372036854775809"},
        {"label": "NA"},
        {"label": "a\nb", "n": "1"},
    ]


@pytest.mark.parametrize(
    ("cell", "message"),
    [("=1+1", "the formula in A3 has no stored result"), ("#DIV/0!", "`#DIV/0!` is not a number")],
)
def test_a_workbooks_cell_without_a_number_is_not_taken_for_empty(cell, message):
    pd.DataFrame({"strike": [1, cell], "steps": [2, 3]}).to_excel("p.xlsx", index=False)
    with pytest.raises(SettledError, match=message):
        rows("p.xlsx", params={"strike": 7})


def test_a_parquet_index_that_lost_its_rows_is_refused():
    table = pa.table(FRAME.rename_axis("rate").drop(columns="steps"))
    pq.write_table(table, "p.parquet")
    assert [row.values["rate"] for row in rows("p.parquet")] == [0, 1, 2]
    pq.write_table(table.slice(1), "p.parquet")
    with pytest.raises(SettledError, match="index does not fit its rows"):
        rows("p.parquet")


def test_a_commented_row_is_skipped_and_named():
    heard = []
    with notes.listening(lambda _, text: heard.append(text)):
        found = rows("label,strike\nmild,1\n#harsh,2\nmiddle,3\n")
    assert [row.label for row in found] == ["mild", "middle"]
    assert "skipped line 3 (`#harsh`)" in heard[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Study\nrate,0.9\n\nstrike\n1\n", "line 2: `rate` is given a value above the header"),
        ("1,2\nstrike,steps\n3,4\n", "line 1: this looks like a row"),
        ('label,strike\n"a,1\nb,2\n', "Is a quote left open"),
        ('label,strike\n"a\nb",1\n# c\nd\n', "line 5: the row has 1 cell,"),
        ("strike\n1,5\n2,5\n", "line 2: `5` stands in a column without a name"),
        ("id,strike\na7,1\n", "rename it `label`"),
        ("strike,seed\n1,7\n", "write `seeds: 4`"),
        ("9.05e+01 4\n1.1e+02 8\n", "no header row"),
        ("strike steps\n0.5 90 4\n0.7 95 8\n", "without a name"),
    ],
)
def test_what_is_ambiguous_is_refused(text, message):
    with pytest.raises(SettledError, match=message):
        rows(text)


def test_too_many_rows_are_refused():
    with pytest.raises(SettledError, match=r"3,000,000 chunks .* the limit is 2,000,000"):
        rows("strike\n1\n2\n3\n", seeds=10**6)


@pytest.mark.parametrize("cell", ["", "NA"])
def test_a_column_without_values_takes_those_under_params_and_never_the_default(cell):
    text = f"strike,rate\n90,{cell}\n95,{cell}\n"
    with pytest.raises(SettledError, match="line 2: `rate` has no value"):
        rows(text)
    found = resolve({"model": "asian_option", "points": "p.csv", "params": {"rate": 0.5}})
    assert [point.values["rate"] for point in found.points] == [0.5, 0.5]


def test_null_removes_an_axis():
    Path("c.yaml").write_text("model: asian_option\nsweep: {rate: [0, 1], strike: [1, 2, 3]}")
    assert len(resolve(read_config([Path("c.yaml")], ["sweep={rate: null}"])).points) == 3


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUGHS, "repeat more than 1,000,000"),
        ("params: " + "[" * 100 + "]" * 100, "nested more than 64 deep"),
        ("params: " + "[" * 10_000 + "]" * 10_000, "nested more than 64 deep"),
        ("params: &a {strike: *a}", "contain themselves"),
        ("params: {strike: 1" + "0" * 400 + "}", "strike"),
        ("params: {steps: 1" + "0" * 5000 + "}", "steps"),
        ("stop: {rtol: 1, confidence: 0.9999999999999999}", "too close to 1"),
    ],
    ids=range(7),
)
def test_a_config_past_a_limit_is_refused(text, message):
    Path("c.yaml").write_text(f"model: asian_option\n{text}")
    with pytest.raises(SettledError, match=message):
        resolve(read_config([Path("c.yaml")]))


def test_a_merged_cell_counts_in_each_of_its_rows():
    frame = pd.DataFrame({"strike": [1.0, 1, 2, 2], "rate": [3.0, 4, 3, 4], "steps": [1, 2, 3, 4]})
    frame.set_index(["strike", "rate"]).to_excel("merged.xlsx")
    assert rows("merged.xlsx") == rows(frame.to_dict("records"))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_missing_value_in_the_only_column_is_an_empty_cell(suffix):
    getattr(pd.DataFrame({"strike": [1, np.nan, 3]}), f"to_{suffix}")(f"p.{suffix}", index=False)
    with pytest.raises(SettledError, match="line 3: `strike` has no value"):
        rows(f"p.{suffix}")
    assert [row.values["strike"] for row in rows(f"p.{suffix}", params={"strike": 7})] == [1, 7, 3]


def test_a_frames_empty_column_does_not_become_the_default():
    config = {"model": "asian_option", "points": pd.DataFrame({"steps": [4, 8], "strike": np.nan})}
    with pytest.raises(SettledError, match="`strike` has no value"):
        sweep_of(**config)
    assert [row.values["strike"] for row in sweep_of(**config, params={"strike": 7}).rows] == [7, 7]
