"""Reading the Snakefile changes nothing in the results folder."""

import shutil
import subprocess
from pathlib import Path

import pytest

import settled
from support.commands import QUICK_SNAKEMAKE, jobs_listed, snakemake
from support.files import contents, write_config
from support.sweeps import fresh

pytestmark = pytest.mark.slow

SNAKEFILE = """
import settled

configfile: "config.yaml"

module sweep:
    snakefile: settled.SNAKEFILE
    config: config

use rule * from sweep

rule unrelated:
    output: touch("unrelated.txt")
"""
BEFORE = {"model": "pi", "sweep": {"radius": [0.5, 1]}, "stop": {"max_samples": 1000}}
AFTER = BEFORE | {"sweep": {"radius": [0.7, 1]}}

# --export-cwl is missing, because Snakemake ignores it and runs the workflow.
READING = [
    *("unrelated", "unrelated --executor settled"),
    *("--dry-run", "--dry-run --forceall", "--delete-all-output --dry-run", "--delete-temp-output"),
    *("--dag", "--rulegraph", "--filegraph", "--d3dag", "--summary", "--detailed-summary"),
    *("--list-rules", "--list-target-rules", "--list-untracked", "--list-conda-envs"),
    *("--list-changes code", "--list-input-changes", "--list-params-changes"),
    *("--print-compilation", "--unlock", "--cleanup-shadow", "--container-cleanup-images"),
    *("--conda-cleanup-envs", "--conda-create-envs-only"),
    "--cleanup-metadata results/summary.csv",
]
# Snakemake refuses these, for want of a conda environment, of git or of the new jobs' outputs.
REFUSED = [
    *("--lint", "--containerize", "--archive out.tar"),
    *("--report out.html", "--generate-unit-tests"),
]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    (folder / "Snakefile").write_text(SNAKEFILE)
    write_config(BEFORE, folder / "config.yaml")
    snakemake("--executor", "settled", cwd=folder)
    return folder


@pytest.fixture
def edited(finished):
    shutil.copytree(finished, ".", dirs_exist_ok=True)
    write_config(AFTER)


@pytest.mark.xdist_group("reading")
@pytest.mark.usefixtures("edited")
@pytest.mark.parametrize("flags", READING + REFUSED)
def test_the_results_folder_is_byte_for_byte_unchanged(flags):
    before = contents("results")
    command = [*QUICK_SNAKEMAKE, "--cores", "2", *flags.split()]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert contents("results") == before
    assert ended.returncode == 0 or flags in REFUSED, ended.stderr
    assert "usage:" not in ended.stderr


@pytest.mark.xdist_group("reading")
@pytest.mark.usefixtures("edited")
def test_a_report_after_the_run_is_of_the_edited_config():
    assert jobs_listed(snakemake("--dry-run"))["simulate"] == 1
    snakemake("--report", "after.html", "--report-after-run", "--executor", "settled")
    assert settled.load().digest == fresh(AFTER).digest
    assert Path("after.html").exists()


def test_a_first_look_makes_no_folder():
    Path("Snakefile").write_text(SNAKEFILE)
    write_config(BEFORE)
    assert jobs_listed(snakemake("--dry-run"))["simulate"] == 2
    snakemake("unrelated")
    assert not Path("results").exists()
