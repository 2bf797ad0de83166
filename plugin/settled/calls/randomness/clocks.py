"""Sets a retrial's clocks wrong, which shows what depends on them."""

import sys
import time
from collections.abc import Callable
from functools import wraps
from types import CodeType

from settled.calls.installed import is_installed

CLOCKS = [
    name + unit
    for name in ("time", "perf_counter", "monotonic", "process_time")
    for unit in ("", "_ns")
]

# Enough to show in a timing of one decimal, and too little to reach a time limit.
_STEP_SECONDS, _MOST_STEPS = 0.06, 6


def _ahead(clock: Callable[[], float], lead: int, per_second: int) -> Callable[[], float]:
    """Each further place in the user's code that reads it finds it a step later."""
    steps: dict[tuple[CodeType, int], int] = {}
    own = 0

    @wraps(clock)
    def read() -> float:
        nonlocal own
        frame = sys._getframe(1)
        if (place := (frame.f_code, frame.f_lasti)) not in steps:
            is_own = not is_installed(frame.f_code.co_filename)
            own += is_own
            steps[place] = min(own, _MOST_STEPS) * is_own
        now = clock()
        return now + type(now)((lead + steps[place] * _STEP_SECONDS) * per_second)

    return read


def set_clocks_ahead(lead: int) -> None:
    """The time of day moves by `lead` seconds."""
    for name in CLOCKS:
        own_lead, per_second = lead * name.startswith("time"), 10**9 if "_ns" in name else 1
        setattr(time, name, _ahead(getattr(time, name), own_lead, per_second))
