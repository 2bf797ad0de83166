"""solve, against closed forms."""

import itertools
import json
import math

import pytest
from scipy import stats

import settled
from settled import SettledError
from settled.errors import Interrupted
from settled.running.agenda import survey
from settled.running.snakemake.attempts import Attempt
from settled.running.workers.task import Task
from settled.store.bookkeeping.plan_file import take_up_plan
from settled.studies.resolved import resolve
from support import ROOT
from support.commands import cli
from support.files import model, stored_files, write_config
from support.python_models import write_python
from support.sweeps import assert_same_tables, covers, drawn, fresh, run, simulate

LINK = {
    "model": "bit_errors",
    "solve": {"for": "ebn0_db", "between": [0, 14], "output": "error", "equals": 1e-3}
    | {"tolerance": 0.05},
}
# The mean of x is offset + scale * exp(1/2).
LINE = {
    "model": model("risk"),
    "solve": {"for": "offset", "between": [-9, 7], "output": "x", "equals": 2, "tolerance": 0.05},
    "stop": {"min_samples": 1024},
}
CROSSING = 2 - math.exp(0.5)


def solution(results):
    (found,) = results.solutions.to_dict("records")
    return found


def test_the_signal_for_one_error_in_a_thousand(backend):
    results = run(LINK, backend)
    found = solution(results)
    assert (found["name"], found["status"], found["warnings"]) == ("ebn0_db", "solved", "")
    assert covers(found, 6.789523)
    assert found["value"] - 0.05 <= found["ci_low"] < found["ci_high"] <= found["value"] + 0.05
    visited = results.summary.set_index("ebn0_db")
    assert visited.index.is_monotonic_increasing
    assert set(visited.loc[[0, found["ci_low"], found["ci_high"]], "status"]) == {"decided"}
    assert visited.loc[0, "samples"] == 65536
    assert results.digest == fresh(LINK, threads=1).digest


@pytest.mark.gpu
def test_the_signal_for_one_error_in_a_hundred_thousand():
    found = solution(
        run(LINK, "gpu", solve={"equals": 1e-5, "tolerance": 0.005}, stop={"max_samples": 1e12})
    )
    assert found["status"] == "solved"
    assert covers(found, 9.587858)


@pytest.mark.slow
def test_the_group_size_for_eighty_percent_power():
    solve = {"for": "n", "between": [48, 80], "output": "power", "equals": 0.8}
    config = {"model": str(ROOT / "config/examples/python/t_test.py"), "params": {"effect": 0.5}}
    found = solution(run(config, solve=solve))
    assert [found[key] for key in ("value", "ci_low", "ci_high", "status")] == [*[64] * 3, "solved"]


def test_each_point_of_the_sweep_is_one_job_and_one_row():
    config = LINE | {
        "points": [{"label": "a", "scale": 1}, {"label": "b", "scale": 20}],
        "seeds": 3,
    }
    assert [len(job.chunks) for job in resolve(config).jobs()] == [3, 3]
    results = run(config)
    first, second = results.solutions.to_dict("records")
    assert "offset" not in first
    assert (first["label"], first["status"], second["status"]) == ("a", "solved", "no_crossing")
    assert covers(first, CROSSING)
    assert math.isnan(second["value"])
    assert "`x` is above 2 already at offset = -9, so any crossing lies below" in second["warnings"]
    assert set(results.summary["seeds"]) == {3}


@pytest.mark.slow
def test_a_quantile_and_a_paired_difference_can_be_solved_for(backend):
    derived = {"var": "quantile(x, 0.9)", "gain": "big.x - x"}
    config = LINE | {"derived": derived, "variants": {"big": {"scale": "2 * scale"}}}
    found = solution(run(config, backend, solve={"output": "var", "equals": 0}))
    assert covers(found, -math.exp(stats.norm.ppf(0.9)))
    wish = {"for": "scale", "output": "gain", "between": [0.1, 5]}
    assert covers(solution(run(config, backend, solve=wish)), 2 / math.exp(0.5))


