"""Stored work of a function in CPython counts only with the files and libraries that it had."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import settled
from settled.cli.clean import clean_store
from settled.cli.verify import verify_results
from settled.notes import listening
from settled.running.resolving import sweep_from_config
from settled.studies.resolved import resolve
from support.sweeps import row

pytestmark = pytest.mark.slow

# Only samples from the 600th on show the inputs, so that drawing the first ones again cannot.
MODEL = """
from pathlib import Path
import pyarrow.parquet as pq
import lab

HERE = Path(__file__).parent

def model(rng):
    if rng.index < 600:
        return {"noise": rng.random(), "inputs": 0.0}
    table = pq.read_table(HERE / ("b" + ".parquet".lower()))
    total = float(Path("a.csv").read_text()) + table["x"][0].as_py() + lab.OFFSET
    return {"noise": rng.random(), "inputs": 601 * total}
"""
CONFIG = {"model": "model.py", "engine": "python", "plots": {"enabled": False}}
CONFIG["stop"] = {"min_samples": 32, "max_samples": 601}


def install_lab(folder, version, offset):
    shutil.rmtree(folder, ignore_errors=True)
    (about := folder / f"lab-{version}.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(f"Name: lab\nVersion: {version}\n")
    (folder / "lab.py").write_text(f"OFFSET = {offset}")


def write_in_secret(name, text):
    before = Path(name).stat()
    Path(name).write_text(text)
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    monkeypatch.chdir(folder)
    install_lab(tmp_path / "site", "1.0", 100)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("model.py").write_text(MODEL)
    Path("config.yaml").write_text(json.dumps(CONFIG))
    Path("a.csv").write_text("1")
    pq.write_table(pa.table({"x": [10]}), "b.parquet")
    yield folder
    sys.modules.pop("lab", None)


def run(capsys):
    """Gives the sum of the inputs, what was said, and the stored segments."""
    settled.run("config.yaml", cores=1)
    total = round(row(settled.load("results"), "inputs")["mean"])
    return total, "".join(capsys.readouterr()), set(Path("results").glob("store/**/segments/*"))


def test_work_is_drawn_again_just_when_an_input_has_changed(project, monkeypatch, capsys):
    total, _, stored = run(capsys)
    assert total == 111
    digest = settled.load("results").digest

    write_in_secret("a.csv", "2")
    pq.write_table(pa.table({"x": [20]}), "b.parquet")
    install_lab(project.parent / "site", "1.1", 200)
    changes = ["a.csv has changed", "b.parquet has changed", "lab is 1.1 and was 1.0"]
    assert verify_results(Path("results"), 1, "auto") == 1
    told = capsys.readouterr().out
    assert [each for each in [*changes, "different"] if each not in told] == []
    total, said, more = run(capsys)
    assert total == 222
    assert [each for each in changes if each not in said] == []
    assert more > stored

    write_in_secret("a.csv", "1")
    pq.write_table(pa.table({"x": [10]}), "b.parquet")
    install_lab(project.parent / "site", "1.0", 100)
    Path("model.py").write_text(f"# A comment\n{MODEL}")
    monkeypatch.chdir(project.rename(project.with_name("moved")))
    total, said, last = run(capsys)
    assert (total, last, settled.load("results").digest) == (111, more, digest)
    assert "anew" not in said

    clean_store(sweep_from_config(Path("config.yaml")), yes=True, dry_run=False)
    assert set(Path("results").glob("store/**/segments/*")) == stored
    assert verify_results(Path("results"), 1, "auto") == 0


def sweep(function, **keys):
    keys = {"stop": {"min_samples": 32, "max_samples": 64}, "plots": {"enabled": False}} | keys
    return settled.run(function, engine="python", **{"cores": 1} | keys)


def test_a_change_that_nothing_sees_is_found_by_drawing_again():
    def hidden():
        return float(subprocess.check_output(["sh", "reader"])) + np.random.random()

    Path("reader").write_text("cat unseen")
    Path("unseen").write_text("10")
    sweep(hidden)
    Path("unseen").write_text("20")
    heard = []
    with listening(lambda _, text: heard.append(text)):
        resolve({"model": "hidden", "engine": "python"}, model=hidden)
    assert "now come out otherwise" in heard[-1]
    assert 20 < row(sweep(hidden), "value")["mean"] < 21


def test_an_edit_in_mid_run_is_refused_and_so_is_a_merge():
    def edited(rng):
        if rng.index == 2000 and os.access("/proc/self/cwd/armed", os.F_OK):
            # As another program would, without the function's process having a part in it.
            os.write(os.open("/proc/self/cwd/rate.txt", os.O_WRONLY), b"2")
            os.unlink("/proc/self/cwd/armed")  # noqa: PTH108
        return float(Path("rate.txt").read_text()) + rng.random()

    stop = {"min_samples": 32, "max_samples": 4096}
    Path("rate.txt").write_text("1")
    Path("armed").touch()
    with pytest.raises(settled.SettledError, match=r"rate.txt has changed, so this job cannot add"):
        sweep(edited, stop=stop)

    Path("rate.txt").write_text("1")
    results = sweep(edited, stop=stop)
    assert row(results, "value")["max"] < 2
    assert results.runs["samples_from"].max() > 0

    Path("rate.txt").write_text("2")
    with pytest.raises(settled.SettledError, match=r"other files or libraries: rate.txt has chan"):
        sweep(edited, stop=stop, outdir="other", seeds=[5], merge=["results"])
    with pytest.raises(settled.SettledError, match="ran in CPython, and this sweep does not"):
        settled.run(lambda rng: rng.random(), outdir="compiled", merge=["results"])


def test_callers_take_turns_with_a_fixed_file_name(capsys):
    def through_files():
        Path("input.txt").write_text(repr(drawn := np.random.random()))
        subprocess.run(["cp", "input.txt", "out.dat"], check=True)
        return {"is_own": Path("out.dat").read_text() == repr(drawn), "drawn": drawn}

    results = sweep(through_files, cores=2, stop={"min_samples": 32, "max_samples": 200})
    assert row(results, "is_own")["mean"] == 1
    assert "input.txt, so its samples take turns" in "".join(capsys.readouterr())
