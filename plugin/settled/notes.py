"""Messages for the user, from whichever process has something to say."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

Kind = Literal["info", "warning", "error", "outdir", "damage"]

# `settled run` sets this, and picks the lines that start with the mark out of Snakemake's output.
RELAY_VARIABLE = "SETTLED_RELAY"
RELAY_MARK = "@settled "


def format_note(kind: Kind, text: str) -> str:
    labels = {"warning": "WARNING: ", "damage": "WARNING: ", "error": "error: "}
    return f"settled: {labels.get(kind, '')}{text}"


def print_note(kind: Kind, text: str) -> None:
    if os.environ.get(RELAY_VARIABLE):
        line = RELAY_MARK + json.dumps([kind, text])
    elif kind == "outdir":
        return
    else:
        line = format_note(kind, text)
    with suppress(OSError):  # a reader that has gone must not keep a job from checkpointing
        sys.stderr.write(line + "\n")
        sys.stderr.flush()


_listener: Callable[[Kind, str], None] = print_note


def listen(listener: Callable[[Kind, str], None]) -> None:
    global _listener
    _listener = listener


def note(kind: Kind, text: str) -> None:
    _listener(kind, text)
