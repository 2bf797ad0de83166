"""What is not supported is refused with its place and the reason, and never by accident."""

import ast
import importlib
import re
import sys
import textwrap
import warnings
from pathlib import Path

import pytest

from settled import SettledError
from settled.frontends.python.translator.syntax.scopes import UNFORESEEN
from support.programs.generator import ill_typed_program
from support.programs.grammar import PARAMS, PRELUDE
from support.programs.remedies import AS_A_TEAM
from support.python_models import sweep_of, write_python

SURROUNDINGS = """\
import math
import random
from typing import NamedTuple

import numpy as np

TABLE, SIZES, RATES = np.arange(3.0), [1, 2], {"a": 1, None: 2}
OTHER = random.SystemRandom()
count = 0

class Pair(NamedTuple):
    low: float
    high: float

def double(x):
    return 2 * x

def model(rng, p=0.5, data: np.ndarray = TABLE):
    x, k, a = rng.random(), int(rng.integers(3)), rng.normal(size=3)
"""

SUPPORTED = [
    "y: float = 1\nz: int\ny += 1\npass",
    "def f(u, *rest, v=1, **more):\n    nonlocal x\n    x = u + v\nf(*[1, 2], **{'w': 2})",
    "import math\nfrom math import pi\nx = pi * math.e",
    "for i in range(k):\n    if i: continue\n    break\nwhile x > 2: x -= 1",
    "try:\n    x = 1 / k\nexcept ZeroDivisionError:\n    del a",
    "global count\ncount = k",
    "match k:\n    case 1: x = 2",
    "assert x < 2\nif x > 2: raise ValueError(f'x is {x}')",
    "with np.errstate(all='ignore'): x = a[0] / a[1]",
    "x = +x - -x * x / 2 // 3 % 4 ** 2 + a @ a + (k << 1 >> 1 | 1 ^ 2 & ~k)",
    "x = (x < 1 <= k == 2 != k > 0 >= x) and not x is None or x is not None",
    "x = (k in (1, 2)) + (k not in {1, 2}) + (y := 2) + (lambda: 1)() if k else a[1:].sum()",
    "x = len({1, k}) + len({i for i in a}) + abs(1j)",
    "x = sum([i for i in range(k)]) + sum(i for i in a) + {f'a{i}': i for i in (1, 2)}['a1']",
]

# The refused place is between « and », and the message has the words that follow.
REFUSED_SYNTAX = {
    "«try:»\n    x = 1\nexcept* ValueError:\n    x = 2": "`except*` is not supported",
    "«class Local: pass»": "`class` is not supported",
    "«async def f():»\n    await x\n    async for i in x: pass\n    async with x: pass": "`async`",
    "x = («yield x»)": "`yield` within a statement",
    "x = («yield from a»)": "`yield` within a statement",
    "x = «b'a'»": "`bytes` is not supported",
}
if sys.version_info >= (3, 12):
    REFUSED_SYNTAX["«type Number = float»"] = "`type` is not"
if sys.version_info >= (3, 14):
    REFUSED_SYNTAX["x = «t'{x}'»"] = "this syntax is not"

