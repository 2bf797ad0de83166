"""Reads a function and its constants, and of classes and objects only what it names in full."""

import ast
import builtins
import dataclasses
import enum
import inspect
import linecache
import pickle
import typing
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType, ModuleType, SimpleNamespace, UnionType
from typing import Any

import numpy as np

from settled.calls.installed import is_installed
from settled.calls.signature.kinds import drawing_method, exact_kind
from settled.errors import SettledError

from ..scalars import DTYPES
from . import classes
from .capsule import (
    DRAWS,
    HAS_DEFAULT,
    MEMBER,
    READ_AS,
    TRAITS,
    Constant,
    Source,
    packed,
    reaches_a_source,
)
from .libraries import (
    StandIn,
    frozen_call,
    instance_name,
    is_from_library,
    is_library,
    is_library_object,
    library_name,
    without_numba,
)
from .names import declared_global, imported_by, names, read_by
from .trees import text_of

Paths = dict[str, "Paths"]  # the attributes that are read of a name, and theirs
_KINDS: dict[type, str] = {np.matrix: "matrix", partial: "wrapper"}
_BUILT_IN = (int, float, complex, str, tuple, list, dict, enum.Enum, np.generic)


def _is_sequence(annotation: Any) -> bool:
    origin, inner = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Annotated, typing.Union, UnionType):
        kinds = inner[:1] if origin is typing.Annotated else inner
        return any(map(_is_sequence, kinds))
    return (origin or annotation) in (list, tuple, Sequence)


def _sequences(function: FunctionType) -> list[str]:
    """The arguments that are lists or tuples by their annotations, or else by their defaults."""
    found = []
    for name, parameter in inspect.signature(function, follow_wrapped=False).parameters.items():
        annotation = parameter.annotation
        if isinstance(annotation, str):
            with suppress(Exception):  # it may name what is imported only for type checkers
                annotation = eval(annotation, function.__globals__)
        if _is_sequence(type(parameter.default) if annotation is parameter.empty else annotation):
            found.append(name)
    return found


def _opaque(description: str, kind: str) -> Constant:
    """Both enter the identity of a model that names the constant and never uses it."""
    return {"opaque": description, TRAITS: {"kind": kind}}


def _foreign(value: Any) -> Constant:
    kind = _KINDS.get(type(value), "other")
    if isinstance(value, np.ndarray) and hasattr(value, "mask"):
        kind = "masked"
    elif hasattr(value, "__wrapped__") or isinstance(value, np.vectorize):
        kind = "wrapper"
    elif not is_library_object(value.__self__ if inspect.ismethod(value) else value):
        kind = "other" if isinstance(value, np.ndarray) else "class"
    return _opaque(f"a {type(value).__name__}", kind)


def _is_generated_by_a_package(function: FunctionType) -> bool:
    """As NetworkX's wrappers are. They have no source."""
    code = getattr(inspect.unwrap(function), "__code__", function.__code__)
    file = function.__code__.co_filename
    return (
        code.co_filename != file and is_installed(code.co_filename) and not linecache.getlines(file)
    )


def _with_its_own(value: object, own: list[str]) -> Constant:
    cls = value if isinstance(value, type) else type(value)
    what = "the class" if cls is value else "an object of the class"
    kind = "class" if classes.is_record_class(cls) else "subclass"
    return _opaque(f"{what} `{cls.__name__}`, with its own `{own[0]}`", kind)


def paths_in(tree: ast.AST, itself: str | None = None) -> Paths:
    """`itself` is put among those of what is also used in another way."""

    def inside(node: ast.AST) -> Paths:
        if isinstance(node, ast.Attribute):
            return inside(node.value).setdefault(node.attr, {})
        return found.setdefault(node.id, {}) if isinstance(node, ast.Name) else {}

    found: Paths = {}
    for each in ast.walk(tree):
        inside(each)
        if itself is not None and not isinstance(each, ast.Attribute):
            for child in ast.iter_child_nodes(each):
                inside(child)[itself] = {}
    return found


def _asks_for_identity(node: ast.AST) -> bool:
    match node:
        case ast.Compare(comparators=[ast.Constant()]):
            return False
    return any(isinstance(each, ast.Is | ast.IsNot) for each in getattr(node, "ops", ()))


