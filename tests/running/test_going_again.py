"""A failure that says how to get past it, and the faults that only compiled code has."""

import json
import math
from pathlib import Path

import pytest

import settled
from settled import SettledError
from settled.checks.crosscheck import once
from settled.checks.crosscheck.comparing import Comparison, Verdict
from settled.cli.clean import clean_store
from settled.errors import ChunkError, Problem
from settled.notes import listening
from settled.running.direct import run_directly
from settled.running.remedies import summarised, with_remedies
from settled.running.resolving import sweep_from_config
from settled.store.bookkeeping.failures import Failure, read_failure, record_failure
from settled.store.bookkeeping.receipts import read_receipt, write_receipt
from settled.store.folders import Folders
from settled.studies.resolved import resolve
from support.commands import SNAKEMAKE, call, cli
from support.files import edit, stored_files, write_config
from support.python_models import write_python
from support.sweeps import fresh, row, simulate

pytestmark = pytest.mark.usefixtures("automatic")

IN_CPYTHON = {"engine": "python"}


def test_remedies_merge_and_each_round_has_one_note():
    def attempt(keys):
        lacking = [name for name in "abc" if name not in keys.get("returns", {})]
        if not lacking:
            return keys
        problems = [Problem(f"no {n}.", {"returns": {n: "bool"}}) for n in lacking[:2]]
        raise summarised([Problem("it melted."), *problems])

    notes = []
    with listening(lambda _, text: notes.append(text)):
        assert with_remedies(attempt) == {"returns": dict.fromkeys("abc", "bool")}
    assert [text[:5] for text in notes] == ["no a.", "no c."]
    assert '`returns: {"a": "bool", "b": "bool", "c": "bool"}`' in notes[1]


@pytest.mark.parametrize(("value", "attempts"), [(lambda _: 0, 2), (lambda n: n, 65)])
def test_remedies_that_do_not_help_come_to_an_end(value, attempts):
    seen = []

    def attempt(keys):
        seen.append(keys)
        raise ChunkError("no.", {"seeds": value(len(seen))})

    with listening(lambda *_: None), pytest.raises(SettledError, match=r"no\.\nTo get past"):
        with_remedies(attempt)
    assert len(seen) == attempts


def test_notes_and_receipts_keep_a_remedy_and_older_ones_still_read():
    folders, problems = Folders(Path("results")), [Problem("a"), Problem("b", IN_CPYTHON)]
    record_failure(folders, "1", Failure(problems))
    write_receipt(folders.plans / "plan-0.zip", "1", [], problems)
    assert read_failure(folders, "1").problems == read_receipt(folders, "1").failures == problems
    folders.blobs.write_note("failures/2.json", {"messages": ["a"], "faulty_node": "n1"})
    folders.blobs.write_note("jobs/2.json", {"plan": "p", "files": {}, "failures": ["a"]})
    assert read_failure(folders, "2") == Failure([Problem("a")], "n1")
    assert read_receipt(folders, "2").failures == [Problem("a")]


FAULTY = """
    import math
    import numpy as np

    def faulty(rng, fault: int):
        bad = rng.index >= 7
        zero, x = 1 - bad, np.ones(2) * (1 - bad)
        value = 0.0
        if fault == 0:
            value = np.ones(10**7 * bad).sum()  # more than a sample's heap holds
        if fault == 1:
            value = 2**62 * (1 + 3 * bad) / 2**64
        if fault == 2:
            value = np.exp(-1 / x)[0]
        if fault == 3:
            value = np.exp(np.log(x))[0]
        if fault == 4:
            value = float(np.isnan(np.ones(zero).mean()))
        if fault == 5:
            value = 2 ** (zero - 1)
        if fault == 6:
            value = (np.ones(1 + zero) + x).sum()
        if fault == 7 and bad:
            return None
        if fault == 8:
            return {"value": None if bad else 1.0}
        if fault == 9:
            value = 7 / zero
        if fault == 10:
            value = math.log(zero)
        if fault == 11:
            value = (1 / x)[0]  # which is infinite in CPython
        if fault == 12:
            assert zero
        if fault == 13:
            value = (np.ones(2 + bad) + x).sum()
        return {"value": value}
"""
ONLY_COMPILED, SHARED = range(9), range(9, 14)


def error_of(model, backend="cpu", **config):
    with pytest.raises(SettledError, match="failed: sample 7") as info:
        simulate({"model": model, "stop": {"max_samples": 64}, **config}, backend)
    return info.value


