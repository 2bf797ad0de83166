"""Short programs, each a line, run both as the kernel and as the user's own Python.

` ;; ` stands for a line break, and a long case goes on in an indented line that begins with it.
The last statement is an expression, on the names of INPUTS.
"""

import ast
import textwrap
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from settled import SettledError
from settled.frontends.python.translator.reading.capturing import capture
from settled.frontends.python.translator.reading.revival import revive
from support.python_models import replayer_of, sweep_of, write_python

INPUTS = {
    "u": "rng.uniform(0.1, 0.9)",
    "i": "int(rng.integers(1, 3))",
    "x": "rng.normal(size=4)",
    "k": "rng.integers(1, 4, 4)",
    "m": "rng.normal(size=(2, 3))",
    "square": "rng.normal(size=(3, 3))",
    "cube": "rng.normal(size=(2, 2, 2))",
}
_FOLDER = TemporaryDirectory()
_ARGUMENTS = "rng, listed, data"
_PARAMS = {"listed": [1.0, 2.0], "data": np.array([3.0, 5.0])}
_HEADER = """\
import bisect, collections, dataclasses, enum, functools, heapq, itertools, math, random
from typing import NamedTuple
import numpy as np
import settled

def show(rng, value):
    for part in value if isinstance(value, tuple) else (value,):
        for number in np.ravel(part):
            rng.emit(number=float(number))
"""


def lines_of(text):
    lines = map(str.strip, text.replace("\n    ;; ", " ;; ").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _function(name, case):
    *first, last = ast.parse(case.replace(" ;; ", "\n")).body
    used = {n.id for part in (*first, last) for n in ast.walk(part) if isinstance(n, ast.Name)}
    inputs = [f"{key} = {value}" for key, value in INPUTS.items() if key in used]
    body = "\n".join([*inputs, *map(ast.unparse, first), f"return {ast.unparse(last)}"])
    return f"def {name}({_ARGUMENTS}):\n{textwrap.indent(body, '    ')}\n"


def _source_of(cases):
    """The sample's index picks the case."""
    lines = [_function(f"case_{n}", case) for n, case in enumerate(cases)]
    lines += ["@settled.model(max_length=32)", "def model(rng, listed: list[float], data):"]
    for n in range(len(cases)):
        lines.append(f"    if rng.index % {len(cases)} == {n}: show(rng, case_{n}({_ARGUMENTS}))")
    return "\n".join([*lines, "    return 0\n"])


def _run(text, file, names):
    exec(compile(text, file, "exec"), names)
    return names


@cache
def _prelude(text):
    """Its file lasts, as each test has a folder of its own."""
    file = Path(_FOLDER.name, f"prelude_{abs(hash(text))}.py")
    file.write_text(text := _HEADER + text)
    return _run(text, str(file), {"__name__": __name__})


def _loaded(cases, prelude):
    text = _source_of(cases)
    return _run(text, write_python(text), dict(_prelude(prelude)))


def translated(case, prelude=""):
    return sweep_of(_loaded([case], prelude)["model"], params=_PARAMS).model


def refusal_of(case, prelude=""):
    """The message's first line, or nothing."""
    try:
        translated(case, prelude)
    except SettledError as error:
        return str(error).partition("\n")[0]
    return ""


def in_cpython(case, prelude=""):
    with warnings.catch_warnings(action="ignore"):
        value = _loaded([case], prelude)["case_0"](np.random.default_rng(0), **_PARAMS)
    parts = value if isinstance(value, tuple) else (value,)
    return [float(number) for part in parts for number in np.ravel(part)]


def _numbers(replay):
    return [event["number"] for event in replay.rng.events]


def differences(cases, prelude="", rounds=3):
    """One compilation serves all the cases. A replay, which revives the capsule, must agree too."""
    model, found = _loaded(cases, prelude)["model"], {}
    replayer, revived = replayer_of(model, params=_PARAMS), revive(capture(model))
    for index in range(rounds * len(cases)):
        replay, case = replayer.in_kernel(index), cases[index % len(cases)]
        try:
            with warnings.catch_warnings(action="ignore"):
                model(replay.rng, **_PARAMS)
        except Exception as error:
            if not (replay.trace.fault or "").startswith(type(error).__name__):
                found[case] = f"CPython raises {error!r}, and the kernel {replay.trace.fault}"
            continue
        own = replay.trace.events["number"].tolist()
        expected = _numbers(replay)
        if replay.trace.fault or len(own) != len(expected) or not np.allclose(own, expected, 1e-9):
            found[case] = f"{replay.trace.fault or own} and not {expected}"
        else:
            with warnings.catch_warnings(action="ignore"):
                revived((again := replayer.in_kernel(index)).rng, **_PARAMS)
            if _numbers(again) != expected:
                found[case] = f"a replay gives {_numbers(again)} and not {expected}"
    return found
