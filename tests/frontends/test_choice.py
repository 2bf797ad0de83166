"""Which engine a function gets, and what the user is told."""

import json
import linecache
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import settled
from settled import SettledError
from settled.frontends.python import model as translated
from settled.notes import listening
from settled.studies.resolved import resolve
from support.commands import cli
from support.files import write_config
from support.plugins import install_plugins
from support.python_models import sweep_of, write_python
from support.sweeps import row, run

pytestmark = pytest.mark.usefixtures("automatic")

QUICK = {"stop": {"max_samples": 1024}, "plots": {"enabled": False}}
PLAIN = "def model(rng, x: float = 1.0):\n    return x * rng.random()\n"
MAPPING = "from numpy import vectorize\n"
MAPPING += "def model(rng, x: float = 1.0):\n    return sum(vectorize(abs)([x, -rng.random()]))\n"
NOTE = """\
`model` runs in CPython, because it does not compile: model.py:3: \
`numpy.vectorize` is not supported.
    return sum(vectorize(abs)([x, -rng.random()]))
  To compile it: Use a comprehension."""


@pytest.fixture
def notes():
    heard = []
    with listening(lambda kind, text: heard.append(text)):
        yield heard


@pytest.fixture
def no_compiler(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


def plain(rng, x=1.0):
    return x * rng.random()


def engine_in(results):
    return json.loads((results.folder / "manifest.json").read_text())["engine"]


def test_what_compiles_is_the_same_model_as_under_compiled(notes):
    chosen, forced = (sweep_of(plain, engine=each).model for each in ("auto", "compiled"))
    assert (chosen.engine, chosen.identity) == ("compiled", forced.identity)
    assert (chosen.falls_back, forced.falls_back) == (True, False)
    assert not notes


def test_what_does_not_compile_gets_one_note_and_an_answer(notes):
    results = run({"model": write_python(MAPPING), "sweep": {"x": [1, 2]}} | QUICK)
    assert notes == [NOTE]
    assert engine_in(results) == "python"
    assert list(results.summary["mean"]) == pytest.approx([1.5, 2.5], abs=0.04)


def test_compiled_refuses_with_the_parts_of_the_note():
    with pytest.raises(SettledError) as caught:
        sweep_of(write_python(MAPPING), engine="compiled")
    refusal = caught.value.refusal
    assert caught.value.place.line == 3
    assert refusal.reason == "`numpy.vectorize` is not supported."
    assert refusal.change == "Use a comprehension."


def test_the_config_wins_over_the_decorator(notes):
    @settled.model(engine="python", on_error="skip")
    def model(rng):
        return rng.random()

    own = sweep_of(model).model
    assert (own.engine, own.declaration.on_error) == ("python", "skip")
    assert sweep_of(model, engine="auto", on_error="fail").model.engine == "compiled"
    assert not notes


@pytest.mark.slow
def test_a_nan_in_a_kernel_is_told_of_skipping():
    def model(rng):
        return np.nan if rng.index % 4 == 0 else 1.0

    with pytest.raises(SettledError, match="Or set `on_error: skip`"):
        settled.run(model, **QUICK)
    summary = settled.run(model, on_error="skip", **QUICK).summary
    assert (summary["mean"][0], summary["missing"][0]) == (1, 256)


@pytest.mark.slow
def test_skipping_takes_cpython(notes):
    assert sweep_of(plain, on_error="skip").model.engine == "python"
    assert notes == ["`plain` runs in CPython, because `on_error` is `skip`."]


OBSTACLES = {
    "not kept the source": (eval("lambda rng: rng.random()"), {}),
    "it is a partial": (partial(plain, x=2.0), {}),
    "DataFrame": (lambda rng, x: x.a.sum(), {"params": {"x": pd.DataFrame({"a": [1.0]})}}),
    "33 kernels": (lambda rng, x: x[0]["a"], {"sweep": {"x": [[{"a": n}] for n in range(33)]}}),
    "cannot be None": (lambda rng: {"a": 1.0, "b": None}, {}),
    "over 1,024 numbers": (
        lambda: (1.0, np.random.rand(40, 40)),
        {"returns": {"value_1": "ignore"}},
    ),
    "for a list's summary": (lambda: np.random.rand(9), {"returns": {"value": "summary"}}),
    "2,001 kernels": (lambda rng, n: np.ones(n).sum(), {"sweep": {"n": range(1, 2002)}}),
}


@pytest.mark.slow
@pytest.mark.parametrize("words", OBSTACLES)
def test_any_other_obstacle_leads_to_cpython(words, notes):
    function, config = OBSTACLES[words]
    assert sweep_of(function, **config).model.engine == "python"
    assert len(notes) == 1
    assert words in notes[0]


@pytest.mark.slow
def test_a_call_of_networkx_is_the_obstacle_before_and_after_its_first_use(notes):
    def edges():
        return nx.gnm_random_graph(5, 3).size()

    for _ in range(2):
        sweep_of(edges)
        assert "of an installed package" in notes[-1]
        assert "nx.gnm_random_graph(5, 3)" in notes.pop()
        edges()


CELL = """\
import functools
import numpy as np

def bounds_first(function):
    @functools.wraps(function)
    def wrapper(low, high, x):
        return function(x, low, high)
    return wrapper

clip = bounds_first(np.clip)

def model(rng):
    return clip(0.25, 0.5, rng.random())
"""


def test_a_decorator_typed_into_ipython_compiles_around_an_installed_function(monkeypatch):
    file, typed = "<ipython-input-1-0a1b2c>", {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, file, (len(CELL), None, CELL.splitlines(True), file))
    exec(compile(CELL, file, "exec"), typed)
    assert sweep_of(typed["model"]).model.engine == "compiled"


def test_the_stop_rule_may_name_the_summary_of_a_function_that_would_compile():
    sweep = sweep_of(lambda: np.random.rand(2000), stop={"atol": 1, "outputs": ["mean(value)"]})
    assert (sweep.model.engine, list(sweep.stop.targets)) == ("python", ["mean(value)"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "name", "truth"),
    [
        ({"derived": {"d": "len(value) * mean(value) + last(value)"}}, "d", 1000.5),
        ({"controls": {"mean(value)": {"last(value)": 0.5}}}, "mean(value).controlled", 0.5),
    ],
    ids=["derived", "controls"],
)
def test_so_may_a_derived_quantity_or_a_control(config, name, truth):
    results = settled.run(lambda: np.random.rand(2000), **config, **QUICK)
    assert row(results, name)["mean"] == pytest.approx(truth, rel=2e-3)


def test_what_only_looks_like_a_summary_stays_compiled(notes):
    with pytest.raises(SettledError, match="an output's name alone stands for its mean"):
        sweep_of(plain, derived={"twice": "2 * mean(value)"})
    stop = {"atol": 1, "outputs": ["mean(x)"]}
    assert sweep_of(lambda rng: {"mean(x)": rng.random()}, stop=stop).model.engine == "compiled"
    assert not notes


WORDS = [("even" if number % 2 == 0 else str(number), number) for number in range(5000)]


@pytest.mark.slow
def test_a_long_table_with_strings_compiles():
    def model(rng):
        word, number = WORDS[rng.integers(5000)]
        return {"right": (word == "even") == (number % 2 == 0), "even": word == "even"}

    means = list(settled.run(model, engine="compiled", **QUICK).summary["mean"])
    assert means == [1, pytest.approx(0.5, abs=0.06)]


def test_a_failure_of_the_translator_leads_to_cpython(notes, monkeypatch):
    def translate(*_, **__):
        raise RecursionError

    monkeypatch.setattr(translated, "translate", translate)
    assert sweep_of(lambda rng: 1 + rng.random()).model.engine == "python"
    assert notes[0].endswith("the translator failed on it with RecursionError.")


@pytest.mark.parametrize("code", [PLAIN, MAPPING], ids=["compiles", "does not"])
@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"params": {"y": 1}}, "no parameter `y`"),
        ({"params": {"x": "one"}}, "`one` is not a number"),
    ],
)
def test_a_plain_mistake_gets_only_its_own_error(code, config, message, notes):
    with pytest.raises(SettledError, match=message) as caught:
        resolve({"model": write_python(code)} | config)
    assert "compile" not in str(caught.value)
    assert not notes


