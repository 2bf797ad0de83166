"""What is not supported is refused with its place and a way out, and never by accident."""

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
from support.python_models import sweep_of, write_python

SURROUNDINGS = """\
import math
import random
from typing import NamedTuple

import numpy as np

TABLE, SIZES, RATES, NAMES = np.arange(3.0), [1, 2], {"a": 1, None: 2}, {"a", "b"}
OTHER = np.random.default_rng(0)
count = 0

class Walker:
    def step(self):
        return 1

class Pair(NamedTuple):
    low: float
    high: float

WALKER = Walker()

def double(x):
    return 2 * x

def fall(n):
    return n and fall(n - 1)

def make():
    k = 2
    return lambda x: k * x

def model(rng, p=0.5, data: np.ndarray = TABLE):
    x, k, a = rng.random(), int(rng.integers(3)), rng.normal(size=3)
"""

SUPPORTED = [
    "y: float = 1\nz: int\ny += 1\npass",
    "def f(u, *rest, v=1, **more):\n    nonlocal x\n    x = u + v\nf(*[1, 2], **{'w': 2})",
    "import math\nfrom math import pi\nx = pi * math.e",
    "for i in range(k):\n    if i: continue\n    break\nwhile x > 2: x -= 1",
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
    "«try:»\n    x = 1\nexcept ValueError:\n    x = 2": "Test the condition with `if`",
    "«try:»\n    x = 1\nexcept* ValueError:\n    x = 2": "Test the condition with `if`",
    "«class Local: pass»": "Define a NamedTuple outside",
    "«match k:»\n    case 1: x = 2": "Use `if` and `elif`",
    "«global count»\ncount += 1": "Return the value",
    "«del x»": "leave it out",
    "«async def f():»\n    await x\n    async for i in x: pass\n    async with x: pass": "plain",
    "x = («yield x»)": "statement of its own",
    "«yield from a»": "Fill a list",
    "x = «sum({1, k})»": "Keep a list in its place",
    "x = «list({i for i in a})»": "Keep a list in its place",
    "x = «b'a'»": "integers",
}
if sys.version_info >= (3, 12):
    REFUSED_SYNTAX["«type Number = float»"] = "Move it outside"
if sys.version_info >= (3, 14):
    REFUSED_SYNTAX["x = «t'{x}'»"] = "Use plain assignments"

