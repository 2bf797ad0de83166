"""Sets, dicts, copies and iterators mean what they do in CPython, or are refused."""

import re

import pytest

from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs import containers
from support.programs.cases import differences, lines_of, refusal_of
from support.python_models import sweep_of, write_python

KINDS = {
    kind: lines_of(getattr(containers, kind)) for kind in ("SETS", "DICTS", "OBJECTS", "SEQUENCES")
}
REFUSED = [(kind, case[2:]) for kind in KINDS for case in KINDS[kind] if case[0] == "!"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_it_means_what_it_does_in_cpython(kind):
    cases = [case for case in KINDS[kind] if case[0] != "!"]
    assert not differences(cases, containers.PRELUDE, rounds=5)


@pytest.mark.parametrize(("kind", "case"), REFUSED)
def test_what_would_differ_is_refused(kind, case):
    message = refusal_of(case, containers.PRELUDE)
    assert re.match(r".*\.py:\d+: ", message)
    assert UNFORESEEN not in message
    assert kind != "SETS" or "order" in message


def test_an_objects_attributes_are_the_outputs():
    code = """
        class Result:
            def __init__(self, x):
                self.x = x
        def model(rng):
            return vars(Result(rng.random(3)))
        """
    sweep = sweep_of(write_python(code))
    assert sweep.model.lengths(sweep.experiment.flavour(sweep.points[0])) == {"x": 3}
