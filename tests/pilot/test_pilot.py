"""What the pilot finds reaches the terminal and the tables."""

import pytest

import settled
from python_support import write_python
from settled.pilot import once
from settled.pilot.copied_state import copied_states
from settled.plan.sweep import resolve
from support import (
    SETTLED,
    cli,
    descendants,
    is_alive,
    model,
    started,
    wait_until,
    write_config,
    write_model,
)


@pytest.fixture(autouse=True)
def with_pilot_that_remembers_nothing(monkeypatch, tmp_path):
    monkeypatch.delenv("SETTLED_PILOT")
    monkeypatch.setenv("SETTLED_CACHE_DIR", str(tmp_path / "cache"))


def config_of(statements, output="float64", **keys):
    declaration = {"params": {"mean": {"type": "float64", "default": 1}}, "outputs": {"y": output}}
    code = f"void sample(const Params& p, Sample& s) {{\n{statements}\n}}"
    return {"model": write_model(declaration, code), "stop": {"max_samples": 1000}, **keys}


def found(statements, output="float64", **keys):
    return dict(once.pilot_warnings(resolve(config_of(statements, output, **keys))))


@pytest.mark.slow
def test_a_finding_is_said_once_and_goes_on_every_row():
    statements = "float t; if (s.uniform() > 0.5f) { t = s.normal(); } s.out.y = t;"
    config = write_config(config_of(statements, sweep={"mean": [1, 2]}))
    assert cli("run", config).stderr.count("WARNING: uninitialised: model/model.hpp:2:") == 1
    for table in (settled.load().summary, settled.load().chunks):
        assert table["warnings"].str.contains("uninitialised: model/model.hpp:2:").all()
    assert "model/model.hpp:2" in cli("check", config, ok=False).stderr
    assert cli("status").stdout.count("uninitialised") == 2


@pytest.mark.slow
def test_a_python_model_has_no_pilot_and_no_check_of_its_code(tmp_path):
    coin = write_python("def coin(rng):\n    return rng.uniform() < 0.5\n")
    cli("run", write_config({"model": coin, "stop": {"max_samples": 1000}}))
    kept = [path.name for path in (tmp_path / "cache").iterdir()]
    assert any(name.endswith(".so") for name in kept)
    assert not [name for name in kept if name.startswith("pilot-") or name.endswith(".checked")]


def test_what_the_compiler_cannot_see_shows_between_two_builds():
    statements = (
        "float a[9]; for (int i = 0; i < 8 * p.mean; ++i) a[i] = i; s.out.y = a[s.below(9)];"
    )
    assert "irreproducible" in found(statements)


def test_a_sanitizers_finding_names_the_line_and_goes_with_the_parameters():
    statements = "float a[4] = {}; s.out.y = a[s.below(int(p.mean))];"
    sweep = {"mean": [1, 5, 2, 3, 4]}
    assert "model/model.hpp:2" in found(statements, sweep=sweep)["undefined behaviour"]
    assert not found(statements)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("statements", "output", "text"),
    [
        ("s.out.y = s.poisson(p.mean);", "int32", "the output `y` is given 2,999,"),
        ("int n = s.poisson(p.mean); s.out.y = n;", "float64", "narrowed at model/model.hpp:2"),
    ],
)
def test_narrowing_is_named_only_at_points_where_it_happens(statements, output, text):
    assert not found(statements, output, params={"mean": 1e9})
    assert text in found(statements, output, params={"mean": 3e9})["narrowing"]


@pytest.mark.slow
def test_a_sound_model_is_piloted_once_for_each_content(monkeypatch):
    piloted, compare = [], once.compare_runs
    monkeypatch.setattr(once, "compare_runs", lambda *given: piloted.append(1) or compare(*given))
    statements = "if (s.uniform() > 0.5f) s.out.y = s.normal();"
    assert not found(statements)
    assert not found(statements, sweep={"mean": [2, 3]})
    assert not once.pilot_warnings(resolve({"model": "pi"}))
    assert len(piloted) == 1
    assert list(found("s.out.y = s.uniform() - s.normal();")) == ["draw order"]
    assert len(piloted) == 2


def test_a_chain_that_changes_a_copy_of_its_state_is_named():
    code = """struct State { float x; };
    State start(const Params&, Sample&) { return {0}; }
    void advance(const Params&, State state, Sample& s) { s.out.x = state.x += s.normal(); }"""
    folder = write_model({"form": "chain", "outputs": {"x": "float32"}}, code)
    warnings = dict(once.pilot_warnings(resolve({"model": folder, "stop": {"atol": 1}})))
    assert warnings["copied state"].startswith("model/model.hpp:3: `advance` gets a copy")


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
        (trial,) = wait_until(lambda: descendants(process, "settled.pilot.trial"))
        wait_until(lambda: "/cache/" in "".join(each.path for each in trial.memory_maps()))
        process.kill()
        wait_until(lambda: not is_alive(trial), 15)  # its own alarm comes after 30