@pytest.mark.slow
def test_a_failed_attempt_prepares_one_point_and_keeps_nothing():
    def prepare(n):
        Path(f"prepared_{n}").touch()
        return {"table": np.arange(100.0 + n)}

    @settled.model(prepare=prepare)
    def model(rng, table):
        return sum(np.vectorize(abs)(table))

    with pytest.raises(SettledError, match="vectorize"):
        sweep_of(model, sweep={"n": [1, 2, 3]}, engine="compiled")
    assert [path.name for path in Path().glob("prepared_*")] == ["prepared_1"]
    chosen, forced = (sweep_of(model, params={"n": 1}, engine=each) for each in ("auto", "python"))
    assert chosen.experiment.arrays.contents == forced.experiment.arrays.contents
    assert chosen.experiment.key == forced.experiment.key


NEEDS = {
    "`sampler: sobol`": {"sampler": "sobol"},
    "`numerics: 1`": {"numerics": 1},
    "`execution.backend: gpu`": {"execution": {"backend": "gpu"}},
}


@pytest.mark.parametrize("name", NEEDS)
def test_what_needs_a_kernel_is_refused_by_name(name, notes):
    assert not sweep_of(plain, **NEEDS[name]).model.falls_back
    with pytest.raises(SettledError, match=f"{name} needs a compiled model, and `engine` is"):
        sweep_of(plain, engine="python", **NEEDS[name])
    with pytest.raises(SettledError, match=f"needs CPython, which {name} rules out"):
        sweep_of(plain, on_error="skip", **NEEDS[name])
    assert not notes


