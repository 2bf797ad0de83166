"""A packed function does in another process what it does in its own."""

import decimal
import importlib
import os
import subprocess
import sys
import traceback
import warnings
from contextlib import contextmanager
from pathlib import Path
from textwrap import dedent
from types import ModuleType

import numpy as np
import pandas as pd
import pytest

from settled.calls.hosting import _left_as_it_was
from settled.calls.installed import is_own_module
from settled.calls.packing.shipping import pack, take_texts, unpack
from settled.calls.project import Project
from settled.errors import SettledError


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Writes modules, and imports the first anew."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    before = dict(sys.modules)

    def forget():
        for name in sys.modules.keys() - before.keys():
            if is_own_module(sys.modules[name]):
                del sys.modules[name]

    def write(**modules):
        forget()
        for name, text in modules.items():
            path = tmp_path / f"{name.replace('__', '/', 1)}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(dedent(text))
        importlib.invalidate_caches()
        return importlib.import_module(next(iter(modules)))

    def elsewhere(packed, *, with_files=False):
        forget()
        for path in [] if with_files else list(tmp_path.rglob("*.py")):
            path.unlink()
        return unpack(packed.content)

    write.elsewhere = elsewhere
    yield write
    forget()


MANY_KINDS = """
import abc, collections, dataclasses, enum, functools, os, threading, typing, xml.dom.minidom
import numpy as np
import rates, tools.deep
from rates import RATE as COPIED, bump
from os import environ

T = typing.TypeVar("T")
Id = typing.NewType("Id", int)
Pair = collections.namedtuple("Pair", "a b", defaults=[2])
class Spot(typing.NamedTuple):
    x: Id
    y: float = 1.5
    def sum(self): return self.x + self.y
@dataclasses.dataclass(frozen=True, slots=True)
class Box(typing.Generic[T]):
    item: T
    more: list = dataclasses.field(default_factory=list, hash=False)
class Planet(enum.Enum):
    EARTH = 6, 2
    TERRA = 6, 2
    def __init__(self, mass, radius): self.density = mass / radius
class Level(enum.IntFlag):
    LOW = 1
    HIGH = 2
class Word(str, enum.Enum):
    YES = "y"
class Shape(abc.ABC):
    kinds = []
    def __init_subclass__(cls, sides): Shape.kinds.append((cls, sides))
    @abc.abstractmethod
    def area(self): ...
class Square(Shape, sides=4):
    def __init__(self): self.lock = threading.Lock()
    def area(self): return super().area() or self.side ** 2
    @functools.cached_property
    def side(self): return 3
    def __call__(self):
        with self.lock:
            return self.area()
@functools.lru_cache(maxsize=7)
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
@functools.singledispatch
def kind(x): return "other"
@kind.register
def _(x: Spot): return "spot"
@np.vectorize
def half(x): return x / 2
def twice(f):
    @functools.wraps(f)
    def wrapper(): return 2 * f()
    return wrapper
@twice
def seven(): return 7
def counter():
    count = 0
    def add():
        nonlocal count
        count += 1
    return add, lambda: count
add, count = counter()
square, words = Square(), {"a", "b", ("c", frozenset("de"))}

def everything():
    import late
    from tools import later as other
    from rates import current
    bump(); add()
    return repr([
        Pair(1), Spot(1).sum(), dataclasses.replace(Box(1), item=2), dataclasses.asdict(Box(3)),
        dataclasses.fields(Box)[0].default is dataclasses.MISSING, hasattr(Box(1), "__dict__"),
        Planet.TERRA.density, Planet((6, 2)), list(Planet), Level.LOW | Level.HIGH, Word("y") + "",
        Shape.kinds[0][0] is Square, len(Shape.kinds), Shape.__abstractmethods__, square(),
        fib(30), fib.cache_info().maxsize, kind(Spot(1)), kind(1), half([1, 3]), seven(), count(),
        rates.RATE, COPIED, current(), late.rate(), other.FIVE, tools.deep.SIX, len(words),
        xml.dom.minidom.parseString("<a/>").firstChild.tagName, environ is os.environ,
        os.path.basename(__file__), np.ones(2).sum(), str(np.ones(2)),
    ])
"""
RATES = """
RATE, UNRELATED = 1, "not to be shipped"
def bump():
    global RATE
    RATE += 1
def current(): return RATE
"""


def test_a_function_has_the_values_of_the_start_and_needs_no_file(written):
    model = written(
        model=MANY_KINDS,
        rates=RATES,
        late="import rates\ndef rate(): return rates.RATE",
        tools____init__="",
        tools__deep="SIX = 6",
        tools__later="from .deep import SIX\nFIVE = SIX - 1",
    )
    model.rates.RATE = 30
    packed = pack(model.everything)
    assert "late" not in sys.modules
    expected = model.everything()
    assert "31, 1, 31, 31, 5, 6" in expected
    assert written.elsewhere(packed)() == expected
    assert "UNRELATED" not in vars(sys.modules["rates"])