MISTAKES = {
    "x = «double()»": "it takes x",
    "x = «double(1, 2)»": "it takes x",
    "x = «double(1, y=2)»": "it takes x",
    "x = «double(x=1, **{'x': 2})»": "twice",
    "x = «double(**{1: 2})»": "`**` needs a dict whose keys",
    "x = «double(**a)»": "`**` needs a dict, and this",
    "x = «math.sqrt()»": "takes 1",
    "x = «rng.normal(mean=1)»": "loc, scale, size",
    "x = «rng.nromal()»": "`rng.nromal` is not supported",
    "x = «Pair(1)»": "low, high",
    "x = «Pair(1, 2).hihg»": "`hihg` is no field",
    "x = «x()»": "a float cannot be called",
    "x = «a[x]»": "Use int(...)",
    "x = «a[0, 1]»": "this array has 1 axes",
    "x = «a[..., ...]»": "one `...`",
    "x = «a['low']»": "this must be a number, and it",
    "x = «a[::k]»": "step must be a constant",
    "x = «x[0]»": "a float cannot be indexed",
    "x = «x << 1»": "this operator takes integers",
    "x = «~True»": "`~` makes -1 or -2 of a Python",
    "x = «x + None»": "this must be a number, and it",
    "x = «'a' - k»": "this must be a number, and it",
    "x = len(«str(x)»)": "is examined, and is not known",
    "x = f'«{1:q}»'": "format",
    "x = «[1, 2] - [x, x]»": "lists, tuples and ranges have",
    "x = «a + np.zeros(4)»": "an array of shape (3) does not",
    "x = «(a if k else None) == 1»": "this must be a number, and it",
    "x = «np.maximum(k, 2**70)»": "Use a float",
    "x = «x is 1.0»": "`is` does not compile for a float",
    "x = «k * 2**64»": "Use a float",
    "x = «x * 10**400»": "too large",
    "x = «RATES['b']»": "the dict has no key 'b'",
    "x = «undefined»": "`undefined` is not defined",
    "x = «later»\nlater = 1": "`later` has no value here",
    "x = «random.randbytes(1)»": "`Random.randbytes` is not",
    "x = «np.random.default_rng(1)».random()": "no seed but the sample's",
    "x = «OTHER».random()": "this is a SystemRandom",
    "x = «open('file')»": "`open` is not supported",
    "x = «'a'.encode()»": "this gives bytes",
    "x, «x.real» = 1, 2": "an attribute of an integer cannot be assigned",
    "global count\n«count» += 1": "may keep its value from an earlier sample",
    "«x, k» = a": "3 values cannot be unpacked",
    "«x, k» = x": "a float cannot be looped over",
    "if «a > 0»: x = 1": "an array is neither true nor",
    "for i in «range(x)»: pass": "Use int(...)",
    "«for i in k: pass»": "an integer cannot be looped",
    "if k: a = 1\n«return a»": "returns an integer or an array of shape (3)",
    "«while x < 1: a, x = [a], 2»\nx = a": "grows in type or size on every round",
    "if k: return {'a': x}\n«return {'b': x}»": "keys ['b'], and line 20 returns a dict",
    "if k: return x, x\n«return x»": "a float, and line 20 returns a tuple of 2",
    "if k == 1: return x\nif k: «return a»\nreturn 0": "this returns an array of shape (3)",
    "d = {'a': x} if k else {'b': x}\n«return d»": "this dict has other keys on other paths",
    "«return list({i for i in a})»": "cannot be a list in a set's order",
    "«return 'heads'»": "output `value` cannot be",
    "«return {'a': {'b': x}}»": "output `a` cannot be a dict",
    "«return a[:0]»": "one length",
    "«data[0]» = x": "Change a copy",
    "«TABLE[0]» = x": "Change a copy",
    "«data += 1»": "Change a copy",
    "«SIZES.append(k)»\nx = len(SIZES)": "Change `list(...)`",
    "«RATES['a']» = x": "would outlive the sample. Change a copy",
    "t = (1, 2)\n«t[0]» = 1": "an item of a tuple of 2 cannot",
    "b = np.zeros(3, int)\n«b += x»": "NumPy will not put float64",
    "g = np.eye(3)\nb = g.T.reshape(9, 1)\n«b[0]» = 1\nx = g[0]": "in use",
    "b = np.eye(2)\n«b.T.flat[1]» = x": "`.flat` cannot be assigned",
    "«with open('file'): pass»": "`with` works only",
    "«rng.tally.dose.add(0, x)»": "declares no tally",
    "rng.emit(x=x)\n«rng.emit(y=x)»": "rng.emit(x=...)",
    "for i in rng.parallel(3):\n    «break»": "Use `continue`",
    "«for i in rng.parallel(3): x = x * 2»": "Use `+=`",
}
# A team has no heap. Cases like these are compared with CPython in test_remedies.py.
TEAMS_MISTAKES = {
    "x = «[[0] * 2] * 2»": "Use a comprehension",
    "b = a if k else np.zeros(3)\n«b[0]» = 1\nx = a[0]": "in use",
    "d, e = dict(n=0), dict(n=0)\nwhile k:\n    «d['n'] += 1»\n    d = e": "one local name",
    "rows = []\nfor i in range(k):\n    «a += 1»\n    rows.append(a)\nx = rows[0][0]": "in use",
    "row = [0, 0]\nrows = [row for _ in range(6)]\n«rows[k][0]» = 1\nx = rows[0][0]": "in use",
    "d = dict(n=0)\nfor e in (d, d): «e['n'] += 1»": "one local name",
    "row = [1, 2]\nrows = [row, [3, 4]]\n«rows[k][0]» = 9\nx = row[0]": "in use",
    "row = [1, 2]\nrows = [row, row]\n«rows[k][0]» = 9": "in use",
    "items = [1]\n«items.append('a')»": "cannot hold an integer and a string",
}
MISTAKES |= {f"{AS_A_TEAM}\n{body}": words for body, words in TEAMS_MISTAKES.items()}

