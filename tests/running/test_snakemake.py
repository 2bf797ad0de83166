import os
import re
import shutil
import sys
from pathlib import Path

import pytest

import settled
from support import ROOT
from support.commands import SETTLED, SNAKEMAKE, call, cli
from support.files import model, stored_files, write_config
from support.goldens import GOLDEN
from support.sweeps import fresh

LEDGER = {"model": model("ledger"), "seeds": 2, "stop": {"outputs": ["u"], "rtol": 0.01}}


def snakemake(*flags, **options):
    return call(*SNAKEMAKE, "--configfile", "config.yaml", "--cores", 2, *flags, **options)


@pytest.mark.slow
@pytest.mark.parametrize("executor", ["local", "settled"])
def test_the_workflow_gives_the_golden_digest(backend, executor):
    write_config(
        GOLDEN["ledger"]["config"], execution={"backend": backend}, outdir="my results/it's $here"
    )
    snakemake("--executor", executor)
    results = settled.load("my results/it's $here")
    assert results.digest == GOLDEN["ledger"]["digest"]
    assert set(results.runs["backend"]) == {backend}
    assert "Nothing to be done" in snakemake("--executor", executor).stderr


@pytest.mark.slow
def test_a_users_config_inherits_nothing_from_the_example_and_overrides_work():
    shutil.copytree(ROOT / "config", "config")
    root = [sys.executable, "-m", "snakemake", "--snakefile", ROOT / "Snakefile", "--cores", 2]
    overrides = ["stop={max_samples: 1e3, rtol: null, atol: 1e-9}", "common_random_numbers=false"]
    call(
        *root,
        "--configfile",
        write_config({"model": "pi", "stop": {"rtol": 0.5}}),
        "--config",
        *overrides,
    )
    assert (
        settled.load().summary[["samples", "seeds", "status"]].to_numpy().tolist()
        == [[1000, 1, "max_samples"]] * 2
    )
    assert re.search(
        r"simulate +36\n", call(*root, "--dry-run", "--config", "seeds=3", "outdir=dry").stdout
    )
    assert not Path("dry").exists()


@pytest.mark.slow
def test_tables_follow_the_config_even_without_snakemakes_memory():
    digests = []
    for seeds in ([0, 1], [1], [0, 1]):
        write_config(LEDGER, seeds=seeds)
        snakemake("results/summary.parquet")
        shutil.rmtree(".snakemake")
        digests.append(settled.load().digest)
    assert digests[0] == digests[2] != digests[1]

    started = settled.load().runs["started"].tolist()
    shutil.copytree("results", "elsewhere/results", copy_function=shutil.copy)
    os.chdir("elsewhere")
    cli("run", write_config(LEDGER, execution={"chunks_per_job": 2, "event_buffer": 5}))
    assert settled.load().runs["started"].tolist() == started


@pytest.mark.slow
@pytest.mark.parametrize("disguised", [False, True])
def test_damage_to_finished_work_is_repaired_by_the_same_command(disguised):
    cli("run", write_config(LEDGER))
    digest, victim = settled.load().digest, stored_files("events")[0]
    status = victim.stat()
    victim.write_bytes(victim.read_bytes()[::-1])
    if disguised:  # so that only the aggregation can notice
        os.utime(victim, ns=(status.st_atime_ns, status.st_mtime_ns))
        Path("results/summary.csv").unlink()
    assert f"{victim} is truncated or corrupt" in cli("run", "config.yaml").stderr
    assert settled.load().digest == digest


@pytest.mark.slow
def test_mistakes_are_refused_before_any_job_starts():
    Path("config.yaml").write_text("model: pi\nseeds: 1\nseeds: 2\n")
    assert "`seeds` is given twice" in snakemake(ok=False).stderr
    Path("config.yaml").write_text("model: pie\n")
    assert cli("run", "config.yaml", ok=False).stderr.splitlines() == [
        (
            "settled: error: model: `pie` is neither a .py file, a folder with a model.yaml "
            "nor a built-in model. Did you mean `pi`?"
        )
    ]
    shutil.copytree(model("given"), "model")
    Path("model/model.hpp").write_text("\nvoid sample(oops")
    assert (
        "model/model.hpp:2"
        in cli("run", write_config({"model": "model", "params": {"values": [1]}}), ok=False).stderr
    )
    assert not Path("results").exists()


@pytest.mark.slow
def test_a_users_own_files_are_not_replaced():
    Path("results/plots").mkdir(parents=True)
    Path("results/plots/mine.txt").touch()
    assert "already has plots" in cli("run", write_config(LEDGER), ok=False).stderr
    assert Path("results/plots/mine.txt").exists()


@pytest.mark.slow
def test_tables_of_an_earlier_config_are_never_passed_off_as_current():
    cli("run", write_config(LEDGER))
    assert (
        "writes the tables in results again"
        in cli("run", write_config(LEDGER, seeds=[1]), "-n").stderr
    )
    assert "digest" not in cli("run", "config.yaml", "--touch", "--executor", "local").stdout
    with pytest.warns(UserWarning, match="of an earlier config"):
        settled.load()
    assert fresh(LEDGER, seeds=[1]).digest in cli("run", "config.yaml").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["config.yaml", "--config", "stop.rtol=0.1"], "'stop={rtol: 1e-3}'"),
        (["--cores", 1, "config.yaml"], "the config comes first"),
        (["config.yaml", "--seeds", 4], "unrecognized arguments: --seeds"),
    ],
)
def test_a_mistake_on_the_command_line_gets_one_line(arguments, message):
    write_config(LEDGER)
    (line,) = cli("run", *arguments, ok=False).stderr.splitlines()
    assert message in line


def test_lint_finds_only_what_the_docs_explain():
    write_config(LEDGER)
    findings = {
        line.strip(" *:.")
        for line in snakemake("--lint", ok=False).stderr.splitlines()
        if line.startswith("    * ")
    }
    assert findings == {"Specify a conda environment or container for each rule"}


def test_starting_snakemake_or_a_job_imports_nothing_heavy():
    modules = (
        "snakemake_executor_plugin_settled, settled.running.workers.command, "
        "settled.running.snakemake.head"
    )
    script = f"import sys, {modules}; print(*sys.modules)"
    assert not {"numpy", "pandas", "pyarrow", "cupy", "matplotlib"} & set(
        call(sys.executable, "-c", script).stdout.split()
    )


def test_a_deferred_pandas_is_loaded_by_its_first_use():
    script = (
        "import sys; from settled.imports import defer_pandas; defer_pandas(); import pandas as pd;"
        "print('pandas.core' in sys.modules, pd.Series([1, 2]).sum(), pd.isna(None))"
    )
    assert call(sys.executable, "-c", script).stdout.split() == ["False", "3", "True"]


@pytest.mark.slow
@pytest.mark.parametrize("command", [[*SETTLED, "run"], [*SNAKEMAKE, "-c1", "--configfile"]])
def test_an_unwritable_home_is_no_obstacle(command, monkeypatch):
    Path("home").write_text("a file, so that not even root can make a folder in it")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    config = write_config({"model": "pi", "stop": {"max_samples": 99}})
    call(*command, config, env={"HOME": str(Path("home").absolute())})
    assert set(settled.load().summary["samples"]) == {99}
