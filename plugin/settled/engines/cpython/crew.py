"""The callers of one model, and what each is busy with."""

import time
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import Any, Generic, NamedTuple, TypeVar

from settled.calls.caller import Caller, Crash
from settled.calls.messages import Draw, Drawn, Load

Owner = TypeVar("Owner")


class Errand(NamedTuple, Generic[Owner]):
    owner: Owner
    draw: Draw
    since: float


class Crew:
    def __init__(self, load: Load) -> None:
        self._load = load
        self._idle: list[Caller] = []
        self.busy: dict[Caller, Errand[Any]] = {}

    def send(self, owner: object, draw: Draw) -> None:
        """To a new caller, if none is idle."""
        if self._idle:
            caller = self._idle.pop()
        else:
            (caller := Caller()).ask(self._load)
        self.busy[caller] = Errand(owner, draw, time.monotonic())
        caller.ask(draw)

    def answers(self, timeout: float) -> Iterator[tuple[Errand[Any], Drawn | Crash]]:
        by_socket = {caller.fileno(): caller for caller in self.busy}
        ready = wait(list(by_socket), timeout)
        for caller in (each for socket, each in by_socket.items() if socket in ready):
            try:
                drawn = caller.answer()
            except Crash as crash:
                yield self.dismiss(caller), crash
            else:
                self._idle.append(caller)
                yield self.busy.pop(caller), drawn

    def dismiss(self, caller: Caller) -> Errand[Any]:
        caller.close()
        return self.busy.pop(caller)

    def close(self) -> None:
        for caller in (*self._idle, *self.busy):
            caller.close()
        self._idle, self.busy = [], {}
