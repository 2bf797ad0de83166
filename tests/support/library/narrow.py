"""The calls of cases.py again, with every input in one narrow dtype.

As a program it tries all calls in the dtypes that it is given, which takes some minutes for each.
It also lists the differences that docs/reference/python-library.md names, such as NumPy's wrapping.
"""

import ast
import os
import sys
import tempfile
import warnings

import numpy as np

from settled import SettledError
from support.library.cases import CASES
from support.library.comparing import HEADER, INPUTS
from support.python_models import replayer_of, sweep_of, write_python

DTYPES = ("int8", "uint8", "bool", "float32", "int32", "uint64")
_BATCH = 60
_SMALL = ("i", "k", "table")  # these serve as lengths and indices
_KEPT = ("mask", "holes", "byte", "few", "small", "single")


def _inputs(dtype):
    """Near the ends of the dtype's range, where a formula in that type would wrap."""
    rng, made = np.random.default_rng(1), {}
    for name, draw in INPUTS.items():
        usual = eval(draw, {"rng": rng, "np": np})
        if name in (*_SMALL, *_KEPT) or dtype == "float32":
            values = np.asarray(usual)
        elif dtype == "bool":
            values = np.asarray(rng.random(np.shape(usual)) < 0.7)
        else:
            top = min(np.iinfo(dtype).max, 2**31 - 1)
            values = np.asarray(rng.integers(top // 2, top, np.shape(usual)))
            if name not in ("u", "y") and np.iinfo(dtype).min < 0:
                values = values * rng.choice([-1, 1], values.shape)
        keeps = name in _KEPT or (dtype == "float32" and values.dtype.kind != "f")
        made[name] = values if keeps else values.astype(dtype)
    return made


def calls(topics):
    """Each item of a case's tuple, if the case is one expression without draws."""
    for topic in topics:
        for case in CASES[topic]:
            body = ast.parse(case.replace(" ;; ", "\n")).body
            if len(body) == 1 and "rng" not in case:
                whole = body[0].value
                yield from map(ast.unparse, whole.elts if isinstance(whole, ast.Tuple) else [whole])


def _body(call, inputs):
    """`zero` is known only in the run, so that nothing is folded."""
    used = {node.id for node in ast.walk(ast.parse(f"[{call}]")) if isinstance(node, ast.Name)}
    lines = [
        f"{name} = np.array({[value.tolist()] * 2}, np.{value.dtype})[zero]"
        for name, value in inputs.items()
        if name in used
    ]
    return lines and [
        *lines,
        f"for part in ({call},):",
        "    for number in np.ravel(part):",
        "        rng.emit(number=float(number))",
    ]


def _source(bodies):
    lines = ["zero = int(rng.index < 0)"]
    for number, body in enumerate(bodies):
        lines += [f"if rng.index == {number}:", *(f"    {line}" for line in body)]
    code = "\n    ".join([*lines, "return 0"])
    return f"{HEADER}from math import nan\ndef model(rng):\n    {code}\n"


def _in_cpython(call, inputs):
    """Its numbers and how closely they are known, or None if it raises."""
    names = {name: value[()].copy() for name, value in inputs.items()}
    exec(HEADER, names)
    try:
        with warnings.catch_warnings(action="ignore"):
            parts = [np.ravel(part) for part in eval(f"[{call}]", names)]
            numbers = np.concatenate([part.astype(float) for part in parts])
    except (ArithmeticError, AttributeError, IndexError, MemoryError, TypeError, ValueError):
        return None
    digits = min([np.finfo(p.dtype).precision for p in parts if p.dtype.kind == "f"], default=15)
    single = any(value.dtype == np.float32 for value in inputs.values())
    return numbers, max(10.0 ** (1 - digits), 1e-4 if single else 1e-9)


def _translates(body):
    try:
        sweep_of(write_python(_source([body])) + ":model")
    except SettledError:
        return False
    return True


def differences(dtype, chosen):
    """The calls that give another value than CPython's. A refusal or a fault is no such value."""
    inputs, found = _inputs(dtype), {}
    bodies = {call: _body(call, inputs) for call in chosen}
    taken = [call for call, body in bodies.items() if body and _translates(body)]
    for start in range(0, len(taken), _BATCH):
        batch = taken[start : start + _BATCH]
        replayer = replayer_of(write_python(_source(map(bodies.get, batch))) + ":model")
        for number, call in enumerate(batch):
            trace = replayer.in_kernel(number).trace
            if trace.fault:
                continue
            own, expected = trace.events["number"], _in_cpython(call, inputs)
            if expected is None:
                found[call] = f"{own.tolist()} and not an error"
            elif len(own) != len(expected[0]) or not np.allclose(own, *expected, expected[1], True):
                found[call] = f"{own.tolist()} and not {expected[0].tolist()}"
    return found


if __name__ == "__main__":
    os.chdir(tempfile.mkdtemp())
    for each in sys.argv[1:] or DTYPES:
        for topic in CASES:
            for wrong, text in differences(each, calls([topic])).items():
                print(f"{each}: {wrong} gives {text}", flush=True)