def test_only_a_plugins_statistic_needs_a_kernel(monkeypatch):
    install_plugins(monkeypatch, signs="signs:Signs", halving="halving:Halving")
    with pytest.raises(SettledError, match=r"the statistic `plugins\.signs` needs a compiled"):
        sweep_of(plain, engine="python", plugins={"signs": {"of": ["value", "value"]}})
    study = {"halving": {"minimize": "value", "over": ["x"]}}
    assert sweep_of(plain, sweep={"x": [1, 2]}, plugins=study).model.falls_back


def test_a_need_for_a_kernel_comes_with_what_stands_in_the_way(notes):
    with pytest.raises(SettledError, match=r"sobol` needs a compiled .* model.py:3: `numpy.vec"):
        sweep_of(write_python(MAPPING), sampler="sobol")
    assert not notes


@pytest.mark.parametrize(
    ("model", "config", "message"),
    [
        (plain, {"engine": "compiled", "on_error": "skip"}, "which `engine: compiled` rules out"),
        ("pi", {"on_error": "skip"}, "`on_error: skip` is for Python functions"),
        ("pi", {"engine": "python"}, "`engine: python` is for Python functions"),
        (settled.model(engine="fast")(lambda rng: 1), {}, "@settled.model: engine: must be"),
    ],
)
def test_wishes_that_cannot_be_met_are_refused(model, config, message):
    with pytest.raises(SettledError, match=message):
        sweep_of(model, **config)


def test_without_a_compiler_only_a_run_on_this_machine_takes_cpython(no_compiler, notes):
    config = {"model": write_python(PLAIN)}
    assert resolve(config, locally=False).model.engine == "compiled"
    assert resolve(config | {"engine": "compiled"}).model.engine == "compiled"
    assert not notes
    assert resolve(config).model.engine == "python"
    assert notes == [
        "`model` runs in CPython, because this machine has no C++ compiler, and no GPU to use."
    ]


@pytest.mark.slow
def test_compiled_work_is_not_passed_over_for_want_of_a_compiler(request):
    first = settled.run(path := write_config({"model": write_python(PLAIN)} | QUICK))
    assert engine_in(first) == "compiled"
    digest = first.digest
    request.getfixturevalue("no_compiler")
    assert digest in cli("run", path).stdout
    refused = cli("run", path, "--config", "seeds=2", ok=False)
    assert "needs none with `engine: python`" in refused.stderr
    assert engine_in(settled.run(path, seeds=2, engine="python")) == "python"


@pytest.mark.slow
@pytest.mark.parametrize("code", [MAPPING, PLAIN], ids=["does not compile", "would compile"])
def test_a_run_of_several_jobs_says_it_once_and_needs_no_compiler(
    code, no_compiler, crosschecked, capfd
):
    config = {"model": write_python(code), "seeds": 3, "execution": {"chunks_per_job": 1}} | QUICK
    said = cli("run", write_config(config)).stderr
    results = settled.run(config, outdir="direct")
    for text in (said, capfd.readouterr().err):
        assert text.count("runs in CPython") == 1
        assert "WARNING" not in text
    assert results.digest == settled.load().digest
