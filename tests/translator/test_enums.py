"""Enums and the constants of classes, against CPython."""

import pytest

from support.programs.cases import differences, refusal_of
from support.programs.enums import AGREEING, PRELUDE, REFUSED


@pytest.mark.slow
def test_they_agree_with_cpython():
    assert differences(AGREEING, PRELUDE, rounds=6) == {}


@pytest.mark.parametrize("case", REFUSED)
def test_what_may_only_look_like_a_member_is_refused(case):
    assert "member" in refusal_of(case, PRELUDE)