MISTAKES = {
    "x = «double()»": "Use these arguments: x",
    "x = «double(1, 2)»": "Use these arguments: x",
    "x = «double(1, y=2)»": "Use these arguments: x",
    "x = «double(x=1, **{'x': 2})»": "twice",
    "x = «double(**{1: 2})»": "strings",
    "x = «double(**a)»": "Use a dict",
    "x = «math.sqrt()»": "takes 1",
    "x = «rng.normal(mean=1)»": "loc, scale, size",
    "x = «rng.nromal()»": "Did you mean `normal`",
    "x = «Pair(1)»": "low, high",
    "x = «Pair(1, 2).hihg»": "Did you mean `high`",
    "x = «x()»": "Call a function",
    "x = «a[x]»": "Use int(...)",
    "x = «a[0, 1]»": "Drop one",
    "x = «a[..., ...]»": "one `...`",
    "x = «a['low']»": "Use a number",
    "x = «a[::k]»": "step must be a constant",
    "x = «x[0]»": "Index an array",
    "x = «x << 1»": "Use int(...)",
    "x = «~True»": "Use `not`",
    "x = «x + None»": "Use a number",
    "x = «'a' * k»": "Use a number",
    "x = f'«{x}»'": "Format it in a print",
    "x = f'«{1:q}»'": "format",
    "x = «[1, 2] - [x, x]»": "Use np.array",
    "x = «[[0] * 2] * 2»": "Use a comprehension",
    "x = «a + np.zeros(4)»": "Check their lengths",
    "x = «(a if k else None) == 1»": "Use a number",
    "x = «np.maximum(k, 2**70)»": "Use a float",
    "x = «x is 1.0»": "Use `==`",
    "x = «k * 2**64»": "Use a float",
    "x = «x * 10**400»": "too large",
    "x = «RATES['b']»": "Choose from",
    "x = «RATES[k]»": "Use an array",
    "x = «undefined»": "Define it",
    "x = «later»\nlater = 1": "Assign it first",
    "x = «np.random.normal()»": "Use the method of `rng`",
    "x = «random.random()»": "write `rng.random()`",
    "x = «random.gauss(0, 1)»": "write `rng.normal(mu, sigma)`",
    "x = «np.random.default_rng(1)».random()": "Use the `rng`",
    "x = «OTHER».random()": "draw from `rng`",
    "x = «Walker()».step()": "write each method as a function",
    "x = «WALKER.step»()": "write each method as a function",
    "x = len(«NAMES»)": "Use numbers",
    "x = «open('file')»": "Use `prepare`",
    "x = «'a'.upper()»": "Use numbers",
    "x, «x.real» = 1, 2": "Keep the numbers in variables",
    "«x, k» = a": "Match the two",
    "«x, k» = x": "Use a range",
    "if «a > 0»: x = 1": ".any()",
    "for i in «range(x)»: pass": "Use int(...)",
    "«for i in k: pass»": "Use a range",
    "«if k: a = 1»\nx = a": "same form on every path",
    "«while x < 1: a, x = [a], 2»\nx = a": "same form on every path",
    "if k: return {'a': x}\n«return {'b': x}»": "same form on every path",
    "if k: return x, x\n«return x»": "same form on every path",
    "«return 'heads'»": "Return numbers",
    "«return {'a': {'b': x}}»": "Return numbers",
    "«return a[:0]»": "one length",
    "«data[0]» = x": "Change a copy",
    "«TABLE[0]» = x": "Change a copy",
    "«data += 1»": "Change a copy",
    "«SIZES.append(k)»": "Change `list(...)`",
    "«RATES['a']» = x": "Return a new dict",
    "t = (1, 2)\n«t[0]» = 1": "Use an array",
    "b = np.zeros(3, int)\n«b += x»": "Make the array with that dtype",
    "b = a if k else np.zeros(3)\n«b[0]» = 1\nx = a[0]": ".copy()",
    "d, e = dict(n=0), dict(n=0)\nwhile k:\n    «d['n'] += 1»\n    d = e": "Return a new dict",
    "g = np.eye(3)\nb = g.T.reshape(9, 1)\n«b[0]» = 1\nx = g[0]": ".copy()",
    "rows = []\nfor i in range(k):\n    «a += 1»\n    rows.append(a)\nx = rows[0][0]": ".copy()",
    "row = [0, 0]\nrows = [row for _ in range(6)]\n«rows[k][0]» = 1\nx = rows[0][0]": ".copy()",
    "d = dict(n=0)\nfor e in (d, d): «e['n'] += 1»": "Return a new dict",
    "b = np.eye(2)\n«b.T.flat[1]» = x": "Index each axis",
    "row = [1, 2]\nrows = [row, [3, 4]]\n«rows[k][0]» = 9\nx = row[0]": ".copy()",
    "row = [1, 2]\nrows = [row, row]\n«rows[k][0]» = 9": ".copy()",
    "items = [1]\n«items.append('a')»": "Use numbers for codes",
    "g = «(i for i in a)»": "Wrap it in list",
    "«with open('file'): pass»": "Read files in `prepare`",
    "«rng.tally.dose.add(0, x)»": "Declare it",
    "rng.emit(x=x)\n«rng.emit(y=x)»": "rng.emit(x=...)",
    "for i in rng.parallel(3):\n    «break»": "Use `continue`",
    "«for i in rng.parallel(3): x = x * 2»": "Use `+=`",
}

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
    return re.sub("[«»]", "", text)[:40]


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
    ("body", "way_out"),
    (REFUSED_SYNTAX | MISTAKES).items(),
    ids=lambda text: text[:40].replace("«", "").replace("»", ""),
)
def test_it_is_refused_at_its_place(body, way_out):
    lines = enumerate(model_text(body).split("\n"), 1)
    number, line = next((number, line.strip()) for number, line in lines if "«" in line)
    before, marked, after = re.split("[«»]", line)
    message, shown, carets, *_ = refusal(body).split("\n")
    assert message.startswith(f"model.py:{number}: ")
    assert way_out in message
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
    lines = refusal("x = double('a')").split("\n")
    assert lines[1].strip() == "return 2 * x"
    assert re.fullmatch(r"  called from model.py:\d+: x = double\('a'\)", lines[3])


def test_recursion_is_named():
    assert "`fall` calls itself. Use a loop" in refusal("x = fall(k)")


def test_a_closure_that_outlives_its_maker_is_named():
    assert "has returned. Pass `k` as an argument" in refusal("x = make()(x)")


def test_a_model_that_cannot_return_is_refused():
    assert "never returns" in refusal("while True: x += 1")
    assert "every sample fails with KeyError: no" in refusal("raise KeyError('no')")


def test_deep_nesting_is_refused():
    assert "Split it" in refusal("x = " + " + ".join(["x"] * 900))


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
    with pytest.raises(SettledError, match=r"model\.py:1: `async` is not supported\. Use `def`"):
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
    located_with_a_way_out = r"model_\d+\.py:\d+: .*[.;:] .*\.\n.*\n *\^+"
    assert not [m for m in messages if UNFORESEEN in m or not re.match(located_with_a_way_out, m)]
