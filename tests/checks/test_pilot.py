"""What the pilot proves fails the run, and what it only suspects goes on every row."""

import json
from pathlib import Path

import pytest

import settled
from settled.checks.pilot import once
from settled.checks.pilot.copied_state import copied_states
from settled.checks.pilot.trials import pilot_chunks
from settled.studies.resolved import resolve
from support.commands import SETTLED, cli, descendants, is_alive, started, wait_until
from support.files import edit, model, write_config, write_model
from support.python_models import write_python
from support.sweeps import row


@pytest.fixture(scope="module")
def own_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("pilot") / "cache"


@pytest.fixture(autouse=True)
def with_pilot_that_remembers_no_earlier_tests(monkeypatch, own_cache):
    monkeypatch.delenv("SETTLED_PILOT")
    monkeypatch.setenv("SETTLED_CACHE_DIR", str(own_cache))


def config_of(statements, output="float64", **keys):
    declaration = {"params": {"mean": {"type": "float64", "default": 1}}, "outputs": {"y": output}}
    code = f"void sample(const Params& p, Sample& s) {{\n{statements}\n}}"
    return {"model": write_model(declaration, code), "stop": {"max_samples": 1000}, **keys}


def faults(config):
    with pytest.raises(settled.SettledError) as raised:
        once.pilot_warnings(resolve(config))
    return dict(line.split(": ", 1) for line in str(raised.value).splitlines())


def run(config):
    return settled.run(write_config(config))


@pytest.mark.slow
def test_a_wrong_model_fails_every_way_of_running_until_the_remedies_are_followed(monkeypatch):
    code = """void sample(const Params& p, Sample& s) {
        float t; if (s.uniform() > 0.5f) t = s.exponential(); s.out.part = t;
        s.out.gap = s.uniform() - 2 * s.uniform();
        s.out.count = s.poisson(p.rate);
    }"""
    outputs = {"part": "float64", "gap": "float64", "count": "int32"}
    folder = write_model({"params": {"rate": "float64"}, "outputs": outputs}, code)
    config = {"model": folder, "sweep": {"rate": [1e9, 3e9]}, "stop": {"max_samples": 70_000}}
    with monkeypatch.context() as unchecked:
        unchecked.setenv("SETTLED_PILOT", "0")
        assert row(run(config), "count", rate=3e9)["mean"] < 0

    for use in (
        lambda: run(config),
        lambda: run(config | {"outdir": "merging", "merge": ["results"]}),
        settled.load,
    ):
        with pytest.raises(settled.SettledError, match=r"narrowing: model/model\.hpp:4"):
            use()
    endless = write_config(config, "endless.yaml", outdir="endless", stop={"max_samples": 1e15})
    for command in (("run", write_config(config)), ("run", endless), ("check", endless)):
        said = cli(*command, ok=False).stderr
        assert "uninitialised: model/model.hpp:2" in said
        assert "draw order: model/model.hpp:3" in said
        assert "the output `count` is given 3,000," in said
    assert len(json.loads(cli("status", "--json").stdout)["faults"]) == 3

    edit("model/model.hpp", "float t;", "float t = 0;")
    edit("model/model.hpp", "s.out.gap = s.uniform()", "float u = s.uniform(); s.out.gap = u")
    edit("model/model.yaml", "int32", "int64")
    results = run(config)
    for output, truth in {"part": 0.5, "gap": -0.5, "count": 3e9}.items():
        found = row(results, output, rate=3e9)
        assert abs(found["mean"] - truth) < 4 * found["stderr"]
        assert not found["warnings"]


@pytest.mark.slow
def test_a_suspicion_is_said_once_and_goes_on_every_row():
    statements = (
        "float t; bool set = s.uniform() > 0.5f; if (set) t = s.normal();\n"
        "s.out.y = s.uniform() * s.uniform(); if (set) s.out.y += (-int(s.below(3)) << 1) * t;"
    )
    config = write_config(config_of(statements, sweep={"mean": [1, 2]}))
    assert cli("run", config).stderr.count("WARNING: draw order: model/model.hpp:3:") == 1
    for table in (settled.load().summary, settled.load().chunks):
        assert table["warnings"].str.contains("draw order: model/model.hpp:3:").all()
    assert cli("status").stdout.count("draw order") == 2
    next(Path("results/store/models").glob("*/pilot.json")).unlink()  # an older store has none
    assert cli("status").stdout.count("draw order") == 2


