"""Generators, exceptions and patterns mean what they do in CPython, or are refused."""

import sys
import types

import pytest

from settled import SettledError
from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import control
from support.programs.cases import _PARAMS, _loaded, differences, lines_of, refusal_of, translated
from support.programs.control import PRELUDE
from support.python_models import replayer_of, sweep_of, write_python

CASES = {
    kind: lines_of(getattr(control, kind))
    for kind in ("GENERATORS", "EXCEPTIONS", "FUNCTIONAL", "PATTERNS")
}


@pytest.mark.parametrize("kind", CASES)
def test_it_means_what_it_does_in_cpython(kind):
    assert not differences([case for case in CASES[kind] if case[0] != "!"], PRELUDE, rounds=6)


@pytest.mark.parametrize("case", [x[2:] for own in CASES.values() for x in own if x[0] == "!"])
def test_what_would_differ_is_refused(case):
    assert (message := refusal_of(case, PRELUDE))
    assert UNFORESEEN not in message


def test_what_cpython_may_not_raise_stays_a_fault():
    cases = [f"try: {x} ;; except Exception: z = 0 ;; z" for x in lines_of(control.NOT_CAUGHT)]
    replayer = replayer_of(_loaded(cases, PRELUDE)["model"], params=_PARAMS)
    assert [x for n, x in enumerate(cases) if not replayer.in_kernel(n).trace.fault] == []


UNCHECKED = """
import settled

@settled.model(checked=False)
def model(rng):
    try:
        return [1, 2][rng.index] // (rng.index - 1)
    except IndexError:
        return 10
    except ZeroDivisionError:
        return 20
"""


def test_an_unchecked_model_keeps_the_checks_that_a_handler_awaits():
    replayer = replayer_of(write_python(UNCHECKED))
    assert [replayer.in_kernel(n).trace.outputs["value"] for n in range(3)] == [-1, 20, 10]


UNREACHED = """
def model(rng, n: int = 3, verbose: bool = False, plot: int = 0):
    total = 0.0
    for step in range(n):
        total += rng.random()
        if step < n and verbose:
            open("log", "a").write(str(total))
    if plot > 1:
        open("plot", "w")
    return total
"""


def test_code_that_the_parameters_never_reach_is_not_in_the_way():
    file = write_python(UNREACHED)
    assert sweep_of(file, sweep={"n": [3, 4]}).model.compiled_in == {"verbose", "plot"}
    with pytest.raises(SettledError, match="`open` is not supported"):
        sweep_of(file, sweep={"verbose": [False, True]})


def test_which_capture_is_used_is_part_of_the_identity():
    first, second = (translated(f"match (u, i): ;;  case (a, b): z = {x} ;; z") for x in "ab")
    assert first.identity != second.identity


BARS = """
class tqdm:
    def __init__(self, items, desc=""): self.items = items
    def __iter__(self): return iter(self.items)

def trange(n): return tqdm(range(n))
"""


def test_a_progress_bar_gives_its_items(monkeypatch):
    bars = types.ModuleType("tqdm")
    exec(compile(BARS, write_python(BARS, "bars.py"), "exec"), vars(bars))
    monkeypatch.setitem(sys.modules, "tqdm", bars)
    case = "sum(tqdm(x, desc=f'{u}')), list(trange(i))"
    assert not differences([case], "from tqdm import tqdm, trange\n")
