"""Lets a model's file import the user's own modules as their files are now.

Python keeps a module once it is loaded, and trusts its cached bytecode if the source has the same
size and was written in the same second. Either would hide an edit.
"""

import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

import psutil

from settled.calls.installed import file_of, is_installed, namespace_of, unload, without_bytecode

Modules = dict[str, ModuleType]

_CLOCK_SLACK_SECONDS = 2  # a process's start is known no better


def _own_modules() -> Modules:
    """Those in Python, with the packages that hold them. An extension cannot be loaded twice."""
    loaded = dict(sys.modules)
    files = {name: file_of(module) for name, module in loaded.items()}
    own = {name for name, file in files.items() if file.endswith(".py") and not is_installed(file)}
    packages = {name[: dot.start()] for name in own for dot in re.finditer(r"\.", name)}
    own |= {name for name in packages if files.get(name) == ""}
    return {name: loaded[name] for name in own - {"__main__", "__mp_main__"}}


def _root(name: str) -> str:
    return name.partition(".")[0]


def _may_be_outdated(module: ModuleType, started: float) -> bool:
    if not (file := file_of(module)):
        return False
    if bytecode := namespace_of(module).get("__cached__"):
        with suppress(OSError):
            started = min(started, Path(bytecode).stat().st_mtime)
    try:
        return Path(file).stat().st_ctime >= started  # no tool can set this time back
    except OSError:
        return True


def _is_shadowed(name: str, module: ModuleType, folder: Path) -> bool:
    beside = "." not in name and PathFinder.find_spec(name, [str(folder)])
    return bool(beside and beside.origin and beside.origin != file_of(module))


def _outdated(folder: Path) -> Modules:
    """Whole packages, and those that name one, as they may hold values from it."""
    own, started = _own_modules(), psutil.Process().create_time() - _CLOCK_SLACK_SECONDS
    roots = found = {
        _root(name)
        for name, module in own.items()
        if _may_be_outdated(module, started) or _is_shadowed(name, module, folder)
    }
    while found:
        mention = re.compile(rf"\b({'|'.join(map(re.escape, found))})\b".encode())
        others = ((_root(name), file_of(module)) for name, module in own.items())
        found = {
            root
            for root, file in others
            if root not in roots and file and mention.search(Path(file).read_bytes())
        }
        roots = roots | found
    return {name: module for name, module in own.items() if _root(name) in roots}


class Imports:
    """What a model has imported. Outside in_place(), none of it is loaded."""

    def __init__(self, folder: Path | None = None) -> None:
        """Of the model's file. A function that is given goes with the modules in memory."""
        self._folder = folder
        self._modules: Modules = {}

    @contextmanager
    def in_place(self) -> Iterator[None]:
        before = dict(sys.modules)
        if self._folder:
            for name in _outdated(self._folder):
                del sys.modules[name]
            sys.path.insert(0, str(self._folder))
        sys.modules.update(self._modules)
        importlib.invalidate_caches()
        try:
            with without_bytecode():
                yield
        finally:
            with suppress(ValueError):
                sys.path.remove(str(self._folder))
            own = {name: it for name, it in _own_modules().items() if it is not before.get(name)}
            # Packages go first, so that only one which stays loses its attribute.
            self._modules = {name: unload(name) for name in sorted(own)}
            sys.modules.update({name: before[name] for name in before.keys() - sys.modules.keys()})
