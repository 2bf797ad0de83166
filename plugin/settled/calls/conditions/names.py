"""Texts that may name files. C code and programs can read those unseen."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

CODE = (".py", ".ipynb")  # named by __file__, and seldom data
_WORD = re.compile(r"""[^\s'"=,;()<>|&]+""")
_LONGEST = 4096
_MOST_TEXTS = 10_000  # more are the cells of a table
_MOST_ITEMS = 100  # of one parameter's value


def words_in(text: str) -> set[str]:
    """The whole, and the parts of a query or of a command line."""
    return {text, *_WORD.findall(text)} if len(text) < _LONGEST and "\0" not in text else set()


def texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, list | tuple | dict):
        for part in islice(value.values() if isinstance(value, dict) else value, _MOST_ITEMS):
            yield from texts_in(part)


def existing(texts: Collection[str], folders: Iterable[str]) -> Iterator[str]:
    """What they name, from any of the folders. A word without a slash is taken for no folder."""
    if len(texts) > _MOST_TEXTS:
        texts = [text for text in texts if "." in text or "/" in text]
    words = {word for text in texts for word in words_in(text)}
    # The beginning of an f-string, or a pattern, names the folder.
    words |= {re.sub(r"[^/]*([*?{%].*)?$", "", word) for word in words if _is_partial(word)}
    for folder in folders:
        entries = {*(each.name for each in Path(folder).glob("*")), "", ".", "..", "~"}
        for word in sorted(each for each in words if each.partition("/")[0] in entries):
            path = os.path.join(folder, os.path.expanduser(word))
            if (os.path.isfile(path) and not word.endswith(CODE)) or (
                "/" in word and os.path.isdir(path)
            ):
                yield path


def _is_partial(word: str) -> bool:
    return "/" in word and bool(re.search(r"[*?{%]|/[^./]*[_-]$", word))
