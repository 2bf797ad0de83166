"""The process that runs model code. It takes jobs as JSON lines, and stays warm between them."""

import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import TextIO

from settled import notes
from settled.errors import DeviceFault

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGURG, signal.SIGHUP)

# A kernel yields between tiles. One that is stuck in a sample never will.
_GRACE_SECONDS = 20


class Lifeline:
    """Turns a signal, or the death of the parent, into a request to stop."""

    def __init__(self, parent: int) -> None:
        self.stopping = False
        self.busy = False
        self.in_kernel: Callable[[], bool] = lambda: False
        self._parent = parent
        for number in STOP_SIGNALS:
            signal.signal(number, self._on_signal)
        threading.Thread(target=self._watch, daemon=True).start()

    def _on_signal(self, *_: object) -> None:
        self.stopping = True

    def _watch(self) -> None:
        stuck_since = time.monotonic()
        while True:
            time.sleep(0.05)
            self.stopping |= os.getppid() != self._parent
            if not (self.stopping and self.in_kernel()):
                stuck_since = time.monotonic()
            if (self.stopping and not self.busy) or time.monotonic() - stuck_since > _GRACE_SECONDS:
                os._exit(128 + signal.SIGTERM)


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
