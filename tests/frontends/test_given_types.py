"""A value means what it does in the type that it was given in, whatever the other points are."""

from functools import wraps
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

import settled
from settled.studies.resolved import Sweep
from support.python_models import sweep_of

QUICK = {"stop": {"max_samples": 64}, "plots": {"enabled": False}}


def balance(rng, start):
    a = np.full(3, start)
    a[0] += 0.5
    return a[0]


def grid(start, stop, num):
    return {"start": start, "stop": stop, "num": num}


def values_of(function, **config):
    """With their types, and after the journey through a plan."""
    sweep = Sweep.from_json(sweep_of(function, **config).to_json())
    return [repr(next(iter(point.values.values()))) for point in sweep.points]


@pytest.mark.slow
def test_each_point_gives_what_cpython_does_with_its_value(backend):
    axis = [1, 1.5, 2.0, 2**53 + 1]

    def model(rng, start):
        return {"kept": balance(rng, start) - start, "odd": start % 2}

    results = settled.run(model, sweep={"start": axis[:3]}, execution={"backend": backend}, **QUICK)
    expected = [value for start in axis[:3] for value in model(None, start).values()]
    assert list(results.summary["mean"]) == expected == [0, 1, 0.5, 1.5, 0.5, 0]
    assert values_of(model, sweep={"start": axis})[-1] == str(2**53 + 1)


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (grid(1.0, 2.0, 2), ["1.0", "2.0"]),
        (grid(1.0, 2.0, 3), ["1.0", "1.5", "2.0"]),
        (grid(1, 2, 2), ["1", "2"]),
        (grid(1, 2, 3), ["1", "1.5", "2"]),
        (grid(1, 2.0, 2), ["1", "2.0"]),
        (np.linspace(1, 2, 2), ["1.0", "2.0"]),
    ],
)
def test_a_grid_has_the_type_of_its_ends(axis, expected):
    assert values_of(balance, sweep={"start": axis}) == expected


def test_a_table_and_an_integer_default_keep_each_type():
    def model(rng, start=1):
        return balance(rng, start)

    Path("points.csv").write_text("start\n1\n2.0\n2.5\n")
    assert values_of(model, points="points.csv") == ["1", "2.0", "2.5"]
    assert values_of(model, sweep={"start": [1.0, 2.0]}) == ["1.0", "2.0"]


def through_a_helper(rng, start):
    return balance(rng, 1) + balance(rng, start)


def asks(rng, start):
    return isinstance(start, int)


def inverse(rng, start):
    return 2 ** (1 - start)


def cube(rng, start):
    return (1_000_000 * start) ** 3


@settled.model(prepare=lambda start: {"table": np.full(2, start) // 2 + np.array(start).dtype.num})
def prepared(rng, table):
    return table[0]


@pytest.mark.parametrize("model", [through_a_helper, asks, inverse, cube, prepared])
def test_floats_stay_floats_where_integers_would_differ(model):
    assert values_of(model, sweep={"start": grid(1.0, 3.0, 2)}) == ["1.0", "3.0"]


def test_points_share_a_type_where_that_changes_nothing():
    def model(rng, scale, steps):
        return sum(int(scale * rng.normal()) for _ in range(steps))

    def keys(scale, steps):
        sweep = sweep_of(model, sweep={"scale": scale, "steps": steps})
        return sweep.model.identity, [point.key for point in sweep.points]

    assert keys([1, 1.5], grid(1e3, 2e3, 2)) == keys([1.0, 1.5], [1000, 2000])


def test_a_count_may_be_written_as_floats_beside_a_value_that_must_stay_one():
    def model(rng, start, steps):
        return sum(balance(rng, start) for _ in range(steps))

    axes = {"start": grid(1.0, 2.0, 2), "steps": grid(1e1, 1e2, 2)}
    assert repr(sweep_of(model, sweep=axes).points[0].values) == "{'start': 1.0, 'steps': 10}"


@pytest.mark.parametrize("axis", [["auto", 1], [1, "auto"]])
def test_a_text_does_not_make_text_of_the_numbers_beside_it(axis):
    def bare(rng, mode):
        return mode == 1

    def named(rng, mode: str):
        return mode == "1"

    with pytest.raises(settled.SettledError, match=r"`auto` is not a number.*`mode: str`"):
        sweep_of(bare, sweep={"mode": axis})
    assert values_of(named, sweep={"mode": axis}) == [repr(str(each)) for each in axis]


def test_one_number_in_two_types_is_listed_twice():
    with pytest.raises(settled.SettledError, match="is listed twice"):
        sweep_of(balance, sweep={"start": [1, 1.0]})


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:overflow")
def test_narrow_integers_wrap_as_they_do_in_numpy():
    def model(rng, row, one):
        return (row + row)[0], one + one

    given = {"row": np.array([200, 1], np.uint8), "one": np.int8(100)}
    found = settled.run(model, params=given, **QUICK).summary["mean"]
    assert tuple(found) == model(None, **given) == (144, -56)


@pytest.mark.slow
def test_arrays_of_two_types_are_refused_where_it_matters_until_one_is_named():
    def halved(row):
        own = row.copy()
        own[0] = own[0] / 2
        return own[0]

    def named(rng, row: NDArray[np.float64]):
        return halved(row)

    def bare(rng, row):
        return halved(row)

    axis = {"row": [np.array([1, 2]), np.array([1.5, 2])]}
    with pytest.raises(settled.SettledError, match=r"row: NDArray\[np.float64\]"):
        sweep_of(bare, sweep=axis)
    assert list(settled.run(named, sweep=axis, **QUICK).summary["mean"]) == [0.5, 0.75]


def test_a_fine_grid_far_from_zero_keeps_its_steps():
    def shift(rng, x: float):
        return x + rng.random()

    found = values_of(shift, sweep={"x": grid(1e9, 1e9 + 0.004, 5)})
    assert found == ["1000000000.0", *(f"1000000000.00{step}" for step in (1, 2, 3, 4))]
    with pytest.raises(settled.SettledError, match="finer than a float64 can hold"):
        sweep_of(shift, sweep={"x": grid(1e9, 1e9 + 2e-7, 5)})
    assert len(values_of(shift, sweep={"x": grid(1e9, 1e9 + 2e-7, 2)})) == 2


def test_a_decorator_passes_parameters_on_by_keyword():
    @wraps(balance)
    def by_place(*args):
        return balance(*args)

    @wraps(balance)
    def by_name(*args, **kwargs):
        return balance(*args, **kwargs)

    with pytest.raises(settled.SettledError, match=r"Give the wrapper `\*\*kwargs`"):
        sweep_of(by_place, params={"start": 1.5})
    assert values_of(by_name, sweep={"start": [1, 1.5]}) == ["1", "1.5"]
