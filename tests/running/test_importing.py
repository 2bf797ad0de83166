"""The rules inside a user's workflow, and under a Snakemake that settled does not know."""

from pathlib import Path

import pytest

import settled
from support.commands import SNAKEMAKE, call, snakemake
from support.files import write_config
from support.sweeps import fresh

pytestmark = pytest.mark.slow

SMALL = {"model": "pi", "stop": {"max_samples": 1000}}
TWO_SWEEPS = """
import settled

configfile: "study.yaml"

rule all:
    input: "both.txt"

module coarse:
    snakefile: settled.SNAKEFILE
    config: config["coarse"]

use rule * from coarse as coarse_*

module fine:
    snakefile: settled.SNAKEFILE
    config: config["fine"]

use rule * from fine as fine_*

use rule simulate from fine as fine_simulate with:
    resources: mem_mb=1234

rule compare:
    input: rules.coarse_aggregate.output.csv, rules.fine_aggregate.output.csv
    output: "both.txt"
    shell: "cat {input} > {output}"
"""
# As one could write it when the workflow had no other rules than these.
LISTED_RULES = """
import settled

configfile: "config.yaml"

rule all:
    input: "results/summary.csv"

rule prepare:
    output: touch("prepared")

module sweep:
    snakefile: settled.SNAKEFILE
    config: config

use rule aggregate from sweep as my_aggregate

use rule simulate from sweep as my_simulate with:
    input: "prepared"
"""


@pytest.mark.parametrize("executor", ["local", "settled"])
def test_the_rules_can_be_used_twice_in_a_users_workflow(executor):
    Path("Snakefile").write_text(TWO_SWEEPS)
    Path("study.yaml").write_text(
        "coarse: {model: pi, outdir: coarse, stop: {rtol: 1e-2}}\n"
        "fine: {model: bit_errors, outdir: fine, stop: {max_samples: 1e3}}"
    )
    assert "mem_mb=1234" in snakemake("--executor", executor).stderr
    assert '"hit"' in Path("both.txt").read_text()
    assert settled.load("fine").summary["samples"].tolist() == [1000]


def test_a_sweep_inside_another_of_the_workflow_is_refused_before_either_runs():
    Path("Snakefile").write_text(TWO_SWEEPS)
    Path("study.yaml").write_text(
        "coarse: {model: pi, outdir: fine/plots/coarse}\nfine: {model: pi, outdir: fine}"
    )
    assert "would be deleted" in snakemake(ok=False).stderr
    assert not Path("fine").exists()


def test_a_workflow_may_list_the_rules_and_give_jobs_its_own_inputs():
    Path("Snakefile").write_text(LISTED_RULES)
    for seeds in (1, 2):
        write_config(SMALL, seeds=seeds)
        snakemake("--executor", "settled")
        assert settled.load().digest == fresh(SMALL, seeds=seeds).digest
    assert Path("prepared").exists()


def test_under_a_snakemake_that_has_changed_the_run_goes_on_and_says_what_is_lost():
    change = "from snakemake.common import configfile; del configfile.load_configfile"
    Path("Snakefile").write_text(f"{change}\ninclude: {settled.SNAKEFILE!r}\n")
    flags = ["all", "--configfile", write_config(SMALL), "--executor", "settled"]
    assert snakemake(*flags, fits=False).stderr.count("taken as Snakemake read it") == 1
    assert settled.load().digest == fresh(SMALL).digest
    assert "as Snakemake read" not in call(*SNAKEMAKE, "--cores", 1, *flags, "--forceall").stderr


def test_a_module_gets_its_config_as_the_file_spells_it():
    Path("study.yaml").write_text(
        "mc: {model: asian_option, stop: {max_samples: 9}, plots: {enabled: false}, points: [\n"
        "  {label: 1.10, steps: 010}, {label: no, steps: 020}, {label: 2024_01_3, steps: 3}]}"
    )
    Path("Snakefile").write_text(
        'import settled\nconfigfile: "study.yaml"\nmodule mc:\n'
        '    snakefile: settled.SNAKEFILE\n    config: config["mc"]\nuse rule * from mc'
    )
    snakemake("results/summary.csv")
    found = settled.load().summary[["label", "steps"]].drop_duplicates()
    assert found.to_numpy().tolist() == [["1.10", 10], ["no", 20], ["2024_01_3", 3]]
