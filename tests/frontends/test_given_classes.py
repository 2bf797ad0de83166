"""Series, masked arrays and other classes: the function's own value, or a remedy that gives it."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import settled
from settled import SettledError
from support.files import write_config
from support.python_models import replayer_of, sweep_of, write_python

QUICK = {"stop": {"max_samples": 64}, "plots": {"enabled": False}}
IN_ORDER = pd.Series([30.0, 20.0, 10.0])
SORTED = IN_ORDER.sort_values()
MASKED = np.ma.masked_equal([2.0, 4, -999, 6], -999)
SQUARE = np.array([[1.0, 2], [3, 4]])


def model_of(expression):
    return write_python(f"import numpy as np\ndef model(rng, x):\n    return {expression}\n")


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        ("x[0]", SORTED),
        ("(2 * x)[0]", SORTED),
        ("x.std()", IN_ORDER),
        ("(x - 1).var()", IN_ORDER),
        ("30 in x", IN_ORDER),
        ("(x[1:] - x[:-1]).sum()", IN_ORDER),
        ("x[x < 25][1]", IN_ORDER),
        ("(lambda y: y.std())(x)", IN_ORDER),
    ],
)
def test_a_series_is_refused_where_its_array_would_differ(expression, given):
    with pytest.raises(SettledError, match=r"model.py:3: .* came as a Series"):
        sweep_of(model_of(expression), params={"x": given})


@pytest.mark.parametrize(
    ("expression", "given"),
    [
        ("x[rng.integers(len(x))] + np.std(x)", IN_ORDER),
        ("sum(x[i] for i in range(3)) + np.exp(x / 30).sum()", IN_ORDER),
        ("rng.choice(x) - x.mean() + x.max()", SORTED),
    ],
)
def test_a_series_is_its_array_where_the_two_agree(expression, given):
    def keys(x):
        sweep = sweep_of(model_of(expression), params={"x": x})
        return sweep.model.identity, sweep.points[0].key

    assert keys(given) == keys(given.to_numpy())


@pytest.mark.parametrize(
    ("given", "remedy"),
    [
        (MASKED, ".compressed()"),
        ([MASKED, MASKED], ".compressed()"),
        (pd.DataFrame(SQUARE), "is a DataFrame"),
        ([SORTED, SORTED], "a row is a Series"),
        (SQUARE.view(np.matrix), "is a matrix"),
        (sparse.csr_matrix(SQUARE), ".toarray()"),
        (SQUARE.view(type("Metres", (np.ndarray,), {})), "is a Metres"),
        (np.array([1, 2], "timedelta64[ns]"), "np.timedelta64"),
        (pd.Series(pd.to_timedelta([1, 2], "ns")), "np.timedelta64"),
    ],
)
@pytest.mark.parametrize("way", ["params", "sweep", "points", "variants", "prepare"])
def test_other_classes_are_refused_wherever_they_enter(given, remedy, way):
    @settled.model(prepare=(lambda: {"x": given}) if way == "prepare" else None)
    def model(rng, x):
        return x.mean()

    config = {
        "params": {"params": {"x": given}},
        "sweep": {"sweep": {"x": [given]}},
        "points": {"points": [{"x": given}]},
        "variants": {"params": {"x": SQUARE}, "variants": {"other": {"x": given}}},
        "prepare": {},
    }[way]
    with pytest.raises(SettledError) as caught:
        settled.run(model, **config)
    assert remedy in str(caught.value)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_the_remedies_give_the_values_of_the_objects_themselves():
    def model(rng, costs, data, frame, matrix, dense, metres, days, items, row: np.ndarray):
        lengths = len(list(items) + list(items)), len(np.array(items) * 2), len(row + row)
        squares = (matrix @ matrix)[0, 1], (dense @ dense)[1, 0]
        plain = frame[0, 1], *squares, metres[1, 1], days[0]
        return costs[0], costs.std(ddof=1), data.mean(), *plain, *lengths

    matrix, thin = SQUARE.view(np.matrix), sparse.csr_matrix(SQUARE)
    given = {
        "costs": SORTED.sort_index().to_numpy(),
        "data": MASKED.compressed(),
        "frame": pd.DataFrame(SQUARE).to_numpy(),
        "matrix": np.asarray(matrix),
        "dense": thin.toarray(),
        "metres": np.asarray(SQUARE.view(type("Metres", (np.ndarray,), {}))),
        "items": [1, 2],
        "row": [1, 2],
        "days": np.array([36], "timedelta64[h]") / np.timedelta64(1, "D"),
    }
    squares = (matrix * matrix)[0, 1], (thin * thin)[1, 0]
    expected = [SORTED[0], SORTED.std(), MASKED.mean(), 2, *squares, 4, 1.5, 4, 2, 2]
    assert list(settled.run(model, params=given, **QUICK).summary["mean"]) == expected


def test_a_masked_axis_is_refused():
    with pytest.raises(SettledError, match=r"sweep\.x has masked items"):
        sweep_of(model_of("x"), sweep={"x": MASKED})


def test_a_series_from_prepare_is_refused_and_its_array_is_not():
    def model_with(convert):
        @settled.model(prepare=lambda data: {"x": convert(data)})
        def model(rng, x):
            return x.std()

        return model

    with pytest.raises(SettledError, match="`x` came as a Series"):
        sweep_of(model_with(lambda data: data), params={"data": IN_ORDER})
    sweep = sweep_of(model_with(lambda data: data.to_numpy()), params={"data": IN_ORDER})
    (name,) = sweep.model.prepared_at(sweep.points[0].values).values()
    assert list(sweep.experiment.arrays.peek(name)) == [30, 20, 10]


def test_prepare_gets_a_series_as_one_and_a_list_as_it_is_annotated():
    def prepare(data, plain: np.ndarray, items: list[int]):
        return {"a": data.std(), "b": plain[0], "c": len(items + items)}

    @settled.model(prepare=prepare)
    def model(rng, a, b, c):
        return a + b + c

    given = {"data": IN_ORDER, "plain": SORTED, "items": [1, 2]}
    sweep = sweep_of(model, params=given)
    assert sweep.model.prepared_at(sweep.points[0].values) == {"a": 10, "b": 10, "c": 4}
    with pytest.raises(SettledError, match="`data` would reach `prepare` without its labels"):
        sweep_of(model, params=given | {"data": SORTED})


@pytest.mark.parametrize("expression", ["len(x + x)", "len(x * 2)", "max(x + [9])", "x == [1, 2]"])
def test_a_list_stays_one_where_its_array_would_differ(expression):
    replayer = replayer_of(model_of(expression), params={"x": [1, 2]})
    assert replayer.in_kernel(0).trace.outputs == {"value": eval(expression, {"x": [1, 2]})}
    assert sweep_of(model_of(expression), params={"x": np.array([1, 2])}).points


def test_a_list_is_its_array_where_python_has_no_other_meaning():
    model = model_of("(x * 0.5 + np.asarray(x) * 2)[0] + sum(x) + x[1] * 2")
    listed, plain = (sweep_of(model, params={"x": x}) for x in ([1, 2], np.array([1, 2])))
    assert (listed.model.identity, listed.points) == (plain.model.identity, plain.points)


def test_a_list_in_a_config_file_is_an_array():
    path = write_config({"model": model_of("len(x + x)"), "params": {"x": [1, 2]}})
    assert settled.replay(path, seeds=1, sample=0) == 2
    assert settled.replay(path, params={"x": [3, 4]}, seeds=1, sample=0) == 4


@pytest.mark.slow
def test_snakemake_hears_of_a_series():
    with pytest.raises(SettledError, match="`x` came as a Series"):
        settled.run(model_of("x[0]"), params={"x": SORTED}, snakemake_args=["--quiet"])