@pytest.mark.parametrize(
    "body",
    [
        "globals()[name]()",
        "eval(name + '()')",
        "getattr(rules, name)()",
        "vars(rules)[name]()",
        "rules.__dict__[name]()",
        "getattr(sys.modules[__name__], name)()",
        "pandas.DataFrame({'x': [3, 9]}).query('x < @LIMIT').x.item()",
        "pandas.eval('LIMIT - 2')",
    ],
)
def test_names_that_are_made_up_at_run_time_are_found(written, body):
    text = "import sys, pandas, rules\nfrom rules import three\nLIMIT = 5\n"
    text += f"def f(name): return {body}"
    model = written(model=text, rules="VALUE = 0\ndef three(): return VALUE")
    model.rules.VALUE = 3
    assert written.elsewhere(pack(model.f))("three") == 3


BASE = """
import functools, helper
import numpy as np
TABLE, NAMES = np.arange(3.0), {"a", "b", "c"}
class Walker:
    step = 1
    def go(self, x=2):
        try:
            return x + self.step
        except KeyError:
            return None
@functools.cache
def slow(x): return x * 1.0
def unrelated(): return 1
def f():
    return Walker().go() + TABLE.sum() + len(NAMES) + helper.g() + slow(1)
"""
HELPER = "SCALE, OTHER = 2, 5\ndef g(): return SCALE"


def _fingerprint(written, old="", new=""):
    texts = (text.replace(old, new) if old else text for text in (BASE, HELPER))
    return pack(written(**dict(zip(("model", "helper"), texts, strict=True))).f).fingerprint


def test_an_edit_changes_the_fingerprint_only_if_it_could_change_a_result(written):
    harmless = [
        ("import functools", "# A comment\n\nimport functools"),
        ("def f():\n", 'def f() -> float:\n    """A docstring."""\n    pass\n'),
        ("x=2):\n", 'x=2):\n        """A docstring."""\n'),
        ("class Walker:\n", 'class Walker:\n    """A docstring."""\n'),
        ("return 1\n", "return 2\n"),
        ("2, 5", "2, 6"),
        ("def f():", "slow(8)\ndef f():"),
    ]
    decisive = [
        ("x + self", "x - self"),
        ("x=2", "x=3"),
        ("step = 1", "step = 1.0"),
        ("KeyError", "TypeError"),
        ("arange(3.0)", "arange(1.0, 4.0)"),
        ('"c"', '"d"'),
        ("x * 1.0", "x * -1.0"),
        ("2, 5", "3, 5"),
        ("return SCALE", "return OTHER"),
        (".sum()", ".max()"),
    ]
    base = _fingerprint(written)
    assert [edit for edit in harmless if _fingerprint(written, *edit) != base] == []
    assert len({base, *(_fingerprint(written, *edit) for edit in decisive)}) == len(decisive) + 1


def test_a_docstring_counts_if_the_code_reads_it(written):
    text = 'def rule():\n    "{}"\ndef f(): return rule.__doc__'
    one, two = (pack(written(model=text.format(word)).f) for word in ("one", "two"))
    assert one.fingerprint != two.fingerprint
    assert written.elsewhere(two)() == "two"


SCRIPT = """
import dataclasses, enum, hashlib, pathlib
from settled.calls.project import Project
from settled.calls.packing.shipping import pack
Colour = enum.Enum("Colour", "RED GREEN BLUE")
@dataclasses.dataclass(frozen=True)
class Town:
    name: str
DATA = pathlib.Path(__file__).parent / "data.csv"
SETS = set("abcdefgh"), set(Colour), {Town(name) for name in "abcdef"}
def f(x): return x in {"north", "south", "east", "west"}, SETS, DATA, __file__
packed = pack(f, Project.around(f))
print(packed.fingerprint, hashlib.sha256(packed.content).hexdigest())
"""


def test_the_fingerprint_is_the_same_in_other_processes_and_folders(tmp_path):
    def packed(folder, seed):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "run.py").write_text(SCRIPT)
        options = {"cwd": tmp_path / folder, "env": os.environ | {"PYTHONHASHSEED": seed}}
        return subprocess.check_output([sys.executable, "run.py"], **options).split()

    first = packed("here", "1")
    assert packed("here", "2") == first
    assert packed("there", "3")[0] == first[0]


