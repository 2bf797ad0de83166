"""What a refusal advises is accepted, and gives what the refused program meant."""

import re
import textwrap
from functools import partial

import numpy as np
import pytest

from settled import SettledError
from settled.checks.python_replay import flat_outputs
from support.programs import remedies as programs
from support.programs.cases import differences, in_cpython, lines_of, refusal_of
from support.programs.remedies import AS_A_TEAM, PRELUDE
from support.python_models import sweep_of, write_python


def rows(*tables):
    return [line.split(" ¦ ") for table in tables for line in lines_of(table)]


def remedies(table):
    """The fields of each line, with its program as refused and as mended."""
    edit = partial(re.sub, "«(.*?)→(.*?)»")
    return [(*first, edit(r"\1", program), edit(r"\2", program)) for *first, program in rows(table)]


def whole_model(body):
    body = textwrap.indent(body.replace(" ;; ", "\n"), "    ")
    return f"import numpy as np\ndef model(rng):\n{body}\n"


CHANGES, TEAMS = remedies(programs.CHANGES), remedies(programs.TEAMS)
ON_THE_HEAP = rows(programs.ON_THE_HEAP)


def test_the_refusals_have_these_words():
    cases = CHANGES + TEAMS + rows(programs.REFUSED, programs.REFUSED_DRAWS)
    cases += [(words, f"{AS_A_TEAM} ;; {case}") for words, case in ON_THE_HEAP]
    messages = {refused: (words, refusal_of(refused, PRELUDE)) for words, refused, *_ in cases}
    assert not {case: text for case, (words, text) in messages.items() if words not in text}


@pytest.mark.parametrize(("words", "body"), rows(programs.REFUSED_MODELS))
def test_refusals_of_a_whole_model(words, body):
    with pytest.raises(SettledError, match=re.escape(words)):
        sweep_of(write_python(whole_model(body)))


def test_the_remedies_keep_what_cpython_gives():
    compared = 0
    for _, refused, mended in CHANGES:
        found = in_cpython(mended, PRELUDE)
        try:
            expected = in_cpython(refused, PRELUDE)
        except Exception:  # Python refuses it too
            continue
        compared += 1
        assert found == pytest.approx(expected), refused
    assert compared > len(CHANGES) / 2


@pytest.mark.slow
@pytest.mark.parametrize("table", [CHANGES, TEAMS], ids=["samples", "teams"])
def test_the_kernel_agrees_with_cpython_after_the_remedies(table):
    assert not differences([mended for *_, mended in table], PRELUDE, rounds=2)


@pytest.mark.slow
def test_what_a_team_cannot_have_agrees_with_cpython_in_a_sample():
    cases = [case for _, case in ON_THE_HEAP] + lines_of(programs.ANYWHERE)
    assert not differences(cases, PRELUDE, rounds=4)


@pytest.mark.slow
def test_what_needs_no_heap_agrees_with_cpython_in_a_team():
    cases = [f"{AS_A_TEAM} ;; {case}" for case in lines_of(programs.ANYWHERE)]
    assert not differences(cases, PRELUDE, rounds=4)


@pytest.mark.parametrize(("words", "outputs", "refused", "mended"), remedies(programs.OUTPUTS))
def test_remedies_for_a_whole_model(words, outputs, refused, mended):
    with pytest.raises(SettledError, match=re.escape(words)):
        sweep_of(write_python(whole_model(refused)))
    declared = sweep_of(write_python(whole_model(mended))).model.declaration.outputs
    assert declared.keys() == eval(outputs).keys()
    exec(whole_model(mended), names := {})
    result = names["model"](np.random.default_rng(0))
    assert list(flat_outputs(result).values()) == list(eval(outputs).values())
