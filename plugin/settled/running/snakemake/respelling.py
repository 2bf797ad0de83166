"""Gives back the text of values that a Snakefile has taken from its own config files.

Snakemake reads those as YAML 1.1, in which 010 is eight, 1.10 is 1.1 and `no` is false.
"""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from settled.spec.tables.table_header import LABEL
from settled.spec.text.scalars import exact_number
from settled.spec.text.sections import is_null


def _respelt(read: Any, written: Any, key: object = None) -> Any:
    if isinstance(read, Mapping) and isinstance(written, Mapping):
        # An override may have taken a key back.
        gone = {k for k, value in read.items() if k not in written and is_null(value)}
        return {k: _respelt(v, written.get(k, v), k) for k, v in read.items() if k not in gone}
    if isinstance(read, list) and isinstance(written, list) and len(read) == len(written):
        return [_respelt(*pair, key) for pair in zip(read, written, strict=True)]
    states_its_base = type(read) is int and str(written).startswith(("0x", "0b"))
    return read if states_its_base and key != LABEL else written


def _is_misread(key: object, read: object, text: str) -> bool:
    if key == LABEL:
        return str(read) != text
    with suppress(ValueError):
        return type(read) in (int, float) and float(exact_number(text)) != float(exact_number(read))
    return type(read) in (int, float)


class Respelling:
    def __init__(self, read: Mapping[str, Any], written: Mapping[str, Any]) -> None:
        """The workflow's whole config, as Snakemake read it and with every scalar as text."""
        self._sections: dict[str, list[Any]] = defaultdict(list)
        self._misread: dict[tuple[object, str], str] = {}
        self.doubts: list[str] = []
        self._index(None, read, _respelt(read, written))

    def _index(self, key: object, read: Any, written: Any) -> None:
        if isinstance(read, Mapping) and isinstance(written, Mapping):
            parts = [(name, read[name], written[name]) for name in written if name in read]
        elif isinstance(read, list) and isinstance(written, list):
            parts = [(key, *pair) for pair in zip(read, written, strict=False)]
        else:
            if isinstance(written, str) and _is_misread(key, read, written):
                self._misread[key, repr(read)] = written
            return
        if written not in (spellings := self._sections[repr(read)]):
            spellings.append(written)
        for part in parts:
            self._index(*part)

    def restored(self, given: Any, key: object = None) -> Any:
        """A section or a list that the files hold is known by its content. A lone value is not."""
        if isinstance(given, Mapping | list) and len(found := self._sections[repr(given)]) == 1:
            return found[0]
        if isinstance(given, Mapping):
            return {name: self.restored(value, name) for name, value in given.items()}
        if isinstance(given, list):
            return [self.restored(item, key) for item in given]
        if text := self._misread.get((key, repr(given))):
            self.doubts.append(
                f"the sweep was given `{key}: {given}`, which is how Snakemake reads `{text}` in "
                f"the workflow's config. If that is where it came from, write it there as '{text}'."
            )
        return given
