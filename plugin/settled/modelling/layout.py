"""How samples fall into tiles and rungs. This mirrors layout.hpp."""

from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Layout:
    tile_strands: int
    strand_cap: int
    growth_octave: int
    probe_samples: int  # how many first samples a stored chunk keeps a hash of

    def tile_samples(self, sample: int) -> int:
        doublings = max(0, (sample.bit_length() - 1 - self.growth_octave) // 2)
        return self.tile_strands * min(1 << doublings, self.strand_cap)

    def tile_start(self, sample: int) -> int:
        return sample - sample % self.tile_samples(sample)

    @lru_cache(maxsize=256)  # noqa: B019
    def rungs(self, least: int, most: int) -> frozenset[int]:
        """The rungs from `least` to `most` samples, both included."""
        marks = (
            (sixteenths << octave) // 16
            for octave in range(most.bit_length())
            for sixteenths in (19, 23, 27, 32)
        )
        ceilings = (mark + -mark % self.tile_samples(mark) for mark in marks)
        return frozenset(rung for rung in ceilings if least <= rung <= most)
