"""What earlier releases stored must open. The fixtures are never written again."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import settled
from settled.config.overrides import read_config
from settled.store.files import publish
from support import TESTS, cli, drawn, fresh, run, stored_files


@pytest.fixture(params=sorted((TESTS / "fixtures").glob("format*")), ids=lambda path: path.name)
def config(request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    return read_config([Path("config.yaml")])


def test_a_finished_folder_opens_verifies_and_is_reused(config):
    old = settled.load("finished")
    summary, events, runs, grid = old.summary, old.events(), old.runs, old.tally("grid")
    assert "identical" in cli("verify", "finished/manifest.json").stdout
    new = run(config, outdir="finished")
    assert new.digest == old.digest
    assert new.runs["started"].tolist() == runs["started"].tolist()
    assert new.summary[summary.columns].equals(summary)
    assert new.events().equals(events)
    assert (new.tally("grid") == grid).all()
    tighter = {"stop": {"rtol": 5e-3, "max_samples": 1e6}}
    assert run(config, outdir="finished", **tighter).digest == fresh(config, **tighter).digest


def test_a_checkpoint_is_continued(config, backend):
    results = run(config, backend, outdir="interrupted")
    assert results.digest == settled.load("finished").digest
    assert results.runs["samples_from"].max() > 0
    assert drawn(results) == results.summary["samples"][0]


def test_every_stored_table_carries_its_versions(config):
    run(config)
    for path in Path("results").rglob("*.parquet"):
        assert pq.read_metadata(path).metadata.keys() >= {b"settled_format", b"settled_numerics"}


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
    segment = publish(segment, segment.stem.rsplit("-", 1)[0])
    with pytest.raises(settled.SettledError, match="format version 99"):
        run(config, outdir="interrupted")
    assert segment.exists()
