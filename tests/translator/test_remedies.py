"""What a refusal advises is accepted, and gives what the refused program meant."""

import inspect
import random
import re
import textwrap
from functools import partial

import numpy as np
import pytest
from scipy import stats

from settled import SettledError
from settled.checks.python_replay import flat_outputs
from settled.frontends.python.translator.library.ways_out import NUMPYS_DRAWS, PYTHONS_DRAWS
from support.programs import remedies as programs
from support.programs.cases import differences, in_cpython, lines_of, refusal_of
from support.programs.remedies import PRELUDE
from support.python_models import sweep_of, write_python


def remedies(*tables):
    """The fields of each line, with its program as refused and as mended."""
    rows = [line.split(" ¦ ") for table in tables for line in lines_of(table)]
    edit = partial(re.sub, "«(.*?)→(.*?)»")
    return [(*first, edit(r"\1", program), edit(r"\2", program)) for *first, program in rows]


LANGUAGE = remedies(programs.SYNTAX, programs.CLASSES, programs.NUMBERS, programs.COLLECTIONS)
ARRAYS = remedies(programs.ARRAYS)
PLAIN = LANGUAGE + ARRAYS
DRAWS, TEAMS = remedies(programs.DRAWS), remedies(programs.TEAMS)


def test_the_refusals_give_these_remedies():
    messages = {
        refused: (words, refusal_of(refused, PRELUDE))
        for words, refused, _ in PLAIN + DRAWS + TEAMS
    }
    assert not {case: text for case, (words, text) in messages.items() if words not in text}


def test_the_remedies_keep_what_cpython_gives():
    compared = 0
    for _, refused, mended in PLAIN:
        found = in_cpython(mended, PRELUDE)
        try:
            expected = in_cpython(refused, PRELUDE)
        except Exception:  # Python refuses it too
            continue
        compared += 1
        assert found == pytest.approx(expected), refused
    assert compared > len(PLAIN) / 2


@pytest.mark.slow
def test_the_remedies_that_call_the_library_are_accepted():
    """Its own tests compare those calls with CPython."""
    assert not [text for *_, mended in ARRAYS + DRAWS if (text := refusal_of(mended, PRELUDE))]


@pytest.mark.slow
@pytest.mark.parametrize("table", [LANGUAGE, TEAMS], ids=["samples", "teams"])
def test_the_kernel_agrees_with_cpython_after_the_remedies(table):
    assert not differences([mended for *_, mended in table], PRELUDE, rounds=2)


@pytest.mark.parametrize(("words", "outputs", "refused", "mended"), remedies(programs.OUTPUTS))
def test_remedies_for_a_whole_model(words, outputs, refused, mended):
    def source(body):
        body = textwrap.indent(body.replace(" ;; ", "\n"), "    ")
        return f"import numpy as np\ndef model(rng):\n{body}\n"

    with pytest.raises(SettledError, match=re.escape(words)):
        sweep_of(write_python(source(refused)))
    assert (
        sweep_of(write_python(source(mended))).model.declaration.outputs.keys()
        == eval(outputs).keys()
    )
    exec(source(mended), names := {})
    result = names["model"](np.random.default_rng(0))
    first = next(result) if inspect.isgenerator(result) else result
    assert list(flat_outputs(first).values()) == list(eval(outputs).values())


VALUES = "a, b, mode, n, k, p, mu, sigma, kappa, rate = 2, 7, 3, 4, 2, 0.3, 1.0, 0.5, 2.0, 4.0"
VALUES += " ;; items, weights = [1, 2, 4], [5, 1, 2]"
ADVISED_DRAWS = [
    (f"{module}.{call}", ours)
    for module, table in (("random", PYTHONS_DRAWS), ("np.random", NUMPYS_DRAWS))
    for call, ours in table.items()
    if hasattr(eval(module), call.partition("(")[0])  # some are newer than Python 3.11
]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("theirs", "ours"), ADVISED_DRAWS)
def test_the_advised_draw_has_the_same_law(theirs, ours):
    assert f"write `{ours}`" in refusal_of(f"{VALUES} ;; {theirs}")
    assert not refusal_of(f"{VALUES} ;; z = {ours} ;; 0")
    names = {"np": np, "random": random.Random(0), "rng": np.random.default_rng(0)}
    exec(VALUES.replace(" ;; ", "\n"), names)
    np.random.seed(0)

    def digests(call):
        """One number for each call, which tells its items' order too."""
        code = compile(call, "", "eval")
        results = (eval(code, names) for _ in range(1000))
        flat = (np.ravel(names["items"] if each is None else each) for each in results)
        return [each @ np.arange(1, each.size + 1) for each in flat]

    assert stats.ks_2samp(digests(theirs), digests(ours), method="asymp").pvalue > 1e-3


def test_a_method_that_two_modules_have_is_explained_for_both():
    message = refusal_of("rng.randint(1, 6)")
    assert "`random.randint(a, b)`, write `rng.integers(a, b + 1)`" in message
    assert "`np.random.randint(a, b)`, write `rng.integers(a, b)`" in message


@pytest.mark.parametrize("case", ["np.linalg.eigvals(square)", "np.linalg.pinv(square)"])
def test_a_real_function_is_not_taken_for_a_slip_of_the_pen(case):
    message = refusal_of(case)
    assert "is not supported" in message
    assert "Did you mean" not in message
