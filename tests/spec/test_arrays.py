"""Array parameters: their shapes, their sources, and arrays held by content."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from settled import SettledError
from settled.engines.native.compiling.nvrtc import build_cubin
from settled.engines.native.compiling.program import Program
from settled.running.inputs import input_stages
from settled.spec.config.schema import Config
from settled.spec.declaration.parts import Parameter
from settled.spec.points.array_names import names_an_array
from settled.spec.points.arrays import Arrays
from settled.studies.resolved import resolve
from support.commands import cli
from support.files import write_config, write_model
from support.sweeps import run

SHAPED = {
    "params": {
        "small": {"type": "int8", "default": -128},
        "H": "int16[][]",
        "cube": {"type": "uint8[][][]", "default": [[[1, 2], [3, 4]], [[5, 6], [7, 255]]]},
        "wide": {"type": "uint16", "default": 65535, "static": True},
        "column": {"type": "int32", "default": 1},
    },
    "outputs": {"seen": {"type": "float64", "shape": [8]}},
}
CODE = """void sample(const Params& p, Sample& s) {
    const Array<int16_t>& flat = p.H;
    double seen[] = {double(p.H(1, p.column)), double(p.H.shape(0)), double(p.H.shape(1)),
                     double(flat[2] + p.H.items[0]), double(p.H.size()),
                     double(p.cube(1, 0, 1) + p.cube(1, 1, 1)), double(p.small), double(p.wide)};
    for (int i = 0; i < 8; ++i) s.out.seen[i] = seen[i];
}"""


def point(kind, value):
    folder = write_model({"params": {"a": kind}, "outputs": {"y": "bool"}}, "")
    return resolve({"model": folder, "params": {"a": value}}).points[0]


def test_a_kernel_reads_shaped_arrays_and_small_integers(backend):
    np.save("tall.npy", np.asfortranarray(np.arange(6).reshape(3, 2)))
    np.savez("both.npz", large=np.arange(6000).reshape(2, 3000))
    values = [[[0, 1, 2], [3, 4, 5]], "tall.npy", "both.npz:large"]
    config = {"model": write_model(SHAPED, CODE), "sweep": {"H": values}}
    summary = run(config, backend, stop={"max_samples": 10}).summary
    assert summary["mean"].to_numpy().reshape(3, 8).tolist() == [
        [*own, 261, -128, 65535]
        for own in ([4, 2, 3, 2, 6], [3, 3, 2, 2, 6], [3001, 2, 3000, 2, 6000])
    ]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="NVRTC is for Linux")
def test_shaped_arrays_compile_for_a_gpu():
    sweep = resolve({"model": write_model(SHAPED, CODE), "params": {"H": [[1]]}})
    assert build_cubin(Program.at(sweep.experiment, sweep.points[0]), 90, 227 << 10)


def test_a_debug_build_checks_each_index():
    params = {"H": [[1, 2], [3, 4], [5, 6]], "column": 2}
    config = write_config({"model": write_model(SHAPED, CODE), "params": params})
    assert "index 2 is outside axis 1" in cli("replay", config, "--sample", 0, ok=False).stdout


def test_the_shape_tells_points_apart_from_rank_two_on():
    np.save("wide.npy", [[1, 2, 3], [4, 5, 6]])
    np.save("tall.npy", [[1, 2], [3, 4], [5, 6]])
    assert point("int32[]", "wide.npy").key == point("int32[]", "tall.npy").key
    assert point("int32[][]", "wide.npy").key != point("int32[][]", "tall.npy").key
    assert point("int32[][]", "wide.npy").key == point("int32[][]", [[1, 2, 3], [4, 5, 6]]).key


def test_a_large_file_that_changes_only_its_shape_has_changed():
    arrays, parameter = Arrays(), Parameter(type="float32[][]")
    np.save("a.npy", np.ones((50, 100)))
    assert arrays.shape("a", parameter, "a.npy") == (50, 100)
    np.save("a.npy", np.ones((100, 50)))
    with pytest.raises(SettledError, match="has changed"):
        arrays.load("a", parameter, "a.npy")


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_column_is_read_exactly(separator):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "x y": random.normal(size=500) * 10.0 ** random.integers(-300, 300, 500),
            "n": random.integers(2**63, 2**64, 500, np.uint64),
            "on": random.random(500) < 0.5,
        }
    )
    table.assign(note="text").to_csv("t.csv", sep=separator, encoding="utf-8-sig")
    for name, column in table.items():
        assert Arrays().peek(f"t.csv:{name}").tolist() == column.tolist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.CSV", "day,close\n1,1.5\n2,3\n"),
        ("t.csv", "day,close\n1,1.5\n,\n  \n\n2,3\n"),
        ("t.csv", "Day,Close\n1,1.5\n2,3\n"),
        ("t.csv", "Close,close\n0,1.5\n0,3\n"),
        ("t.csv", "close;note\r\n1.5;\r\n3;\r\n;\r\n  \r\n;\r\n"),
    ],
)
def test_a_column_is_read_as_a_spreadsheet_saves_it(name, text):
    Path(name).write_text(text)
    assert Arrays().peek(f"{name}:close").tolist() == [1.5, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("day,close\n1,1.5\n2,3\nTotal,4.5\n", "total"),
        ('day;close\r\n1;1.5\r\n"Grand total";1.5\r\n;\r\n', "total"),
        ("day,close\n", "no rows"),
        ("day,close\n1,1.5\n,\n2,\n3,1\n", "line 4: close: the cell is empty"),
    ],
)
def test_a_column_with_a_total_or_without_rows_is_refused(text, message):
    Path("t.csv").write_text(text)
    with pytest.raises(SettledError, match=message):
        Arrays().peek("t.csv:close")


@pytest.mark.parametrize(
    ("kind", "value", "message"),
    [
        ("float32[][]", [1, 2], "params.a: a float32[][] has rank 2, and this array has the shape"),
        ("float32[]", [[1, 2]], "has rank 1, and this array has the shape [1, 2]"),
        ("float32[][]", [[1, 2], [3]], "ragged: one row has shape [2], and another has shape [1]"),
        ("float32[][]", "z.npz:flat", "z.npz:flat: a float32[][] has rank 2"),
        ("float32[]", "z.npz:flot", "z.npz has no array `flot`. Did you mean `flat`?"),
        ("float32[]", "z.npz", "FILE.npz:name"),
        ("float32[]", "none.csv:x", "cannot read the array none.csv"),
        ("float32[]", "t.csv:gaps", "t.csv has no column `gaps`. Did you mean `gap`?"),
        ("float32[]", "t.csv:gap", "t.csv, line 3: gap: the cell is empty."),
        ("float32[]", "t.csv:word", "t.csv, line 2: word: `nan` is not a number."),
        ("float32[]", "one.csv:x", "one.csv, line 3: x: the cell is empty."),
        ("int8[]", "t.csv:n", "128 does not fit in int8"),
        ("uint16", -1, "-1 does not fit in uint16"),
        ("int8[]", "array 3 #0123456789ab", "nor an array that this run was given"),
        ("text[]", [], "params.a.type: must be"),
    ],
)
def test_a_wrong_array_is_refused(kind, value, message):
    np.savez("z.npz", flat=[1, 2])
    Path("t.csv").write_text("n, gap, word\n1, 2, nan\n128, , 4\n")
    Path("one.csv").write_text("x\n1\n\n2\n")
    with pytest.raises(SettledError) as refusal:
        point(kind, value)
    assert message in str(refusal.value)


def test_values_too_small_for_float32_round_to_zero():
    values = [1e-87, 1.0, -1e-60, 1e-45, float(np.finfo(np.float32).max)]
    np.save("beam.npy", values)
    loaded = Arrays().load("a", Parameter(type="float32[]"), "beam.npy")
    assert loaded.tolist() == [0, 1, 0, 2**-149, values[-1]]
    assert point("float32[]", values).key == point("float32[]", "beam.npy").key


def test_an_array_is_compared_with_its_limits_in_its_own_type():
    np.save("a.npy", np.float32([0.1, 0.7]))  # a little above 0.1, and a little below 0.7
    assert point({"type": "float32[]", "min": 0.1, "max": 0.7}, "a.npy")
    np.save("a.npy", np.float32([0.7, 1.1]))
    assert point({"type": "float32[]", "min": 0.7, "max": 1.1}, "a.npy")


@pytest.mark.parametrize("as_list", [False, True])
@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        ("float32[]", [0, 1e39, 1e40], "1e+39 does not fit in float32, at index [1]"),
        ("float64[][]", [[0, 1], [np.nan, 2]], "`nan` is not a number, at index [1, 0]"),
        ("int32[]", [0, 0.5, 1], "`0.5` is not a whole number, at index [1]"),
        ("int64[]", [0, 2.0**63], "does not fit in int64, at index [1]"),
        ("int64[]", np.uint64([1, 2**63]), f"{2**63} does not fit in int64, at index [1]"),
        ("uint64[]", [1, -1], "-1 does not fit in uint64, at index [1]"),
        ("int32[]", np.float16([1, np.inf]), "`inf` is not a number, at index [1]"),
        ("bool[]", [0, 2, 1], "`2` is neither true nor false, at index [1]"),
        ({"type": "int8[]", "min": -0.5, "max": 300}, [0, -1], "minimum, -0.5, at index [1]"),
        ({"type": "float32[]", "max": 1}, [2, 1], "above the model's maximum, 1, at index [0]"),
    ],
)
def test_an_item_that_the_cast_would_spoil_is_named(kind, values, message, as_list):
    np.save("a.npy", values)
    with pytest.raises(SettledError) as refusal:
        point(kind, np.array(values).tolist() if as_list else "a.npy")
    assert message in str(refusal.value)


def test_archives_and_tables_are_inputs_of_the_workflow():
    config = {"model": "pi", "params": {"a": "z.npz:a"}, "sweep": {"b": ["t.csv:b"]}}
    assert {Path("z.npz"), Path("t.csv")} <= set(next(input_stages(Config.parse(config, ""))))


def test_a_held_array_travels_once_as_json():
    arrays, array = Arrays(), np.arange(12.0).reshape(3, 4)
    name = arrays.hold(array)
    assert name.startswith("array 3x4 #")
    assert names_an_array(name)
    assert not names_an_array("table.csv")
    assert arrays.hold(np.asfortranarray(array, ">f8")) == name != arrays.hold(array + 1)
    matrix, flat = Parameter(type="int32[][]"), Parameter(type="float32[]")
    assert (arrays.shape("a", matrix, name), arrays.shape("b", flat, name)) == ((3, 4), (12,))
    text = json.dumps(arrays.known)
    assert (text.count("base64"), text.count("items")) == (2, 0)
    assert np.array_equal(Arrays(json.loads(text)).load("a", matrix, name), array)


@pytest.mark.parametrize(
    ("value", "expected"),
    [([["1", "2"]], [[1, 2]]), (["1", "1e3"], [1.0, 1e3]), (["true", False], [True, False])],
)
def test_a_list_of_text_is_seen_as_it_is_spelt(value, expected):
    found, expected = Arrays().peek(value), np.array(expected)
    assert (found.dtype, found.tolist()) == (expected.dtype, expected.tolist())
