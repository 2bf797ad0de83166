"""Lets a model's file import the user's own modules as their files are now.

Python keeps a module once it is loaded, and trusts its cached bytecode if the source has the same
size and was written in the same second. Either would hide an edit.
"""

import importlib
import linecache
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

import psutil

Modules = dict[str, ModuleType]

_CLOCK_SLACK_SECONDS = 2  # a process's start is known no better
_usual_code = SourceFileLoader.get_code


@cache
def _installed_folders() -> tuple[str, ...]:
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages()]
    libraries += (folder for folder in sys.path if any(Path(folder).glob("*.dist-info")))
    return tuple(f"{folder}/" for folder in (*libraries, Path(__file__).parents[2]))


def is_installed(file: str) -> bool:
    """Whether it belongs to Python, to an installed package or to settled."""
    return file.startswith(("<frozen", *_installed_folders()))


def _attribute(module: object, name: str) -> str:
    """Without waking a module that loads lazily."""
    with suppress(AttributeError):
        return str(object.__getattribute__(module, "__dict__").get(name) or "")
    return ""


def is_installed_class(cls: type) -> bool:
    name = str(cls.__module__)
    is_standard = _root(name) in sys.stdlib_module_names and name != "__main__"
    file = _attribute(sys.modules.get(name), "__file__")
    return is_installed(file) if file else is_standard


def _own_modules() -> Modules:
    """Those in Python, with the packages that hold them. An extension cannot be loaded twice."""
    loaded = dict(sys.modules)
    files = {name: _attribute(module, "__file__") for name, module in loaded.items()}
    own = {name for name, file in files.items() if file.endswith(".py") and not is_installed(file)}
    packages = {name[: dot.start()] for name in own for dot in re.finditer(r"\.", name)}
    own |= {name for name in packages if files.get(name) == ""}
    return {name: loaded[name] for name in own - {"__main__", "__mp_main__"}}


def _root(name: str) -> str:
    return name.partition(".")[0]


def _may_be_outdated(module: ModuleType, started: float) -> bool:
    if not (file := _attribute(module, "__file__")):
        return False
    if bytecode := _attribute(module, "__cached__"):
        with suppress(OSError):
            started = min(started, Path(bytecode).stat().st_mtime)
    try:
        return Path(file).stat().st_ctime >= started  # no tool can set this time back
    except OSError:
        return True


def _is_shadowed(name: str, module: ModuleType, folder: Path) -> bool:
    beside = "." not in name and PathFinder.find_spec(name, [str(folder)])
    return bool(beside and beside.origin and beside.origin != _attribute(module, "__file__"))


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
        others = ((_root(name), _attribute(module, "__file__")) for name, module in own.items())
        found = {
            root
            for root, file in others
            if root not in roots and file and mention.search(Path(file).read_bytes())
        }
        roots = roots | found
    return {name: module for name, module in own.items() if _root(name) in roots}


def _code_from_source(loader: SourceFileLoader, name: str) -> CodeType | None:
    if is_installed(loader.path):
        return _usual_code(loader, name)
    linecache.cache.pop(loader.path, None)
    return compile(loader.get_data(loader.path), loader.path, "exec", dont_inherit=True)


def _unload(name: str) -> ModuleType:
    module, (package, _, last) = sys.modules.pop(name), name.rpartition(".")
    if getattr(sys.modules.get(package), last, None) is module:
        delattr(sys.modules[package], last)  # `from package import module` would find it there
    return module


class Imports:
    """What a file in this folder has imported. Outside in_place(), none of it is loaded."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules: Modules = {}

    @contextmanager
    def in_place(self) -> Iterator[None]:
        before = dict(sys.modules)
        for name in _outdated(self._folder):
            del sys.modules[name]
        sys.modules.update(self._modules)
        sys.path.insert(0, str(self._folder))
        importlib.invalidate_caches()
        SourceFileLoader.get_code = _code_from_source  # type: ignore[assignment,method-assign]
        try:
            yield
        finally:
            del SourceFileLoader.get_code
            with suppress(ValueError):
                sys.path.remove(str(self._folder))
            own = {name: it for name, it in _own_modules().items() if it is not before.get(name)}
            # Packages go first, so that only one which stays loses its attribute.
            self._modules = {name: _unload(name) for name in sorted(own)}
            sys.modules.update({name: before[name] for name in before.keys() - sys.modules.keys()})
