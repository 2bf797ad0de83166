"""Statistics and studies that other packages add, as entry points."""

import hashlib
import importlib
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import CodeType, ModuleType, UnionType
from typing import Any, ClassVar, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

from settled.errors import Interrupted, PluginError, SettledError, suggestion
from settled.hashing import hash_json
from settled.imports import let_in_pandas
from settled.spec.text.sections import Section, is_null

GROUP = "settled.plugins"


class Plugin:
    """The base of each kind of class that an entry point may name."""

    Settings: ClassVar[type[Section]] = Section  # what the config may say under its name
    runs_in_kernel: ClassVar[bool] = False


class Installed(NamedTuple):
    kind: type[Plugin]
    settings: Section
    code: str  # a hash of the very text that `kind` was made from


class _Source(NamedTuple):
    module: str
    path: Path
    text: bytes


class _Loader(SourceFileLoader):
    """Runs the text that was hashed. Cached bytecode would hide an edit within the same second."""

    def __init__(self, key: str, source: _Source) -> None:
        super().__init__(source.module, str(source.path))
        self.key, self._text = key, source.text

    def get_code(self, fullname: str) -> CodeType:
        return compile(self._text, self.path, "exec", dont_inherit=True)


@dataclass
class _Finder:
    loaders: dict[str, _Loader]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        loader = self.loaders.get(name)
        return spec_from_file_location(name, loader.path, loader=loader) if loader else None


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """An exception that has come through a plugin's code gets the plugin's name, file and line."""
    try:
        yield
    except (MemoryError, Interrupted):
        raise
    except Exception as error:
        is_plain = type(error) is SettledError  # its subclasses say whose fault they are
        if is_plain or not isinstance(error, SettledError):
            for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
                if isinstance(loader := frame.f_globals.get("__loader__"), _Loader):
                    text = str(error) if is_plain else f"{type(error).__name__}: {error}"
                    raise PluginError(f"{loader.key}: {loader.path}:{line}: {text}") from error
        raise


def _sources(package: str) -> tuple[_Source, ...]:
    """All of its Python, as the files are now. It may be a single module."""
    if not (spec := find_spec(package)):
        return ()
    files = {package: Path(spec.origin)} if spec.origin and spec.origin.endswith(".py") else {}
    for folder in spec.submodule_search_locations or ():
        for path in Path(folder).rglob("*.py"):
            parts = path.relative_to(folder).with_suffix("").parts
            if all(map(str.isidentifier, parts)):  # not an editor's copy
                files[".".join([package, *parts]).removesuffix(".__init__")] = path
    return tuple(_Source(name, path, path.read_bytes()) for name, path in sorted(files.items()))


@cache
def _imported(key: str, module: str, sources: tuple[_Source, ...]) -> ModuleType:
    """A copy of its own, since nothing tells which text the process has imported or reloaded."""
    finder = _Finder({source.module: _Loader(key, source) for source in sources})

    def unload() -> dict[str, ModuleType]:
        # A package without an __init__.py has no source, but holds its modules.
        names = {
            name.rsplit(".", up)[0] for name in finder.loaders for up in range(name.count(".") + 1)
        }
        return {name: sys.modules.pop(name) for name in names & sys.modules.keys()}

    let_in_pandas()
    earlier = unload()
    sys.meta_path.insert(0, finder)
    try:
        return importlib.import_module(module)
    finally:
        sys.meta_path.remove(finder)
        unload()
        sys.modules.update(earlier)


def _keeps_text(annotation: Any) -> bool:
    """Whether a number or a truth value, which the config has as text, would stay text."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return any(_keeps_text(field.annotation) for field in annotation.model_fields.values())
    parts = get_args(annotation)
    if get_origin(annotation) in (Union, UnionType) and str in parts:
        return any(part in (bool, int, float) or _keeps_text(part) for part in parts)
    return annotation in (Any, object, list, tuple, set, dict) or any(map(_keeps_text, parts))


def _settings(kind: type[Plugin], given: object, key: str) -> Section:
    if not (isinstance(kind.Settings, type) and issubclass(kind.Settings, Section)):
        raise PluginError(f"{key}: its `Settings` must be a subclass of Section.")
    for name, field in kind.Settings.model_fields.items():
        if _keeps_text(field.annotation):
            raise PluginError(
                f"{key}: its setting `{name}` would get numbers and truth values as text. Give it "
                "an exact type, such as bool or list[float]."
            )
    return kind.Settings.parse({} if is_null(given) else given, key)


@blaming_plugins()
def load_plugin(name: str, settings: object) -> Installed:
    from importlib.metadata import entry_points  # slow to import, and most sweeps name no plugin

    found, key = entry_points(group=GROUP), f"plugins.{name}"
    if name not in found.names:
        hint = suggestion(name, sorted(found.names)) if found else ""
        raise SettledError(f"plugins: no installed package provides `{name}`. {hint}".strip())
    entry = found[name]
    try:
        with blaming_plugins():
            sources = _sources(entry.module.partition(".")[0])
            kind = attrgetter(entry.attr or "__name__")(_imported(key, entry.module, sources))
    except (ImportError, AttributeError, SyntaxError, OSError) as error:
        raise PluginError(f"plugins: `{name}` cannot be loaded: {error}.") from error
    if not (isinstance(kind, type) and issubclass(kind, Plugin)):
        raise PluginError(
            f"plugins: `{name}` is neither a statistic nor a study. Its entry point, "
            f"{entry.value}, must name a subclass of Counters or of Study."
        )
    if missing := sorted(getattr(kind, "__abstractmethods__", ())):
        raise PluginError(f"{key}: its class must define `{missing[0]}`.")
    texts = {source.module: hashlib.sha256(source.text).hexdigest() for source in sources}
    return Installed(kind, _settings(kind, settings, key), hash_json([entry.value, texts]))
