"""A sweep's inputs may be the outputs of the user's own rules."""

import contextlib
import itertools
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import settled
from settled.spec.config.overrides import read_config
from support.commands import jobs_listed, snakemake
from support.files import copy_model, edit, model, write_config
from support.sweeps import assert_same_tables, fresh

pytestmark = pytest.mark.slow

SNAKEFILE = """
import settled

configfile: "config.yaml"

rule all:
    input: "results/summary.csv"

module sweep:
    snakefile: settled.SNAKEFILE
    config: config

use rule * from sweep as sweep_*
"""
COPY = """
rule:
    input: "source/{0}"
    output: {1}
    shell: "cp -r {{input}} {{output}}"
"""
SMALL = {"model": model("ledger"), "stop": {"max_samples": 2000}}
MODEL_FILES = ["model/model.yaml", "model/model.hpp", "model/parts/centre.hpp"]
_folders = (f"history{number}" for number in itertools.count())


def write_workflow(*made, flag=""):
    """Each of these is made by a rule, from its namesake in source/."""
    rules = [COPY.format(path, f"{flag}({path!r})") for path in made]
    Path("Snakefile").write_text(SNAKEFILE + "".join(rules))
    Path("source").mkdir(exist_ok=True)


def follow():
    return snakemake("--executor", "settled")


@pytest.mark.parametrize("executor", ["local", "settled"])
def test_a_table_is_built_and_rebuilt_in_the_same_run(executor):
    write_workflow("design.csv")
    write_config(SMALL, points="design.csv")
    Path("source/design.csv").write_text("lambda\n1\n2\n")
    assert "sweep_simulate" not in jobs_listed(snakemake("--dry-run"))
    assert not Path("results").exists()
    snakemake("--executor", executor)
    assert settled.load().summary["lambda"].unique().tolist() == [1, 2]

    Path("source/design.csv").write_text("lambda\n3\n2\n")
    log = snakemake("--executor", executor).stderr
    assert log.count("rule sweep_simulate:") == 1
    assert_same_tables(settled.load(), fresh(SMALL, sweep={"lambda": [3, 2]}))
    assert "Nothing to be done" in snakemake("--executor", executor).stderr


def test_a_dry_run_lists_the_jobs_when_the_inputs_exist():
    write_workflow("design.csv")
    write_config(SMALL, points="design.csv", seeds=2)
    for folder in ("source", "."):
        Path(folder, "design.csv").write_text("lambda\n1\n2\n3\n")
    assert jobs_listed(snakemake("--dry-run"))["sweep_simulate"] == 6


def test_a_table_may_name_arrays_that_are_made_too():
    write_workflow("design.csv", "a.npy")
    write_config(SMALL, points="design.csv")
    Path("source/design.csv").write_text("lambda,table\n1,a.npy\n")
    for value in (5, 7):
        np.save("source/a.npy", [value])
        follow()
        assert settled.load().summary.query("output == 'pair'")["mean"].iloc[1] == value


def test_a_models_folder_may_be_one_output():
    write_workflow("model", flag="directory")
    copy_model("ledger", "source/model")
    write_config(SMALL, model="model")
    follow()
    edit("source/model/model.hpp", "s.out.u = u", "s.out.u = 0.25f")
    os.utime("source/model")
    follow()
    assert settled.load().summary["mean"][0] == 0.25


def test_a_temporary_input_lasts_until_the_sweep_has_ended():
    write_workflow("a.npy", flag="temp")
    write_config(SMALL, params={"table": "a.npy"}, seeds=2)
    np.save("source/a.npy", np.full(5000, 3))  # too large to be held in the plan
    follow()
    assert settled.load().summary.query("output == 'pair'")["mean"].iloc[1] == 3
    assert not Path("a.npy").exists()


def test_a_merged_folder_may_be_another_sweep_of_the_workflow():
    write_config(SMALL, seeds=[0], merge="other")
    for seeds in ([1], [2, 3]):
        write_workflow()
        add_other_sweep(seeds=seeds)
        follow()
        assert settled.load().digest == fresh(SMALL, seeds=[0, *seeds]).digest


def add_other_sweep(**config):
    other = SMALL | {"outdir": "other", "execution": {"backend": "cpu"}} | config
    with Path("Snakefile").open("a") as file:
        file.write(
            f"\nmodule other:\n    snakefile: settled.SNAKEFILE\n    config: {other}\n\n"
            "use rule * from other as other_*\n"
        )


