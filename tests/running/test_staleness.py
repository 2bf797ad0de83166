"""A run does what the results folder lacks, and no more."""

import os
import shutil
from pathlib import Path

import pytest

import settled
from settled.store.bookkeeping.plan_file import current_plan
from settled.store.folders import OUTPUTS, Folders
from support.commands import cli, jobs_listed
from support.files import contents, copy_model, edit, model, write_config
from support.sweeps import fresh

pytestmark = pytest.mark.slow

SMALL = {"model": model("ledger"), "seeds": 2, "stop": {"max_samples": 2000}}
FOLDERS = Folders(Path("results"))


def checksums():
    return {name: entry[0] for name, entry in contents("results").items() if entry}


def test_any_damaged_output_is_rebuilt_from_the_store():
    config = write_config(SMALL, plots={"enabled": True, "outputs": ["u"]})
    settled.run(config)
    # Each run adds the model's warnings to a log.
    sound = {n: own for n, own in checksums().items() if not n.startswith(("store", "logs"))}
    for output in map(FOLDERS.output, OUTPUTS):
        victim = max(output.iterdir()) if output.is_dir() else output
        status = victim.stat()
        victim.write_bytes(victim.read_bytes()[::-1])
        os.utime(victim, ns=(status.st_atime_ns, status.st_mtime_ns))
        settled.run(config)
        assert checksums().items() >= sound.items(), victim


def test_a_damaged_table_is_named_when_read_and_when_rebuilt():
    cli("run", write_config(SMALL))
    Path("results/summary.parquet").write_text("oops")
    with pytest.raises(settled.SettledError, match=r"summary\.parquet is missing or damaged"):
        settled.load().summary  # noqa: B018
    assert "summary.parquet is damaged" in cli("run", "config.yaml").stderr
    assert settled.load().summary.equals(fresh(SMALL).summary)


@pytest.mark.parametrize("lost", ["plans", "jobs", "current.json", "aggregated.json"])
def test_lost_bookkeeping_costs_no_sample(lost):
    config = write_config(SMALL)
    started = settled.run(config).runs["started"].tolist()
    path = FOLDERS.store / lost
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    cli("run", config)
    assert settled.load().runs["started"].tolist() == started


def test_a_plan_is_named_by_its_content_and_never_changes():
    plans = []
    for seeds in (1, 2, 1):
        settled.run(write_config(SMALL, seeds=seeds))
        plans.append((current_plan(FOLDERS), current_plan(FOLDERS).read_bytes()))
    assert plans[0] == plans[2] != plans[1]
    assert all(path.read_bytes() == content for path, content in plans)


def test_one_more_point_in_a_packed_sweep_is_one_more_job():
    values = list(range(1, 301))
    config = SMALL | {"seeds": 1, "stop": {"max_samples": 10}}
    settled.run(write_config(config, sweep={"lambda": values}))
    assert len(list(FOLDERS.receipts.iterdir())) == 100
    for edited in ([0.5, *values], values[1:]):
        dry = cli("run", write_config(config, sweep={"lambda": edited}), "--dry-run")
        assert jobs_listed(dry)["simulate"] == 1


def test_comments_and_plots_rerun_no_job():
    config = SMALL | {"model": copy_model("ledger")}
    cli("run", write_config(config))
    redraw = cli("run", write_config(config, plots={"outputs": ["u"]}), "--dry-run")
    assert not {"simulate", "aggregate"} & jobs_listed(redraw).keys()
    assert "draw_report" in jobs_listed(redraw)
    edit("model/model.hpp", "\nvoid", "// A note.\n\nvoid")
    assert "simulate" not in jobs_listed(cli("run", "config.yaml", "--dry-run"))


@pytest.mark.parametrize("inner", ["plots/inner", "events", "tallies/a/b", "store/inner"])
def test_an_outdir_that_another_sweep_would_delete_is_refused(inner):
    settled.run(write_config(SMALL))
    before = contents("results")
    with pytest.raises(settled.SettledError, match="would be deleted"):
        settled.run(write_config(SMALL, outdir=f"results/{inner}"))
    assert contents("results") == before
    assert settled.run(write_config(SMALL, outdir="results/beside")).digest


def test_a_sweep_that_is_already_inside_is_not_deleted():
    settled.run(write_config(SMALL, outdir="inner"))
    settled.run(write_config(SMALL))
    shutil.move("inner", "results/plots/inner")
    assert "holds another sweep's" in cli("run", write_config(SMALL, seeds=3), ok=False).stderr
    assert settled.load("results/plots/inner").digest
