"""When a chunk fails, the other points get tables, which nobody can take for the whole."""

import json
from pathlib import Path

import pytest

import settled
from settled import SettledError
from settled.cli.status import show_status
from settled.cli.verify import verify_results
from settled.results.tables.partial import aggregate_finished
from settled.studies.resolved import resolve
from support.commands import cli, snakemake
from support.files import contents, model, stored_files, write_config
from support.python_models import write_python
from support.sweeps import assert_same_tables, fresh, run, simulate

FAULTS = {"model": model("faults"), "stop": {"max_samples": 9000}, "plots": {"enabled": False}}
PARTIAL = Path("results/store/partial")


def partial_tables_of(config):
    with pytest.raises(SettledError, match="failed"):
        simulate(config)
    if aggregate_finished(resolve(config)):
        with pytest.warns(UserWarning, match="are partial: they lack"):
            return settled.load(PARTIAL)
    return None


def test_they_equal_those_of_a_sweep_without_the_failed_points(capsys):
    found = partial_tables_of(FAULTS | {"sweep": {"fault": ["nan", "none", "fail"]}, "seeds": 2})
    assert_same_tables(found, fresh(FAULTS, sweep={"fault": ["none"]}, seeds=2))
    assert [each["params"]["fault"] for each in found.manifest["failed_points"]] == ["nan", "fail"]
    assert found.manifest["varying_columns"] == ["fault"]
    lack = "2 failed points (fault=nan; fault=fail)"
    assert lack in repr(found)
    assert verify_results(PARTIAL, 1, "cpu") == 0
    assert f"partial: these results lack {lack}" in capsys.readouterr().out
    with pytest.raises(SettledError, match=f"no sweep has finished there.*tables are in {PARTIAL}"):
        settled.load()
    with pytest.raises(SettledError, match="has only partial tables"):
        fresh(FAULTS, params={"fault": "none"}, seeds=[5], merge=[str(PARTIAL)])


def test_there_are_none_if_nothing_finished():
    assert partial_tables_of(FAULTS | {"sweep": {"fault": ["nan", "fail"]}}) is None


def test_a_point_with_some_of_its_seeds_is_left_out_and_so_are_its_merged_ones():
    config = FAULTS | {"params": {"fault": "none"}, "sweep": {"first": [1, 2]}}
    run(config, outdir="other", seeds=[7])
    run(config, seeds=[0])
    run(config, seeds=[1], sweep={"first": [1]})
    aggregate_finished(resolve(config | {"seeds": 2, "merge": ["other"]}))
    with pytest.warns(UserWarning, match=r"1 failed point \(first=2\)"):
        found = settled.load(PARTIAL)
    assert_same_tables(found, fresh(config, seeds=[0, 1, 7], sweep={"first": [1]}))
    assert verify_results(PARTIAL, 1, "cpu") == 0


def test_a_search_needs_all_of_its_range():
    config = FAULTS | {"range": {"start": 0, "stop": 9000}, "stop": {}, "execution": {"parts": 2}}
    found = partial_tables_of(config | {"sweep": {"fault": ["none", "nan"]}})
    assert_same_tables(found, fresh(config, sweep={"fault": ["none"]}))


BRITTLE = """
    def brittle(rng, shift: float, limit: float):
        if 0 < abs(shift) < limit:
            raise ValueError("too near")
        return shift + rng.normal(0, 0.01)
"""


@pytest.mark.slow
def test_a_crossing_that_failed_on_its_way_has_no_solution_and_no_rows():
    solve = {"for": "shift", "between": [-3, 4], "output": "value", "equals": 0, "tolerance": 0.1}
    config = {"model": write_python(BRITTLE), "solve": solve, "stop": {"min_samples": 1024}}
    found = partial_tables_of(config | {"sweep": {"limit": [2.0, 0.0]}})
    assert_same_tables(found, fresh(config, sweep={"limit": [0.0]}))
    assert found.gaps == "1 failed point (limit=2.0)"
    with pytest.raises(ValueError, match="too near"):
        settled.replay(found, sample=0, point={"limit": 2.0, "shift": 0.5})


FLAKY = """
    import os

    def flaky(rng, n):
        if n == 2 and os.path.lexists("outage"):
            raise ConnectionError("no licence")
        return n * rng.random()
"""


@pytest.mark.slow
def test_the_error_holds_them_and_the_next_run_does_only_what_failed(capsys):
    config = {"model": write_python(FLAKY), "engine": "python", "stop": {"max_samples": 100}}
    settled.run(config, sweep={"n": [1]}, plots={"enabled": False})
    earlier = {name: own for name, own in contents("results").items() if "summary" in name}
    Path("outage").symlink_to("nowhere")
    with pytest.raises(SettledError, match=r"(?s)no licence.*lack 1 failed point \(n=2\)") as info:
        settled.run(config, sweep={"n": [1, 2, 3]})
    assert info.value.results.summary["n"].tolist() == [1, 3]
    assert "flaky (partial)" in (PARTIAL / "report.html").read_text()
    assert list(PARTIAL.glob("plots/*.png"))
    assert earlier.items() <= contents("results").items()
    with pytest.warns(UserWarning, match="of an earlier config.*Partial tables are in"):
        assert settled.load().summary["n"].tolist() == [1]
    show_status(Path("results"), as_json=True)
    assert json.loads(capsys.readouterr().out)["partial_tables"] == str(PARTIAL)

    Path("outage").unlink()
    kept = stored_files("segments")
    whole = settled.run(config, sweep={"n": [1, 2, 3]}, plots={"enabled": False})
    assert len(set(stored_files("segments")) - set(kept)) == 1
    assert whole.digest == fresh(config, sweep={"n": [1, 2, 3]}).digest
    assert not PARTIAL.exists()
    assert info.value.results.summary["n"].tolist() == [1, 3]
    with pytest.raises(SettledError) as info:
        settled.run(config, sweep={"n": [1]}, seeds=0)
    assert info.value.results is None


@pytest.mark.slow
def test_the_command_shows_them_and_fails():
    result = cli("run", write_config(FAULTS, sweep={"fault": ["none", "nan"]}), ok=False)
    assert "fault=nan, first=5000, seed 0 failed" in result.stderr
    assert f"partial: this lacks 1 failed point (fault=nan)\nreport {PARTIAL}/" in result.stdout
    assert "none" in result.stdout
    assert "digest" not in result.stdout


DOWNSTREAM = """
import settled

rule all:
    input: "copy.csv"

module sweep:
    snakefile: settled.SNAKEFILE
    config: config

use rule * from sweep as sweep_*

rule copy:
    input: rules.sweep_aggregate.output.csv
    output: "copy.csv"
    shell: "cp {input} {output}"

onerror:
    shell("touch mourned")
"""


@pytest.mark.slow
def test_in_a_snakefile_every_job_runs_and_no_later_rule_does():
    Path("Snakefile").write_text(DOWNSTREAM)
    earlier = run(FAULTS, params={"fault": "none"}).digest
    write_config(FAULTS, sweep={"fault": ["nan", "none", "fail"]})
    flags = "--configfile", "config.yaml", "--executor", "settled", "--cores", 1
    assert f"Partial tables are in {PARTIAL}" in snakemake(*flags, ok=False).stderr
    assert (Path("mourned").exists(), Path("copy.csv").exists()) == (True, False)
    assert not (PARTIAL / "report.html").exists()
    with pytest.warns(UserWarning, match="Partial tables|are partial"):
        assert settled.load().digest == settled.load(PARTIAL).digest == earlier
