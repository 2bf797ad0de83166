"""Reads the docs' pages."""

import re
from typing import NamedTuple

from support import ROOT

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

PAGES = [
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "config/*.md", "docs/**/*.md", "docs/*.ipynb")
    for path in sorted(ROOT.glob(pattern))
]
USER_PAGES = [
    page for page in PAGES if not page.startswith(("docs/internals/", "docs/development", "CHANGE"))
]


class Block(NamedTuple):
    language: str
    code: str

    @property
    def file(self):
        """A block whose first line is a comment with a path is that file."""
        named = re.match(r"(?:#|//) (\S+\.\w+|Snakefile)\n", self.code)
        return named and named[1]


def text_of(page):
    return (ROOT / page).read_text()


def prose_of(page):
    return _BLOCK.sub("", text_of(page))


def blocks_of(page):
    return [Block(*found) for found in _BLOCK.findall(text_of(page))]


def scripts_of(page):
    """The Python blocks that are not files."""
    return [each.code for each in blocks_of(page) if each.language == "python" and not each.file]
