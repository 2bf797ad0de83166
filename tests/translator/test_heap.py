"""Objects, containers, recursion and globals mean what they do in CPython, or are refused."""

import re

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import heap
from support.programs.cases import differences, in_cpython, lines_of, refusal_of

KINDS = {kind: lines_of(getattr(heap, kind)) for kind in ("OBJECTS", "LISTS", "DICTS", "CONTROL")}
REFUSED = [case[2:] for cases in KINDS.values() for case in cases if case[0] == "!"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_it_means_what_it_does_in_cpython(kind):
    assert not differences([case for case in KINDS[kind] if case[0] != "!"], heap.PRELUDE, rounds=5)


@pytest.mark.parametrize("case", REFUSED)
def test_what_would_differ_is_refused(case):
    message = refusal_of(case, heap.PRELUDE)
    assert re.match(r".*\.py:\d+: ", message)
    assert UNFORESEEN not in message


def test_two_nans_in_objects_are_left_to_cpython():
    case = "job = Job(math.nan if u > 0 else 1.0) ;; job == job"
    assert in_cpython(case, heap.PRELUDE) == [1]
    assert "two NaNs" in differences([case], heap.PRELUDE, rounds=1)[case]
