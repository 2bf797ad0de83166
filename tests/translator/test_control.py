"""Generators, exceptions and patterns mean what they do in CPython, or are refused."""

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import control
from support.programs.cases import _PARAMS, _loaded, differences, lines_of, refusal_of
from support.programs.control import PRELUDE
from support.python_models import replayer_of, write_python

CASES = {
    kind: lines_of(getattr(control, kind)) for kind in ("GENERATORS", "EXCEPTIONS", "FUNCTIONAL")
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
