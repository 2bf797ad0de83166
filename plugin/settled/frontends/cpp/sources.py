"""A model's C++ files, and what can be told from their text."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from settled.errors import SettledError
from settled.frontends.cpp.tokens import blanked
from settled.spec.text.yaml_text import read_bytes

MAIN = "model.hpp"

# The vocabulary supplies what models use of these, so their include lines are dropped.
STANDARD_HEADERS = (
    "algorithm",
    "array",
    "cmath",
    "cstddef",
    "cstdint",
    "cstdio",
    "cstdlib",
    "limits",
    "math.h",
    "stddef.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
    "utility",
)

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]*)"|<([^>\n]*)>)', re.MULTILINE)
# Ways around the vocabulary, to code that differs between compilers.
_ESCAPES = re.compile(
    r"(?<![\w>])(?<![\w>] )::\s*\w+|\breturn\s+::\s*\w+|\b__(?!restrict)[a-z]\w*|\blong\s+double\b"
)


def _line(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _text_of(path: Path) -> str:
    return read_bytes(path).decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _includes(name: str, text: str) -> Iterator[tuple[re.Match[str], str | None]]:
    """Each include of a file, with its path from the model's folder unless it is a standard one."""
    for include in _INCLUDE.finditer(blanked(text, literals=False)):
        beside = posixpath.join(posixpath.dirname(name), include[1] or "")
        yield include, None if include[1] is None else posixpath.normpath(beside)


def included_by(path: Path) -> list[Path]:
    return [Path(file) for _, file in _includes(str(path), _text_of(path)) if file]


def read_sources(folder: Path) -> dict[str, str]:
    """model.hpp and all that it includes, by path from the folder."""
    sources: dict[str, str] = {}
    waiting = [MAIN]
    while waiting:
        name = waiting.pop()
        if name in sources:
            continue
        sources[name] = text = _text_of(folder / name)
        for include, path in _includes(name, text):
            place = f"{folder / name}:{_line(text, include.start())}"
            if path is not None:
                if posixpath.isabs(path) or not (folder / path).is_file():
                    raise SettledError(
                        f'{place}: there is no "{include[1]}" relative to this file.'
                    )
                waiting.append(path)
            elif include[2] not in STANDARD_HEADERS:
                raise SettledError(
                    f"{place}: <{include[2]}> does not exist on a GPU. A model can include its own "
                    f"files, in quotes, and these: {', '.join(STANDARD_HEADERS)}."
                )
    return dict(sorted(sources.items()))


def without_standard_includes(text: str) -> str:
    return _INCLUDE.sub(lambda include: "" if include[2] else include[0], text)


def mentions(sources: dict[str, str], pattern: str) -> bool:
    return any(re.search(pattern, blanked(text, literals=True)) for text in sources.values())


def refuse_unportable(sources: dict[str, str], folder: str) -> None:
    """A construct whose result depends on the compiler."""
    for name, text in sources.items():
        if match := _ESCAPES.search(blanked(text, literals=True)):
            raise SettledError(
                f"{Path(folder, name)}:{_line(text, match.start())}: "
                f"`{match[0].removeprefix('return').strip()}` reaches the compiler's own code, "
                "which differs between GPU and CPU. Use the plain or std:: name, float or double, "
                "or set math: fast."
            )
