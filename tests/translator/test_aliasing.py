"""What has two names is one thing, as in CPython."""

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs.aliasing import CASES, PRELUDE
from support.programs.cases import differences, lines_of, refusal_of


@pytest.mark.slow
def test_a_change_shows_under_every_name():
    assert not differences([case for case in lines_of(CASES) if case[0] != "!"], PRELUDE, rounds=6)


@pytest.mark.parametrize("case", [case[2:] for case in lines_of(CASES) if case[0] == "!"])
def test_what_would_differ_is_refused(case):
    message = refusal_of(case, PRELUDE)
    assert message
    assert UNFORESEEN not in message
