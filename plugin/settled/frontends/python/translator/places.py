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
    """What does not compile, and perhaps a change that is known to. The walk adds the place."""

    def __init__(self, reason: str, change: str = "") -> None:
        super().__init__(f"{reason} {change}".rstrip())
        self.reason, self.change = reason, change
        self.reached_by = frozenset[str]()  # parameters whose values may keep a model from it

    def at(self, place: Place, callers: tuple[Place, ...] = ()) -> "Refused":
        return Refused(self, place, callers)


class Unsupported(Refusal):
    """Syntax, a function or an object that no types of the parameters would make compile."""


class UnknownLength(Refusal):
    """Of an output. The translation goes on if it is given that length."""


class Refused(SettledError):
    def __init__(self, refusal: Refusal, place: Place, callers: tuple[Place, ...]) -> None:
        chain = "".join(f"\n  called from {each}: {each.text.strip()}" for each in callers)
        super().__init__(f"{place}: {refusal}\n{place.quoted()}{chain}")
        self.refusal, self.place = refusal, place

    @property
    def in_short(self) -> str:
        """For a function that runs all the same."""
        reason, change = self.refusal.reason, self.refusal.change
        hint = f"\n  To compile it: {change}" if change else ""
        return f"{self.place}: {reason}\n    {self.place.text.strip()}{hint}"
