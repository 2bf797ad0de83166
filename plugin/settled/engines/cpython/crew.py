"""The callers of one model, and what each is busy with."""

import time
from dataclasses import dataclass
from multiprocessing.connection import wait

from settled.calls.caller import Caller, Crash, close_all
from settled.calls.messages import Draw, Drawn, Load
from settled.calls.printed import Printed


@dataclass(eq=False)
class Errand:
    desk: int
    caller: Caller
    draw: Draw
    _sample: int | None = None
    _since: float = 0.0

    def sample_and_age(self) -> tuple[int, float]:
        """The sample that is under way, and the seconds for which it has been seen so."""
        if (sample := self.caller.sample) is None:
            return self.draw.samples.start, 0.0
        if sample != self._sample:
            self._sample, self._since = sample, time.monotonic()
        return sample, time.monotonic() - self._since


class Crew:
    """Each caller has a *desk*, a number below the count of cores, where it can be found again."""

    def __init__(self, load: Load) -> None:
        self._load, self._printed = load, Printed()
        self._idle: dict[int, Caller] = {}
        self.errands: list[Errand] = []

    def free_desks(self, cores: int) -> list[int]:
        """Those that have a caller come first."""
        free = set(range(cores)) - {each.desk for each in self.errands}
        return sorted(free, key=lambda desk: (desk not in self._idle, desk))

    def send(self, desk: int, draw: Draw) -> Errand:
        if not (caller := self._idle.pop(desk, None)):
            (caller := Caller(self._printed.sink)).ask(self._load)
        caller.ask(draw)
        self.errands.append(errand := Errand(desk, caller, draw))
        return errand

    def answered(self, timeout: float) -> list[Errand]:
        ready = wait([each.caller.fileno() for each in self.errands], timeout)
        self._printed.show_news()
        return [each for each in self.errands if each.caller.fileno() in ready]

    def answer_to(self, errand: Errand) -> Drawn | Crash:
        try:
            drawn = errand.caller.answer()
        except Crash as crash:
            self.dismiss([errand])
            return crash
        self.errands.remove(errand)
        self._idle[errand.desk] = errand.caller
        return drawn

    def dismiss(self, errands: list[Errand]) -> None:
        close_all([each.caller for each in errands])
        self.errands = [each for each in self.errands if each not in errands]

    def close(self) -> None:
        close_all([*self._idle.values(), *(each.caller for each in self.errands)])
        self._idle, self.errands = {}, []
        self._printed.close()
