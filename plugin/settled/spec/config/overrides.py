"""Config files, and the KEY=VALUE overrides of a command line."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.spec.text.yaml_text import parse_yaml, read_mapping


def overlaid(base: Mapping[str, Any], override: Mapping[str, Any]) -> dict[str, Any]:
    """Sections merge key by key, as they do in Snakemake."""
    result = dict(base)
    for key, value in override.items():
        inner = result.get(key)
        both_sections = isinstance(inner, Mapping) and isinstance(value, Mapping)
        result[key] = overlaid(inner, value) if both_sections else value  # type: ignore[arg-type]
    return result


def merged(base: Mapping[str, Any], override: Mapping[str, Any]) -> dict[str, Any]:
    """A null also takes back an axis or a fixed value. With none to take back, it is a mistake."""
    result = overlaid(base, override)
    for key in ("sweep", "params"):
        old, new = base.get(key), override.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            gone = {name for name, value in new.items() if value is None and name in old}
            result[key] = {name: value for name, value in result[key].items() if name not in gone}
    return result


def read_config(paths: Iterable[Path], overrides: Iterable[str] = ()) -> dict[str, Any]:
    content: dict[str, Any] = {}
    for path in paths:
        content = merged(content, read_mapping(path))
    for entry in overrides:
        key, equals, text = entry.partition("=")
        if not equals or not re.fullmatch(r"[A-Za-z_]\w+", key):
            raise SettledError(
                f"--config {entry}: write KEY=VALUE, or for a nested key 'stop={{rtol: 1e-3}}'."
            )
        content = merged(content, {key: parse_yaml(text, f"--config {key}")})
    return content
