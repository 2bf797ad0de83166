"""Control variates."""

import math

import numpy as np
import pytest

from settled import SettledError
from settled.studies.resolved import resolve
from support.files import write_model
from support.sweeps import covers, drawn, fresh, row, run

NAMES = ("y", "u", "square", "twice", "fixed")
CODE = """void sample(const Params& p, Sample& s) {
    double u = p.width * s.uniform<double>();
    s.out.y = exp(u), s.out.u = u, s.out.square = u * u, s.out.twice = 2 * u, s.out.fixed = 1;
    s.emit({s.out.y, u, u * u});
}"""
CONTROLS = {"y": {"u": "width / 2", "square": "width ** 2 / 3"}}


@pytest.fixture
def config():
    declaration = {
        "params": {"width": {"type": "float64", "default": 1}},
        "outputs": dict.fromkeys(NAMES, "float64")
        | {"fixed": {"type": "float64", "range": [0, 2]}},
        "event": dict.fromkeys(NAMES[:3], "float64"),
    }
    stop = {"min_samples": 256, "max_samples": 4096}
    return {"model": write_model(declaration, CODE), "controls": CONTROLS, "stop": stop}


@pytest.mark.slow
def test_it_is_the_least_squares_fit_at_the_known_means(config):
    results = run(config, sweep={"width": [1, 2]}, seeds=2, derived={"half": "y.controlled / 2"})
    for width in (1, 2):
        events = results.events(width=width)
        errors = [np.ones(8192), events["u"] - width / 2, events["square"] - width**2 / 3]
        fit, (residue,), *_ = np.linalg.lstsq(np.transpose(errors), events["y"])
        found = row(results, "y.controlled", width=width)
        assert found["mean"] == pytest.approx(fit[0], rel=1e-8)
        assert found["stderr"] == pytest.approx(math.sqrt(residue / 8191 / 8192), rel=1e-6)
        assert covers(found, math.expm1(width) / width)
        assert found["warnings"] == ""
        assert row(results, "half", width=width)["mean"] == pytest.approx(fit[0] / 2, rel=1e-8)


@pytest.mark.slow
def test_a_control_that_repeats_another_or_never_varies_changes_nothing(config):
    one = row(fresh(config | {"controls": {"y": {"u": 0.5}}}), "y.controlled")
    more = config | {"controls": {"y": {"fixed": 1, "twice": 1, "u": 0.5}}}
    found = row(fresh(more), "y.controlled")
    assert found[["mean", "stderr"]].tolist() == pytest.approx(one[["mean", "stderr"]].tolist())


def test_a_constant_control_that_removes_the_interval_is_named(config):
    code = "void sample(const Params&, Sample& s) { s.out.y = s.normal(), s.out.one = 1; }"
    folder = write_model({"outputs": dict.fromkeys(("y", "one"), "float32")}, code)
    found = row(run(config | {"model": folder, "controls": {"y": {"one": 1}}}), "y.controlled")
    assert "wrong control: `one` has not varied" in found["warnings"]


@pytest.mark.slow
@pytest.mark.parametrize("sampler", ["random", "sobol"])
def test_the_device_stops_where_the_hosts_interval_allows(config, sampler, backend):
    config |= {"sampler": sampler, "stop": config["stop"] | {"outputs": ["y.controlled"]}}
    rungs = run(config, backend, stop={"atol": 1e-12}).convergence
    rung = rungs.query("output == 'y.controlled' and samples == 2048").iloc[0]
    for factor in (1 + 1e-6, 1 - 1e-6):
        results = fresh(
            config, backend, stop={"atol": float((rung["ci_high"] - rung["mean"]) * factor)}
        )
        found = row(results, "y.controlled")
        assert (found["status"], found["samples"] == 2048) == ("converged", factor > 1)


def test_the_tolerance_goes_to_the_controlled_estimate(config):
    config["stop"] |= {"atol": 1e-3}
    assert list(resolve(config).stop.targets) == ["y.controlled", "twice", "fixed"]


def test_a_wrong_mean_is_flagged_and_put_right_at_no_cost(config):
    wrong = run(config, controls={"y": {"u": 0.55}})
    assert row(wrong, "y.controlled")["warnings"].startswith(
        "wrong control: the mean of `u` is given"
    )
    right = run(config)
    assert right.runs["started"].tolist() == wrong.runs["started"].tolist()
    assert drawn(right) == 4096


@pytest.mark.slow
def test_a_variant_gets_only_the_controls_that_it_is_given(config):
    config |= {"variants": {"wide": {"width": 2}}}
    assert list(resolve(config).model.declaration.derived) == ["y.controlled"]
    named = {"wide.y": {"wide.u": "wide.width / 2"}}
    with pytest.raises(SettledError, match=r"point's own value.*Write `wide.width`"):
        resolve(config | {"controls": {"wide.y": {"wide.u": "width / 2"}}})
    results = run(config, controls=named, derived={"gap": "wide.y.controlled - y.controlled"})
    assert covers(row(results, "gap"), math.expm1(2) / 2 - math.expm1(1))


@pytest.mark.parametrize(
    ("controls", "message"),
    [
        ({"y": ["u"]}, "with their known means"),
        (["u"], "with their known means"),
        ({"y": {"v": 1}}, "controls.y: `v` is not a scalar output"),
        ({"z": {"u": 1}}, "controls.z: `z` is not a scalar output"),
        ({"y": {"y": 1}}, "its own control"),
        ({"y": {"u": "square"}}, r"controls.y.u: `square` is not a numeric parameter"),
        ({"y": {"u": "log(width - 1)"}}, "the mean of `u` has no value at width=1"),
    ],
)
def test_refusals(config, controls, message):
    with pytest.raises(SettledError, match=message):
        resolve(config | {"controls": controls})