CONNECTED = """
import ctypes, sqlite3
class Table:
    def __init__(self): self.scale, self.links = 1, [sqlite3.connect(":memory:")]
    def two(self): return self.scale * self.links[0].execute("select 2").fetchone()[0]
table, maths, numbers = Table(), ctypes.CDLL("libm.so.6"), (n for n in [7])
maths.floor.restype, maths.floor.argtypes = ctypes.c_double, [ctypes.c_double]
"""


def test_only_what_cannot_be_pickled_is_made_again_by_its_module(written):
    text = "from links import *\ndef f(): return table.two(), maths.floor(2.5), next(numbers)"
    model = written(model=text, links=CONNECTED)
    model.table.scale = 10
    assert written.elsewhere(pack(model.f), with_files=True)() == (20, 2.0, 7)


@pytest.mark.slow
def test_what_no_module_can_make_again_is_named():
    cell = {"__name__": "__main__"}
    exec(f"{CONNECTED}\ndef f(): return table.two()", cell)
    with pytest.raises(SettledError, match=r"`table.links\[0\]`, and an object of type Connection"):
        pack(cell["f"])
    ticks = (n for n in range(3))
    with pytest.raises(SettledError, match="`ticks`, and an object of type generator"):
        pack(lambda: next(ticks))


def test_a_traceback_shows_the_line_without_the_file(written):
    model = written(model="def f():\n    return 1 / 0  # here\nTOKEN = 'a secret'")
    assert b"a secret" not in pack(model.f).content
    with pytest.raises(ZeroDivisionError) as caught:
        written.elsewhere(pack(model.f))()
    assert 'model.py", line 2, in f\n    return 1 / 0  # here' in "".join(
        traceback.format_tb(caught.tb)
    )


def test_a_method_named_eval_takes_no_other_global(written):
    text = "TOKEN, RATE = 'a secret', 3\ndef f(table): return table.eval('x * @RATE').item()"
    packed = pack(written(model=text).f)
    assert b"a secret" not in packed.content
    assert written.elsewhere(packed)(pd.DataFrame({"x": [2]})) == 6


def test_the_files_in_a_query_of_polars_are_among_the_texts(monkeypatch):
    class LazyFrame:
        """As Polars pickles it, in MessagePack."""

        def __getstate__(self):
            return b"\xa5inner\xa5*.csv\xa5inner\xd97" + long.encode() + b"\xa6schema\xa3x.y"

        def __setstate__(self, plan):
            self.plan = plan

    monkeypatch.setitem(sys.modules, "polars", polars := ModuleType("polars"))
    polars.__file__, polars.LazyFrame = np.__file__, LazyFrame
    LazyFrame.__module__, LazyFrame.__qualname__ = "polars", "LazyFrame"
    Path("a.csv").touch()
    Path(long := f"{'é' * 23}x.parquet").touch()
    assert unpack(pack(LazyFrame()).content).plan == LazyFrame().__getstate__()
    assert {"a.csv", long} <= take_texts()


def test_the_command_line_comes_along_and_a_replay_puts_it_back(written, monkeypatch):
    model, packed = written(model="import sys\ndef f(): return sys.argv[1]"), []
    for word in "ab":
        monkeypatch.setattr(sys, "argv", ["run.py", word])
        packed.append(pack(model.f))
    assert packed[0].fingerprint != packed[1].fingerprint
    with _left_as_it_was():
        assert unpack(packed[0].content)() == "a"
    assert sys.argv[1] == "b"


def test_another_version_of_python_is_refused():
    content = pack(len).content.replace(b"Python 3.", b"Python 4.", 1)
    with pytest.raises(SettledError, match=r"started with Python 4\.\d+, and this is Python 3"):
        unpack(content)


def test_what_a_script_has_set_in_libraries_comes_along(written, monkeypatch):
    text = """
    import decimal, statistics, warnings
    import numpy as np
    class Loose(UserWarning): pass
    def prepare():
        decimal.getcontext().prec, statistics.middle = 3, lambda: 4
        warnings.simplefilter("error", Loose)
        np.seterr(divide="raise")
    def f():
        try:
            warnings.warn("loose", Loose)
        except Loose:
            return str(decimal.Decimal(1) / 3), np.geterr()["divide"], statistics.middle()
    """
    model, project = written(model=text), Project.around(None)
    monkeypatch.setattr("statistics.middle", None, raising=False)

    @contextmanager
    def apart():
        with warnings.catch_warnings(), np.errstate(), decimal.localcontext():
            yield

    with apart():
        model.prepare()
        packed = pack(model.f, project)
    assert pack(model.f, project).fingerprint != packed.fingerprint
    model.statistics.middle = None
    with apart():
        assert written.elsewhere(packed)() == ("0.333", "raise", 4)