def test_it_resumes_and_a_tighter_tolerance_goes_on_from_its_work():
    asked = itertools.count()
    with pytest.raises(Interrupted):
        simulate(LINE, interrupted=lambda: next(asked) > 8)
    assert stored_files("segments")
    loose = run(LINE)
    assert_same_tables(loose, fresh(LINE))
    assert drawn(loose) == loose.summary.query("output == 'x'")["samples"].sum()
    started = set(loose.runs["started"])
    tight = run(LINE, solve={"tolerance": 0.01})
    assert_same_tables(tight, fresh(LINE, solve={"tolerance": 0.01}))
    assert len(started & set(tight.runs["started"])) > len(started) / 2
    assert run(LINE).digest == loose.digest


def test_a_clusters_head_sees_that_a_preempted_job_got_on():
    agenda = survey(resolve(LINE))
    take_up_plan(agenda.plan, agenda.plan_content)
    task = Task("simulate", str(agenda.plan), "log", *agenda.jobs)
    for last_question in (2, 8):
        attempt, asked = Attempt(task), itertools.count()
        assert not attempt.committed
        with pytest.raises(Interrupted):
            simulate(LINE, interrupted=lambda asked=asked, last=last_question: next(asked) > last)
        assert attempt.committed


def test_its_points_are_ordinary_chunks():
    visited = run(LINE).summary.query("output == 'x'").iloc[2]
    plain = {"model": LINE["model"], "params": {"offset": visited["offset"]}}
    before = stored_files("segments")
    again = run(plain, stop={"max_samples": int(visited["samples"]), "min_samples": 1024})
    assert again.summary["mean"][0] == visited["mean"]
    assert drawn(again) == visited["samples"]
    assert len(stored_files("segments")) == len(before) + 1


@pytest.mark.slow
def test_it_runs_under_snakemake_and_can_be_watched_cleaned_verified_and_merged():
    path = write_config(LINE, sweep={"scale": [1, 2]})
    assert "offset where x = 2" in cli("run", path).stdout
    assert "offset where x = 2" in cli("status").stdout
    results = settled.load("results")
    assert_same_tables(results, fresh(LINE, sweep={"scale": [1, 2]}))
    assert "identical" in cli("verify", "results").stdout
    status = json.loads(cli("status", "--json").stdout)
    assert (status["done"], len(status["estimates"])) == (2, len(results.summary))
    before = stored_files("segments")
    cli("clean", path, "--yes")
    assert stored_files("segments") == before
    merged = fresh(LINE, seeds=[1], merge="results")
    assert merged.summary["seeds"].max() == 2
    assert covers(solution(merged), CROSSING)


def test_a_cap_leaves_a_wider_interval_and_says_so():
    found = solution(run(LINE, solve={"tolerance": 1e-4}, stop={"max_samples": 50_000}))
    assert found["status"] == "max_samples"
    assert "raise `stop.max_samples`" in found["warnings"]
    assert covers(found, CROSSING)
    assert found["ci_high"] - found["ci_low"] < 0.3
    at_end = run(LINE, solve={"between": [CROSSING, 3]}, stop={"max_samples": 50_000})
    assert solution(at_end)["status"] == "max_samples"
    assert math.isnan(solution(at_end)["value"])


def test_a_stretch_at_the_target_is_named():
    source = "def steps(rng, x: float):\n    return {'k': int(x) + (rng.random() < 0.1)}"
    solve = {"for": "x", "between": [0, 8], "output": "q", "equals": 3, "tolerance": 0.05}
    config = {"model": write_python(source), "derived": {"q": "quantile(k, 0.5)"}, "solve": solve}
    found = solution(run(config, stop={"max_samples": 2000, "min_samples": 2000}))
    assert "flat: `q` is exactly 3 from 3 to 3." in found["warnings"]
    assert found["ci_low"] < 3 < 4 <= found["ci_high"]


