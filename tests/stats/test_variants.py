"""Variants, and the config's derived quantities."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import settled
from settled import SettledError
from support.commands import cli
from support.files import model, write_config, write_model
from support.python_models import write_python
from support.sweeps import covers, drawn, fresh, row, run

CALL = """
    from math import exp, sqrt

    def call(rng, spot: float = 100, volatility: float = 0.2):
        end = spot * exp(0.05 - volatility**2 / 2 + volatility * rng.normal())
        return {"price": exp(-0.05) * max(end - 100, 0)}
"""
GREEKS = {
    "variants": {"up": {"spot": "spot + 1"}, "down": {"spot": "spot - 1"}},
    "derived": {
        "delta": "(up.price - down.price) / (up.spot - down.spot)",
        "gamma": "up.price - 2 * price + down.price",
    },
}
ESTIMATORS = """
    from typing import Literal
    import numpy as np

    def estimate(rng, method: Literal["mean", "median"] = "mean", n: int = 5):
        x = rng.normal(size=n)
        assert n < 9 or x[0] < 2
        rng.emit(first=x[0])
        centre = x.mean() if method == "mean" else np.median(x)
        return {"error": centre**2, "ends": np.array([x.min(), x.max()])}
"""
TEAM = """
    import numpy as np

    def team(rng, n: int = 40):
        x = np.zeros(n)
        for i in rng.parallel(n):
            x[i] = rng.random()
        return x.sum()
