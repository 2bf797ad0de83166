"""Large arrays from `prepare` or from memory are files of the results folder."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest

import settled
from settled.cli.clean import clean_store
from settled.cli.verify import verify_results
from settled.errors import NodeFault
from settled.spec.points.arrays import Arrays
from support.python_models import sweep_of, write_python
from support.sweeps import drawn

QUICK = {"stop": {"max_samples": 64}, "plots": {"enabled": False}}
TABLED = """
    import numpy as np
    import settled

    @settled.model(prepare=lambda shift: {"table": np.arange(200_000) + shift})
    def model(rng, table):
        return table[-1] - 199_999
"""


def run(shifts, **keys):
    return settled.run(write_python(TABLED), sweep={"shift": shifts}, **QUICK, **keys)


def files(folder="results"):
    return sorted(Path(folder, "store/arrays").iterdir())


@pytest.mark.slow
def test_a_folder_holds_each_table_once_and_works_wherever_it_lies():
    assert list(run([0.5, 1.5]).summary["mean"]) == [0.5, 1.5]
    assert Path("results/manifest.json").stat().st_size < 10_000
    assert sorted(np.load(file)[0] for file in files()) == [0.5, 1.5]
    shutil.move("results", "moved")
    assert drawn(run([0.5, 1.5, 2.5], outdir="moved")) == 3 * 64
    assert settled.replay("moved", point={"shift": 1.5}, sample=0) == 1.5

    assert sorted(run([3.5], merge=["moved"]).summary["mean"]) == [0.5, 1.5, 2.5, 3.5]
    assert len(files()) == 1
    assert verify_results(Path("results"), 1, "cpu") == 0

    run([2.5], outdir="moved")
    sweep = sweep_of("model.py", sweep={"shift": [2.5]}, outdir="moved", **QUICK)
    clean_store(sweep, yes=True, dry_run=False)
    assert [np.load(file)[0] for file in files("moved")] == [2.5]


def test_a_lost_or_changed_file_is_named_and_can_be_put_back():
    run([0.5])
    (file,) = files()
    np.save(file, np.load(file) + 1)
    with pytest.raises(settled.SettledError, match=r"is damaged\..* run the sweep again"):
        verify_results(Path("results"), 1, "cpu")
    run([0.5])
    assert verify_results(Path("results"), 1, "cpu") == 0

    Path("sent").mkdir()
    shutil.copy("results/manifest.json", "sent")
    with pytest.raises(settled.SettledError, match=f"sent/store/arrays/{file.name}.* is missing"):
        verify_results(Path("sent"), 1, "cpu")
    shutil.copytree(file.parent, "sent/store/arrays")
    assert verify_results(Path("sent"), 1, "cpu") == 0


def test_a_manifest_does_not_grow_with_many_smaller_tables():
    @settled.model(prepare=lambda shift: {"table": np.arange(20_000) + shift})
    def model(rng, table):
        return table[0]

    sweep = sweep_of(model, sweep={"shift": np.arange(40.0)})
    assert len(str(sweep.to_json())) < 1.5 * 2**20  # and the tables take 6.4 MB


@pytest.mark.slow
def test_an_array_that_its_caller_fills_again_is_kept_as_it_was():
    def model(rng, table):
        return table[-1]

    table = np.zeros(200_000)
    for level in (1, 2):
        table[-1] = level
        results = settled.run(model, params={"table": table}, outdir=str(level), **QUICK)
        assert results.summary["mean"].item() == level
    assert settled.replay("1", sample=0) == 1


@pytest.mark.slow
def test_snakemake_stores_the_arrays_too():
    def model(rng, table):
        return table[-1]

    given = {"params": {"table": np.arange(200_000)}, "snakemake_args": ["--quiet"]}
    assert settled.run(model, **given, **QUICK).summary["mean"].item() == 199_999
    assert verify_results(Path("results"), 1, "cpu") == 0


def test_arrays_wait_in_the_temporary_folder(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "scratch")  # what TMPDIR sets
    with pytest.raises(NodeFault, match="Set TMPDIR"):
        Arrays().hold(np.arange(200_000))
    Path("scratch").mkdir()
    arrays = Arrays()
    assert arrays.peek(arrays.hold(np.arange(200_000)))[-1] == 199_999
    assert not list(Path("scratch").iterdir())