CURVES = """
    from math import sin

    def curve(rng, x: float, shape: int, root: float = 0.0):
        noise = rng.normal()
        if shape == 0:
            return x - root + 0.02 * noise
        if shape == 1:
            return sin(x) + 0.1 * noise
        if shape == 2:
            return 100 * x * (x - 0.2) - 0.1 + 0.1 * noise
        if shape == 3:
            return 1 / (x - root) + 0.1 * noise
        return x + 0.01 * rng.standard_t(1.5)
"""


def on_curve(shape, between, tolerance=0.002, **config):
    solve = {"for": "x", "between": between, "output": "value", "equals": 0, "tolerance": tolerance}
    config |= {"model": write_python(CURVES), "solve": solve, "stop": {"min_samples": 4096}}
    return run(config, params={"shape": shape})


@pytest.mark.slow
def test_the_answer_moves_with_the_root():
    roots = [round(0.2060 + 0.0002 * step, 4) for step in range(8)]
    found = on_curve(0, [0.1, 0.3], sweep={"root": roots}, seeds=4).solutions
    assert set(found["status"]) == {"solved"}
    assert found["value"].tolist() == pytest.approx(roots, abs=3e-4)
    assert found["value"].is_unique
    assert found["value"].between(found["ci_high"] - 0.002001, found["ci_low"] + 0.002001).all()
    assert found["root"].between(found["ci_low"], found["ci_high"]).all()


@pytest.mark.parametrize(
    ("shape", "between", "root"), [(1, [-0.5, 3.0], 0), (2, [0.001, 0.3], 0.1 + math.sqrt(0.011))]
)
def test_a_curve_that_turns_back_is_given_a_range_in_which_it_does_not(shape, between, root):
    found = solution(on_curve(shape, between))
    assert covers(found, root)
    assert found["warnings"].startswith("not monotone: `value` turns near x = ")
    advised = json.loads(found["warnings"].partition("set `solve.between` to ")[2])
    found = solution(on_curve(shape, advised))
    assert (found["status"], found["warnings"], covers(found, root)) == ("solved", "", True)


def test_a_pole_is_named():
    found = solution(on_curve(3, [-1, 2], sweep={"root": [0.123]}))
    assert covers(found, 0.123)
    assert "a pole" in found["warnings"]


def test_an_answer_that_rests_on_heavy_tails_is_doubtful():
    found = solution(on_curve(4, [-1, 2], tolerance=0.01))
    assert (found["status"], covers(found, 0)) == ("doubtful", True)
    assert "heavy tail" in found["warnings"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"stop": {"rtol": 0.1}}, "cannot be combined with `stop.rtol`"),
        ({"stop": {"hits": {"x": 1}}}, "cannot be combined with `stop.hits`"),
        ({"stop": {"per": "point"}}, "cannot be combined with `stop.per: point`"),
        ({"range": {"stop": 9}}, "cannot be combined with a search"),
        ({"params": {"offset": 1}}, "take it out of `params`"),
        ({"points": [{"offset": 1}]}, "take it out of `points`"),
        ({"solve": {"for": "ofset"}}, "Did you mean `offset`"),
        ({"solve": {"for": "emits"}}, "not a numeric parameter"),
        ({"solve": {"output": "y"}}, "no scalar output or derived"),
        ({"solve": {"between": [2, 1]}}, r"must be \[low, high\]"),
        ({"solve": {"tolerance": None}}, "say how closely"),
        ({"outputs": {"x": {"range": [-9, 1]}}}, "lies between -9 and 1, so it cannot cross 2"),
        ({"solve": {"fore": "offset"}}, "Did you mean `for`"),
    ],
)
def test_what_cannot_be_solved_is_refused(changes, message):
    with pytest.raises(SettledError, match=message):
        run(LINE, **changes)


def test_a_parameter_of_prepare_cannot_be_solved_for():
    source = """
        import settled

        @settled.model(prepare=lambda size: {"area": size**2})
        def square(rng, area: float):
            return area + rng.random()
    """
    solve = {"for": "size", "between": [0, 3], "output": "value", "equals": 2, "tolerance": 0.1}
    with pytest.raises(SettledError, match="`prepare` depends on it"):
        resolve({"model": write_python(source), "solve": solve})
