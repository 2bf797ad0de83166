"""A config's `outputs` means what the same settings mean in the model."""

from pathlib import Path

import numpy as np
import pytest

import settled
from settled.spec.config.overrides import read_config
from settled.studies.resolved import Sweep, resolve
from support.files import write_config, write_model
from support.sweeps import assert_same_tables, drawn, fresh, run

CODE = """
void sample(const Params& p, Sample& s) {
    s.out.flux[s.below(3)] = s.exponential();
    s.out.x = s.uniform();
}
"""
BINS = {"min": 0, "max": 1, "bins": 10}
OUTPUTS = {
    "flux": {"type": "float32", "shape": [4]},
    "x": {"type": "float64", "range": [-5, 5], "histogram": BINS},
}
STOP = {"rtol": 1e-2, "atol": 1e-2, "max_samples": 2e7}
QUICK = {"plots": {"enabled": False}, "execution": {"backend": "cpu"}}


def flux_model(folder="model", **changes):
    outputs = {name: own | changes.get(name, {}) for name, own in OUTPUTS.items()}
    return write_model({"outputs": outputs, "derived": {"twice": "2 * x"}}, CODE, folder)


def test_an_element_that_is_always_zero_converges_as_in_the_edited_model():
    ranges = {"flux": {"range": [0, 50]}, "x": {"range": [0, 1]}}
    found = fresh({"model": flux_model(), "outputs": ranges, "stop": STOP})
    assert set(found.summary["status"]) == {"converged"}
    assert drawn(found) < 1e6
    assert_same_tables(found, fresh({"model": flux_model(**ranges), "stop": STOP}))


@pytest.mark.parametrize(
    ("given", "declared"),
    [
        ({"x": {"range": ["0", "1e0"]}}, {"x": {"range": [0, 1]}}),
        ({"x": {"histogram": {"bins": 4}}}, {"x": {"histogram": BINS | {"bins": 4}}}),
        (
            {"x": {"histogram": {"quantiles": [0.3]}}},
            {"x": {"histogram": BINS | {"quantiles": [0.3]}}},
        ),
        ({"x": None, "flux": {"range": None}}, {}),
    ],
)
def test_the_stored_sweep_is_that_of_the_edited_model(given, declared):
    found = resolve({"model": flux_model(), "outputs": given, "stop": STOP})
    expected = resolve({"model": flux_model(**declared), "stop": STOP})
    assert found.to_json() == expected.to_json()
    assert Sweep.from_json(found.to_json()).study.work_key == expected.study.work_key


def test_a_constant_price_converges_by_atol():
    points = [
        {"volatility": 0, "strike": 90, "maturity": 1},
        {"volatility": 1e-4, "strike": 102.58, "maturity": 1},
        {"volatility": 0.2, "strike": 90, "maturity": 0},
        {"volatility": 0.2, "strike": 200, "maturity": 0.00274},
    ]
    config = {"model": "asian_option", "points": points, "stop": STOP | {"max_samples": 3e6}}
    ranges = {name: {"range": [0, 200]} for name in resolve(config).model.declaration.outputs}
    summary = run(config, outputs=ranges).summary
    assert set(summary["status"]) == {"converged"}
    assert summary["samples"].max() < 3e5
    expired = summary[(summary["maturity"] == 0) & (summary["output"] == "price")].iloc[0]
    assert expired["ci_low"] < 10 < expired["ci_high"]


@pytest.mark.slow
def test_a_sample_outside_the_range_fails_its_chunk_also_in_stored_work():
    config = {"model": flux_model(), "stop": {"max_samples": 1000}}
    run(config)
    with pytest.raises(settled.SettledError, match=r"`x`.*outside.*\[0.0, 0.5\]"):
        run(config, outputs={"x": {"range": [0, 0.5]}})


def plain(rng):
    return {"flux": np.array([rng.uniform(), 0.0]), "one": 1.0}


@settled.model(outputs={"flux": {"range": [0, 1]}, "one": {"range": [0, 2]}})
def ranged(rng):
    return {"flux": np.array([rng.uniform(), 0.0]), "one": 1.0}


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--quiet"]])
def test_a_function_takes_ranges_from_a_keyword(flags):
    ranges = {"flux": {"range": (0, 1)}, "one": {"range": np.array([0, 2])}}
    found = settled.run(plain, outputs=ranges, stop=STOP, snakemake_args=flags, **QUICK)
    assert set(found.summary["status"]) == {"converged"}
    assert_same_tables(found, settled.run(ranged, stop=STOP, outdir="declared", **QUICK))


def test_an_override_changes_one_outputs_range():
    ranges = {"flux": {"range": [0, 50]}, "x": {"range": [0, 1]}}
    path = Path(write_config({"model": flux_model(), "outputs": ranges}))
    sweep = resolve(read_config([path], ["outputs={x: null, flux: {range: [0, 60]}}"]))
    assert [own.range for own in sweep.model.declaration.outputs.values()] == [(0, 60), (-5, 5)]


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"flx": {"range": [0, 1]}}, "outputs: the model has no output `flx`. Did you mean `flux`"),
        ({"twice": {"range": [0, 1]}}, "`twice` is a derived quantity"),
        ({"x": {"range": [1, 0]}}, "outputs.x: `range` must be [low, high] with low < high"),
        ({"x": {"range": [0, 1e80]}}, "within 1e70 of zero"),
        ({"x": {"range": [0, ".inf"]}}, "outputs.x.range: `.inf` is not a number; give two finite"),
        ({"x": {"range": [0]}}, "outputs.x.range: must be [low, high]"),
        ({"x": {"range": {"start": 0, "stop": 1}}}, "outputs.x.range: must be [low, high]"),
        ({"x": [0, 1]}, "outputs.x: say what the list is"),
        ({"x": {"rtol": 0.1}}, "goes under `stop.outputs`"),
        ({"x": {"quantiles": [0.1]}}, "goes under `histogram`"),
        ({"x": {"type": "float32"}}, "`type` is not a known key"),
        ({"x": {"histogram": {"bin": 3}}}, "outputs.x.histogram: `bin` is not a known key"),
        ({"flux": {"histogram": BINS}}, "an array output cannot have a histogram"),
        (["x"], "use `stop.outputs`"),
    ],
)
def test_a_wrong_setting_is_refused(outputs, message):
    with pytest.raises(settled.SettledError, match=r"^c\.yaml: outputs") as refusal:
        resolve({"model": flux_model(), "outputs": outputs}, "c.yaml")
    assert message in str(refusal.value)