def test_a_merged_sweep_follows_a_made_header_before_it_is_compared():
    write_workflow("design.csv", "a.npy", "model/parts/centre.hpp")
    for folder in ("model", "source/model"):
        copy_model("ledger", folder)
    Path("source/design.csv").write_text("lambda,table\n1,a.npy\n")
    np.save("source/a.npy", [3])
    add_other_sweep(model="model", points="design.csv", seeds=[1], plots={"enabled": False})
    config = SMALL | {"model": "model", "params": {"table": "a.npy"}}
    write_config(config, seeds=[0], merge="other")
    follow()
    edit("source/model/parts/centre.hpp", "return", "return 0.25 +")
    follow()
    assert settled.load().digest == fresh(config, seeds=[0, 1]).digest
    assert "Nothing to be done" in follow().stderr


def test_a_table_may_come_from_the_results_of_a_sweep_that_has_made_inputs_too():
    write_config(SMALL, points="chosen.csv")
    for seeds in (1, 2):
        write_workflow("design.csv")
        add_other_sweep(points="design.csv", seeds=seeds, plots={"enabled": False})
        with Path("Snakefile").open("a") as file:
            file.write(
                'rule:\n    input: "other/summary.parquet"\n    output: "chosen.csv"\n    run:\n'
                "        import pandas\n"
                "        samples = pandas.read_parquet(input[0])['samples'][0]\n"
                "        open(output[0], 'w').write(f'lambda\\n{samples}\\n')\n"
            )
        if seeds == 1:
            Path("source/design.csv").write_text("lambda\n1\n")
        follow()
        assert settled.load().summary["lambda"].unique().tolist() == [2000 * seeds]


def test_a_failed_or_wrong_input_fails_the_run_and_keeps_the_tables():
    write_workflow("design.csv")
    write_config(SMALL, points="design.csv")
    Path("source/design.csv").write_text("lambda\n1\n")
    follow()
    digest = settled.load().digest
    Path("source/design.csv").write_text("lamda\n1\n")
    assert "design.csv has no header row" in snakemake(ok=False).stderr
    edit("Snakefile", "cp -r", "false")
    snakemake(ok=False)
    assert settled.load().digest == digest


EDITS = {
    "add a point": lambda: edit("source/design.csv", "lambda\n", f"lambda\n{unused_lambda()}\n"),
    "change the array": lambda: np.save("source/a.npy", np.load("source/a.npy") + 1),
    "change the code": lambda: edit("source/model/model.hpp", "p.lambda *", "p.lambda * 2 *"),
    "change a header": lambda: edit("source/model/parts/centre.hpp", "return", "return 0.25 +"),
    "add a comment": lambda: edit("source/model/model.hpp", "\nvoid", "// A note.\n\nvoid"),
    "derive another way": lambda: edit("source/model/model.yaml", "ratio: ", "ratio: low + "),
    "add a seed": lambda: edit("config.yaml", "seeds:\n", f"seeds:\n- {unused_seed()}\n"),
    "lose an input": lambda: Path("design.csv").unlink(missing_ok=True),
    "lose Snakemake's memory": lambda: shutil.rmtree(".snakemake", ignore_errors=True),
}


def unused_lambda():
    return Path("source/design.csv").read_text().count("\n")


def unused_seed():
    return Path("config.yaml").read_text().count("\n")


@settings(max_examples=3)
@given(st.permutations(list(EDITS)))
def test_after_any_edits_upstream_the_result_is_the_fresh_one(order):
    (folder := Path(next(_folders))).mkdir()
    with contextlib.chdir(folder):
        write_workflow("design.csv", "a.npy", *MODEL_FILES)
        copy_model("ledger", "source/model")
        Path("source/design.csv").write_text("lambda\n1\n")
        np.save("source/a.npy", [1, 2])
        config = SMALL | {"model": "model", "points": "design.csv", "params": {"table": "a.npy"}}
        write_config(config, seeds=[0])
        for names in ([], order[:2], order[2:5]):
            for name in names:
                EDITS[name]()
            follow()
            # From the sources, so that a rule that did not run shows.
            shutil.copy("config.yaml", "source")
            with contextlib.chdir("source"):
                expected = fresh(read_config([Path("config.yaml")]))
            assert settled.load().digest == expected.digest
            assert settled.load().summary.equals(expected.summary)
