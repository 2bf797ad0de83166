"""A function with all that it refers to, as plain data.

A constant is its own JSON value if it has one, and otherwise a dict whose first key is its kind.
"""

import ast
import base64
import builtins
import dataclasses
import enum
import importlib
import inspect
import random
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.translator.names import read_by
from settled.translator.places import Place
from settled.translator.reading.trees import Function, text_of, tree_of
from settled.translator.scalars import DTYPES
from settled.translator.typing.values import Library

Constant = Any
Paths = dict[str, "Paths"]  # the attributes that are read of a name, and theirs

TOO_DEEP = "an expression or a constant is nested too deeply. Split it into several statements."
_LIBRARIES = {"numpy", "scipy", "pandas", "numba", "matplotlib", *sys.stdlib_module_names}
_HOMES = (
    "builtins",
    "math",
    "numpy",
    "numpy.linalg",
    "numpy.random",
    "scipy.special",
    "scipy.stats",
)


@dataclass(frozen=True)
class Source:
    name: str
    file: str
    line: int
    text: str
    outside: dict[str, Constant] = field(default_factory=dict)  # by the names that it reads
    defaults: dict[str, Constant] = field(default_factory=dict)

    @property
    def tree(self) -> Function:
        return tree_of(self.text, self.line)

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, node: ast.stmt | ast.expr | ast.arg) -> Place:
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        text = self._lines[node.lineno - self.line]
        return Place(self.file, node.lineno, text, node.col_offset, end)


def is_library(module: ModuleType | None) -> bool:
    """A user's file may have the name of a standard module, such as queue.py."""
    root = getattr(module, "__name__", "").partition(".")[0]
    file = getattr(module, "__file__", None) or sys.base_prefix
    standard = root in sys.stdlib_module_names
    return root in _LIBRARIES and (not standard or file.startswith(sys.base_prefix))


def _library_name(value: object) -> str | None:
    name = getattr(value, "__name__", None) or getattr(value, "name", None)
    for home in _HOMES:
        if isinstance(name, str) and vars(sys.modules.get(home, enum)).get(name) is value:
            return f"{home}.{name}"
    home = "random" if value is random.random else getattr(value, "__module__", "")
    if callable(value) and isinstance(name, str) and is_library(sys.modules.get(home)):
        return f"{home.lstrip('_')}.{name}"
    return None


def _is_plain_dataclass(value: Any) -> bool:
    """One whose objects only hold what they are given, as a NamedTuple's do."""
    if not (isinstance(value, type) and dataclasses.is_dataclass(value)):
        return False
    generated = getattr(getattr(value.__init__, "__code__", None), "co_filename", "") == "<string>"
    special = any(
        hasattr(value, name)
        for name in ("__post_init__", "__bool__", "__len__", "__iter__", "__getitem__")
    )
    fields = dataclasses.fields(value)
    plain = all(
        f.init and not f.kw_only and f.default_factory is dataclasses.MISSING for f in fields
    )
    return generated and plain and not special


def packed(array: NDArray[Any]) -> Constant:
    little = array.astype(array.dtype.newbyteorder("<"))
    text = base64.b64encode(little.tobytes()).decode()
    return {"array": array.dtype.name, "shape": list(array.shape), "bytes": text}


def unpacked(constant: Constant) -> NDArray[Any]:
    dtype = np.dtype(constant["array"]).newbyteorder("<")
    return np.frombuffer(base64.b64decode(constant["bytes"]), dtype).reshape(constant["shape"])


def _paths(tree: ast.AST) -> Paths:
    def inside(node: ast.AST) -> Paths:
        if isinstance(node, ast.Attribute):
            return inside(node.value).setdefault(node.attr, {})
        return found.setdefault(node.id, {}) if isinstance(node, ast.Name) else {}

    found: Paths = {}
    for each in ast.walk(tree):
        inside(each)
    return found


