"""Whatever a function returns becomes named numbers, or is left out."""

import dataclasses
import enum
import math
from collections import Counter, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

from settled.calls.messages import NO_MEAN
from settled.calls.outputs.returned import Returns

NAN = math.nan
Pair = namedtuple("Pair", "low high")
Side = enum.Enum("Side", "LEFT RIGHT")
Level = enum.IntEnum("Level", "LOW HIGH")


@dataclasses.dataclass
class Fit:
    slope: float
    ends: Pair


class Plain:
    def __init__(self, **attributes):
        vars(self).update(attributes)


def outputs_of(*samples, summarised=()):
    returns = Returns(0, (), summarised)
    for returned in samples:
        returns.add(returned)
    return returns.outputs(len(samples))


def assert_columns(outputs, expected):
    assert outputs.columns.keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_array_equal(outputs.columns[name], values, name)


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        (2, {"value": 2}),
        (np.uint8(7), {"value": 7}),
        (np.array(1.5), {"value": 1.5}),
        (Decimal("0.25"), {"value": 0.25}),
        (Fraction(1, 4), {"value": 0.25}),
        (Level.HIGH, {"value": 2}),
        (1 + 2j, {"value_real": 1, "value_imag": 2}),
        ("go", {"value=": 0, "value=go": 1}),
        (Side.RIGHT, {"value=": 0, "value=LEFT": 0, "value=RIGHT": 1}),
        ((1, True), {"value_0": 1, "value_1": 1}),
        (Pair(1, 2), {"low": 1, "high": 2}),
        (Fit(3, Pair(1, 2)), {"slope": 3, "ends_low": 1, "ends_high": 2}),
        (SimpleNamespace(a=1), {"a": 1}),
        (Plain(a=1, _b=2, c=Plain(d=3)), {"a": 1, "c_d": 3}),
        ([1, 2.5], {"value[]": [1, 2.5]}),
        (deque([1, None]), {"value[]": [1, NAN]}),
        (np.ma.array([1, 2], mask=[1, 0]), {"value[]": [NAN, 2]}),
        (np.eye(2)[::-1].T, {"value[]": [0, 1, 1, 0]}),
        ([1, [2, 3]], {"value_0": 1, "value_1[]": [2, 3]}),
        ({"e": (1, 2), "z": np.array([1j])}, {"e[]": [1, 2], "z_real[]": [0], "z_imag[]": [1]}),
        ({"a": {"b": (1, "x")}}, {"a_b_0": 1, "a_b_1=": 0, "a_b_1=x": 1}),
        ({1: 2, (3, "x"): 4, Side.LEFT: 5, "km/h": 6}, {"1": 2, "3_x": 4, "LEFT": 5, "km_h": 6}),
        ({"a": None, "b": pd.NA, "c": 1}, {"c": 1}),
        (pd.Series({"a": 1, "b": 2}), {"a": 1, "b": 2}),
        (pd.Series([1, 2]), {"value[]": [1, 2]}),
        (pd.DataFrame({"a": [1], "b": ["x"]}), {"a": 1, "b=": 0, "b=x": 1}),
        (pd.Series({2: 1, 1: 5}), {"2": 1, "1": 5}),
        (pd.DataFrame({"a": [1, None]}), {"a[]": [1, NAN]}),
        (pd.DataFrame({"a": [1, 2]}, ["x", "y"]), {"a_x": 1, "a_y": 2}),
        (pd.DataFrame({"a": [1, 2]}, ["x", "x"]), {"a[]": [1, 2]}),
        ("It is a draw.", {"value=": 0, "value=It is a draw.": 1}),
        (defaultdict(int, a=2), {"": 0, "a": 2}),
        ({"n": Counter("aab")}, {"n=": 0, "n=a": 2, "n=b": 1}),
        (pd.Series(list("aab")).value_counts(), {"": 0, "a": 2, "b": 1}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_names_and_values(returned, expected):
    # The second sample takes the quick way, if there is one.
    outputs = outputs_of(returned, returned)
    assert_columns(outputs, {name: [value] * 2 for name, value in expected.items()})


def test_results_of_scipy():
    test = stats.ttest_1samp([1, 2, 4], 0)
    expected = {"statistic": test.statistic, "pvalue": test.pvalue, "df": 2}
    assert_columns(outputs_of(test, test), {name: [x, x] for name, x in expected.items()})
    found = outputs_of(optimize.minimize(lambda x: (x[0] - 3) ** 2, [0.0]))
    assert found.columns["x[]"][0, 0] == pytest.approx(3)
    assert {cell.name: cell.kind for cell in found.cells}["success"] == "bool"


@pytest.mark.parametrize(
    "part",
    [
        np.zeros((40, 40)),
        [],
        [[1], [2, 3]],
        [{"t": 1}],
        {1, 2},
        pd.Timedelta(1),
        np.timedelta64(1, "D"),
        Plain(coefficients=[1, 2]),
        "The solution converged.",
        print,
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_part_with_no_mean_leaves_the_rest(part):
    outputs = outputs_of({"x": 1, "other": part})
    assert_columns(outputs, {"x": [1]})
    assert [cell.kind in NO_MEAN for cell in outputs.cells] == [False, True]


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([1, 2, 6], {"len(value)": 3, "mean(value)": 3, "last(value)": 6}),
        ([], {"len(value)": 0}),
        ({4, 5}, {"len(value)": 2}),
        (
            np.array(list("abaa")),
            {"len(value)": 4, "last(value)=": 0, "last(value)=a": 1}
            | {"mean(value)=": 0, "mean(value)=a": 0.75, "mean(value)=b": 0.25},
        ),
        ([(0, 1), (2, 5)], {"len(value)": 2, "mean(value)[]": [1, 3], "last(value)[]": [2, 5]}),
        (np.ones((30, 40)), {"len(value)": 30, "mean(value)": 1}),
        ([{"t": 1}, {"t": 2}], {"len(value)": 2, "mean(value)_t": 1.5, "last(value)_t": 2}),
    ],
    ids=lambda each: str(each)[:12],
)
def test_summaries(history, expected):
    outputs = outputs_of(history, history, summarised={"value"})
    assert_columns(outputs, {name: [value] * 2 for name, value in expected.items()})


def test_samples_that_differ():
    buffer = np.zeros(2)

    def samples():
        for number, more in enumerate([{"a": True}, {"a": 0}, {"a": None}, {"b": 1.5}]):
            buffer[:] = number
            yield {"h": buffer, "gone": [NAN], **more}

    returns = Returns(10, {"gone"})
    for returned in samples():
        returns.add(returned)
    returns.skip()
    outputs = returns.outputs(5)
    expected = {"a": [1, 0, NAN, NAN, NAN], "b": [NAN, NAN, NAN, 1.5, NAN]}
    assert_columns(outputs, expected | {"h[]": [[x, x] for x in (0, 1, 2, 3, NAN)]})
    firsts = {(cell.name, cell.kind): sample for cell, sample in outputs.cells.items()}
    assert (firsts["a", "bool"], firsts["a", "float64"], firsts["b", "float64"]) == (10, 11, 13)


@pytest.mark.parametrize(
    ("good", "bad", "message"),
    [
        (1.0, NAN, "`x` is NaN"),
        (1.0, -math.inf, "`x` is infinite"),
        (1e70, 1.1e70, "`x` is beyond 1e70"),
        (1, 10**400, "`x` is beyond 1e70"),
        ([1.0, None], [NAN, None], "`x` is NaN"),
        (np.ones(2, np.float32), np.array([1, np.inf], np.float32), "`x` is infinite"),
        (1j, {"real": 1, "y": 2, "": 0, "_": 1}, "two outputs are called `x__`"),
    ],
    ids=lambda each: str(each)[:12] if type(each) is not int else "int",
)
def test_a_value_that_fails_the_sample(good, bad, message):
    returns = Returns(0)
    returns.add({"y": 1, "x": good})
    with pytest.raises(ValueError, match=message):
        returns.add({"y": 1, "x": bad})
    returns.skip()
    np.testing.assert_array_equal(returns.outputs(2).columns["y"], [1, NAN])
