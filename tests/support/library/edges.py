"""Calls draws and SciPy's distributions on every combination of arguments at their edges."""

import inspect
import itertools
import warnings
from math import nan

import numpy as np
from scipy import stats

from settled.frontends.python.translator.library import catalogue
from support.library.comparing import HEADER
from support.python_models import replayer_of, write_python

_OF_ARRAYS = "integers choice shuffle permutation multinomial dirichlet multivariate_normal"
_NOT_ARGUMENTS = ("rng", "size", "dtype")


def _combinations(entry, values, left_out=()):
    parameters = list(inspect.signature(catalogue.ENTRIES[entry]).parameters)[1:]
    count = len([name for name in parameters if name not in (*_NOT_ARGUMENTS, *left_out)])
    return list(itertools.product(values, repeat=count))


def draws():
    own = [name for name in dir(np.random.Generator) if f"Generator.{name}" in catalogue.ENTRIES]
    values = (-1, 0, 0.5, 1, 3, 1e17, nan)
    return {
        f"rng.{name}": _combinations(f"Generator.{name}", values)
        for name in own
        if name not in _OF_ARRAYS.split()
    }


def distributions():
    return {
        entry.removeprefix("scipy."): _combinations(
            entry, (-1, 0, 0.5, 1, 3, nan), ("loc", "scale")
        )
        for entry in catalogue.ENTRIES
        if entry.count(".") == 3 and entry.startswith("scipy.stats")
        if not entry.endswith(("rvs", "interval"))
    }


def _in_cpython(function, arguments):
    names = {"rng": np.random.default_rng(0), "stats": stats}
    try:
        with warnings.catch_warnings(action="ignore"):
            return float(eval(function, names)(*arguments))
    except (ValueError, OverflowError):
        return nan


def outcomes(functions):
    """Each call with its value in the kernel and in CPython. An error counts as a NaN."""
    rows = [(n, *row) for n, each in enumerate(functions.values()) for row in each]
    np.save("rows.npy", np.array([(*row, 0, 0, 0)[:4] for row in rows], float))
    lines = ["n, a, b, c = ROWS[rng.index]"]
    for n, (function, each) in enumerate(functions.items()):
        call = f"{function}({', '.join('abc'[: len(each[0])])})"
        lines.append(f"if n == {n}: rng.emit(number=float({call}))")
    code = "\n    ".join([*lines, "return 0"])
    source = f"{HEADER}ROWS = np.load('rows.npy')\ndef model(rng):\n    {code}\n"
    replayer, names = replayer_of(write_python(source) + ":model"), list(functions)
    for index, (n, *arguments) in enumerate(rows):
        trace = replayer.in_kernel(index).trace
        own = nan if trace.fault else trace.events["number"][0]
        yield (names[n], *arguments), own, _in_cpython(names[n], arguments)