def _imports(tree: ast.AST, package: str | None) -> Iterator[tuple[str, object]]:
    """Of the import statements inside a function, which are run now."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            bound: dict[str, Any] = {}
            with suppress(ImportError):  # its names are then reported as undefined
                exec(ast.unparse(node), {"__package__": package}, bound)
            yield from bound.items()


class _Capture:
    def __init__(self) -> None:
        self.sources: list[Source] = []
        self._numbers: dict[FunctionType, int] = {}
        self._open: list[int] = []

    def function(self, function: FunctionType) -> int:
        if function in self._numbers:
            return self._numbers[function]
        self._numbers[function] = len(self.sources)
        code = function.__code__
        if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            raise SettledError(
                f"{code.co_filename}:{code.co_firstlineno}: `async` is not supported. Use `def`."
            )
        text, line = text_of(code)
        self.sources.append(source := Source(code.co_name, code.co_filename, line, text))
        known = {**vars(builtins), **function.__globals__}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                known[name] = cell.cell_contents
        known |= _imports(source.tree, known.get("__package__"))
        paths = _paths(source.tree)
        for name in sorted(read_by(source.tree) & known.keys()):
            source.outside[name] = self.constant(known[name], paths.get(name, {}))
        last = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(last, (function.__defaults__ or ())[::-1], strict=False))
        for name, value in (defaults | (function.__kwdefaults__ or {})).items():
            source.defaults[name] = self.constant(value, paths.get(name, {}))
        return self._numbers[function]

    def constant(self, value: Any, paths: Paths) -> Constant:
        if id(value) in self._open and not isinstance(value, FunctionType):
            return {"opaque": "an object that contains itself"}
        self._open.append(id(value))
        try:
            return self._data(value, paths)
        finally:
            self._open.pop()

    def _data(self, value: Any, paths: Paths) -> Constant:
        def each(items: Any) -> list[Constant]:
            return [self.constant(item, {}) for item in items]

        match value:
            case np.ndarray() | np.generic() if value.dtype.name in DTYPES:
                if type(value) is np.ndarray or not isinstance(value, np.ndarray):
                    return packed(np.asarray(value))
            case enum.Enum() if not isinstance(value, int | str):
                return str(value)
            case None | bool():
                return value
            case int() | float():
                return int(value) if isinstance(value, int) else float(value)
            case str():
                return str.__str__(value)
            case tuple() if hasattr(value, "_fields"):
                return {"named": each(value), "fields": list(value._fields)}
            case tuple() | list():
                return {"tuple" if isinstance(value, tuple) else "list": each(value)}
            case dict():
                return {"dict": each(value.values()), "keys": each(value)}
            case range():
                return {"range": [value.start, value.stop, value.step]}
            case Library():
                return {"library": value.name}
            case np.dtype():
                return self.constant(value.type, {})
        return self._object(getattr(value, "py_func", value), paths)  # through Numba's decorator

    def _object(self, value: Any, paths: Paths) -> Constant:
        if isinstance(value, type) and hasattr(value, "_fields"):
            given = getattr(value, "_field_defaults", {})
            defaults = {k: self.constant(v, {}) for k, v in given.items()}
            return {"class": value.__name__, "fields": list(value._fields), "defaults": defaults}
        if _is_plain_dataclass(value):
            taken = inspect.signature(value).parameters.items()
            defaults = {
                k: self.constant(p.default, {}) for k, p in taken if p.default is not p.empty
            }
            return {"class": value.__name__, "fields": [k for k, _ in taken], "defaults": defaults}
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if not isinstance(value, ModuleType) and (name := _library_name(value)):
            return {"library": name}
        if isinstance(value, FunctionType):
            return {"function": self.function(value)}
        names = list(paths)
        if isinstance(value, SimpleNamespace):
            names += vars(value)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            names += (each.name for each in dataclasses.fields(value))
        elif not isinstance(value, ModuleType | type) and (
            callable(value) or is_library(sys.modules.get(type(value).__module__)) or not names
        ):
            return {"opaque": f"a {type(value).__name__}"}
        attributes = {
            name: self.constant(getattr(value, name), paths.get(name, {}))
            for name in sorted(set(names))
            if hasattr(value, name)
        }
        importable = isinstance(value, ModuleType) and is_library(value)
        title = getattr(value, "__name__", type(value).__name__)
        return {"namespace": title, "attributes": attributes, "importable": importable}


def capture(function: FunctionType) -> list[Source]:
    """The function comes first, and then those that it uses."""
    found = _Capture()
    try:
        found.function(function)
    except RecursionError:
        code = function.__code__
        raise SettledError(f"{code.co_filename}:{code.co_firstlineno}: {TOO_DEEP}") from None
    return found.sources


def library_object(name: str) -> object:
    home, _, last = name.rpartition(".")
    return getattr(importlib.import_module(home), last)
