"""The frame of a rule's command: `python -m MODULE FILE_IN_OUTDIR LOG`."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from settled import notes
from settled.errors import SettledError
from settled.jobs.lifeline import when_orphaned


def run_step(step: Callable[[Path], None]) -> int:
    outdir, log = Path(sys.argv[1]).parent, Path(sys.argv[2])
    when_orphaned(os.getppid(), lambda: os._exit(1))  # a restarted run writes the same files

    def print_and_log(kind: notes.Kind, text: str) -> None:
        notes.print_note(kind, text)
        with suppress(OSError), log.open("a") as file:
            file.write(notes.format_note(kind, text) + "\n")

    notes.listen(print_and_log)
    try:
        step(outdir)
    except SettledError as error:
        notes.note("error", str(error))
        return 1
    except KeyboardInterrupt:
        return 130
    with suppress(OSError):
        log.touch()
    return 0
