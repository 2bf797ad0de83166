"""A model means what the user's function means, or is refused."""

import re

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import meanings as programs
from support.programs.cases import differences, lines_of, refusal_of, translated
from support.programs.meanings import PRELUDE
from support.python_models import replayer_of, write_python

KINDS = ("CLASSES", "DECORATORS", "ARRAYS", "ITERATORS", "LATER_TYPES", "LISTS")
CASES = [case for kind in KINDS for case in lines_of(getattr(programs, kind))]


def test_it_means_what_it_does_in_cpython():
    assert not differences([case for case in CASES if case[0] != "!"], PRELUDE)


@pytest.mark.parametrize("case", [case[2:] for case in CASES if case[0] == "!"])
def test_what_would_differ_is_refused(case):
    message = refusal_of(case, PRELUDE)
    assert re.match(r".*\.py:\d+: ", message)
    assert UNFORESEEN not in message


@pytest.mark.parametrize(
    "case",
    [
        "(Vec(u, 2.0) + Vec(3.0, 4.0))[0]",
        "Job(u, 1.0) == Job(u, 2.0)",
        "c = np.ascontiguousarray(m[:, 0]) ;; c *= 10 ;; m",
        "np.where(u > 0, np.float64(1) // 0, 0)",
        "back = reversed([1, 2, 3]) ;; sum(back) + sum(back)",
    ],
)
def test_work_from_a_wrong_translation_is_not_reused(case):
    assert translated(case, PRELUDE).corrections


WRAPPED = """
import functools

class Jitted:
    __module__ = "numba.core.registry"

    def __init__(self, function):
        functools.update_wrapper(self, function)
        self.py_func = function

    def __call__(self, *args, **kwargs):
        return self.py_func(*args, **kwargs)

def doubled(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        return 2 * f(*args, **kwargs)
    return wrapper

@doubled
@doubled
@Jitted
def wrapped(rng, shift=0.0):
    return shift + rng.random()
"""


def test_a_decorated_model_keeps_its_wrappers():
    replay = replayer_of(write_python(WRAPPED), params={"shift": 3.0}).in_kernel(0)
    assert replay.trace.outputs == {"value": 4 * (3 + replay.rng.random())}


def test_an_operator_is_part_of_the_identity_only_if_it_is_used():
    edited = PRELUDE.replace("self.x + other.x", "self.x - other.x")
    for case, is_used in (("UNIT + UNIT", True), ("UNIT.x + Vec(u, u).y", False)):
        first, second = (translated(case, text).identity for text in (PRELUDE, edited))
        assert (first != second) == is_used