"""

# For each form: a config, the parameter that changes, its two values, and a count of samples.
FORMS = {
    "sample": ({"model": model("ledger")}, "table", [1, 2], [5, 6, 7], 140_001),
    "wide": ({"model": "epidemic"}, "r0", 2, 3, 1001),
    "step": ({"model": "photon_slab", "params": {"depth_bins": 3}}, "mu_s", 90, 200, 140_001),
    "team": ({"model": "ising", "params": {"warm_up": 2, "sweeps": 3}}, "temperature", 2, 3, 40),
    "queue": ({"model": model("clusters")}, "occupied", 0.6, 0.4, 12),
    "Python, by a string": ({"model": ESTIMATORS}, "method", "mean", "median", 3001),
    "Python, by a size": ({"model": ESTIMATORS}, "n", 5, 7, 3001),
    "Python team": ({"model": TEAM}, "n", 40, 70, 50),
}


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_a_variant_is_the_model_at_other_values_on_the_same_draws(form, backend):
    config, name, own, other, samples = FORMS[form]
    if "def " in config["model"]:
        config = {"model": write_python(config["model"])}
    config = config | {"common_random_numbers": True}
    config |= {"stop": {"max_samples": samples}}
    both = fresh(config, backend, params={name: own}, variants={"other": {name: other}})
    alone = [fresh(config, params={name: value}) for value in (own, other)]
    columns = ["mean", "std", "min", "max"]
    for prefix, expected in zip(("", "other."), alone, strict=True):
        names = prefix + expected.summary["output"]
        found = both.summary.set_index("output").loc[names.unique(), columns]
        np.testing.assert_array_equal(found, expected.summary[columns])
        if len(expected.histograms):
            found = both.histograms[both.histograms["name"].isin(names)]
            np.testing.assert_array_equal(found["mean"], expected.histograms["mean"])
    assert both.events().equals(alone[0].events())
    tallies = [pd.read_parquet(each.folder / "tallies") for each in (both, alone[0])]
    assert tallies[0].equals(tallies[1])


@pytest.mark.slow
def test_greeks_have_paired_intervals(backend):
    config = {"model": write_python(CALL), **GREEKS}
    results = run(config, backend, stop={"outputs": ["delta", "gamma"], "atol": 5e-4})
    delta = row(results, "delta")
    assert covers(delta, 0.6367447)
    assert covers(row(results, "gamma"), 0.0187597)
    assert delta["status"] == "converged"
    assert delta["stderr"] < row(results, "up.price")["stderr"] / 20


@pytest.mark.slow
def test_a_float32_step_is_the_one_that_the_model_takes(backend):
    code = "void sample(const Params& p, Sample& s) { s.out.y = (p.t - 293.0) * s.exponential(); }"
    declaration = {"params": {"t": "float32"}, "outputs": {"y": "float64"}}
    config = {"model": write_model(declaration, code), "params": {"t": 293.15}}
    config |= {"variants": {"up": {"t": "t + 1e-4"}}}  # which rounds to 9.2e-5
    config |= {"derived": {"slope": "(up.y - y) / (up.t - t)"}}
    slope = row(run(config, backend, stop={"outputs": ["slope"], "atol": 0.002}), "slope")
    assert covers(slope, 1)
    assert 0.0015 < slope["ci_high"] - slope["mean"] <= 0.002


@pytest.mark.slow
@pytest.mark.parametrize("numerics", [1, 2])
def test_a_variant_that_draws_more_does_not_reach_the_next_samples_draws(numerics):
    code = """void sample(const Params& p, Sample& s) {
        for (int i = 0; i < p.draws; ++i) s.out.total += s.normal();
    }"""
    declaration = {"params": {"draws": {"type": "int32", "default": 1}}}
    config = {"model": write_model(declaration | {"outputs": {"total": "float64"}}, code)}
    config |= {"variants": {"long": {"draws": 16}}, "numerics": numerics, "seeds": 40}
    chunks = run(config, stop={"max_samples": 1 << 20}).chunks.query("output == 'long.total'")
    # With shared draws the seeds would scatter about twice as far as their errors say.
    assert 0.7 < (chunks["mean"] / chunks["stderr"]).std() < 1.3


def test_variants_extend_merge_and_verify():
    config = {"model": write_python(CALL), **GREEKS, "stop": {"outputs": ["delta"], "atol": 3e-3}}
    run(config, seeds=[1], outdir="other")
    run(config, stop={"atol": 1e-2, "min_samples": 65536})
    spaced = {"up": {"spot": "spot+1"}}
    merged = run(config, merge="other", variants=spaced)
    assert merged.digest == fresh(config, seeds=2).digest
    assert drawn(merged) == row(merged, "delta")["samples"]
    assert "identical" in cli("verify", "results").stdout


@pytest.mark.slow
def test_an_edit_to_a_variants_file_draws_anew():
    config = {"model": model("ledger"), "variants": {"other": {"table": "table.npy"}}}
    for value in (3, 4):
        np.save("table.npy", [value])
        summary = run(config, stop={"max_samples": 100}).summary
        assert summary.query("output == 'other.pair' and index == 1")["mean"].item() == value


@pytest.mark.slow
def test_prepare_runs_for_each_variant():
    source = """
        import settled

        @settled.model(prepare=lambda size: {"area": size**2})
        def square(rng, area: float):
            return area + 0 * rng.random()
    """
    config = {"model": write_python(source), "params": {"size": 3}, "stop": {"max_samples": 9}}
    summary = run(config, variants={"big": {"size": "2 * size"}}).summary
    assert summary["mean"].tolist() == [9, 36]


@pytest.mark.slow
def test_a_fault_names_its_variant_and_replays_there():
    config = {"model": write_python(ESTIMATORS), "variants": {"large": {"n": 9}}}
    config |= {"stop": {"max_samples": 2000}}
    with pytest.raises(
        SettledError, match=r"in the variant `large`, Assert.*assert n < 9"
    ) as error:
        run(config)
    sample = int(str(error.value).split("sample ")[1].split(":")[0])
    with pytest.raises(AssertionError):
        settled.replay(config, sample=sample)
    sound = cli("replay", write_config(config), "--sample", sample + 1)
    assert "large.error" in sound.stdout
    assert "warning" not in sound.stderr


def test_the_config_derives_from_outputs_and_from_earlier_quantities():
    config = {"model": "pi", "stop": {"max_samples": 5000}}
    before = run(config)
    after = run(config, derived={"tau": "2 * pi", "area": "hit * radius ** 2"})
    assert drawn(after) == drawn(before)
    assert row(after, "tau")["ci_high"] == pytest.approx(2 * row(before, "pi")["ci_high"])
    compared = fresh(config, variants={"b": {"radius": 0.5}}, derived={"gap": "pi - b.pi"})
    assert list(compared.summary["output"]) == ["hit", "b.hit", "pi", "b.pi", "gap"]
    means = compared.summary.set_index("output")["mean"]
    assert means["gap"] == means["pi"] - means["b.pi"]


def test_a_formula_that_uses_a_shared_name_says_which_it_takes(capsys):
    source = "def twice(rng, a: float, b: float):\n    return {'a': 2 * a + 0 * rng.random()}"
    config = {"model": write_python(source), "sweep": {"a": [1, 3], "b": [5, 7]}}
    config |= {"derived": {"b": "10 * a", "c": "a + b"}, "stop": {"max_samples": 9}}
    grid, said = run(config).to_xarray(), capsys.readouterr().err
    assert grid["c"].sel(param_a=3, param_b=5) == 6 + 5
    assert "derived.c: `a` is both a parameter and an output. The formula takes the output" in said
    assert "derived.c: `b` is both a parameter and a derived quantity" in said


def test_a_missing_function_says_what_to_write():
    with pytest.raises(SettledError, match=r"no median\(\): write quantile\(x, 0.5\)"):
        run({"model": "pi", "derived": {"middle": "median(hit)"}})


@pytest.mark.parametrize(
    ("name", "variants", "message"),
    [
        ("asian_option", {"up": {"spott": 1}}, r"no parameter `spott`. Did you mean `spot`"),
        ("asian_option", {"up": {"spot": "price + 1"}}, r"`price` is not a numeric parameter"),
        ("asian_option", {"up": {"spot": "spot - 101"}}, r"variants.up.spot, at .*minimum"),
        ("asian_option", {"up": {"spot": "log(-spot)"}}, r"has no value"),
        ("asian_option", {"up": {"steps": "steps / 3"}}, r"variants.up.steps.*whole"),
        ("asian_option", {"up": {"kind": "straddle"}}, r"not a choice"),
        ("asian_option", {"up": {"spot": "+1"}}, r"For a step, write `spot \+1`"),
        ("asian_option", {"up": {}}, r"changes no parameter"),
        ("asian_option", {"a.b": {"spot": 1}}, r"is not a name"),
        ("ising", {"large": {"size": 32}}, r"`size` is static"),
        ("photon_slab", {"wide": {"radius_bins": 2}}, r"a tally's length"),
        ("pseudoprimes", {"b": {"base": 3}}, r"no (parameter|outputs)"),
    ],
)
def test_an_impossible_variant_is_refused(name, variants, message):
    with pytest.raises(SettledError, match=message):
        run({"model": name, "variants": variants})
    assert not Path("results").exists()


WHOLE_ASSIGNMENT = {
    "sample": "void sample(const Params& p, Sample& s) { s.out = {p.a, {1, 2 * p.a}}; }",
    "step": """
        struct State {};
        State start(const Params&, Sample& s) { return s.out = {}, State{}; }
        bool step(const Params& p, State&, Sample& s) {
            Outputs found{p.a, {1, 2 * p.a}};
            return s.out = found, false;
        }""",
    "team": """
        struct Workspace {};
        void sample(const Params& p, Workspace&, Team& s) { s.out = {p.a, {1, 2 * p.a}}; }""",
}


@pytest.mark.parametrize(
    ("form", "length", "numerics"),
    [
        ("sample", 2, 2),
        pytest.param("sample", 20, 1, marks=pytest.mark.slow),
        pytest.param("sample", 300, 2, marks=pytest.mark.slow),
        pytest.param("step", 2, 2, marks=pytest.mark.slow),
        pytest.param("team", 2, 2, marks=pytest.mark.slow),
    ],
)
def test_assigning_all_outputs_at_once_leaves_the_variants_theirs(form, length, numerics, backend):
    outputs = {"y": "float64", "row": {"type": "float64", "shape": [length]}}
    declaration = {"form": form, "params": {"a": "float64"}, "outputs": outputs}
    config = {"model": write_model(declaration, WHOLE_ASSIGNMENT[form]), "params": {"a": 3}}
    config |= {"variants": {"up": {"a": 4}, "down": {"a": 2}}, "stop": {"max_samples": 100}}
    means = run(config, backend, numerics=numerics).summary.groupby("output")["mean"].agg(list)
    for prefix, a in {"": 3, "up.": 4, "down.": 2}.items():
        assert means[f"{prefix}y"] == [a]
        assert means[f"{prefix}row"] == [1, 2 * a] + [0] * (length - 2)
