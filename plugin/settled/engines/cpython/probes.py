"""A hash of a chunk's first samples, by which a later run sees that the function is unchanged.

It has a part for each of a few counts, so that a slow function need only draw one sample again.
"""

from dataclasses import replace
from typing import NamedTuple
from zlib import crc32

from settled.frontends.python.interpreted.fitting import Samples
from settled.stats.state import State

_COUNTS, _BITS = (1, 8, 64, 512), 16


class Probe(NamedTuple):
    samples: int = 0
    hash: int = 0

    @classmethod
    def of(cls, state: State | None) -> "Probe":
        return cls(state.probe_samples, state.probe_hash) if state else cls()

    def added_to(self, state: State) -> State:
        return replace(state, probe_samples=self.samples, probe_hash=self.hash)

    def _parts(self) -> list[int]:
        return [self.hash >> (_BITS * place) & (2**_BITS - 1) for place in range(len(_COUNTS))]

    def with_next(self, samples: Samples) -> "Probe":
        """The parts are sums, so it does not matter how the samples come in blocks."""
        if (taken := min(len(samples.numbers), _COUNTS[-1] - self.samples)) <= 0:
            return self
        parts, first = self._parts(), samples.numbers.start
        events = samples.within(first, first + taken).events
        rows = list(enumerate(samples.values[:taken]))
        rows += ((int(event["sample"]) - first, event) for event in events)
        for place, count in enumerate(_COUNTS):
            own = ((self.samples + row, it) for row, it in rows if self.samples + row < count)
            parts[place] += sum(crc32(each.tobytes(), number) for number, each in own)
        joined = sum(part % 2**_BITS << (_BITS * place) for place, part in enumerate(parts))
        return Probe(self.samples + taken, joined)

    def agrees_with(self, other: "Probe") -> bool:
        """In the parts for which both have the same samples."""
        parts = zip(_COUNTS, self._parts(), other._parts(), strict=True)
        return all(a == b for n, a, b in parts if min(n, self.samples) == min(n, other.samples))
