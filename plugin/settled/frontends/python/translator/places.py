"""Places in the user's Python, and refusals that point at them."""

from dataclasses import dataclass
from typing import NamedTuple

from settled.errors import SettledError


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    text: str  # of the whole line
    start: int = 0  # in UTF-8 bytes, as `ast` counts
    end: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def quoted(self) -> str:
        """The line, with carets under the place."""
        encoded = self.text.rstrip().encode()
        before, marked = encoded[: self.start].decode().lstrip(), encoded[self.start : self.end]
        carets = "^" * max(1, len(marked.decode().strip()))
        return f"    {self.text.strip()}\n    {' ' * len(before)}{carets}"


class TypeEffect(NamedTuple):
    """Where the same number in another type could give another result."""

    place: Place
    path: tuple[tuple[int, int], ...]  # the lines and columns of the calls that lead there
    what: str


class Refusal(Exception):
    """What is not supported, and what to write instead. The walk adds the place."""

    def at(self, place: Place, callers: tuple[Place, ...] = ()) -> SettledError:
        chain = "".join(f"\n  called from {caller}: {caller.text.strip()}" for caller in callers)
        return SettledError(f"{place}: {self}\n{place.quoted()}{chain}")
