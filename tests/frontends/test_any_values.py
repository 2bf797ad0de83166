"""A function in CPython gets each value as it was given."""

import enum
import functools
import importlib
import math
import random
from pathlib import Path
from typing import Literal

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.typing import NDArray
from scipy import stats

import settled
from settled.calls import caller
from settled.frontends.python.model_file import original_of
from settled.results.plots.scene import Scene
from settled.results.tables.sources import contributors_of
from settled.spec.config.plots import Plots
from settled.spec.from_python import wishes_from
from support.functions import draft_of, drawn_from, resolved, run_function
from support.python_models import write_python
from support.sweeps import drawn, row

FEW = {"stop": {"max_samples": 20}}
QUIET = FEW | {"plots": {"enabled": False}}
Mode = enum.Enum("Mode", "FAST SLOW")


class Box:
    def __init__(self, size):
        self.items = [[0] for _ in range(size)]
        self.rng = np.random.default_rng(1)


def greedy(x):
    return x + 1


def seen(function, written="{}", **keys):
    """The function raises what it has got."""
    answers = drawn_from(draft_of(function, written, **keys))
    return [each.failures[0].message.removeprefix("ValueError: ") for each in answers]


def test_values_from_python_arrive_as_they_are():
    def model(x):
        raise ValueError(f"{type(x).__name__} {x!r}".replace("\n", ""))

    values = [
        *(1, 2.5, "1", "data.csv", "null", None, True, math.inf, -0.0, 2**80, 1j, np.uint8(3)),
        *([1, 2], (1, 2), np.array([1, 2], np.int8), range(2), [[1], [2, 3]], ["a"], []),
        *({"a": (1,)}, {1}, Path("x"), np.arange(17, dtype=np.float32)),
    ]
    expected = [f"{type(x).__name__} {x!r}".replace("\n", "") for x in values]
    assert seen(model, sweep={"x": values}) == expected


def test_a_config_file_spells_its_values():
    def annotated(a, /, n: int, file: Path, text: str, mode: Mode, h: NDArray[np.uint8], t=(0, 0)):
        raise ValueError(repr([a, n, file, text, mode.name, h, t]))

    written = "params: {a: 010, n: 1e4, file: x, text: 1, mode: SLOW, h: [1], t: [1, 2.0]}"
    expected = [10, 10000, Path("x"), "1", "SLOW", np.ones(1, np.uint8), (1, 2.0)]
    assert seen(annotated, written) == [repr(expected)]

    def bare(**given):
        raise ValueError(repr([*given.values()]))

    np.savez("w.npz", w=[0.5])
    written = "params: {a: no, b: null, c: {1: [no, [true]]}, d: 'w.npz:w', e: w.npy, f: .inf}"
    expected = [False, None, {1: ["no", [True]]}, np.array([0.5]), "w.npy", math.inf]
    assert seen(bare, written) == [repr(expected)]


def test_defaults_are_left_to_the_function():
    def only_by_place(function):
        return functools.wraps(function)(lambda *given: function(*given))

    def model(a=np.float32(0.5), b=None, c=3, /, d=Path("x")):  # noqa: B008
        raise ValueError(repr([a, b, c, d]))

    expected = [repr([np.float32(0.5), None, 4, Path("x")])]
    assert seen(model, params={"c": 4}) == seen(only_by_place(model), params={"c": 4}) == expected
    assert draft_of(model).points[0].values == {"a": 0.5, "c": 3, "d": "x"}
    assert draft_of(functools.partial(model, 2, d="y")).points[0].values == {"c": 3, "d": "y"}


def test_objects_have_short_names_that_differ():
    values = [
        *(greedy, lambda x: x, lambda x: -x, functools.partial(greedy, x=1), Mode.FAST, Box(1)),
        *(stats.norm(0, scale=2), nx.path_graph(3), pd.DataFrame(np.eye(30)), np.zeros((9, 9))),
        *(None, "None", ("a", 1), [0] * 100),
    ]
    points = draft_of(lambda x: 0, sweep={"x": values}).points
    assert [point.values["x"] for point in points] == [
        *("greedy", "lambda #1", "lambda #2", "greedy(x=1)", "FAST", "Box", "norm(0, scale=2)"),
        *("Graph of 3", "DataFrame 30x30", "array 9x9", "None #1", "None #2", "('a', 1)"),
        "list of 100",
    ]


def test_a_further_value_changes_no_other_point():
    def keys(*values):
        draft = draft_of(lambda x, y=2: 0, sweep={"x": values})
        return [draft.model.identity, *(point.key for point in draft.points)]

    every = keys(1, 2.5, None, "1", {"a": 1}, Box(1), {"a": 2}, Box(2), greedy)
    assert len(set(every)) == 10
    assert keys(1) == every[:2]
    assert keys(1, 2.5) == every[:3]
    assert keys(Box(2), {"a": 1}) == [every[0], every[8], every[5]]


