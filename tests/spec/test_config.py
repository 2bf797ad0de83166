import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
import yaml

from settled import SettledError
from settled.cli.schema import schema_text
from settled.frontends.cpp.front_end import load_model
from settled.running.resolving import sweep_from_config
from settled.studies.resolved import Sweep, resolve
from support import ROOT
from support.files import model, write_model


def parse(text, *overrides):
    Path("config.yaml").write_text(text)
    return sweep_from_config(Path("config.yaml"), list(overrides))


def test_numbers_mean_what_they_look_like():
    sweep = parse(
        "model: asian_option\nparams: {steps: 010, rate: 1e-3}\nstop: {rtol: 1e-3, "
        "max_samples: 1e9, min_samples: 1_000_000}"
    )
    assert (sweep.points[0].values["steps"], sweep.points[0].values["rate"]) == (10, 0.001)
    rule = sweep.stop
    assert (rule.targets, rule.end, rule.min_samples) == ({"price": (0.001, 0)}, 10**9, 10**6)


def test_nested_overrides_merge():
    sweep = parse(
        "model: pi\nstop: {rtol: 0.1, atol: 5}",
        "stop={rtol: 1e-3}",
        "common_random_numbers=false",
        "seeds=[4, 2]",
    )
    assert (sweep.stop.targets, sweep.seeds, sweep.config.common_random_numbers) == (
        {"hit": (0.001, 5)},
        [4, 2],
        False,
    )


def test_one_and_one_point_zero_are_one_point():
    assert (
        len(
            {
                resolve({"model": "pi", "params": {"radius": r}}).chunks[0].key
                for r in (1, 1.0, "1e0", "1.00")
            }
        )
        == 1
    )


def test_repeated_rows_are_all_kept_and_computed_once():
    start = "model: asian_option\nseeds: 2\nsweep: {spot: [5, 6]}\n"
    rows = "points: [{label: a, strike: 1}, {label: b, strike: 2}"
    once, twice = parse(start + rows + "]"), parse(start + rows + ", {label: c, strike: 1.0}]")
    assert once.rows is once.points
    assert (twice.points, twice.chunks) == (once.points, once.chunks)
    assert [row.label for row in twice.rows] == list("aabbcc")
    assert [row.key for row in twice.rows[4:]] == [point.key for point in once.points[:2]]
    stored = Sweep.from_json(json.loads(json.dumps(twice.to_json())))
    assert (stored.rows, stored.points) == (twice.rows, twice.points)


def test_large_integers_stay_exact():
    sweep = parse(
        f"model: {model('laws')}\nparams: {{law: normal}}\nsweep: "
        f"{{keep: [9007199254740992, 9007199254740993, 1.8446744073709551615e19]}}"
    )
    assert [point.values["keep"] for point in sweep.points] == [2**53, 2**53 + 1, 2**64 - 1]