@pytest.mark.slow
def test_only_a_fault_that_cpython_lacks_has_the_remedy(backend):
    model = write_python(FAULTY)
    remedies = [
        error_of(model, backend, params={"fault": fault}).remedy
        for fault in (*ONLY_COMPILED, *SHARED)
    ]
    assert remedies == [IN_CPYTHON] * len(ONLY_COMPILED) + [{}] * len(SHARED)
    assert "`return None`" in error_of(model, backend, params={"fault": 7}).message
    for demand in ({"engine": "compiled"}, {"execution": {"backend": "gpu"}}):
        assert not error_of(model, backend, params={"fault": 1}, **demand).remedy


def twisted(rng):
    return rng.random() + 1


@pytest.mark.slow
@pytest.mark.usefixtures("crosschecked")
def test_a_wrong_translation_is_passed_over(monkeypatch, capsys):
    monkeypatch.setattr(Comparison, "verdict", lambda *_: Verdict("differs", "It is 2, not 1"))
    monkeypatch.setattr(once, "_kept", lambda _, find: find())
    results = settled.run(twisted, stop={"max_samples": 64}, plots={"enabled": False})
    assert results.manifest["engine"] == "python"
    said = capsys.readouterr().err
    assert "It is 2, not 1. Rounding cannot explain that.\nThe sweep starts again" in said


# A team has no heap, so its lists have only the room that was set aside.
LONG = """
    import settled

    @settled.model(max_length=8)
    def long(rng, rate: float):
        times = [0.0]
        while times[-1] < 1:
            times.append(times[-1] + rng.exponential(1 / rate))
        count = 0
        for i in rng.parallel(len(times)):
            count += 0 < times[i] < 1
        return count
"""
ARRIVALS = {"model": "model.py", "sweep": {"rate": [1e-9, 20.0]}, "stop": {"max_samples": 400}}


@pytest.mark.slow
def test_a_run_goes_on_in_cpython_and_says_how_to_skip_that(capsys):
    write_python(LONG)
    results = settled.run(write_config(ARRIVALS))
    (said,) = capsys.readouterr().err.split("settled: the chunk")[1:]
    assert "to keep the model compiled, raise `max_length`" in said
    assert "starts again with `engine: python`" in said
    assert results.manifest["config"]["engine"] == "python"
    assert abs(row(results, "value", rate=20)["mean"] - 20) < 4 * math.sqrt(20 / 400)
    assert results.digest == fresh(ARRIVALS, engine="python").digest
    assert not Folders(results.folder).partial.outdir.exists()

    work = stored_files("segments")
    clean_store(sweep_from_config(Path("config.yaml")), yes=True, dry_run=False)
    assert stored_files("segments") == work

    edit("model.py", "max_length=8", "max_length=80")
    assert settled.run("config.yaml").manifest["engine"] == "compiled"


@pytest.mark.slow
@pytest.mark.parametrize("chunks_per_job", [1, 2])
def test_a_doomed_attempt_ends_at_once(chunks_per_job):
    write_python(LONG)
    execution = {"backend": "cpu", "chunks_per_job": chunks_per_job, "checkpoint_seconds": 1e6}
    endless = resolve(ARRIVALS | {"stop": {"max_samples": 1e15}, "execution": execution})
    with pytest.raises(SettledError, match="add `engine: python`") as info:
        run_directly(endless, 2, lambda _: None)
    assert info.value.results is None


@pytest.mark.slow
def test_the_command_does_so_too_and_snakemake_says_what_to_add():
    write_python(LONG)
    write_config(ARRIVALS)
    plain = call(*SNAKEMAKE, "-c2", "-e", "settled", "--configfile", "config.yaml", ok=False)
    assert "\nTo get past this, add `engine: python` to the config.\n" in plain.stderr
    assert "Partial tables" in plain.stderr

    result = cli("run", "config.yaml", "--config", "engine=auto", "seeds=2")
    assert result.stderr.count("starts again with") == 1
    assert "error" not in result.stderr.replace("MemoryError", "")
    assert f"digest {fresh(ARRIVALS, seeds=2, engine='python').digest}" in result.stdout
    status = json.loads(cli("status", "config.yaml", "--json").stdout)
    assert (status["done"], status["failed"], status["partial_tables"]) == (4, [], None)
