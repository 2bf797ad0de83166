"""Names that C++ forbids, which a model that is not written in C++ may have."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from settled import SettledError
from settled.frontends.cpp.cxx_names import cxx_name
from settled.frontends.cpp.front_end import load_model
from settled.frontends.cpp.model import CppModel
from settled.spec.declaration.declaration import Declaration
from support.files import write_model
from support.sweeps import row, run

DECLARATION = {
    "params": {
        "new": {"type": "float64", "default": 2},
        "_n": {"type": "int32", "default": 9, "static": True},
        "θ": {"type": "float64[][]", "default": [[1, 5]]},
        "team": {"choices": ["1 m/s", "int"], "default": "int"},
        "Kind": {"choices": ["a"], "default": "a", "static": True},
        "kind": {"choices": ["a"], "default": "a"},
        "_row": "text",
    },
    "outputs": {
        "final size": {
            "type": "float64",
            "histogram": {"min": 0, "max": 9, "bins": 3, "weight": "double"},
        },
        "double": "float64",
        "_wide": {"type": "float32", "shape": ["_n"]},
        "λ": "bool",
    },
    "event": {"_x": "int32"},
    "tallies": {"a.b": {"shape": [2]}},
    "derived": {"the ratio": "λ / double"},
}
CODE = """void sample(const Params& p, Sample& s) {{
    s.out.{} = p.{} + p.{}(0, 1);
    s.out.{} = int(p.team);
    s.emit({{p.{}}});
    s.tally.{}.add(1, 1.0);
}}""".format(*map(cxx_name, ["final size", "new", "θ", "double", "_n", "a.b"]))


@pytest.mark.slow
def test_any_names_and_text_reach_the_tables(backend, monkeypatch):
    model = CppModel("odd", "odd", Declaration.parse(DECLARATION, ""), {"model.hpp": CODE})
    monkeypatch.setattr("settled.frontends.cpp.front_end.load_model", lambda _: model)
    Path("points.csv").write_text('_row,new\n"1,5",2\ndata/b.txt,2\n')
    config = {"model": "odd", "points": "points.csv", "stop": {"max_samples": 10}}
    results = run(config, backend)
    assert row(results, "final size", _row="1,5")["mean"] == 7
    assert row(results, "double", _row="data/b.txt")["mean"] == 1
    assert set(results.events(_row="1,5")["_x"]) == {9}
    assert results.tally("a.b", _row="1,5").tolist() == [0, 1]
    assert len(results.manifest["chunks"]) == 2


@given(st.sets(st.text("_0nθ 25f", min_size=1) | st.sampled_from(["new", "_0new"]), min_size=2))
def test_no_two_names_are_one_in_cxx(names):
    mangled = set(map(cxx_name, names))
    assert len(mangled) == len(names)
    assert all(name.isascii() and name.isidentifier() for name in mangled)


@pytest.mark.parametrize("name", ["", "a/b", "a\\b", "a\n"])
def test_no_model_may_have_a_name_that_a_file_cannot(name):
    with pytest.raises(SettledError, match="a name cannot be empty, or have a slash"):
        Declaration.parse({"outputs": {name: "bool"}}, "")


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("text", "params.a: a C++ model cannot take `text`; list its `choices`."),
        ({"choices": ["b", "new"]}, "params.a.choices.1: `new` is a C++ keyword; choose another"),
    ],
)
def test_a_cxx_model_is_held_to_what_cxx_can_name(parameter, message):
    with pytest.raises(SettledError) as refusal:
        load_model(write_model({"params": {"a": parameter}, "outputs": {"y": "bool"}}, ""))
    assert str(refusal.value).startswith(f"model/model.yaml: {message}")
