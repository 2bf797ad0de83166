"""Messages for the user, from whichever process has something to say."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Literal

# Two kinds are not shown, and only tell the process that has started Snakemake. The text of a
# `plan` is the path of the plan that a run has taken up, and that of a `remedy` is a Problem.
Kind = Literal["info", "advice", "warning", "error", "plan", "damage", "remedy"]

# `settled run` sets this, and picks the lines that start with the mark out of Snakemake's output.
RELAY_VARIABLE = "SETTLED_RELAY"
RELAY_MARK = "@settled "


def format_note(kind: Kind, text: str) -> str:
    labels = {"warning": "WARNING: ", "damage": "WARNING: ", "error": "error: "}
    return f"settled: {labels.get(kind, '')}{text}"


def print_note(kind: Kind, text: str) -> None:
    if os.environ.get(RELAY_VARIABLE):
        line = RELAY_MARK + json.dumps([kind, text])
    elif kind == "plan":
        return
    else:
        line = format_note(kind, text)
    with suppress(OSError):  # a reader that has gone must not keep a job from checkpointing
        sys.stderr.write(line + "\n")
        sys.stderr.flush()


Listener = Callable[[Kind, str], None]
_listener: ContextVar[Listener] = ContextVar("listener", default=print_note)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def note(kind: Kind, text: str) -> None:
    _listener.get()(kind, text)
