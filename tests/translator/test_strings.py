"""Strings mean what they do in CPython, or are refused."""

import re

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import strings
from support.programs.cases import differences, lines_of, refusal_of

KINDS = {kind: lines_of(getattr(strings, kind)) for kind in ("WORDS", "UNREAD", "LABELS", "BUILT")}
TAKEN = [case for cases in KINDS.values() for case in cases if case[0] != "!"]
PARTS = 5  # one large kernel takes far longer to compile than its parts
REFUSED = [case[2:] for cases in KINDS.values() for case in cases if case[0] == "!"]


@pytest.mark.slow
@pytest.mark.parametrize("part", range(PARTS))
def test_it_means_what_it_does_in_cpython(part):
    assert not differences(TAKEN[part::PARTS], strings.PRELUDE, rounds=5)


@pytest.mark.parametrize("case", REFUSED)
def test_what_would_differ_is_refused(case):
    message = refusal_of(case, strings.PRELUDE)
    assert re.match(r".*\.py:\d+: ", message)
    assert UNFORESEEN not in message
