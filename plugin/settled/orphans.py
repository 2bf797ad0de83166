"""Notices the end of a process's parent."""

import os
import threading
import time
from collections.abc import Callable

_POLL_SECONDS = 0.05


def when_orphaned(parent: int, action: Callable[[], object]) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        action()

    threading.Thread(target=watch, daemon=True).start()
