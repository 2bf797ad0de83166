"""Finds the variables of the user's own modules that a function can reach."""

import importlib.util
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from settled.calls.installed import is_installed, is_own_module, namespace_of
from settled.calls.packing.bytecode import Chain, Import, Uses
from settled.calls.packing.classes import is_found_by_name

# Variables that are not the user's.
_IN_MODULE = re.compile(r"__(?!getattr__)\w+__|@.*")
_IN_NOTEBOOK = re.compile(r"__\w+__|_+|_i*\d*|_[iod]h|In|Out|get_ipython|exit|quit|open")
_ALIASED = (bool, int, float, complex, str, object)


@dataclass(eq=False)
class Scope:
    """Stands for the globals of some functions. It travels as a module with no variables."""

    namespace: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.namespace.get("__name__", ""))

    @property
    def module(self) -> ModuleType | None:
        """Unless it is that of an exec(), or of a module that is no longer loaded."""
        found = sys.modules.get(self.name)
        return found if namespace_of(found) is self.namespace else None


class Reached(NamedTuple):
    variables: list[tuple[Scope | ModuleType, str, object]]
    imported: list[Scope]  # by a statement in the function
    libraries: list[Chain]  # which may lead through submodules that must be imported first


def _is_own(value: object) -> bool:
    return issubclass(type(value), ModuleType) and is_own_module(value)


def _is_own_name(package: str) -> bool:
    if package in sys.modules:
        return is_own_module(sys.modules[package])
    if not (spec := importlib.util.find_spec(package)):
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations
    return any(place and not is_installed(place) for place in places or ())


def _patches(library: ModuleType, attributes: list[str]) -> list[tuple[ModuleType, str, object]]:
    """What a script has put into a library: its own function, `np.int = int`, or `sys.argv`."""
    name, *rest = attributes
    value = vars(library).get(name)
    if type(value) is ModuleType:
        return _patches(value, rest) if rest else []
    file = value.__code__.co_filename if type(value) is FunctionType else None
    is_own = file and not is_installed(file) and not is_found_by_name(value)
    is_set = is_own or any(value is it for it in (*_ALIASED, sys.argv))
    return [(library, name, value)] if is_set else []


class Scopes:
    def __init__(self) -> None:
        self._known: dict[int, Scope] = {}

    def __iter__(self) -> Iterator[Scope]:
        return iter(self._known.values())

    def of(self, namespace: dict[str, Any]) -> Scope:
        return self._known.setdefault(id(namespace), Scope(namespace))

    def reached_by(self, function: FunctionType, uses: Uses) -> Reached:
        found, scope = Reached([], [], []), self.of(function.__globals__)
        for chain in uses.globals:
            self._follow(scope, chain, found)
        for statement in uses.imports:
            with suppress(Exception):  # it fails again if the function comes to it
                self._import(statement, scope, [*uses.locals, *uses.globals], found)
        return found

    def everything(self, namespace: dict[str, Any]) -> list[tuple[Scope, str, object]]:
        """For code that makes up the names as it runs."""
        hidden = _IN_NOTEBOOK if "get_ipython" in namespace else _IN_MODULE
        scope = self.of(namespace)
        return [(scope, name, it) for name, it in namespace.items() if not hidden.fullmatch(name)]

    def _follow(self, scope: Scope, chain: Chain, found: Reached) -> None:
        """A module travels whole only if the code does more with it than take attributes."""
        name, *rest = chain
        if name not in scope.namespace:
            return
        value = scope.namespace[name]
        if _is_own(value) and rest and not self._is_computed(vars(value), rest[0]):
            found.variables.append((scope, name, inner := self.of(vars(value))))
            self._follow(inner, tuple(rest), found)
            return
        found.variables.append((scope, name, value))
        if type(value) is ModuleType and rest and not _is_own(value):
            found.libraries.append((value.__name__, *rest))
            found.variables.extend(_patches(value, rest))

    @staticmethod
    def _is_computed(namespace: dict[str, Any], attribute: str) -> bool:
        return attribute == "__dict__" or (
            attribute not in namespace and "__getattr__" in namespace
        )

    def _import(self, statement: Import, scope: Scope, chains: list[Chain], found: Reached) -> None:
        """Done here, so that all callers get the same values, and need no file."""
        relative = "." * statement.level + statement.module
        name = importlib.util.resolve_name(relative, scope.namespace.get("__package__"))
        if not _is_own_name(name.partition(".")[0]):
            return
        given = __import__(name, fromlist=statement.names)
        if not (_is_own(given) and _is_own(sys.modules[name])):
            return
        found.imported.append(self.of(vars(sys.modules[name])))
        own = [chain[1:] for chain in chains if chain[0] == statement.variable]
        holder = Scope({"module": given})  # as if a global held it
        for attributes in own or [("__name__",)]:
            self._follow(holder, ("module", *statement.attributes, *attributes), found)
