"""Statistics and studies that other packages add, as entry points."""

from collections.abc import Mapping
from typing import Any, TypeVar

from settled.errors import SettledError, suggestion

GROUP = "settled.plugins"
Kind = TypeVar("Kind")


def _installed(name: str) -> Any:
    from importlib.metadata import entry_points  # slow to import, and most sweeps name no plugin

    found = entry_points(group=GROUP)
    if name not in found.names:
        hint = suggestion(name, sorted(found.names)) if found else ""
        raise SettledError(f"plugins: no installed package provides `{name}`. {hint}".strip())
    return found[name].load()


def plugins_of(
    kind: type[Kind], wanted: Mapping[str, Any] | None
) -> dict[str, tuple[type[Kind], Any]]:
    """Those of the config's `plugins` that are of this kind: each one's class and settings."""
    every = {name: (_installed(name), settings) for name, settings in (wanted or {}).items()}
    return {name: each for name, each in every.items() if issubclass(each[0], kind)}
