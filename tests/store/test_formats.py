"""What earlier releases stored must open. The fixtures are never written again."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import settled
from settled.cli.clean import clean_store
from settled.cli.status import show_status
from settled.cli.verify import verify_results
from settled.spec.config.overrides import merged, read_config
from settled.store.blobs.checksums import publish
from settled.store.blobs.local import LocalFolder
from settled.studies.resolved import resolve
from support import TESTS
from support.commands import cli
from support.files import contents, edit, stored_files
from support.sweeps import assert_same_tables, drawn, fresh, run

FIXTURES = TESTS / "fixtures"
FORMATS = sorted(path.name for path in FIXTURES.glob("format*"))
# `run` writes the tables with no plan, so a plan that the folder has looks unfinished.
beside_a_plan = pytest.mark.filterwarnings("ignore:the tables in .* are of an earlier config")


def run_whole(config, **changes):
    """With the worker processes, since an old folder's plans and seals must be read too."""
    quick = {"plots": {"enabled": False}, "execution": {"backend": "cpu"}}
    return settled.run(merged(config, quick | changes))


def copy_of(fixture):
    shutil.copytree(FIXTURES / fixture, ".", dirs_exist_ok=True)
    numerics = json.loads(Path("finished/manifest.json").read_text())["numerics"]
    return read_config([Path("config.yaml")]) | {"numerics": numerics}


@pytest.fixture(params=FORMATS)
def config(request):
    return copy_of(request.param)


@pytest.mark.slow
@beside_a_plan
def test_a_finished_folder_opens_verifies_and_is_reused(config, capsys):
    old = settled.load("finished")
    summary, events, runs, grid = old.summary, old.events(), old.runs, old.tally("grid")
    assert verify_results(Path("finished/manifest.json"), 1, "cpu") == 0
    assert "identical" in capsys.readouterr().out
    new = run_whole(config, outdir="finished")
    assert new.digest == old.digest
    assert new.runs["started"].tolist() == runs["started"].tolist()
    numbers = summary.columns.drop("warnings")
    assert new.summary[numbers].equals(summary[numbers])
    # `centred` is weighted by `u`, whose mean of 0.5 was not remarked on before format 3.
    said = [
        table["warnings"].str.replace(r"( \| )?unnormalised weights[^|]*", "", regex=True)
        for table in (new.summary, summary)
    ]
    # Format 4's fixture has an earlier advice, and a warning of an input that hardly matters.
    if "low.controlled" in summary["output"].tolist():
        said[1][summary["output"] == "low.controlled"] = ""
        advice = "about 6.7e+04 more samples a seed", "a `max_samples` of at most about 1.4e+05"
        said[1] = said[1].str.replace(*advice)
    assert said[0].tolist() == said[1].tolist()
    assert new.events().equals(events)
    assert (new.tally("grid") == grid).all()
    tighter = {"stop": {"rtol": 5e-3, "max_samples": 1e6}}
    assert run(config, outdir="finished", **tighter).digest == fresh(config, **tighter).digest


def test_a_checkpoint_is_continued(config, backend):
    results = run(config, backend, outdir="interrupted")
    assert results.digest == settled.load("finished").digest
    assert results.runs["samples_from"].max() > 0
    assert drawn(results) == results.summary["samples"][0]


@pytest.mark.slow
def test_stored_work_survives_edits_that_cannot_change_a_sample(config):
    started = settled.load("finished").runs["started"].tolist()
    edit("model/model.hpp", "\nvoid", "// A note.\n\nvoid")
    edit("model/model.yaml", "lambda * centred / u", "u - centred")
    for _ in range(2):  # the second time, the old manifest no longer says what the model was
        results = run_whole(config, outdir="finished")
        assert results.runs["started"].tolist() == started
        assert_same_tables(results, fresh(config))


