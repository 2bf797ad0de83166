"""Takes a function to another process, with all of the user's that it reaches."""

import hashlib
import io
import linecache
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

from settled.calls.installed import is_own_module, unload, without_bytecode
from settled.calls.packing.picklers import Care, Fingerprinter, Packer
from settled.calls.packing.rebuilding import Unpacker
from settled.calls.packing.rerunning import refuse_nested_sweep
from settled.calls.packing.settings import Settings
from settled.calls.project import Project
from settled.errors import SettledError

_PYTHON = "Python {}.{}".format(*sys.version_info)  # bytecode is good for one only
_DEEPEST = 10_000  # pickle's calls for a chain of objects; the C stack has room for these

_texts: set[str] = set()


class Packed(NamedTuple):
    content: bytes
    fingerprint: str  # equal, in any process, for objects that do the same
    sources: dict[str, str]  # the lines of its functions, by file
    has_definitions: bool  # of modules or classes, which each unpack() makes anew


@contextmanager
def _packing() -> Iterator[None]:
    """The modules that it imports for the functions do not stay, or an edit would be missed."""
    limit, before = sys.getrecursionlimit(), set(sys.modules)
    sys.setrecursionlimit(max(limit, _DEEPEST))
    try:
        with without_bytecode():
            yield
    finally:
        sys.setrecursionlimit(limit)
        new = [name for name in sys.modules.keys() - before if is_own_module(sys.modules[name])]
        for name in sorted(new):
            unload(name)


def _pickled(value: object, care: Care, settings: Settings | None) -> tuple[bytes, Packer]:
    """Begins again whenever it finds that more care is needed."""
    while True:
        taken = replace(care)
        packer = Packer(file := io.BytesIO(), value, care)
        try:
            packer.dump([value, settings])
        except SettledError:
            raise
        except Exception as error:
            if care.tries_each_object:
                raise SettledError(
                    f"the function cannot be copied to the processes that draw the samples: {error}"
                ) from None
            care.tries_each_object = True
        if care == taken:
            return file.getvalue(), packer


def _excerpt(file: str, kept: set[int]) -> str:
    """The other lines are left empty: a script may hold secrets, and results are passed around."""
    linecache.checkcache(file)
    lines = enumerate(linecache.getlines(file), 1)
    return "".join(line if number in kept else "\n" for number, line in lines).rstrip("\n")


def pack(value: object, project: Project | None = None) -> Packed:
    """A function comes with its project, and takes the libraries' settings along."""
    refuse_nested_sweep()
    settings, care, digest = project and Settings.current(), Care(), hashlib.sha256()
    with _packing():
        content, packer = _pickled(value, care, settings)
        hashed, around = SimpleNamespace(write=digest.update), project or Project.around(None)
        Fingerprinter(hashed, value, care, around).dump([value, settings and settings.decisive])
    sources = {file: _excerpt(file, lines) for file, lines in sorted(packer.lines.items())}
    sources = {file: text for file, text in sources.items() if text}
    preface = f"{_PYTHON}\n".encode() + pickle.dumps((sources, sorted(packer.constants), project))
    return Packed(preface + content, digest.hexdigest(), sources, packer.has_definitions)


def unpack(content: bytes) -> Any:
    """This runs the user's code and replaces modules, so only a caller does it."""
    file = io.BytesIO(content)
    if (python := file.readline().decode().strip()) != _PYTHON:
        raise SettledError(
            f"the run was started with {python}, and this is {_PYTHON}. Use the same version."
        )
    sources, constants, project = pickle.load(file)
    _texts.update(constants)
    for name, text in sources.items():
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    moved = partial(project.moved, project.as_now()) if project else str
    value, settings = Unpacker(file, _texts, moved).load()
    if settings:
        settings.apply()
    return value


def take_texts() -> set[str]:
    """The strings in the code and data that have been unpacked since they were last taken."""
    taken = set(_texts)
    _texts.clear()
    return taken