@pytest.mark.parametrize(
    ("grid", "typed"),
    [
        ({"start": 0.1, "stop": 0.4, "num": 4}, [0.1, 0.2, 0.3, 0.4]),
        ({"start": -0.3, "stop": 0.1, "num": 5}, [-0.3, -0.2, -0.1, 0, 0.1]),
        ({"start": 1e-3, "stop": 10, "num": 5, "spacing": "log"}, [0.001, 0.01, 0.1, 1, 10]),
        ({"start": 0, "stop": 1, "num": 4}, [0, 0.333333333333, 0.666666666667, 1]),
    ],
)
def test_a_generated_value_is_the_typed_one(grid, typed):
    generated, listed = (
        resolve({"model": model("ledger"), "sweep": {"lambda": axis}}).points
        for axis in (grid, typed)
    )
    assert generated == listed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sweeep: {}", "`sweeep` is not a known key. Did you mean `sweep`?"),
        ("stop: {rtoll: 1}", "stop: `rtoll` is not a known key. Did you mean `rtol`?"),
        ("params: {strik: 1}", "no parameter `strik`. Did you mean `strike`?"),
        ("params: {kind: cal}", "Did you mean `call`?"),
        ("stop: {outputs: [prize], rtol: 1}", "Did you mean `price`?"),
        ("plots: {x: volatilty}", "Did you mean `volatility`?"),
        ("seeds: 1\nseeds: 2", "line 3: `seeds` is given twice (first on line 2)"),
        ("seeds: [1, 2, 1]", "seed 1 is listed twice"),
        ("stop: {outputs: [], rtol: 0.1}", "the list is empty"),
        ("sweep: {strike: {start: 1, stop: 2, step: 1}}", "give `num`"),
        ("outdir: ''", "outdir: is empty"),
        ("seeds: 0", "at least 1"),
        ("sweep: {strike: [1, 1.0]}", "sweep.strike: 1.0 is listed twice"),
        ("sweep: {strike: [1, 1.00000001]}", "is the same float32 as 1.0"),
        ("sweep: {strike: []}", "sweep.strike has no values"),
        ("points: [{strike: 1, spot: 2}, {strike: 2}]", "row 2: `spot` has no value"),
        (
            "params: {strike: 1}\nsweep: {strike: [2]}",
            "`strike` is given under both `params` and `sweep`",
        ),
        ("params: {strike: [1, 2]}", "put it under `sweep`"),
        ("params: {strike: -1}", "params.strike: -1 is below the model's minimum, 0"),
        ("params: {strike: 1e39}", "does not fit in float32"),
        ("params: {steps: 2.5}", "`2.5` is not a whole number"),
        ("params: {steps: 3e9}", "does not fit in int32"),
        ("params: {rate: .nan}", "`.nan` is not a number"),
        ("params: {rate: '0,05'}", "decimal point"),
        ("stop: {confidence: 95}", "stop.confidence: must be less than 1"),
        ("stop: {max_samples: unlimited}", "would never end"),
        ("stop: {events: 5}", "declares no `event`"),
        ("range: {stop: 9}\nseeds: 2", "`range` takes the place of `seeds`"),
        ("range: {stop: 9}\nstop: {rtol: 1}", "a search has no tolerance"),
        ("execution: {backend: cuda}", "not `cuda`"),
        ("outdir: 'a{b}'", "without braces"),
        ("stop:\n\trtol: 1", "line 3"),
        ("sweep: {strike: {start: 1, stop: 2, num: 1e15}}", "the limit is 2,000,000"),
        ("seeds: 1e18", "the limit is 2,000,000"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_cause(text, message):
    with pytest.raises(SettledError) as refusal:
        parse("model: asian_option\n" + text)
    assert str(refusal.value).startswith("config.yaml")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        ({"outputs": {"y": "float"}}, "outputs.y.type: must be"),
        ({"outputs": {"class": "bool"}}, "C++ keyword"),
        ({"outputs": {"y; int z": "bool"}}, "is not a name"),
        (
            {"outputs": {"y": "bool"}, "derived": {"d": "__import__('os').system('true')"}},
            "may use only",
        ),
        ({"outputs": {"yield_": "bool"}, "derived": {"d": "2 * yeild_"}}, "Did you mean `yield_`?"),
        (
            {"params": {"n": "int32"}, "outputs": {"y": {"type": "bool", "shape": ["n"]}}},
            "not a static integer parameter",
        ),
        ({"event": {"seed": "int32"}}, "rename the field"),
        ({"outputs": {"y": "bool"}, "strand": 3}, "power of two"),
        ({"params": {"team": {"choices": ["a"]}}, "outputs": {"y": "bool"}}, "Team, is taken"),
        ({"description": "nothing"}, "declare at least one"),
    ],
)
def test_a_mistake_in_a_declaration_is_refused(declaration, message):
    with pytest.raises(SettledError) as refusal:
        load_model(write_model(declaration, ""))
    assert str(refusal.value).startswith("model/model.yaml")
    assert message in str(refusal.value)


def test_an_array_is_known_by_its_content():
    np.save("a.npy", np.array([[3, 4]], np.uint8))
    np.save("bad.npy", np.array([0.5, 1, 2]))
    from_file, from_list = (
        resolve({"model": model("ledger"), "params": {"table": table}})
        for table in ("a.npy", [3, 4])
    )
    assert from_file.points[0].key == from_list.points[0].key
    with pytest.raises(SettledError, match=r"bad\.npy: `0\.5` is not a whole number"):
        resolve({"model": model("ledger"), "params": {"table": "bad.npy"}})


@pytest.mark.parametrize(
    ("seeds", "packing", "jobs"), [(200, "auto", 200), (10_000, "auto", 100), (10, 4, 3)]
)
def test_chunks_are_packed_into_jobs(seeds, packing, jobs):
    planned = resolve(
        {"model": "pi", "seeds": seeds, "execution": {"chunks_per_job": packing}}
    ).jobs()
    assert len(planned) == jobs
    assert sorted(chunk.seed for job in planned for chunk in job.chunks) == list(range(seeds))


@pytest.mark.parametrize(
    ("which", "pattern", "wrong"),
    [
        ("config", "config/**/*.yaml", {"model": "pi", "sweeep": {}}),
        ("model", "[kt]*/models/*/model.yaml", {"outputs": {"y": "float"}}),
    ],
)
def test_the_schemas_accept_the_shipped_files_and_are_current(which, pattern, wrong):
    validator = jsonschema.Draft202012Validator(json.loads(schema_text(which)))
    files = list(ROOT.glob(pattern))
    assert len(files) > 8
    for path in files:
        validator.validate(yaml.safe_load(path.read_text()))
    assert not validator.is_valid(wrong)
    assert json.loads((ROOT / f"workflow/schemas/{which}.json").read_text()) == validator.schema
