"""Failures that get one message and no traceback."""

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import Any


class SettledError(Exception):
    """Something that the user can put right. The message gives the place, cause and fix."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of settled's own frames."""
        return [f"{type(self).__name__}: {self}"]


class ChunkError(SettledError):
    """One chunk cannot finish. The others are not affected."""

    def __init__(self, message: str, remedy: Mapping[str, Any] | None = None) -> None:
        """`remedy` has keys of the config with which the sweep is sure to get past this."""
        super().__init__(message)
        self.remedy = remedy or {}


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
