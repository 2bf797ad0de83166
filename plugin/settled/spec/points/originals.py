"""Parameters' values as Python gave them. A config's text cannot tell a tuple from a list."""

import pickle
from typing import Any

from settled.spec.points.naming import spelling


def _are_alike(first: object, second: object) -> bool:
    if first is second or type(first) is not type(second):
        return first is second
    try:
        return type(first) in (int, float, str) or pickle.dumps(first) == pickle.dumps(second)
    except Exception:
        return False


class Originals:
    def __init__(self) -> None:
        self.by_spelling: dict[tuple[str, str], Any] = {}  # and by parameter
        self.obstacle: str | None = None  # why the first object is neither a number nor an array
        self._words: dict[tuple[str, int], str] = {}

    @property
    def differ_from_spellings(self) -> bool:
        return any(type(each) not in (int, float, bool) for each in self.by_spelling.values())

    @property
    def with_words(self) -> set[str]:
        """The parameters that have a value without a spelling."""
        return {name for name, _ in self._words}

    def keep(self, name: str, value: object, spelt: object) -> bool:
        """Fails if another value of the parameter is spelt like that."""
        return _are_alike(self.by_spelling.setdefault((name, spelling(spelt)), value), value)

    def word_for(self, name: str, value: object, obstacle: str) -> str:
        """Keeps a value that has no spelling."""
        self.obstacle = self.obstacle or obstacle
        word = self._words.setdefault((name, id(value)), f"<object {len(self._words)}>")
        self.by_spelling[name, word] = value
        return word