def test_no_sample_sees_what_another_did_to_an_argument():
    def model(rng, deck, twin, nested, large, box, rarely, mode):
        given = [deck, twin, nested["a"], large, box.items[-1], rarely.items[-1]]
        before = sum(each[0] for each in given)
        random.shuffle(deck)
        nested["a"][0] = rng.integers(2)  # which may put it back
        large[0] = box.items[-1][0] = 1
        rarely.items[-1][0] += rng.index == 40
        knows = isinstance(box, Box) and mode is Mode.FAST and nested is not twin
        return {"before": before, "knows": knows, "u": box.rng.random()}

    params = {"deck": [0, 1, 2], "twin": [0, 1, 2], "nested": {"a": [0]}, "mode": Mode.FAST}
    params |= {"large": np.zeros(5000), "box": Box(1), "rarely": Box(500)}
    (answer,) = drawn_from(draft_of(model, params=params), 60)
    columns = answer.runs[0].columns
    assert (columns["before"].tolist(), columns["knows"].tolist()) == ([0] * 60, [1] * 60)
    assert len(set(columns["u"])) == 60


def bounded(n: int, kind: Literal["a", "b"] = "a", rate=1.0):
    return rate


@pytest.mark.parametrize(
    ("function", "written", "message"),
    [
        (bounded, "params: {n: 1, rat: 2}", "no parameter `rat`. Did you mean `rate`"),
        (bounded, "params: {rate: 2}", "`n` has no default"),
        (bounded, "params: {n: many}", "`many` is not a number"),
        (bounded, "params: {n: 1, kind: c}", "`c` is not a choice"),
        (bounded, "sweep: {n: {start: 1, stop: 2, num: 3}}", "is not a whole number"),
        (bounded, "sweep: {n: [1, 1]}", "listed twice"),
        (bounded, "{params: {n: 1}, variants: {v: {m: 2}}}", "no parameter `m`"),
        (settled.model(params={"x": {"min": 0}})(lambda x: x), "params: {x: -1}", "minimum"),
        (settled.model(params={"x": {"max": 0}})(lambda x: x), "params: {x: [1]}", "maximum"),
        (settled.model(prepare=lambda: {"y": 1})(lambda x=1: x), "{}", "gave `y`"),
        (settled.model(prepare=lambda: 1)(lambda x=1: x), "{}", "must return a dict"),
    ],
)
def test_a_mistake_is_named_before_any_process_starts(function, written, message, monkeypatch):
    monkeypatch.setattr(caller.subprocess, "Popen", None)
    with pytest.raises(settled.SettledError, match=message):
        draft_of(function, written)


def test_prepare_may_not_change_a_constant():
    state = {}

    @settled.model(prepare=lambda n: state.update(n=n) or {"x": 1})
    def model(x):
        return state["n"]

    with pytest.raises(settled.SettledError, match="reads as a constant"):
        draft_of(model, sweep={"n": [1, 2]})


@pytest.mark.slow
def test_values_are_read_as_for_a_compiled_model_if_only_that_works():
    def model(weights, file, n=10):
        return sum(weights.mean() * file.sum() for _ in range(n))

    np.save("w.npy", [1, 2])
    sweep = resolved(model, params={"weights": [1, 3], "file": "w.npy", "n": 1e2})
    assert repr(sweep.points[0].values["n"]) == "100"
    # Otherwise np.full(3, start) would hold integers.
    assert repr(resolved(lambda start=0: start, params={"start": 1.0}).points[0].values) == repr(
        {"start": 1.0}
    )


@pytest.mark.slow
def test_objects_in_a_whole_sweep():
    box = Box(0)

    def set_up(size: int):
        box.items = [0] * size
        return {"graph": nx.path_graph(size), "held": box}

    @settled.model(prepare=set_up, derived={"ratio": "edges / size"})
    def model(policy, graph, held, shift=None, scale=1.0):
        edges = graph.number_of_edges() + len(held.items) * 100
        return {"edges": edges, "y": policy(2) * scale + (shift or 0)}

    Path("points.csv").write_text("size,scale\n3,1\n4,2\n")
    variants = {"up": {"scale": "scale * 1.5"}, "moved": {"shift": 10}}
    config = {"points": "points.csv", "variants": variants, **FEW}
    results = run_function(model, sweep={"policy": [greedy]}, **config)
    means = {n: row(results, n, size=4)["mean"] for n in ("edges", "ratio", "y", "up.y", "moved.y")}
    assert means == {"edges": 403, "ratio": 403 / 4, "y": 6, "up.y": 9, "moved.y": 16}
    assert row(results, "edges", size=3)["mean"] == 302

    results = run_function(model, sweep={"policy": [abs, greedy]}, **config)
    assert row(results, "y", size=4, policy="abs")["mean"] == 4
    assert drawn(results) == 4 * 20  # those of the first run among them
    assert settled.replay(results, sample=3, point={"policy": abs, "size": 3})["y"] == 2


