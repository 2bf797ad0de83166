"""Tells the user's own code from that of Python, of installed packages and of settled."""

import linecache
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_usual_code = SourceFileLoader.get_code


@cache
def _installed_folders(import_path: frozenset[str]) -> tuple[str, ...]:
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    others = (each for each in import_path if each not in ("", ".", str(Path.cwd())))
    libraries += (folder for folder in others if any(Path(folder).glob("*.dist-info")))
    return "<frozen", *(f"{folder}/" for folder in (*libraries, Path(__file__).parents[1]))


def is_installed(file: str) -> bool:
    """Whether it belongs to Python, to an installed package or to settled."""
    return file.startswith(_installed_folders(frozenset(sys.path)))


def namespace_of(module: object) -> dict[str, Any]:
    """Without waking a module that loads lazily."""
    found: dict[str, Any] = {}
    with suppress(AttributeError):
        found = object.__getattribute__(module, "__dict__")
    return found


def file_of(module: object) -> str:
    return str(namespace_of(module).get("__file__") or "")


def is_installed_class(cls: type) -> bool:
    name = str(cls.__module__)
    is_standard = name.partition(".")[0] in sys.stdlib_module_names and name != "__main__"
    file = file_of(sys.modules.get(name))
    return is_installed(file) if file else is_standard


def is_own_module(module: object) -> bool:
    """Whether it is the user's, and in Python. Any other is loaded by its name."""
    namespace = namespace_of(module)
    name = str(namespace.get("__name__"))
    if name == "__main__":
        return True
    if file := file_of(module):
        return not file.endswith((".so", ".pyc")) and not is_installed(file)
    if folders := list(namespace.get("__path__") or ()):
        return not any(map(is_installed, folders))
    if "." in name:
        return is_own_module(sys.modules.get(name.partition(".")[0], sys))
    return namespace.get("__spec__") is None and name not in sys.stdlib_module_names


def _code_from_source(loader: SourceFileLoader, name: str) -> CodeType | None:
    if is_installed(loader.path):
        return _usual_code(loader, name)
    linecache.cache.pop(loader.path, None)
    return compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True)


@contextmanager
def without_bytecode() -> Iterator[None]:
    """For own modules. Python trusts it if the source has the same size and time, to a second."""
    before = SourceFileLoader.get_code
    SourceFileLoader.get_code = _code_from_source  # type: ignore[assignment,method-assign]
    try:
        yield
    finally:
        SourceFileLoader.get_code = before  # type: ignore[method-assign]


def unload(name: str) -> ModuleType:
    module, (package, _, last) = sys.modules.pop(name), name.rpartition(".")
    if getattr(sys.modules.get(package), last, None) is module:
        delattr(sys.modules[package], last)  # `from package import module` would find it there
    return module
