"""How a function's signature and a config's values become parameters, and `prepare`."""

import json
import shutil
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from numpy.typing import NDArray

import settled
from settled.engines.native.compiling.program import Program
from support.commands import cli
from support.python_models import assert_agrees_with_cpython, sweep_of, write_python
from support.sweeps import drawn, row

QUICK = {"stop": {"max_samples": 2048}, "plots": {"enabled": False}}


def types_of(function, **config):
    return {
        name: p.type for name, p in sweep_of(function, **config).model.declaration.params.items()
    }


def kernels_of(function, **config):
    sweep = sweep_of(function, **config)
    return len({Program.at(sweep.experiment, point).key() for point in sweep.points})


def test_annotations_defaults_and_values_give_the_types():
    def model(
        rng,
        a: float,
        b: np.uint8,
        kind: Literal["up", "down"],
        table: NDArray[np.float32],
        bare,
        rows,
        count=3,
        widened=1,
        flag=False,
        name="x",
        maybe: int | None = None,
        unused=None,
        fixed=(1, 2),
    ):
        return a + b + table[0, 0] + bare + rows[0] + count + widened + flag + maybe + fixed[1]

    given = {
        "a": 1,
        "b": 2,
        "kind": "up",
        "table": np.eye(2),
        "bare": 2,
        "rows": [1, 2],
        "maybe": 4,
    }
    config = {"params": given, "sweep": {"count": [1e3, 10.0], "widened": [1, 2.5]}}
    assert types_of(model, **config) == {
        "a": "float64",
        "b": "uint8",
        "kind": "choice",
        "table": "float32[][]",
        "bare": "int64",
        "rows": "int64[]",
        "count": "int64",
        "widened": "float64",
        "flag": "bool",
        "name": "text",
        "maybe": "int64",
    }
    assert_agrees_with_cpython(model, samples=1, rtol=1e-6, **config)


@pytest.mark.parametrize("given", ["grid", "file", "frame"])
def test_a_fraction_anywhere_in_the_config_makes_an_integer_default_a_float(given):
    def model(rng, x=1):
        return x

    Path("points.csv").write_text("x\n1\n1.5\n")
    config = {
        "grid": {"sweep": {"x": {"start": 1, "stop": 2, "num": 3}}},
        "file": {"points": "points.csv"},
        "frame": {"points": pd.DataFrame({"x": [1, 1.5]})},
    }[given]
    assert types_of(model, **config) == {"x": "float64"}


def test_only_what_sizes_an_array_is_compiled_in():
    def model(rng, size=2, steps=3, scale=1.0):
        x = np.zeros(2 * size)
        for _ in range(steps):
            x += scale * rng.random()
        return x

    assert kernels_of(model, sweep={"steps": [1, 2, 3], "scale": [1, 2]}) == 1
    assert kernels_of(model, sweep={"size": [1, 2, 3], "scale": [1, 2]}) == 3


@pytest.mark.slow
def test_names_that_cxx_forbids_reach_the_tables(backend):
    def model(rng, new=1.0, β=2, stdout=3, EOF: Literal["NAN", "a b"] = "NAN"):
        rng.emit(class_=new, register=β)
        return {"final size": new * β, "double": stdout, "Params": EOF == "NAN"}

    results = settled.run(model, execution={"backend": backend}, **QUICK)
    assert dict(results.summary[["output", "mean"]].to_numpy()) == {
        "final size": 2,
        "double": 3,
        "Params": 1,
    }
    assert results.events(sample=0)[["class_", "register", "β"]].to_numpy().tolist() == [[1, 2, 2]]


@pytest.mark.parametrize(
    ("keys", "config", "message"),
    [
        ({}, {}, "`x` has no default"),
        ({}, {"params": {"x": 1, "z": 2}}, "no parameter `z`"),
        ({}, {"params": {"x": 1, "n": 1.5}}, "1.5"),
        ({"precison": "float32"}, {}, "Did you mean `precision`"),
        ({"outputs": {"valeu": {"range": [0, 1]}}}, {"params": {"x": 1}}, "Did you mean `value`"),
        ({"outputs": {"value": "bool"}}, {"params": {"x": 0.5}}, "gives float64, and not bool"),
        ({"params": {"x": {"min": 2}}}, {"params": {"x": 1}}, "below the model's minimum"),
        ({"params": {"n": "float64"}}, {"params": {"x": 1}}, "Annotate"),
        ({"form": "team"}, {"params": {"x": 1}}, "rng.parallel"),
        ({"prepare": lambda: 1 / 0}, {}, "ZeroDivisionError"),
        ({"prepare": lambda: [1]}, {}, "must return a dict"),
        ({"prepare": lambda: {"y": 1}}, {}, "no argument of the model"),
        ({"prepare": lambda: {"x": object()}}, {}, "which a kernel cannot hold"),
        ({"prepare": lambda: {"x": np.nan}}, {}, "NaN"),
        ({"prepare": lambda: {"x": 1}}, {"params": {"x": 1}}, "both a parameter and a result"),
    ],
)
def test_mistakes_are_named(keys, config, message):
    @settled.model(**keys)
    def model(rng, x, n: int = 1):
        return x * n

    with pytest.raises(settled.SettledError, match=message):
        sweep_of(model, **config)


