"""Takes a function to another process, with all of the user's that it reaches."""

import hashlib
import io
import linecache
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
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


class Packed(NamedTuple):
    content: bytes
    fingerprint: str  # equal, in any process, for objects that do the same
    sources: dict[str, str]  # the text of the files that its code is from
    texts: set[str]  # all that its code and data hold, some of which may name files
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


def _pickled(value: object, care: Care, *more: object) -> tuple[bytes, Packer]:
    """Begins again whenever it finds that more care is needed."""
    while True:
        taken = replace(care)
        packer = Packer(file := io.BytesIO(), value, care)
        try:
            packer.dump([value, *more])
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


def _hashed(value: object, care: Care, project: Project, *more: object) -> str:
    digest = hashlib.sha256()
    Fingerprinter(SimpleNamespace(write=digest.update), value, care, project).dump([value, *more])
    return digest.hexdigest()


def fingerprint(value: object) -> str:
    with _packing():
        _pickled(value, care := Care())
        return _hashed(value, care, Project.around(None))


def pack(value: object, project: Project | None = None) -> Packed:
    refuse_nested_sweep()
    settings, care = Settings.current(), Care()
    with _packing():
        content, packer = _pickled(value, care, settings)
        found = _hashed(value, care, project or Project.around(None), settings.decisive)
        sources = {file: "".join(linecache.getlines(file)) for file in sorted(packer.files)}
        sources = {file: text for file, text in sources.items() if text}
    content = f"{_PYTHON}\n".encode() + pickle.dumps(sources) + content
    return Packed(
        content, found, sources, {*packer.texts, *packer.constants}, packer.has_definitions
    )


def unpack(content: bytes) -> Any:
    """This runs the user's code and replaces modules, so only a caller does it."""
    file = io.BytesIO(content)
    if (python := file.readline().decode().strip()) != _PYTHON:
        raise SettledError(
            f"the run was started with {python}, and this is {_PYTHON}. Use the same version."
        )
    for name, text in pickle.load(file).items():
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    value, settings = Unpacker(file).load()
    settings.apply()
    return value
