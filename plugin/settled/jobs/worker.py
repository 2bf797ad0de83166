"""The process that runs model code. It takes jobs as JSON lines, and stays warm between them."""

import json
import os
import sys
import traceback
from contextlib import suppress
from typing import TextIO

from settled import notes
from settled.errors import DeviceFault
from settled.jobs.lifeline import Lifeline


class WithoutPandas:
    """PyArrow imports pandas if it can, which would double a job's start-up for nothing."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _send(channel: TextIO, *message: object) -> None:
    with suppress(OSError):
        channel.write(json.dumps(message) + "\n")
        channel.flush()


def main() -> None:
    lifeline = Lifeline(int(sys.argv[1]))
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    notes.listen(lambda kind, text: _send(channel, "note", kind, text))
    sys.meta_path.insert(0, WithoutPandas())

    from settled.jobs.session import Session

    session = Session(lambda: lifeline.stopping, lambda *message: _send(channel, *message))
    lifeline.in_kernel = session.in_kernel
    for line in sys.stdin:
        lifeline.busy = True
        try:
            _send(channel, "outcome", *session.run(**json.loads(line)))
        except DeviceFault as fault:
            _send(channel, "crash", str(fault))
            break
        except Exception:
            _send(
                channel,
                "outcome",
                "broken",
                [f"a bug in settled; please report it:\n{traceback.format_exc()}"],
            )
            break
        lifeline.busy = False
    os._exit(0)  # tearing down a CUDA context in order is slow, and gains nothing


if __name__ == "__main__":
    main()
