"""The strings that stand for an array: a place in a file, or the name of one held by content."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

HELD_KEY, FOLDER_KEY = "/held", "/folder"  # in what Arrays knows; no parameter has such a name

_IN_FILE = re.compile(r"(.*?\.(?:npz|(?i:csv))):(.*)", re.DOTALL)
_HELD = re.compile(r"array [0-9x]* #[0-9a-f]{12}")


class ArrayFile(NamedTuple):
    path: Path
    member: str | None  # an archive's array, or a table's column


def array_file(value: str) -> ArrayFile | None:
    if found := _IN_FILE.fullmatch(value):
        return ArrayFile(Path(found[1]).expanduser(), found[2])
    return ArrayFile(Path(value).expanduser(), None) if value.endswith(".npy") else None


def strings_in(given: object) -> Iterator[str]:
    """At any depth of a config's values."""
    if isinstance(given, dict | list):
        for item in given.values() if isinstance(given, dict) else given:
            yield from strings_in(item)
    elif isinstance(given, str | Path):
        yield str(given)


def arrays_in(given: object) -> Iterator[Path]:
    return (file.path for file in map(array_file, strings_in(given)) if file)


def shape_text(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))


def held_name(shape: tuple[int, ...], checksum: str) -> str:
    return f"array {shape_text(shape)} #{checksum[:12]}"


def is_held(value: str) -> bool:
    return bool(_HELD.fullmatch(value))


def names_an_array(value: object) -> bool:
    return isinstance(value, str) and (is_held(value) or array_file(value) is not None)


def located(known: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """What Arrays knew, with the folder in which its files are now."""
    has_files = any("file" in entry for entry in known.get(HELD_KEY, {}).values())
    return {**known, FOLDER_KEY: str(folder)} if has_files else dict(known)
