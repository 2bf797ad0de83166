"""Keeps held generators alike if they have one seed, as for common random numbers."""

import math
import pickle
from collections.abc import Callable

from settled.calls.messages import Draw
from settled.calls.randomness.streams import Streams

_SAMPLES = 8


class Twins:
    """In a plain loop they stay alike only if each call takes as much from one as from the other.

    A chunk's first samples decide that, so every process comes to the same answer.
    """

    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self._leaders: dict[str, dict[str, str]] = {}  # by chunk

    def prepare(self, order: Draw, draw: Callable[[Draw], object]) -> None:
        """Before each block."""
        if self._streams.twins:
            if (chunk := order.chunk_key) not in self._leaders:
                first_run = order._replace(runs=order.runs[:1], seconds=math.inf)
                self._leaders[chunk] = self._in_step(first_run, draw)
            self._streams.share_lanes(self._leaders[chunk])

    def _in_step(self, order: Draw, draw: Callable[[Draw], object]) -> dict[str, str]:
        leaders = dict(self._streams.twins)
        for sample in range(_SAMPLES):
            if all(name == leader for name, leader in leaders.items()):
                break
            self._streams.share_lanes(leaders)
            draw(order._replace(samples=range(sample, sample + 1)))
            states, firsts = self._streams.states(), dict[object, str]()
            leaders = {
                name: firsts.setdefault((leader, pickle.dumps(states[name])), name)
                for name, leader in leaders.items()
            }
        return leaders
