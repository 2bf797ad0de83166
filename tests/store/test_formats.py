"""What earlier releases stored must open. The fixtures are never written again."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import settled
from settled.spec.config.overrides import merged, read_config
from settled.store.blobs.checksums import publish
from settled.store.blobs.local import LocalFolder
from support import TESTS
from support.commands import cli
from support.files import contents, edit, stored_files, write_config
from support.sweeps import assert_same_tables, drawn, fresh


def run(config, backend="cpu", **changes):
    """The whole pipeline, since an old folder's plans and seals must be read too."""
    quick = {"plots": {"enabled": False}, "execution": {"backend": backend}}
    return settled.run(merged(config, quick | changes))


@pytest.fixture(params=sorted((TESTS / "fixtures").glob("format*")), ids=lambda path: path.name)
def config(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    return read_config([Path("config.yaml")])


@pytest.mark.slow
def test_a_finished_folder_opens_verifies_and_is_reused(config):
    old = settled.load("finished")
    summary, events, runs, grid = old.summary, old.events(), old.runs, old.tally("grid")
    assert "identical" in cli("verify", "finished/manifest.json").stdout
    new = run(config, outdir="finished")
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
        results = run(config, outdir="finished")
        assert results.runs["started"].tolist() == started
        assert_same_tables(results, fresh(config))


@pytest.mark.slow
def test_it_can_be_merged_watched_and_cleaned(config):
    assert json.loads(cli("status", "finished", "--json").stdout)["estimates"]
    before = contents("finished")
    assert run(config, seeds=[7], merge="finished").digest == fresh(config, seeds=[0, 1, 7]).digest
    assert contents("finished") == before
    started = settled.load("finished").runs.query("seed == 1")["started"].tolist()
    cli("clean", write_config(config, outdir="finished", seeds=[1]), "--yes")
    runs = run(config, outdir="finished").runs
    assert runs[runs["started"] <= max(started)]["started"].tolist() == started


def test_every_stored_table_carries_its_versions(config):
    run(config)
    for path in Path("results").rglob("*.parquet"):
        assert pq.read_metadata(path).metadata.keys() >= {b"settled_format", b"settled_numerics"}


@pytest.mark.slow
def test_a_newer_format_is_refused_and_left_alone(config):
    Path("finished/store/format.json").write_text('{"format": 99}')
    assert (
        "format version 99"
        in cli("run", "config.yaml", "--config", "outdir=finished", ok=False).stderr
    )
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
def test_stored_chains_open_and_go_on(name):
    shutil.copytree(TESTS / "fixtures/chains4", ".", dirs_exist_ok=True)
    in_python = name == "queueing"
    config = {"model": name + ".py" * in_python, "chains": 16, "stop": {"max_samples": 4096}}
    old = settled.load(f"{name}_finished")
    assert run(config, outdir=f"{name}_finished").runs.equals(old.runs)
    resumed = run(config, outdir=f"{name}_interrupted")
    assert resumed.digest == old.digest
    assert in_python or drawn(resumed) == 4096  # a later translation may have to start again
    longer = {"stop": {"max_samples": 8192}}
    assert run(config, outdir=f"{name}_finished", **longer).digest == fresh(config, **longer).digest
