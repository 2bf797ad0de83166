"""Points every ordinary source of randomness at one sample's stream."""

import random

import numpy as np

from settled.calls.generator import SampleGenerator
from settled.calls.handover import Handover


class Streams:
    def __init__(self) -> None:
        self._bits = np.random.Philox(key=0)
        self._state = self._bits.state
        self.generator = SampleGenerator(self._bits)

    def begin(self, stream: int, sample: int) -> None:
        self._state["state"]["key"][0], self._state["state"]["counter"][3] = stream, sample
        self._bits.state = self._state
        np.random.set_bit_generator(self._bits)  # type: ignore[attr-defined]
        random.seed(stream << 64 | sample)

    def argument(self, handover: Handover) -> object:
        """For the sample that has just begun."""
        return self.generator if handover.kind != "seed" else random.getrandbits(31)