def test_the_decorator_leaves_the_function_callable():
    @settled.model(precision="float32")
    def model(rng, scale=2.0):
        return scale * rng.random()

    assert model(np.random.default_rng(1)) == 2 * np.random.default_rng(1).random()


PREPARED = """
    import os
    import numpy as np
    import settled

    def factor(rho: float, file="scales.txt"):
        scales = np.loadtxt(file)
        noise = 1 + float(os.environ.get("ROUNDING", 0))
        return {"root": np.linalg.cholesky([[1, rho], [rho, 1]]) * scales[:, None] * noise}

    @settled.model(prepare=factor)
    def pair(rng, root, shift=0.0):
        x, y = root @ rng.normal(size=2)
        return {"product": x * y + shift}
"""


@pytest.mark.slow
def test_prepare_runs_for_each_point_and_is_known_by_its_results(backend, monkeypatch):
    Path("scales.txt").write_text("1 2")
    config = {
        "sweep": {"rho": [0.25, -0.5], "shift": [0, 1]},
        "execution": {"backend": backend},
        **QUICK,
    }
    first = settled.run(write_python(PREPARED), **config)
    found = row(first, "product", rho=-0.5, shift=1)
    assert found["mean"] == pytest.approx(0, abs=4 * found["stderr"])
    assert row(first, "product", rho=0.25, shift=0)["mean"] > 0.3

    monkeypatch.setenv("ROUNDING", "1e-14")  # nothing tells an edit from another machine's library
    fresh = settled.run("model.py", **config, outdir="elsewhere")
    assert settled.run("model.py", **config).digest == fresh.digest != first.digest

    Path("scales.txt").write_text("1 4")
    changed = settled.run("model.py", **config)
    found = row(changed, "product", rho=-0.5, shift=1)
    assert found["mean"] == pytest.approx(-1, abs=4 * found["stderr"])

    with pytest.raises(settled.SettledError, match="`prepare` gave other results there"):
        settled.run("model.py", **config, outdir="both", merge=["elsewhere"])

    shutil.copy("results/manifest.json", "manifest.json")
    for file in ("scales.txt", "model.py"):
        Path(file).unlink()
    assert "identical: 4 of 4" in cli("verify", "manifest.json").stdout
    assert len(json.loads(Path("manifest.json").read_text())["model"]["python"]["prepared"]) == 2


@pytest.mark.slow
def test_a_file_is_read_anew_with_its_neighbours():
    write_python("SCALE = 2\ndef scaled(x):\n    return SCALE * x\n", "helpers.py")
    write_python(
        "from helpers import scaled\n"
        "def first(rng):\n    return scaled(1)\n"
        "def second(rng):\n    return 5\n"
    )
    assert row(settled.run("model.py:first", **QUICK), "value")["mean"] == 2
    write_python("SCALE = 3\ndef scaled(x):\n    return SCALE * x\n", "helpers.py")
    results = settled.run("model.py:first", **QUICK)
    assert (row(results, "value")["mean"], drawn(results)) == (3, 2048)
    with pytest.raises(settled.SettledError, match=r"as in model\.py:second"):
        settled.run("model.py")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def model(rng):\n    return 1 +\n", r"(?s)line 2.*SyntaxError"),
        ("import absent_module\n", r"(?s)line 1.*ModuleNotFoundError"),
        ("import settled\nsettled.run('model.py')\n", "__main__"),
        ("x = 1\n", "defines no function"),
        ("def model(rng):\n    rng.random()\n", "returns nothing"),
    ],
)
def test_a_bad_file_is_explained(code, message):
    with pytest.raises(settled.SettledError, match=message) as caught:
        sweep_of(write_python(code))
    assert "plugin" not in str(caught.value)