def _imports(tree: ast.AST, package: str | None) -> Iterator[tuple[str, object]]:
    """Of the import statements inside a function, which are run now."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            bound: dict[str, Any] = {}
            with suppress(ImportError):  # its names are then reported as undefined
                exec(ast.unparse(node), {"__package__": package}, bound)
            yield from bound.items()


class Reader:
    def __init__(self, judged: tuple[property, ...] = ()) -> None:
        self._judged = judged  # the properties that it is reading for
        self.sources: list[Source] = []
        self._numbers: dict[FunctionType, int] = {}
        self.has_left_out = False  # something that an ObjectReader would read
        self._modules: dict[int, int] = {}
        self._open: list[int] = []
        self._classes: dict[type, int] = {}
        self._generators: dict[bytes, object] = {}  # by their states

    def function(self, function: FunctionType) -> int:
        if function in self._numbers:
            return self._numbers[function]
        code = function.__code__
        if code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            raise SettledError(
                f"{code.co_filename}:{code.co_firstlineno}: `async` is not supported."
            )
        self.sources.append(source := self._source(function))
        self._numbers[function] = len(self.sources) - 1
        known = {**vars(builtins), **function.__globals__}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it has no value yet
                known[name] = cell.cell_contents
        for name in imported_by(source.tree):  # they are its own, even if an import fails
            known.pop(name, None)
        known |= _imports(source.tree, known.get("__package__"))
        self._read_outside(function, source, known, paths := self._paths(source))
        last = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(last, (function.__defaults__ or ())[::-1], strict=False))
        for name, value in (defaults | (function.__kwdefaults__ or {})).items():
            source.defaults[name] = self.constant(value, paths.get(name, {}))
        return self._numbers[function]

    def _read_outside(
        self, function: FunctionType, source: Source, known: dict[str, object], paths: Paths
    ) -> None:
        for name in sorted(self._names(source) & known.keys()):
            source.outside[name] = self.constant(known[name], paths.get(name, {}))

    def _source(self, function: FunctionType) -> Source:
        code = function.__code__
        text, line = text_of(code)
        module = self._modules.setdefault(id(function.__globals__), len(self._modules))
        return Source(code.co_name, code.co_filename, line, text, module=module)

    def _paths(self, source: Source) -> Paths:
        return paths_in(source.tree)

    def _names(self, source: Source) -> frozenset[str]:
        """Stored identities were made without the globals that a function assigns."""
        declared = declared_global(source.tree)
        self.has_left_out |= bool(declared) or any(map(_asks_for_identity, ast.walk(source.tree)))
        return read_by(source.tree) - (declared & names([source.tree], ast.Store))

    def model(self, function: FunctionType) -> None:
        if is_from_library(function) and hasattr(function, "__wrapped__"):
            raise SettledError(f"`{function.__name__}` is under a library's decorator.")
        self.function(function)
        layer: Any = function
        while layer in self._numbers:
            self.sources[self._numbers[layer]].sequences.extend(_sequences(layer))
            layer = without_numba(getattr(layer, "__wrapped__", None))

    def constant(self, value: Any, paths: Paths) -> Constant:
        if type(value) in (int, float, str):  # of which a module may hold millions
            return value
        self.has_left_out = self.has_left_out or classes.has_more_to_it(value)
        is_code = isinstance(value, FunctionType) or classes.is_record_class(value)
        if id(value) in self._open and not is_code:
            return {"opaque": "an object that contains itself"}
        self._open.append(id(value))
        try:
            return self._data(value, paths)
        finally:
            self._open.pop()

    def _each(self, items: Any) -> list[Constant]:
        return [self.constant(item, {}) for item in items]

    def _data(self, value: Any, paths: Paths) -> Constant:
        if isinstance(value, tuple) and classes.is_record_class(cls := type(value)):
            if own := classes.unsupported_in(cls, making=False):
                return _with_its_own(value, own)
            fields = list(inspect.getattr_static(cls, "_fields"))
            named = self._each(getattr(value, name) for name in fields)
            return {"named": named, "fields": fields, **self._traits(cls)}
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, _BUILT_IN) and (own := classes.changed_methods(value)):
            return _with_its_own(value, own)
        match value:
            case np.ndarray() | np.generic() if value.dtype.name in DTYPES:
                if type(value) is np.ndarray or not isinstance(value, np.ndarray):
                    ordered = {} if value.flags.c_contiguous else {TRAITS: {"in_order": False}}
                    return packed(np.asarray(value)) | ordered
            case int() | float():
                return int(value) if isinstance(value, int) else float(value)
            case str():
                return str.__str__(value)
            case tuple() | list():
                return {"tuple" if isinstance(value, tuple) else "list": self._each(value)}
            case enum.Enum():
                is_unique = sum(str(each) == str(value) for each in type(value)) == 1
                return {MEMBER: str(value)} if is_unique else _with_its_own(value, ["__str__"])
            case dict():
                found = {"dict": self._each(value.values()), "keys": self._each(value)}
                if isinstance(value, Counter):
                    return found | {TRAITS: {"counts": True}}
                return found | ({HAS_DEFAULT: True} if hasattr(value, "__missing__") else {})
            case range():
                return {"range": [value.start, value.stop, value.step]}
            case StandIn():
                return {"library": value.name}
            case np.dtype():
                return self.constant(value.type, {})
        return self._object(without_numba(value), paths)

    def _method(self, name: str, method: Any) -> Constant:
        """One that cannot be read is refused only if the model calls it."""
        if isinstance(method, list):
            return method
        if isinstance(method, FunctionType) and not is_from_library(method):
            before = len(self.sources)
            try:
                return {"function": self.function(method)}
            except SettledError:
                del self.sources[before:]
                self._numbers = {key: n for key, n in self._numbers.items() if n < before}
        return _opaque(f"a `{name}` that is not a plain function of yours", "class")

    def _traits(self, cls: type) -> Constant:
        is_tuple, operators = issubclass(cls, tuple), classes.operators_of(cls)
        if is_tuple and not operators:
            return {}
        number = self._classes.setdefault(cls, len(self._classes))
        methods = {name: self._method(name, each) for name, each in operators.items()}
        return {TRAITS: {"number": number, "is_tuple": is_tuple, "methods": methods}}

    def _record_class(self, cls: Any) -> Constant:
        taken = inspect.signature(cls).parameters.items()
        defaults = {k: self.constant(p.default, {}) for k, p in taken if p.default is not p.empty}
        fields = [k for k, _ in taken]
        return {"class": cls.__name__, "fields": fields, "defaults": defaults, **self._traits(cls)}

    def _has_own_numbers(self, generator: object) -> bool:
        """Two in one state give the same numbers, and the sample's stream would not."""
        return self._generators.setdefault(pickle.dumps(generator), generator) is generator

    def _is_drawing_property(self, owner: object, name: str) -> bool:
        """Any other is worked out now, and taken for a constant."""
        found = inspect.getattr_static(owner, name, None)
        if not isinstance(found, property) or isinstance(owner, type) or found in self._judged:
            return False
        apart = Reader((*self._judged, found))
        waiting, seen, parts = [name], {name}, []
        while waiting:
            part = inspect.getattr_static(owner, waiting.pop(), None)
            part = part.fget if isinstance(part, property) else getattr(part, "__func__", part)
            if isinstance(part, FunctionType):
                waiting += set(part.__code__.co_names) - seen
                seen.update(waiting)
            with suppress(SettledError):
                parts.append(apart.constant(part, {}))
        return "rvs" in seen or reaches_a_source(parts, apart.sources)

    def _object(self, value: Any, paths: Paths) -> Constant:
        if classes.is_record_class(value):
            if not (own := classes.unsupported_in(value, making=True)):
                return self._record_class(value)
            if not paths:
                return _with_its_own(value, own)
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if call := frozen_call(value):
            frozen = {"frozen": call[0], "given": self._each(call[1:])}
            return _foreign(value) | {TRAITS: {READ_AS: frozen}}
        if not isinstance(value, ModuleType) and (name := library_name(value)):
            return {"library": name}
        if name := instance_name(value):
            return _foreign(value) | {TRAITS: {READ_AS: {"library": name}}}
        if (kind := exact_kind(value)) and self._has_own_numbers(value):
            return _foreign(value) | {DRAWS: kind}  # its description has the kind too
        if method := drawing_method(value):
            return {"method": method[1], "of": self.constant(value.__self__, {})}
        if isinstance(value, FunctionType):
            if is_from_library(value) and hasattr(value, "__wrapped__"):
                return _opaque(f"`{value.__name__}` under a library's decorator", "wrapper")
            if _is_generated_by_a_package(value):
                return _opaque(f"`{value.__name__}` of an installed package", "wrapper")
            return {"function": self.function(value)}
        names = list(paths)
        if isinstance(value, SimpleNamespace):
            names += vars(value)
        elif dataclasses.is_dataclass(value) and not isinstance(value, type):
            names += (each.name for each in dataclasses.fields(value))
        elif not isinstance(value, ModuleType | type) and (
            callable(value) or is_library_object(value) or not names
        ):
            return _foreign(value)
        attributes = {
            name: _opaque("a property that draws", "class")
            if draws
            else self.constant(getattr(value, name), paths.get(name, {}))
            for name in sorted(set(names))
            if (draws := self._is_drawing_property(value, name)) or hasattr(value, name)
        }
        importable = isinstance(value, ModuleType) and is_library(value)
        title = getattr(value, "__name__", type(value).__name__)
        found = {"namespace": title, "attributes": attributes, "importable": importable}
        has_truth = any(hasattr(type(value), name) for name in ("__bool__", "__len__"))
        return found | ({TRAITS: {"has_truth": True}} if has_truth else {})
