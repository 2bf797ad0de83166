"""Watches a call for things that differ from one call to the next, to say why its result does."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from settled.calls.frames import users_line
from settled.calls.installed import is_installed
from settled.calls.messages import COUNTED, IGNORE, Cause
from settled.calls.randomness import clocks
from settled.errors import SettledError

_READERS: dict[str, Cause] = {
    **dict.fromkeys((*clocks.CLOCKS, "localtime"), "clock"),
    **dict.fromkeys(("datetime.now", "datetime.utcnow", "date.today"), "clock"),
    **dict.fromkeys(("urandom", "getrandom"), "entropy"),
    **dict.fromkeys(("getpid", "getppid"), "process"),
    "id": "address",
}

_CAUSES: dict[Cause, str] = {
    "entropy": "the system's randomness (os.urandom), which it reads at {}. Draw from `random` or "
    "`np.random` instead.",
    "process": "the process id, which it reads at {}. Keep that out of the outputs.",
    "clock": "the clock, which it reads at {}. Leave a timing out with "
    "`returns: {{NAME: ignore}}`, and limit a search by its steps and not by time.",
    "address": "where objects lie in memory, which orders a set of them and gives their id: see "
    "{}. Keep such objects in a list or a dict.",
}
EARLIER_CALLS = (
    "earlier calls: something outside the function, such as a global, an attribute, a default or "
    "an argument, keeps what a call did to it. Make or copy that inside the function, as in "
    "`lambda: Model().run()` for a method. Seed a generator of your own making with "
    "`random.randrange(2**31)` in each call."
)
UNSEEN = (
    "something that settled cannot see, such as threads, a file that all samples write, or the "
    "generator of another library or program. Keep a sample's files in a "
    "`tempfile.TemporaryDirectory()`, and give such a generator `random.randrange(2**31)` as seed."
)


def explained(suspects: dict[Cause, str], only: Cause | None = None) -> list[str]:
    """Each follows "It depends on"."""
    causes = (cause for cause in _CAUSES if cause in suspects and only in (None, cause))
    return [_CAUSES[cause].format(suspects[cause]) for cause in causes]


def accusation(seen: str, causes: list[str]) -> str:
    return f"{seen}. The function depends on " + "\nOr it depends on ".join(causes)


def leaving_out(outputs: set[str], suspects: dict[Cause, str]) -> SettledError | None:
    """For outputs that differ, if they may be such as a timing or a process id."""
    lines = [line for cause, line in suspects.items() if cause in ("clock", "process")]
    if not (outputs and lines):
        return None
    names = ", ".join(f"`{name.removesuffix(COUNTED)}`" for name in sorted(outputs))
    return SettledError(
        f"{names} cannot be repeated, and must be left out: see {lines[0]}.",
        {"returns": dict.fromkeys(sorted(outputs), IGNORE)},
    )


def _is_ordered_by_address(value: Any) -> bool:
    kinds: set[Any] = set(map(type, value)) if type(value) in (set, frozenset) else set()
    return any(kind.__hash__ is object.__hash__ for kind in kinds)


@contextmanager
def watching() -> Iterator[dict[Cause, str]]:
    """Gives the user's first line for each cause. It slows the call down."""
    found: dict[Cause, str] = {}

    def watch(frame: FrameType, event: str, callee: Any) -> None:
        if frame.f_code.co_filename == clocks.__file__ and event == "c_call" and frame.f_back:
            frame = frame.f_back
        cause, is_own = None, not is_installed(frame.f_code.co_filename)
        if event == "c_call":
            cause = _READERS.get(callee.__qualname__)
            # Libraries read the clock and the process id for their logs and time limits.
            cause = cause if is_own or cause == "entropy" else None
        elif event == "return" and is_own and "address" not in found:
            names = frame.f_locals
            values = [*names.values(), *getattr(names.get("self"), "__dict__", {}).values()]
            cause = "address" if any(map(_is_ordered_by_address, values)) else None
        if cause and cause not in found:
            found[cause] = users_line(frame)

    sys.setprofile(watch)
    try:
        yield found
    finally:
        sys.setprofile(None)
