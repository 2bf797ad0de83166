"""A study that another package adds: tests/plugins/halving.py."""

import importlib
import json
import math
import sys

import pytest

import settled
from settled import SettledError
from settled.running.agenda import survey
from settled.running.planned import planned_study
from settled.running.workers.writer import _write_tables
from settled.spec.config.overrides import merged
from settled.store.bookkeeping.plan_file import open_plan, take_up_plan
from settled.studies.resolved import resolve
from settled.studies.stored import as_visited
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
        settings="halving:Section",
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


def test_other_code_or_settings_make_other_jobs(site):
    def names(**changes):
        return {job.name for job in resolve(merged(RACE, changes)).jobs()}

    first = names()
    assert names() == first
    assert not first & names(plugins={"halving": {"first_cap": 512}})
    edit(site / "halving.py", "2 * cap", "4 * cap")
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
        ({"plugins": {"halving": {"first_cap": 0.5}}}, "halving: first_cap: `0.5` is not a whole"),
        ({"range": {"stop": 9}, "seeds": None}, "`range` and `plugins.halving` are both studies"),
    ],
)
def test_what_it_cannot_be_is_refused(changes, message):
    with pytest.raises(SettledError, match=message):
        resolve(merged(RACE, changes))


def test_an_edit_counts_whatever_the_process_has_imported(site, monkeypatch):
    def heading():
        return resolve(RACE).study.heading

    monkeypatch.setitem(sys.modules, "halving", None)  # so that the test leaves no module behind
    del sys.modules["halving"]
    module = importlib.import_module("halving")
    edit(site / "halving.py", 'f"least', 'f"LEAST')
    assert heading() == "LEAST x"
    importlib.reload(module)
    edit(site / "halving.py", 'f"LEAST', 'f"Least')
    assert heading() == "Least x"
    assert sys.modules["halving"] is module


def test_a_worker_refuses_other_code_than_was_planned(site):
    agenda = survey(resolve(RACE))
    take_up_plan(agenda.plan, agenda.plan_content)
    assert planned_study(open_plan(agenda.plan)).heading == "least x"
    edit(site / "halving.py", "2 * cap", "4 * cap")
    for task in (lambda plan: planned_study(open_plan(plan)), _write_tables):
        with pytest.raises(SettledError, match="halving: its package is not the one that this run"):
            task(agenda.plan)
    again = survey(resolve(RACE))  # as the message advises
    take_up_plan(again.plan, again.plan_content)
    assert planned_study(open_plan(again.plan)).heading == "least x"


def test_its_settings_arrive_typed(site):
    edit(site / "halving.py", "minimize: str", "minimize: str\n        low: bool | None = None")
    config = merged(RACE, {"plugins": {"halving": {"low": "false", "first_cap": "2e3"}}})
    settings = resolve(config).study.settings
    assert (settings.low, settings.first_cap) == (False, 2000)


def test_a_cap_may_be_a_float(site):
    edit(site / "halving.py", "Ask(group, cap)", "Ask(group, cap - 0.5)")
    assert run(RACE).summary.query("output == 'x'")["samples"].tolist() == 2 * SAMPLES


AT = r".*halving\.py:\d+: "
ASK = "Ask(group, cap)"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import Solution", "import Solutio", f"{AT}ImportError"),
        ("Settings(Section)", "Settings", "its `Settings` must be a subclass of Section"),
        ("list[str]", "list", "its setting `over` would get numbers and truth values as text"),
        ("first_cap: Whole", "first_cap: int | str", "its setting `first_cap` would get"),
        ("self.settings.over", "'offset'", "`over` must be a list"),
        ("self.output, self.over", "self.outptu, self.over", f"{AT}AttributeError"),
        ('"rivals": "int64"', '"rivals": "int"', "the column `rivals` must be one of"),
        (ASK, "Ask(group, 1 / 0)", f"{AT}ZeroDivisionError"),
        (ASK, "Ask(group, 0)", f"{AT}an Ask needs a cap of at least 1"),
        (ASK, "Ask([], cap)", f"{AT}an Ask needs a list of one or more points"),
        (ASK, "Ask(2 * group, cap)", f"{AT}an Ask needs distinct points"),
        (ASK, "Ask([self.moved(group[0], {'scale': 3})], cap)", f"{AT}.* only in: offset"),
        (ASK, "self.moved(group[0], {'ofset': 3})", f"{AT}.*Did you mean `offset`"),
        (ASK, "group, cap", f"{AT}`explore` must yield an Ask"),
        (f"found = yield {ASK}", f"return {ASK}", "`explore` must yield its Asks"),
    ],
)
def test_its_mistakes_are_named_before_anything_is_drawn(site, old, new, message):
    edit(site / "halving.py", old, new)
    with pytest.raises(SettledError, match=f"^(the config: )?plugins.halving: {message}"):
        as_visited(resolve(RACE))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("len(group) - 1", "1 / 0", f"{AT}ZeroDivisionError"),
        ("len(group) - 1", "0.75", "the column `rivals` is of type int64, so it cannot hold 0.75"),
        ('"rivals": len', '"rival": len', "a Solution has the `details` .'rival',"),
        ('"rivals": len(group) - 1,', "", "a Solution has the `details` .'samples_in_all'.,"),
        (": spent", ": spent, 'more': 1", "a Solution has the `details` .*'more'"),
        ("yield Solution(", "yield 1, Solution(", "it must give each row as a Solution"),
        ("yield Solution(", "return Solution(", "`conclude` must yield its Solutions"),
        ("best.point,", "self.moved(best.point, {'offset': 9}),", "a Solution's `point` must"),
        ("best.warnings", "['odd']", "a Solution's `warnings` must"),
    ],
)
def test_the_mistakes_in_its_solutions_are_named(site, old, new, message):
    edit(site / "halving.py", old, new)
    with pytest.raises(SettledError, match=f"^plugins.halving: {message}"):
        run(RACE, sweep={"scale": [1], "offset": [0]}, seeds=1)


@pytest.mark.slow
def test_it_runs_under_snakemake_and_can_be_watched_and_verified():
    assert "least x" in cli("run", write_config(RACE)).stdout
    assert_same_tables(settled.load("results"), fresh(RACE))
    status = json.loads(cli("status", "--json").stdout)
    assert [each["samples"] for each in status["estimates"] if each["output"] == "x"] == 2 * SAMPLES
    assert "identical" in cli("verify", "results").stdout
