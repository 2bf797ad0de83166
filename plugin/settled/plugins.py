"""Statistics and studies that other packages add, as entry points."""

import inspect
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from settled.errors import SettledError, suggestion
from settled.hashing import hash_file

GROUP = "settled.plugins"


class Plugin:
    """The base of each kind of class that an entry point may name."""


Kind = TypeVar("Kind", bound=Plugin)


@cache
def code_of(kind: type[Plugin]) -> str:
    """A hash of its module. Read once, since a process goes on with the code that it imported."""
    return hash_file(Path(inspect.getfile(kind)))


def _installed(name: str) -> type[Plugin]:
    from importlib.metadata import entry_points  # slow to import, and most sweeps name no plugin

    found = entry_points(group=GROUP)
    if name not in found.names:
        hint = suggestion(name, sorted(found.names)) if found else ""
        raise SettledError(f"plugins: no installed package provides `{name}`. {hint}".strip())
    try:
        loaded = found[name].load()
    except Exception as error:  # its module may raise anything
        raise SettledError(f"plugins: `{name}` cannot be loaded: {error}.") from error
    if not (isinstance(loaded, type) and issubclass(loaded, Plugin)):
        raise SettledError(
            f"plugins: `{name}` is neither a statistic nor a study. Its entry point, "
            f"{found[name].value}, must name a subclass of Counters or of Study."
        )
    return loaded


def plugins_of(
    kind: type[Kind], wanted: Mapping[str, Any] | None
) -> dict[str, tuple[type[Kind], Any]]:
    """Those of the config's `plugins` that are of this kind: each one's class and settings."""
    every = ((name, _installed(name), settings) for name, settings in (wanted or {}).items())
    return {name: (own, settings) for name, own, settings in every if issubclass(own, kind)}
