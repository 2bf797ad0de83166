"""One walk over a value gives the bytes that travel, and another gives its fingerprint."""

import enum
import importlib
import marshal
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from settled.calls.installed import is_installed, is_own_module, namespace_of
from settled.calls.packing import rebuilding, rerunning
from settled.calls.packing.bytecode import essence, lines_of, uses_of
from settled.calls.packing.classes import (
    DESCRIPTIONS,
    is_found_by_name,
    reduce_class,
    reduce_member,
    travels_by_value,
)
from settled.calls.packing.sets import SortedSet
from settled.calls.packing.stranded import Place, can_pickle, is_foreign_handle, place_of
from settled.calls.packing.variables import Reached, Scope, Scopes
from settled.calls.packing.wrappers import LibraryObjects, Reduced, reduce_dispatcher
from settled.calls.project import Project
from settled.calls.randomness.held import reduce_generator
from settled.errors import SettledError


@dataclass
class Care:
    """What a first walk may show that the value needs."""

    keeps_descriptions: bool = False  # as its code reads docstrings or annotations
    tries_each_object: bool = False  # as one cannot be pickled


class Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """cloudpickle's ways for functions, classes and modules give other bytes in every process."""

    left_out: tuple[str, ...] = ()  # of a class's attributes

    def __init__(self, file: Any, packed: object, care: Care) -> None:
        super().__init__(file, protocol=5)
        self.lines: dict[str, set[int]] = defaultdict(set)  # of the user's code, by file
        self._texts: dict[str, str] = {}
        self.constants: set[str] = set()
        self._packed, self._care = packed, care
        self._scopes, self._libraries = Scopes(), LibraryObjects()
        self._sets: dict[int, SortedSet] = {}
        self._generators: dict[bytes, object] = {}
        self._made: dict[type, list[type]] = defaultdict(list)
        self._is_own_class: Callable[[type], bool] = cache(travels_by_value)
        self._reducers: dict[type, Callable[[Any], Any]] = {
            FunctionType: self._function,
            CodeType: self._code,
            CellType: self._cell,
            Scope: self._scope,
            SortedSet: SortedSet.reduce,
        }

    @property
    def has_definitions(self) -> bool:
        return bool(self._made or list(self._scopes))

    def persistent_id(self, value: Any) -> object:
        """The only hook that sees built-in types. Equal strings become one."""
        kind = type(value)
        if kind is str:
            return self._texts.get(value) or self._texts.setdefault(value, self._text(value))
        if kind is set or kind is frozenset:
            return self._sets.setdefault(id(value), SortedSet(value))
        return None

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if issubclass(kind, type):
            if not self._is_own_class(value):
                return super().reducer_override(value)
            return reduce_class(value, self._made[value], self.left_out)
        if issubclass(kind, ModuleType):
            return self._module(value)
        if reduce := self._reducers.get(kind):
            return reduce(value)
        if generator := reduce_generator(value, self._generators):
            return generator
        if self._is_own_class(kind):
            reduced = reduce_member(value) if issubclass(kind, enum.Enum) else None
        else:
            reduced = self._libraries.reduce(value)
        return reduced or (NotImplemented if self._can_travel(value) else self._made_again(value))

    def _text(self, text: str) -> str:
        return text

    def _code(self, code: CodeType) -> Reduced:
        # Later versions of the format depend on reference counts.
        return marshal.loads, (marshal.dumps(code, 2),)

    def _scope(self, scope: Scope) -> Reduced:
        namespace = scope.namespace
        header = {name: namespace[name] for name in rerunning.HEADER if name in namespace}
        if "__path__" in header:
            header["__path__"] = list(header["__path__"])
        # A script's variables come and go, and no other code is likely to ask for them.
        names = [name for name in namespace if name[:2] != "__" and scope.name != "__main__"]
        package = sys.modules.get(scope.name.rpartition(".")[0])
        outer = self._scopes.of(vars(package)) if package and is_own_module(package) else None
        arguments = pickle.dumps(header), sorted(names) if scope.module else None, outer
        return rebuilding.module, arguments

    def _cell(self, cell: CellType) -> Reduced:
        contents = []
        with suppress(ValueError):  # it is empty
            contents.append(cell.cell_contents)
        return rebuilding.empty_cell, (), contents, None, None, rebuilding.fill_cell

    def _module(self, module: ModuleType) -> Reduced:
        if not is_own_module(module):
            return importlib.import_module, (namespace_of(module)["__name__"],)
        scope, variables = self._scopes.of(vars(module)), self._everything(vars(module))
        return rebuilding.same, (scope,), variables, None, None, rebuilding.assign

    def _everything(self, namespace: dict[str, Any]) -> list[tuple[Scope, str, object]]:
        return [each for each in self._scopes.everything(namespace) if self._is_portable(each[2])]

    def _function(self, function: FunctionType) -> Any:
        if is_found_by_name(function):
            return NotImplemented
        if dispatcher := reduce_dispatcher(function):
            return dispatcher
        code, scope = function.__code__, self._scopes.of(function.__globals__)
        if scope.module and not is_own_module(scope.module):
            owner: object = scope.module
            reached = Reached([], [], [])
        else:
            owner, reached = scope, self._reached_by(function)
        state = self._attributes(function), *reached
        arguments = code, owner, function.__closure__
        return rebuilding.function, arguments, state, None, None, rebuilding.fill_function

    def _reached_by(self, function: FunctionType) -> Reached:
        uses = uses_of(function.__code__)
        reached = self._scopes.reached_by(function, uses)
        if uses.takes_any_global:
            reached.variables.extend(self._everything(function.__globals__))
        if not is_installed(file := function.__code__.co_filename):
            self.lines[file].update(lines_of(function.__code__))
            self.constants.update(uses.texts)
            self._care.keeps_descriptions |= uses.reads_descriptions
        return reached

    def _attributes(self, function: FunctionType) -> dict[str, Any]:
        names = ["__name__", "__qualname__", "__module__", "__defaults__", "__kwdefaults__"]
        names += ["__doc__", "__annotations__"] if self._care.keeps_descriptions else []
        found = {name: getattr(function, name) for name in names} | vars(function)
        return {name: value for name, value in found.items() if name not in self.left_out}

    def _has_own_way(self, value: object) -> bool:
        kind = type(value)
        if callable(value) or issubclass(kind, ModuleType) or self._is_own_class(kind):
            return True
        return bool(reduce_generator(value, {}) or self._libraries.reduce(value))

    def _is_portable(self, value: object) -> bool:
        return (
            self._has_own_way(value)
            or can_pickle(value, self._has_own_way)
            or bool(self._place_of(value).namespace)
        )

    def _can_travel(self, value: Any) -> bool:
        if is_foreign_handle(value):
            return False
        if not self._care.tries_each_object:
            return True
        # An object of the user's is taken apart, so that only the part at fault is made again.
        is_own = self._is_own_class(type(value))
        return can_pickle(value, (lambda _: True) if is_own else self._has_own_way)

    def _place_of(self, value: object) -> Place:
        return place_of(value, [scope.namespace for scope in self._scopes], self._packed)

    def _made_again(self, value: object) -> Reduced:
        place, kind = self._place_of(value), type(value).__qualname__
        if place.namespace is None:
            raise SettledError(rerunning.cannot_travel(place.label, kind))
        scope = self._scopes.of(place.namespace)
        return rerunning.made_again, (scope, place.name, place.steps, kind, place.label)


class Fingerprinter(Packer):
    """Leaves out what cannot change a result. Its bytes are only hashed."""

    def __init__(self, file: Any, packed: object, care: Care, project: Project) -> None:
        super().__init__(file, packed, care)
        self._project = project
        self.left_out = ("__settled_model__", *(() if care.keeps_descriptions else DESCRIPTIONS))

    def _text(self, text: str) -> str:
        return self._project.shortened(text)

    def _code(self, code: CodeType) -> Reduced:
        return list, (essence(code),)

    def _scope(self, scope: Scope) -> Reduced:
        return dict, ()
