"""A model's file sees the user's modules as they are now, whatever Python has kept of them."""

import importlib
import os
import py_compile
import sys
import time
from pathlib import Path

import psutil
import pytest

from support.python_models import sweep_of
from support.sweeps import row, run

MODEL = "models/m.py"
BODY = "def m(rng):\n    return RATE + 0 * rng.random()\n"
LOADED_BY_PATH = """import importlib.util
spec = importlib.util.spec_from_file_location("by_path", "rates.py")
spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
RATE = module.RATE
"""
# The file that holds the rate, the model's imports, and further files.
LAYOUTS = {
    "beside it": ("models/rates.py", "from rates import RATE\n", {}),
    "on the path": ("rates.py", "from rates import RATE\n", {}),
    "nested": ("rates.py", "from middle import RATE\n", {"middle.py": "from rates import RATE\n"}),
    "a package": (
        "study/rates.py",
        "from study import RATE\n",
        {"study/__init__.py": "from .rates import RATE\n"},
    ),
    "no __init__": ("study/rates.py", "from study import rates\nRATE = rates.RATE\n", {}),
    "by its path": ("rates.py", LOADED_BY_PATH, {}),
}


@pytest.fixture(autouse=True)
def as_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield
    for name in ("rates", "middle", "study", "study.rates", "m"):
        sys.modules.pop(name, None)


def write(name, text):
    """Every version of a file has the same time."""
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_text(text)
    os.utime(path, (1e9, 1e9))
    importlib.invalidate_caches()


def rate_seen(model=MODEL):
    return sweep_of(model).model.functions[0].outside["RATE"]


@pytest.mark.parametrize("loaded_before", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_of_the_same_size_and_time_is_seen(layout, loaded_before, monkeypatch):
    holder, imports, others = LAYOUTS[layout]
    for name, text in {holder: "RATE = 1.0\n", MODEL: imports + BODY, **others}.items():
        write(name, text)
    py_compile.compile(holder)
    if loaded_before:
        monkeypatch.syspath_prepend("models")
        importlib.import_module("m")
    loaded = dict(sys.modules)
    assert rate_seen() == 1
    write(holder, "RATE = 2.0\n")
    assert rate_seen() == 2
    for name in ("rates", "middle", "study", "study.rates"):
        assert sys.modules.get(name) is loaded.get(name)


@pytest.mark.slow
def test_the_answer_follows_an_edit_of_a_function():
    write(MODEL, "def m(rng):\n    from rates import rate\n    return rate()\n")
    for rate in (1, 2):
        write("rates.py", f"def rate():\n    return {rate}.0\n")
        assert row(run({"model": MODEL, "stop": {"max_samples": 64}}), "value")["mean"] == rate


def test_a_given_function_leaves_no_module_loaded_that_it_imports():
    def model(rng):
        from rates import RATE

        return RATE + 0 * rng.random()

    for rate in (1, 2):
        write("rates.py", f"RATE = {rate}.0\n")
        assert rate_seen(model) == rate
    assert "rates" not in sys.modules


def test_an_edit_of_the_model_itself_with_the_same_size_and_time_is_seen():
    for rate in "12":
        write(MODEL, f"def m(rng):\n    return {rate}.0\n")
        assert rate in sweep_of(MODEL).model.functions[0].text


@pytest.fixture
def files_are_older_than_the_process(monkeypatch):
    monkeypatch.setattr(psutil.Process, "create_time", lambda _: time.time() + 60)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


@pytest.mark.usefixtures("files_are_older_than_the_process")
class TestOfAnUneditedModule:
    def test_what_was_set_in_memory_counts(self):
        write("rates.py", "RATE = 1.0\n")
        write(MODEL, "from rates import RATE\n" + BODY)
        importlib.import_module("rates").RATE = 3.0
        assert rate_seen() == 3

    def test_a_namesake_beside_the_model_comes_first(self):
        write("rates.py", "RATE = 1.0\n")
        write("middle.py", "from rates import RATE\n")
        importlib.import_module("middle")
        write("models/rates.py", "RATE = 2.0\n")
        write(MODEL, "from middle import RATE\n" + BODY)
        assert rate_seen() == 2

    def test_bytecode_from_before_an_edit_does_not_count(self):
        write("rates.py", "RATE = 1.0\n")
        py_compile.compile("rates.py")
        write("rates.py", "RATE = 2.0\n")
        assert importlib.import_module("rates").RATE == 1
        write(MODEL, "from rates import RATE\n" + BODY)
        assert rate_seen() == 2

    def test_its_package_keeps_no_module_that_the_model_loaded(self):
        write("study/__init__.py", "")
        importlib.import_module("study")
        write(MODEL, "from study import rates\nRATE = rates.RATE\n" + BODY)
        for rate in (1, 2):
            write("study/rates.py", f"RATE = {rate}.0\n")
            assert rate_seen() == rate