@pytest.mark.slow
def test_it_can_be_merged_watched_and_cleaned(config, capsys):
    show_status(Path("finished"), as_json=True)
    assert json.loads(capsys.readouterr().out)["estimates"]
    before = contents("finished")
    assert run(config, seeds=[7], merge="finished").digest == fresh(config, seeds=[0, 1, 7]).digest
    assert contents("finished") == before
    started = settled.load("finished").runs.query("seed == 1")["started"].tolist()
    clean_store(resolve(config | {"outdir": "finished", "seeds": [1]}), yes=True, dry_run=False)
    runs = run_whole(config, outdir="finished").runs
    assert runs[runs["started"] <= max(started)]["started"].tolist() == started


def test_every_stored_table_carries_its_versions():
    run(copy_of(FORMATS[-1]))
    for path in Path("results").rglob("*.parquet"):
        assert pq.read_metadata(path).metadata.keys() >= {b"settled_format", b"settled_numerics"}


@pytest.mark.slow
def test_the_command_refuses_a_newer_format():
    copy_of(FORMATS[-1])
    Path("finished/store/format.json").write_text('{"format": 99}')
    refused = cli("run", "config.yaml", "--config", "outdir=finished", ok=False)
    assert "format version 99" in refused.stderr


def test_a_newer_format_is_refused_and_left_alone(config):
    Path("finished/store/format.json").write_text('{"format": 99}')
    before = contents("finished")
    with pytest.raises(settled.SettledError, match="format version 99"):
        run_whole(config, outdir="finished")
    assert contents("finished") == before
    manifest = Path("finished/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    with pytest.raises(settled.SettledError, match=r"format version 99.*Upgrade"):
        settled.load("finished")

    (segment,) = stored_files("segments", "interrupted")
    pq.write_table(
        pq.read_table(segment).replace_schema_metadata({"settled_format": "99"}), segment
    )
    segment = Path(publish(LocalFolder(Path()), str(segment).rsplit("-", 1)[0], segment))
    with pytest.raises(settled.SettledError, match="format version 99"):
        run(config, outdir="interrupted")
    assert segment.exists()


@pytest.mark.parametrize("name", ["walkers", "rod", "queueing"])
@beside_a_plan
def test_stored_chains_open_and_go_on(name):
    shutil.copytree(FIXTURES / "chains4", ".", dirs_exist_ok=True)
    in_python = name == "queueing"
    config = {"model": name + ".py" * in_python, "chains": 16, "stop": {"max_samples": 4096}}
    config |= {} if in_python else {"numerics": 1}
    old = settled.load(f"{name}_finished")
    assert run_whole(config, outdir=f"{name}_finished").runs.equals(old.runs)
    resumed = run(config, outdir=f"{name}_interrupted")
    assert resumed.digest == old.digest
    assert in_python or drawn(resumed) == 4096  # a later translation may have to start again
    longer = {"stop": {"max_samples": 8192}}
    assert run(config, outdir=f"{name}_finished", **longer).digest == fresh(config, **longer).digest


@pytest.mark.slow
@pytest.mark.parametrize(
    "path",
    sorted(FIXTURES.glob("doubts*/*.yaml")),
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
@beside_a_plan
def test_stored_doubts_and_contrasts_open_verify_and_go_on(path):
    shutil.copytree(path.parent, ".", dirs_exist_ok=True)
    config, finished = read_config([Path(path.name)]), f"{path.stem}_finished"
    old = settled.load(finished)
    summary, convergence, runs = old.summary, old.convergence, old.runs
    assert verify_results(Path(finished), 1, "cpu") == 0
    new = run(config, outdir=finished)
    assert (new.digest, new.runs.equals(runs)) == (old.digest, True)
    assert new.summary.equals(summary)
    assert new.convergence.equals(convergence)
    resumed = run(config, outdir=f"{path.stem}_interrupted")
    assert_same_tables(resumed, new)
    assert resumed.runs["samples_from"].max() > 0
    longer = {"stop": {"max_samples": 2**21}}
    extended = run(config, outdir=finished, **longer)
    assert_same_tables(extended, fresh(config, **longer))
    assert drawn(extended) == 2**21
