"""A caller tells what its samples depend on."""

import glob
import importlib
import os
import sqlite3
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from settled.calls.conditions.facts import Fact, inputs_among
from settled.errors import SettledError
from settled.frontends.python.model_file import original_of
from settled.hashing import hash_file
from settled.store.blobs.local import LocalFolder
from settled.store.bookkeeping.conditions import Conditions
from support.callers import caller_of, order

UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"


def reads_in_every_way(stem):
    np.loadtxt(f"{stem}.csv")
    pq.read_table(f"{stem}.parquet")
    Path(f"{stem}{UUID}").read_text()
    pq.read_table(f"{stem}_parts")
    with closing(sqlite3.connect(f"{stem}.db")) as connection:
        connection.execute("select 1")
    os.path.exists(f"{stem}.override")  # noqa: PTH110
    glob.glob(f"{stem}_*.txt")  # noqa: PTH207
    importlib.import_module(f"{stem}_late")
    subprocess.run(f"cat {stem}.in $EXTRA | wc", shell=True, check=True)
    with ThreadPoolExecutor() as threads:
        threads.submit(Path(f"{stem}.txt").read_text).result()
    os.getenv(f"{stem}_RATE"), os.environ.get("ARRIVAL_RATE"), os.environ.get("SLURM_JOB_ID")
    os.environ.copy(), {name: os.environ[name] for name in os.environ if os.environ[name]}
    Path("/proc/self/stat").read_text()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scratch").write_text("1")
        subprocess.run(["cp", "scratch", "copy"], cwd=folder, check=True)
        Path(folder, "copy").read_text()
    (unique := Path(f"{uuid.uuid4()}.txt")).write_text("1")
    unique.read_text(), unique.unlink()
    with Path("log.txt").open("a") as log:
        log.write("select * from 'queried.csv'")
    return np.random.random()


@pytest.mark.slow
def test_inputs_are_told_and_the_functions_own_files_are_not(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    for name in (
        f"a{UUID}",
        "a.csv",
        "a.in",
        "a.txt",
        "a_late.py",
        "queried.csv",
        "log.txt",
        "unrelated.csv",
    ):
        Path(name).write_text("1")
    Path("a_parts").mkdir()
    for name in ("a.parquet", "a_parts/0.parquet"):
        pq.write_table(pa.table({"x": [1]}), name)
    sqlite3.connect("a.db").close()

    with caller_of(reads_in_every_way, ["stem"]) as ask:
        drawn = ask(order(range(2), stem="a"))
        assert (drawn.failures, drawn.contested_file) == ([], "")
        Path("a.csv").touch()
        assert ask(order(range(2, 3), stem="a")).facts == {}
        Path("a.csv").write_text("2")
        assert ask(order(range(3, 4), stem="a")).facts == {
            Fact("file", "a.csv"): hash_file(Path("a.csv"))
        }

    facts = inputs_among(drawn.facts)
    files = {"a.csv", "a.parquet", "a_parts/0.parquet", "a.db", "a.override", "a.in", "queried.csv"}
    assert {fact for fact in facts if fact.kind not in ("library", "python")} == {
        *(Fact("file", name) for name in {*files, "a.txt", f"a{UUID}", "<working>/a_late.py"}),
        *(Fact("program", name) for name in ("cat", "wc", "cp")),
        Fact("listing", ".", "a_*.txt"),
        Fact("listing", "a_parts", "**"),
        *(Fact("variable", name) for name in ("ARRIVAL_RATE", "a_RATE", "EXTRA")),
    }
    assert facts[Fact("file", "a.override")] == "missing"
    assert facts[Fact("library", "pyarrow")].startswith(pa.__version__)
    assert facts[Fact("library", "numpy")].startswith(np.__version__)


def test_a_model_file_that_must_run_again_is_an_input():
    text = "import sqlite3\nDB = sqlite3.connect(':memory:')\n"
    Path("model.py").write_text(text + "def f(): return DB.execute('select 1').fetchone()[0]")
    with original_of("model.py") as original, caller_of(original.given) as ask:
        assert ask(order(range(1))).facts[Fact("file", "model.py")] == hash_file(Path("model.py"))


def test_a_file_that_a_program_writes_is_no_input():
    def redirects():
        subprocess.run(f"echo {np.random.random()} > out.dat", shell=True, check=True)
        return float(Path("out.dat").read_text())

    Path("out.dat").write_text("from an earlier run")
    with caller_of(redirects) as ask:
        drawn = ask(order(range(1)))
    assert drawn.contested_file == "out.dat"
    assert [fact for fact in inputs_among(drawn.facts) if fact.kind == "file"] == []


def test_notes_never_contradict_each_other(tmp_path):
    one, other = (Conditions(LocalFolder(tmp_path), "home/") for _ in range(2))
    data, numpy = Fact("file", "data.csv"), Fact("library", "numpy")
    one.admit({numpy: "2.0"})
    other.admit({numpy: "2.0", data: "aa"})
    with pytest.raises(SettledError, match=r"^numpy is 2.1 and was 2.0, data.csv has changed, so"):
        one.admit({numpy: "2.1", data: "bb"})
    assert one.read() == {numpy: "2.0", data: "aa"}

    (tmp_path / "home/conditions/0.json").write_text("")
    assert Conditions(LocalFolder(tmp_path), "home/").read() is None
