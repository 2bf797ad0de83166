"""The answer of a function in CPython follows every edit, in a notebook and between commands.

Only sample 600 shows the inputs, so drawing the first samples again cannot find an edit.
"""

import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from jupyter_client.manager import run_kernel

import settled
from support.sweeps import row

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("automatic")]

MODEL = """
from fractions import Fraction
from pathlib import Path
import numpy as np
import pyarrow.parquet as pq
import helper

RATE, TABLE = 1, np.loadtxt("early.csv")

class Box:
    def size(self):
        return 1

def model(rng):
    total = 0
    if rng.index == 600:
        import late
        read = [TABLE, np.loadtxt(HERE / "call.csv"), pq.read_table("call.parquet")["x"][0].as_py()]
        total = sum([Fraction(1), helper.rate(), Box().size(), RATE, late.RATE, *read])
    return {"noise": rng.random(), "total": 601.0 * total}
"""
KEYS = {"stop": {"max_samples": 601}, "plots": {"enabled": False}}
# Each adds one to the total.
EDITS = [
    ("model.py", "Fraction(1)", "Fraction(2)"),
    ("model.py", "return 1", "return 2"),
    ("model.py", "TABLE = 1", "TABLE = 2"),
    *((name, "1", "2") for name in ("helper.py", "late.py", "early.csv", "call.csv")),
    ("call.parquet", "1", "2"),
]


def edit(name, old, new):
    if name.endswith(".parquet"):
        pq.write_table(pa.table({"x": [int(new)]}), name)
    else:
        Path(name).write_text(Path(name).read_text().replace(old, new))


def outcome():
    results = settled.load()
    assert results.manifest["engine"] == "python"
    return round(row(results, "total")["mean"]), results.runs["started"].tolist()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    files = {"helper.py": "def rate(): return 1", "late.py": "RATE = 1", "model.py": MODEL}
    for name, text in (files | {"early.csv": "1", "call.csv": "1"}).items():
        Path(name).write_text(text)
    edit("call.parquet", "", "1")
    return folder


def test_in_a_notebook(monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(Path(name).absolute()))

    def run_cell():
        cell = Path("model.py").read_text() + "import importlib, settled\nHERE = Path()\n"
        cell += f"importlib.reload(helper)\nsettled.run(model, cores=1, **{KEYS});"
        reply = kernel.execute_interactive(cell, timeout=300)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return outcome()

    with run_kernel(kernel_name="python3") as kernel:
        assert (first := run_cell())[0] == 8
        for total, each in enumerate(EDITS, 9):
            edit(*each)
            assert run_cell()[0] == total, each
        for name, old, new in EDITS:
            edit(name, new, old)
        assert run_cell() == first


def test_between_commands_and_after_a_move(project, monkeypatch):
    def command(*words):
        subprocess.run([sys.executable, "-m", "settled", *words], check=True)
        return outcome()

    Path("model.py").write_text(f"{MODEL}\nHERE = Path(__file__).resolve().parent")
    Path("config.yaml").write_text(json.dumps({"model": "model.py", **KEYS}))
    assert command("run", "config.yaml")[0] == 8
    edit("call.csv", "1", "2")
    assert command("run", "config.yaml")[0] == 9
    edit("helper.py", "1", "2")
    assert (last := command("run", "config.yaml"))[0] == 10

    monkeypatch.chdir(project.rename(project.with_name("moved")))
    assert command("verify", "results") == last
