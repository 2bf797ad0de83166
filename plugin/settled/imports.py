"""Spares our own processes the slow parts of starting up."""

import atexit
import gc
import importlib.util
import sys
from types import ModuleType


class _WithoutPandas:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def keep_out_pandas() -> None:
    """PyArrow imports it if it can, which doubles the start-up. Only for our own processes.

    A None in sys.modules would not do: PyArrow takes that for the module.
    """
    sys.meta_path.insert(0, _WithoutPandas())


def let_in_pandas() -> None:
    """For a plugin, which may need it."""
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, _WithoutPandas)]


def defer_pandas() -> None:
    """Snakemake imports the Slurm plugin at every start, and that imports pandas for one report.

    A model's file may need it, so the first use loads it. importlib's LazyLoader would not do: an
    import statement counts as a use.
    """

    def load(name: str) -> object:
        if sys.modules.get("pandas") is stand_in:
            del sys.modules["pandas"]
        return getattr(importlib.import_module("pandas"), name)

    if "pandas" not in sys.modules and (spec := importlib.util.find_spec("pandas")):
        sys.modules["pandas"] = stand_in = ModuleType("pandas")
        # The import system and `inspect` read these two of every module.
        vars(stand_in).update(__spec__=spec, __file__=spec.origin, __getattr__=load)


def collect_seldom() -> None:
    """Imports and records make many objects and few cycles, so most collections find nothing."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # or the end waits for a last one


def import_safely(name: str) -> ModuleType:
    """Ctrl-C reaches only the main thread. In an import, it can leave Python's import lock held."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(importlib.import_module, name).result()
