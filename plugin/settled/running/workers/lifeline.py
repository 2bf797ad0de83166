"""How a process learns that it should stop: by a signal, or by the end of its parent."""

import os
import signal
import threading
import time
from collections.abc import Callable

from settled.orphans import when_orphaned

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGURG, signal.SIGHUP)

_POLL_SECONDS = 0.05
# An engine yields between samples. One that is stuck in a sample never will.
_GRACE_SECONDS = 20


def heeded_signals() -> list[signal.Signals]:
    """Under nohup a hang-up stays ignored. A handler would undo that, for our children too."""
    nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [number for number in STOP_SIGNALS if not (nohup and number == signal.SIGHUP)]


class Lifeline:
    """A worker's request to stop. It ends the process if that is idle, or stuck."""

    def __init__(self, parent: int) -> None:
        self.stopping = False
        self.busy = False
        self.in_model: Callable[[], bool] = lambda: False
        for number in heeded_signals():
            signal.signal(number, self._stop)
        when_orphaned(parent, self._stop)
        threading.Thread(target=self._enforce, daemon=True).start()

    def _stop(self, *_: object) -> None:
        self.stopping = True

    def _enforce(self) -> None:
        stuck_since = time.monotonic()
        while True:
            time.sleep(_POLL_SECONDS)
            if not (self.stopping and self.in_model()):
                stuck_since = time.monotonic()
            if (self.stopping and not self.busy) or time.monotonic() - stuck_since > _GRACE_SECONDS:
                os._exit(128 + signal.SIGTERM)
