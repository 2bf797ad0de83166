"""Compares calls of the library with CPython's: their values, shapes and dtypes.

A case is a line of Python whose last statement is an expression, on the names of INPUTS.
"""

import ast
import textwrap
import warnings

import numpy as np

from settled.frontends.python.translator.library.catalogue import ENTRIES
from support.python_models import replayer_of, write_python

# No model names these: the operators of lists, and the methods of a dict in its form with fields.
_OPERATORS = [
    f"list.{name}" for name in ("contains", "joined", "repeated", "compared", "set_slice")
]
_UNLISTED = ("toolkit.", "fields.", "builtins.str.")  # test_strings.py has the methods of strings
PUBLIC = [x for x in ENTRIES if not x.startswith(_UNLISTED) and x not in _OPERATORS]
HEADER = """
import bisect, collections, functools, heapq, itertools, math, numbers, operator, random, statistics
import time
import numpy as np
import settled
from scipy import ndimage, optimize, signal, special, stats
from scipy.spatial import distance
"""
INPUTS = {
    "u": "rng.uniform(0.1, 0.9)",
    "z": "rng.normal()",
    "i": "int(rng.integers(1, 4))",
    "j": "int(rng.integers(-9, 9))",
    "x": "rng.normal(size=6)",
    "y": "rng.uniform(0.1, 0.9, 6)",
    "k": "rng.integers(0, 5, 6)",
    "small": "rng.integers(-100, 100, 6, dtype=np.int8)",
    "byte": "rng.integers(128, 256, 6, dtype=np.uint8)",
    "few": "np.uint8(rng.integers(1, 4))",
    "single": "rng.integers(1, 9, 6).astype(np.float32)",
    "mask": "rng.random(6) < 0.5",
    "holes": "np.where(np.arange(6) % 3 == rng.integers(3), np.nan, rng.normal(size=6))",
    "some": "rng.normal(size=min(rng.integers(3, 30), 30))",
    "m": "rng.normal(size=(2, 3))",
    "table": "rng.integers(0, 4, (3, 5))",
    "square": "rng.normal(size=(3, 3))",
    "cube": "rng.normal(size=(2, 3, 2))",
    "xs": "[rng.normal(), rng.normal(), rng.normal()]",
}
_REPORT = """
def report_array(rng, case, value):
    array = np.asarray(value)
    item = np.zeros(1, array.dtype)[0]
    kind = isinstance(item, np.floating) + 2 * isinstance(item, (np.float32, np.unsignedinteger))
    kind += 4 * isinstance(item, np.bool) + 8 * isinstance(item, (np.int8, np.uint8, np.int32))
    for length in np.shape(array):
        rng.emit(case=case, number=float(length))
    rng.emit(case=case, number=-1000.0 - kind)
    for number in np.ravel(array):
        rng.emit(case=case, number=float(number))

def report(rng, case, value):
    for part in value if isinstance(value, tuple) else (value,):
        report_array(rng, case, part)
"""


def lines_of(text):
    return [line for line in textwrap.dedent(text).splitlines() if line]


def source_of(body, keys=""):
    """A model of these lines, after the inputs that they use."""
    tree = ast.parse("\n".join(body))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    inputs = [f"{name} = {value}" for name, value in INPUTS.items() if name in used]
    code = textwrap.indent("\n".join([*inputs, *body, "return 0"]), "    ")
    return f"{HEADER}{_REPORT}\n@settled.model({keys})\ndef model(rng):\n{code}\n"


def model_of(cases, keys=""):
    body = []
    for number, case in enumerate(cases):
        *first, last = map(ast.unparse, ast.parse(case.replace(" ;; ", "\n")).body)
        body += [*first, f"report(rng, {number}, {last})"]
    return source_of(body, keys)


def faults_of(cases):
    """Each case runs in a sample of its own."""
    body = [f"if rng.index == {number}:\n    {case}" for number, case in enumerate(cases)]
    replayer = replayer_of(write_python(source_of(body)) + ":model")
    return [replayer.in_kernel(number).trace.fault or "" for number in range(len(body))]


def differences(cases, samples=6):
    replayer, found = replayer_of(write_python(model_of(cases)) + ":model"), {}
    for index in range(samples):
        replay = replayer.in_kernel(index)
        assert replay.trace.fault is None, replay.trace.fault
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            replayer.in_python(replay)
        assert replay.tape.left == 0
        events = replay.trace.events
        for number, case in enumerate(cases):
            own = events["number"][events["case"] == number]
            expected = [event["number"] for event in replay.rng.events if event["case"] == number]
            rounding = 1e-6 if "single" in case or "float32" in case else 1e-9
            if len(own) != len(expected) or not np.allclose(own, expected, rounding, 1e-12, True):
                found[case] = f"{own.tolist()} and not {expected}"
    return found


def spelling(entry):
    """How a model calls an entry of the registry."""
    home, _, name = entry.partition(".")
    if home in ("list", "set", "dict", "ndarray", "number", "result", "rv_discrete", "tally"):
        return f".{name}"
    prefixes = {"builtins": "", "scipy": "", "numpy": "np.", "Generator": "rng."}
    return prefixes.get(home, f"{home}.") + name.removeprefix("spatial.")
