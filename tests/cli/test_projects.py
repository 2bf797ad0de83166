"""settled init, and settled models on the user's own model."""

from pathlib import Path

import pytest

from settled.spec.config.overrides import read_config
from support import ROOT
from support.commands import cli
from support.sweeps import run


@pytest.mark.parametrize(
    ("flags", "model", "absent"),
    [([], "model.py", "model"), (["--cpp"], "model/model.hpp", "model.py")],
)
def test_a_new_project_has_one_model_that_runs(flags, model, absent):
    cli("init", ".", *flags)
    assert Path(model).exists()
    assert not Path(absent).exists()
    assert not list(Path().rglob("*.pyc"))
    config = read_config([Path("config/config.yaml")])
    assert set(run(config, stop={"atol": 0.01}).summary["status"]) == {"converged"}
    assert "random walk" in cli("models", config["model"]).stdout


def test_models_shows_what_a_function_and_its_prepare_take():
    path = ROOT / "config/examples/python/ldpc.py"
    output = cli("models", path).stdout
    assert "flip: float, iterations: int = 10" in output
    assert "prepare: read_code(matrix" in output
    assert "no function `lpdc`" in cli("models", f"{path}:lpdc", ok=False).stderr
    assert "not a function" in cli("models", f"{path}:np", ok=False).stderr
