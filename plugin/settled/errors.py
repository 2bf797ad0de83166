"""Failures that get one message and no traceback."""

import difflib
import json
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

Remedy = dict[str, Any]  # keys of the config, with which a sweep is sure to get past a failure


def as_written(remedy: Remedy) -> str:
    """As lines of a config."""

    def text(value: object) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return " and ".join(f"`{key}: {text(value)}`" for key, value in remedy.items())


class Problem(NamedTuple):
    """A failure, as it goes from process to process."""

    message: str
    remedy: Remedy = {}
    spoils_all: bool = False  # it is not only of some chunks, so no table may be written

    def __str__(self) -> str:
        advice = f"\nTo get past this, add {as_written(self.remedy)} to the config."
        return self.message + advice * bool(self.remedy)

    def to_json(self) -> object:
        return list(self) if self.remedy or self.spoils_all else self.message

    @classmethod
    def from_json(cls, content: Any) -> "Problem":
        return cls(content) if isinstance(content, str) else cls(*content)


class SettledError(Exception):
    """Something that the user can put right. The message gives the place, cause and fix."""

    results: Any = None  # if chunks have failed, the Results of the points that finished

    def __init__(self, message: str = "", remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.message, self.remedy = message, remedy or {}

    @property
    def problem(self) -> Problem:
        return Problem(self.message, self.remedy, not isinstance(self, ChunkError | NodeFault))

    def __str__(self) -> str:
        return str(self.problem)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of settled's own frames."""
        return [f"{type(self).__name__}: {self}"]


class ChunkError(SettledError):
    """One chunk cannot finish. The others are not affected."""


class DeviceFault(SettledError):
    """A kernel has crashed. The process cannot use its GPU again."""


class NodeFault(SettledError):
    """This machine cannot do the work, and another one might."""


class PluginError(SettledError):
    """A mistake in a statistic or a study of another package. The message names it."""


class Interrupted(Exception):
    """The job was asked to stop. It commits its work before it passes this on."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The closest known word, or else all of them."""
    known = list(known)
    by_lower_case = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean `{by_lower_case[close[0]]}`?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def require_known(word: str, known: Collection[str], problem: str) -> None:
    if word not in known:
        raise SettledError(f"{problem} {suggestion(word, known)}")