@pytest.mark.slow
def test_solving_and_searching():
    def reaches(n: int, law):
        return n * law["rate"] + np.random.normal(0, 0.01)

    solve = {"for": "n", "between": [1, 20], "output": "value", "equals": 3.2}
    results = run_function(reaches, params={"law": {"rate": 0.5}}, solve=solve)
    assert results.solutions["value"].tolist() == [7]

    def search(rng):
        if rng.index % 1500 == 0:
            rng.emit(square=rng.index**2, odd=rng.index % 3000 > 0)

    start = 3 * 10**9 + 1
    events = run_function(search, range={"start": start, "stop": start + 3000}, outdir="b").events()
    assert events["square"].tolist() == [(start + 1499) ** 2, (start + 2999) ** 2]
    assert events["odd"].dtype == bool


@pytest.mark.slow
def test_objects_are_told_apart_in_plots_and_merges():
    def model(x):
        return random.random()

    results = run_function(model, sweep={"x": [None, (1, 2), Box(1)]}, outdir="a", **FEW)
    for wanted, names in [(None, ["None"]), ((1, 2), ["(1, 2)"]), ([None, "Box"], ["None", "Box"])]:
        scene = Scene(results, Plots(), wishes_from({"params": {"x": wanted}})["params"])
        assert scene.summary["x"].tolist() == names
    for other, message in [(Box(2), "was another object"), (1, "`x` has another type there")]:
        with pytest.raises(settled.SettledError, match=message):
            contributors_of(resolved(model, params={"x": other}, merge="a", **FEW))


@pytest.mark.slow
def test_objects_reach_the_jobs_under_snakemake():
    write_python("def model(pair, table):\n    return (type(pair) is tuple) * table.x.sum()")
    params = {"pair": (1, 2), "table": pd.DataFrame({"x": [1, 2]})}
    results = settled.run("model.py", params=params, engine="auto", snakemake_args=["-q"], **QUIET)
    assert row(results, "value", pair="(1, 2)", table="DataFrame 2x1")["mean"] == 3


SCRIPT = """
    import functools
    class Walker:
        def step(self): return 1
    walker = Walker()
    def _helper(): return 2
    @functools.cache
    def trial(): return 3
    def main(): return 4
"""


def test_the_function_of_an_ordinary_script():
    write_python(SCRIPT, "script.py")
    for name, value in [("script.py", 3), ("script.py:walker.step", 1)]:
        with original_of(name) as original:
            assert original.given() == value
    write_python(SCRIPT + "    def plot(): pass", "script.py")
    for name, message in [
        ("script.py", "as in script.py:plot. It has trial, plot."),
        ("script.py:walker.stop", "Did you mean `step`"),
        ("script.py:walker", "is not a function"),
    ]:
        with pytest.raises(settled.SettledError, match=message), original_of(name):
            pass


def test_a_class_of_a_file_that_is_read_again_is_refused(monkeypatch):
    code = "import enum\nSide = enum.Enum('Side', 'A B')\ndef f(side): return side is Side.A"
    write_python(code, "sided.py")
    monkeypatch.syspath_prepend(".")
    module = importlib.import_module("sided")
    with pytest.raises(settled.SettledError, match="Pass the function itself"):
        resolved("sided.py", params={"side": module.Side.A})
    (answer,) = drawn_from(draft_of(module.f, params={"side": module.Side.A}))
    assert answer.runs[0].columns["value"].tolist() == [1]


@pytest.mark.parametrize("cells", ["1\xa0000,20", "1 000,2 000", "5%,1", "#DIV/0!,1", "n/a,1"])
def test_a_spoilt_number_in_a_table_is_not_taken_for_text(cells):
    def table(cells):
        rows = "".join(f"{cell},2\n" for cell in cells.split(","))
        Path("points.csv").write_text(f"n,k\n{rows}", encoding="utf-8")
        return draft_of(lambda n, k: 0, points="points.csv").points

    with pytest.raises(settled.SettledError, match=r"points\.csv, line 2: n: `.*` is not a number"):
        table(cells)
    assert len(table("auto,1")) == len(table("2020-01-01,2021-01-01")) == 2
