"""Makes sure that a signal's handler runs while the main thread waits.

Any thread may take a signal, as one that is starting a command does. Python runs handlers only in
the main thread, which then sleeps on.
"""

import os
import signal
import threading

_NUDGE = signal.SIGWINCH  # it means nothing else to this process


def wake_on_signals() -> None:
    """For the main thread to call, once."""
    taken, noted = os.pipe()
    os.set_blocking(noted, False)
    signal.signal(_NUDGE, lambda *_: None)
    signal.set_wakeup_fd(noted)
    main = threading.get_ident()

    def nudge() -> None:
        while numbers := os.read(taken, 64):
            if set(numbers) != {_NUDGE}:
                signal.pthread_kill(main, _NUDGE)

    threading.Thread(target=nudge, daemon=True).start()
