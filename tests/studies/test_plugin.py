"""A study that another package adds: tests/plugins/halving.py."""

import json
import math
import sys

import pytest

import settled
from settled import SettledError
from settled.spec.config.overrides import merged
from settled.studies.resolved import resolve
from support.commands import cli
from support.files import edit, model, stored_files, write_config
from support.plugins import install_plugins
from support.sweeps import assert_same_tables, drawn, fresh, interrupt, run

# The mean of x is offset + scale * exp(1/2).
RACE = {
    "model": model("risk"),
    "sweep": {"scale": [1, 2], "offset": [3, 1, 5, -1, 4, 0, 6, 2]},
    "seeds": 2,
    "plugins": {"halving": {"minimize": "x", "over": ["offset"]}},
    "plots": {"enabled": False},
    "execution": {"backend": "cpu"},
}
# Of the eight offsets in rising order, with both seeds.
SAMPLES = [2 * cap for cap in (8192, 4096, 2048, 2048, 1024, 1024, 1024, 1024)]


@pytest.fixture(autouse=True)
def site(monkeypatch):
    return install_plugins(
        monkeypatch,
        halving="halving:Halving",
        settings="halving:Settings",
        function="math:sin",
        broken="halving:Gone",
    )


def test_it_finds_the_least_and_draws_nothing_twice():
    results = settled.run(RACE, cores=1)
    rows = results.solutions.to_dict("records")
    assert [(row["scale"], row["offset"]) for row in rows] == [(1, -1), (2, -1)]
    for row in rows:
        error = row["value"] - (-1 + row["scale"] * math.exp(0.5))
        assert abs(error) < row["ci_high"] - row["ci_low"] < 0.2
        assert (row["status"], row["rivals"], row["samples_in_all"]) == ("chosen", 7, sum(SAMPLES))
    assert results.summary.query("output == 'x'")["samples"].tolist() == 2 * SAMPLES
    assert drawn(results) == 2 * sum(SAMPLES)
    assert "least x" in (results.folder / "report.html").read_text()

    before = stored_files("segments")
    assert settled.run(RACE, cores=1).digest == results.digest
    assert stored_files("segments") == before


def test_it_resumes_and_keeps_to_the_configs_cap():
    config = merged(RACE, {"stop": {"max_samples": 2048}})
    interrupt(config, after=3)
    results = run(config)
    assert_same_tables(results, fresh(config))
    assert results.chunks["samples"].max() == 2048
    assert results.solutions["offset"].tolist() == [-1, -1]


def test_other_code_or_settings_make_other_jobs(site, monkeypatch):
    def names(**changes):
        return {job.name for job in resolve(merged(RACE, changes)).jobs()}

    first = names()
    assert names() == first
    assert not first & names(plugins={"halving": {"first_cap": 512}})
    edit(site / "halving.py", "2 * cap", "4 * cap")
    monkeypatch.delitem(sys.modules, "halving")
    assert not first & names()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"plugins": {"halvin": {}}}, "no installed package provides `halvin`. Did you mean"),
        ({"plugins": {"settings": {}}}, "`settings` is neither a statistic nor a study"),
        ({"plugins": {"function": {}}}, "`function` is neither a statistic nor a study"),
        ({"plugins": {"broken": {}}}, "`broken` cannot be loaded: .*Gone"),
        ({"plugins": {"halving": {"minimize": "y"}}}, "`y` is no scalar output"),
        ({"plugins": {"halving": {"over": ["ofset"]}}}, "Did you mean `offset`"),
        ({"plugins": {"halving": {"cap": 9}}}, "`cap` is not a known key"),
        ({"range": {"stop": 9}, "seeds": None}, "`range` and `halving` are both studies"),
    ],
)
def test_what_it_cannot_be_is_refused(changes, message):
    with pytest.raises(SettledError, match=message):
        resolve(merged(RACE, changes))


@pytest.mark.parametrize(
    "ask",
    ["Ask(group, 0)", "Ask(2 * group, cap)", "Ask([self.moved(group[0], {'scale': 3})], cap)"],
)
def test_a_stray_ask_is_refused(site, ask):
    edit(site / "halving.py", "Ask(group, cap)", ask)
    with pytest.raises(SettledError, match="must ask for a positive cap, and for distinct points"):
        run(RACE)


@pytest.mark.slow
def test_it_runs_under_snakemake_and_can_be_watched_and_verified():
    assert "least x" in cli("run", write_config(RACE)).stdout
    assert_same_tables(settled.load("results"), fresh(RACE))
    status = json.loads(cli("status", "--json").stdout)
    assert [each["samples"] for each in status["estimates"] if each["output"] == "x"] == 2 * SAMPLES
    assert "identical" in cli("verify", "results").stdout
