"""Folders from when a C++ model's default was numerics 1."""

import json
import shutil
from pathlib import Path

import pytest

import settled
from settled.running.resolving import sweep_from_config, sweeps_at
from settled.spec.config.overrides import read_config
from support import TESTS
from support.commands import cli
from support.files import contents, write_config
from support.sweeps import run

# These tests' runs make no plan, so the fixture's own plan looks like a later run's.
pytestmark = pytest.mark.filterwarnings("ignore:the tables in finished are of an earlier config")

KEEP = "To keep and extend that work, add `numerics: 1` to the config"


def old_config(fixture):
    shutil.copytree(TESTS / "fixtures" / fixture, ".", dirs_exist_ok=True)
    return read_config([Path("config.yaml")])


@pytest.mark.parametrize("fixture", ["format1", "format4"])
@pytest.mark.parametrize("outdir", ["finished", "interrupted"])
def test_a_run_says_how_to_keep_the_work_and_that_keeps_it(fixture, outdir):
    config, digest = old_config(fixture) | {"outdir": outdir}, settled.load("finished").digest
    before = contents(outdir)
    with pytest.raises(settled.SettledError, match=KEEP):
        settled.run(config)
    assert contents(outdir) == before

    started = settled.load("finished").runs["started"].tolist()
    kept = run(config, numerics=1)
    assert kept.digest == digest
    if outdir == "finished":
        assert kept.runs["started"].tolist() == started
    else:
        assert kept.runs["samples_from"].max() > 0


@pytest.mark.slow
def test_a_folder_that_was_drawn_anew_needs_no_version_and_keeps_the_old_work():
    config = old_config("format4") | {"outdir": "finished"}
    runs = settled.load("finished").runs
    run(config, numerics=2)
    assert sweep_from_config(Path(write_config(config))).experiment.numerics == 2
    assert run(config, numerics=1).runs["started"].equals(runs["started"])
    with pytest.raises(settled.SettledError, match=KEEP):
        sweep_from_config(Path("config.yaml"))


@pytest.mark.parametrize("fixture", ["format1", "format4"])
def test_a_stored_config_without_a_version_means_1(fixture):
    old_config(fixture)
    assert [sweep.experiment.numerics for sweep in sweeps_at(Path("finished"))] == [1]


def test_a_manifest_records_the_version_that_its_config_left_out():
    run({"model": "pi", "stop": {"max_samples": 64}})
    assert json.loads(Path("results/manifest.json").read_text())["config"]["numerics"] == 2
    assert [sweep.experiment.numerics for sweep in sweeps_at(Path("results"))] == [2]


@pytest.mark.slow
@pytest.mark.parametrize("command", [["run"], ["clean", "--yes"]])
def test_the_commands_leave_the_work_alone(command):
    config = write_config(old_config("format4"), outdir="finished")
    before = contents("finished/store")
    assert KEEP in cli(command[0], config, *command[1:], ok=False).stderr
    assert contents("finished/store") == before