@pytest.mark.slow
def test_a_python_model_has_no_pilot_and_no_check_of_its_code(tmp_path, monkeypatch):
    monkeypatch.setenv("SETTLED_CACHE_DIR", str(tmp_path / "cache"))
    coin = write_python("def coin(rng):\n    return rng.uniform() < 0.5\n")
    cli("run", write_config({"model": coin, "stop": {"max_samples": 1000}}))
    kept = [path.name for path in (tmp_path / "cache").iterdir()]
    assert any(name.endswith(".so") for name in kept)
    assert not [name for name in kept if name.startswith("pilot-") or name.endswith(".checked")]


ARRAY = "float a[9]; for (int i = 0; i < p.mean; ++i) a[i] = i; s.out.y = a[s.below(9)];"


@pytest.mark.parametrize("math", ["exact", pytest.param("fast", marks=pytest.mark.slow)])
def test_what_the_compiler_cannot_see_shows_between_two_builds(math):
    found = faults(config_of(ARRAY, params={"mean": 8}, math=math))
    assert "as in `float a[9] = {};`" in found["irreproducible"]


@pytest.mark.slow
def test_an_array_that_is_given_values_passes():
    results = run(config_of(ARRAY.replace("a[9];", "a[9] = {};"), params={"mean": 8}))
    assert abs(row(results, "y")["mean"] - 28 / 9) < 4 * row(results, "y")["stderr"]


@pytest.mark.slow
def test_a_sanitizers_finding_names_the_line_and_goes_with_the_parameters():
    assert (
        "model/model.hpp:2" in faults(config_of(ARRAY, params={"mean": 10}))["undefined behaviour"]
    )
    assert not once.pilot_warnings(resolve(config_of(ARRAY, params={"mean": 9})))


def test_a_faulty_point_is_tried_again_when_it_has_become_one_of_many():
    sweep = resolve(config_of("", sweep={"mean": list(range(20))}))
    assert sweep.chunks[3] not in pilot_chunks(sweep)
    assert sweep.chunks[3] in pilot_chunks(sweep, {sweep.points[3].key})


@pytest.mark.slow
def test_a_rare_narrowing_between_the_pilots_points_is_found_among_the_extremes():
    statements = "s.out.y = s.poisson(p.mean == 2 && s.index == 200000 ? 3e9 : 1);"
    config = config_of(statements, "int32", sweep={"mean": [1, 2, 3, 4, 5]})
    with pytest.raises(settled.SettledError, match=r"narrowing: .* at mean=2"):
        run(config | {"stop": {"max_samples": 250_000}})


def test_built_in_models_need_no_pilot():
    assert not once.is_piloted(resolve({"model": "pi"}))


@pytest.mark.slow
def test_a_chain_that_changes_a_copy_of_its_state_fails_until_it_takes_a_reference():
    code = """struct State { float x; };
    State start(const Params&, Sample&) { return {0}; }
    void advance(const Params&, State state, Sample& s) {
        s.out.x = state.x = state.x / 2 + s.uniform();
    }"""
    folder = write_model({"form": "chain", "outputs": {"x": "float32"}}, code)
    config = {"model": folder, "stop": {"atol": 0.01}}
    assert faults(config)["copied state"].startswith("model/model.hpp:3: `advance` gets a copy")
    edit("model/model.hpp", "State state", "State& state")
    assert row(run(config), "x")["mean"] == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    ("form", "code", "count"),
    [
        ("step", "bool step(const Params& p,\n State st, Sample& s);", 1),
        ("team", "void sample(Params const&, Workspace w, Team& team);", 1),
        ("queue", "void update(const Params& p, Workspace w, Task& task);", 1),
        ("step", "bool step(const Params&, State& st, Sample& s);", 0),
        ("step", "bool step(const Params&, const State st, Sample& s);", 0),
        ("step", "bool step(const Params&, State, Sample& s);", 0),
        ("step", "State moved(const Params&, State st, Sample& s);", 0),
        ("step", "// bool step(const Params&, State st, Sample& s);", 0),
    ],
)
def test_only_a_forms_own_function_that_could_change_a_copy_is_named(form, code, count):
    folder = write_model({"form": form, "outputs": {"x": "float32"}}, code)
    sweep = resolve({"model": folder, "stop": {"atol": 1}})
    assert len(list(copied_states(sweep.model))) == count


@pytest.mark.slow
def test_a_trial_does_not_outlive_the_process_that_asked_for_it():
    config = {"model": model("faults"), "params": {"fault": "endless", "first": 3}}
    with started(*SETTLED, "check", write_config(config, stop={"max_samples": 100})) as process:
        (trial,) = wait_until(lambda: descendants(process, "settled.checks.pilot.trial"))
        wait_until(lambda: "/cache/" in "".join(each.path for each in trial.memory_maps()))
        process.kill()
        wait_until(lambda: not is_alive(trial), 15)  # its own alarm comes after 30