ACCEPTED = [
    "for key in RATES: x += RATES[key]",
    "x = len([] * 3) + len([] * k)",
    "x = (lambda: 10**400)() // 10**399",
    "x = [1, 2][10**400]",
]


def model_text(body):
    ending = "" if "«return" in body else "\nreturn x"
    return SURROUNDINGS + textwrap.indent(body + ending, "    ") + "\n"


def short(text):
    return re.sub("[«»]", "", text.removeprefix(AS_A_TEAM))[:40]


def translate(body):
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        return sweep_of(write_python(re.sub("[«»]", "", model_text(body))) + ":model")


def refusal(body):
    with pytest.raises(SettledError) as raised:
        translate(body)
    assert UNFORESEEN not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize("body", SUPPORTED + ACCEPTED)
def test_it_translates(body):
    assert list(translate(body).model.declaration.outputs) == ["value"]


@pytest.mark.parametrize(
    ("body", "words"),
    (REFUSED_SYNTAX | MISTAKES).items(),
    ids=short,
)
def test_it_is_refused_at_its_place(body, words):
    lines = enumerate(model_text(body).split("\n"), 1)
    number, line = next((number, line.strip()) for number, line in lines if "«" in line)
    before, marked, after = re.split("[«»]", line)
    message, shown, carets, *_ = refusal(body).split("\n")
    assert message.startswith(f"model.py:{number}: ")
    assert words in message
    assert shown == f"    {before}{marked}{after}"
    if "f'«" not in line:  # only Python 3.12 knows places inside an f-string
        assert carets == f"    {' ' * len(before)}{'^' * len(marked)}"


def test_every_kind_of_syntax_has_a_case():
    bodies = (re.sub("[«»]", "", body) for body in (*SUPPORTED, *REFUSED_SYNTAX))
    trees = (ast.parse(f"def f():\n{textwrap.indent(body, ' ')}\n return") for body in bodies)
    covered = {type(node) for tree in trees for node in ast.walk(tree)}
    families = (ast.stmt, ast.expr, ast.operator, ast.unaryop, ast.boolop, ast.cmpop)
    assert {kind for family in families for kind in family.__subclasses__()} <= covered


def test_a_refusal_in_a_helper_shows_its_callers():
    lines = refusal("x = double(sum)").split("\n")
    assert lines[1].strip() == "return 2 * x"
    assert re.fullmatch(r"  called from model.py:\d+: x = double\(sum\)", lines[3])


def test_a_model_that_cannot_return_is_refused():
    assert "never returns" in refusal("while True: x += 1")
    assert "every sample fails with KeyError: no" in refusal("raise KeyError('no')")


def test_deep_nesting_is_refused():
    assert "nested too deeply" in refusal("x = " + " + ".join(["x"] * 900))


@pytest.mark.parametrize(("old", "new"), [("+ 1", "+ 10"), (" and ", " or "), ("y =", "x =")])
def test_an_edited_file_is_noticed(old, new, monkeypatch):
    code = "def model(rng, x=0, y=0):\n    y = rng.random() + 1\n    return x and y\n"
    monkeypatch.syspath_prepend(Path.cwd())
    write_python(code, "edited.py")
    model = importlib.import_module("edited").model
    del sys.modules["edited"]
    write_python(code.replace(old, new) + "# and longer\n", "edited.py")
    with pytest.raises(SettledError, match=r"edited\.py has changed .* Import it again"):
        sweep_of(model)


def test_a_function_without_source_is_refused():
    with pytest.raises(SettledError, match=r"has not kept the source.* Define it in a file"):
        sweep_of(eval("lambda rng: rng.random()"))


def test_an_async_model_is_refused():
    with pytest.raises(SettledError, match=r"model\.py:1: `async` is not supported"):
        sweep_of(write_python("async def model(rng):\n    return 1\n"))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_ill_typed_programs_get_proper_messages():
    messages = []
    for seed in range(200):
        file = write_python(PRELUDE + ill_typed_program(seed), f"model_{seed}.py")
        try:
            sweep_of(f"{file}:program_{seed}", params=PARAMS)
        except SettledError as error:
            messages.append(str(error))
    assert len(messages) > 60
    located = r"model_\d+\.py:\d+: .*\.\n.*\n *\^+"
    assert not [m for m in messages if UNFORESEEN in m or not re.match(located, m)]
