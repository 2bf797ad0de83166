"""Tells a job once the pilot has proved its model wrong, since no table would use its work."""

import time

from settled.store.bookkeeping.verdict import Fault, StoredVerdict

_SECONDS_BETWEEN_LOOKS = 2


class FaultWatch:
    def __init__(self, verdict: StoredVerdict) -> None:
        self._verdict, self._due = verdict, 0.0
        self.faults: list[Fault] = []

    def sees_any(self) -> bool:
        if not self.faults and time.monotonic() >= self._due:
            self._due = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            self.faults = self._verdict.read().faults
        return bool(self.faults)
