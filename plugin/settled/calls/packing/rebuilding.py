"""Makes the user's modules and functions in a caller. Stored plans name these functions."""

import builtins
import importlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CellType, CodeType, FunctionType, ModuleType
from typing import IO, Any

from settled.calls.installed import is_own_module
from settled.calls.packing.rerunning import from_file

Variables = list[tuple[ModuleType, str, object]]

replaced: Variables = []  # the values that libraries had before, the earliest first


class Unpacker(pickle.Unpickler):
    def __init__(self, file: IO[bytes], texts: set[str], moved: Callable[[str], str]) -> None:
        """It adds the strings that it meets to `texts`. moved() gives a path's present place."""
        super().__init__(file)
        self._texts, self._moved = texts, moved

    def find_class(self, home: str, name: str) -> Any:
        found = super().find_class(home, name)
        return partial(module, self._moved) if found is module else found

    def persistent_load(self, value: object) -> object:
        if type(value) is not str:
            return value
        self._texts.add(text := self._moved(value))
        return sys.intern(text)


def same(value: object) -> object:
    return value


def module(
    moved: Callable[[str], str], pickled_header: bytes, names: list[str] | None, package: object
) -> ModuleType:
    """`names` has all that it had, if it could be imported. Its package is made before it."""
    header = pickle.loads(pickled_header)  # apart, as its paths name no data
    header |= {"__file__": moved(file)} if (file := header.get("__file__")) else {}
    made = ModuleType(name := header.get("__name__", ""))
    vars(made).update(header, __builtins__=vars(builtins))  # C code looks for it there
    if names is not None:
        sys.modules[name] = made
        made.__spec__ = ModuleSpec(
            name, SourceFileLoader(name, file) if file else None, origin=file
        )
        made.__spec__.submodule_search_locations = header.get("__path__")
        vars(made)["__getattr__"] = partial(_left_behind, made, set(names))
    return made


def _left_behind(owner: ModuleType, names: set[str], name: str) -> object:
    """For code that did not travel, such as a module whose name the function computes."""
    if name == "__all__":
        return sorted(each for each in names if each[0] != "_")
    if name not in names:
        raise AttributeError(f"module {owner.__name__!r} has no attribute {name!r}")
    inner = f"{owner.__name__}.{name}"
    with suppress(KeyError):
        return from_file(owner)[name]
    return importlib.import_module(inner)


def assign(_: object, variables: Variables) -> None:
    for owner, name, value in variables:
        if name in vars(owner) and not is_own_module(owner):
            replaced.append((owner, name, vars(owner)[name]))
        vars(owner)[name] = value


def fill_cell(cell: CellType, contents: list[object]) -> None:
    for each in contents:
        cell.cell_contents = each


def empty_cell() -> CellType:
    return CellType()


def function(code: CodeType, owner: ModuleType, cells: tuple[CellType, ...] | None) -> FunctionType:
    return FunctionType(code, vars(owner), closure=cells)


def fill_function(
    made: FunctionType, state: tuple[dict[str, Any], Variables, object, list[tuple[str, ...]]]
) -> None:
    attributes, variables, _, libraries = state
    for name, value in attributes.items():
        setattr(made, name, value)
    assign(made, variables)
    for chain in libraries:
        with suppress(Exception):  # it fails again if the function comes to it
            _import_along(*chain)


def _import_along(library: str, *attributes: str) -> None:
    """`import xml.dom` at the top of a file leaves only `xml` among its variables."""
    found = sys.modules[library]
    for name in attributes:
        if name not in vars(found) and "__path__" in vars(found):
            importlib.import_module(f"{found.__name__}.{name}")
        if not isinstance(found := vars(found).get(name), ModuleType):  # type: ignore[assignment]
            return
