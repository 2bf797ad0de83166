"""Tells the objects of Python, NumPy and their like from the user's own."""

import enum
import importlib
import logging
import sys
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = {"numpy", "scipy", "pandas", "numba", "matplotlib", *sys.stdlib_module_names}
_HOMES = (
    "builtins",
    "math",
    "numpy",
    "numpy.linalg",
    "numpy.random",
    "scipy.special",
    "scipy.stats",
    "random",
)

LISTED_LAW = "scipy.stats.rv_discrete"

_BARS = dict.fromkeys(("tqdm", "tqdm_asyncio", "tqdm_notebook"), "tqdm.tqdm") | {
    "trange": "tqdm.trange"
}


@dataclass(frozen=True)
class StandIn:
    """For a function of the translator's library that Python lacks, or need not import."""

    name: str


def is_library(module: ModuleType | None) -> bool:
    """A user's file may have the name of a standard module, such as queue.py."""
    root = getattr(module, "__name__", "").partition(".")[0]
    file = getattr(module, "__file__", None) or sys.base_prefix
    standard = root in sys.stdlib_module_names
    return root in _LIBRARIES and (not standard or file.startswith(sys.base_prefix))


def library_name(value: object) -> str | None:
    """Only of the library's own object, as a wrapper takes the name of what it wraps."""
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    if not isinstance(name, str):
        return None
    if isinstance(value, FunctionType) and not is_from_library(value):
        return None  # even if it has been put in the library's place
    own = getattr(value, "__module__", "")
    homes = (*_HOMES, own) if callable(value) and is_library(sys.modules.get(own)) else _HOMES
    for home in homes:
        if home in sys.modules and vars(sys.modules[home]).get(name) is value:
            return f"{home.lstrip('_')}.{name}"
    return None


def display_name(value: object) -> str | None:
    """Of what only shows a run's progress. One logger, or one kind of bar, stands for all."""
    if isinstance(value, logging.Logger) and is_library_object(value):
        return "logging.root"
    if isinstance(value, type | FunctionType) and value.__module__.partition(".")[0] == "tqdm":
        return _BARS.get(value.__name__)
    return next((f"sys.{x}" for x in ("stdout", "stderr") if value is getattr(sys, x)), None)


def frozen_call(value: Any) -> tuple[str, object, object] | None:
    """The name in scipy.stats, the arguments and the keywords that make this distribution."""
    if type(value).__module__ != "scipy.stats._distn_infrastructure":
        return None
    stats = vars(sys.modules["scipy.stats"])
    if type(value).__name__ == "rv_sample" and value.random_state is stats["norm"].random_state:
        return LISTED_LAW, (), {"values": (value.xk, value.pk)}
    name = getattr(getattr(value, "dist", None), "name", "")
    if callable(value) or not (own := stats.get(name)) or type(own) is not type(value.dist):
        return None
    return f"scipy.stats.{name}", value.args, value.kwds


def instance_name(value: object) -> str | None:
    """Of np.r_, np.c_ and SciPy's multivariate distributions, which do not carry their names."""
    if value is np.r_ or value is np.c_:
        return "numpy.r_" if value is np.r_ else "numpy.c_"
    name = type(value).__name__.removesuffix("_gen")
    is_own = vars(sys.modules.get("scipy.stats", enum)).get(name) is value
    return f"scipy.stats.{name}" if is_own else None


def is_from_library(function: FunctionType) -> bool:
    return is_library(sys.modules.get(function.__globals__.get("__name__", "")))


def is_library_object(value: object) -> bool:
    return is_library(sys.modules.get(type(value).__module__))


def without_numba(value: Any) -> Any:
    """A wrapper copies `py_func` from what it wraps, so the attribute alone tells nothing."""
    is_numbas = type(value).__module__.partition(".")[0] == "numba"
    return getattr(value, "py_func", value) if is_numbas else value


def library_object(name: str) -> object:
    home, _, last = name.rpartition(".")
    return getattr(importlib.import_module(home), last)
