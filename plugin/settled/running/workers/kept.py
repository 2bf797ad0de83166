"""The workers that stay warm from one call of settled.run to the next."""

import atexit
import os
import sys

from settled.machine import in_notebook
from settled.running.workers.pool import Pool, Role

KEPT = Pool(detached=True)
atexit.register(KEPT.close)
os.register_at_fork(after_in_child=KEPT.forget)


def start_ahead(*, may_plot: bool) -> None:
    """Before the first call's own imports, which leave the other cores idle for a second."""
    if "settled.running.call" not in sys.modules:
        KEPT.prestart_writer(may_plot and not in_notebook())
        with KEPT.borrow(Role()) as worker:
            worker.start()
