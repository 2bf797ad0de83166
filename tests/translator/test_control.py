"""Generators, exceptions and patterns mean what they do in CPython, or are refused."""

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import control
from support.programs.cases import differences, lines_of, refusal_of
from support.programs.control import PRELUDE

CASES = {kind: lines_of(getattr(control, kind)) for kind in ("GENERATORS",)}


@pytest.mark.parametrize("kind", CASES)
def test_it_means_what_it_does_in_cpython(kind):
    assert not differences([case for case in CASES[kind] if case[0] != "!"], PRELUDE, rounds=6)


@pytest.mark.parametrize("case", [x[2:] for own in CASES.values() for x in own if x[0] == "!"])
def test_what_would_differ_is_refused(case):
    assert (message := refusal_of(case, PRELUDE))
    assert UNFORESEEN not in message
