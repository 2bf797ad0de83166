"""How samples fall into tiles and rungs. This mirrors layout.hpp."""

from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Layout:
    tile_strands: int
    strand_cap: int
    growth_octave: int
    probe_samples: int  # how many first samples a stored chunk keeps a hash of
    replicates: int = 0  # none for independent samples
    forgets: bool = False  # the sums start again at each rung, as those of chains do

    @property
    def first_rung(self) -> int:
        """Of replicates."""
        return self.replicates * (16 if self.forgets else 2)

    @property
    def least_judged(self) -> int:
        """A chain's first rung has its start, and no earlier one to compare with."""
        return self.first_rung << self.forgets

    def next_doubling(self, sample: int) -> int:
        return max(1 << sample.bit_length(), self.first_rung)

    def is_doubling(self, sample: int) -> bool:
        return sample > 0 and self.next_doubling(sample - 1) == sample

    def seat(self, sample: int) -> tuple[int, int]:
        """Its replicate, and its number among that one's samples."""
        strand = self.tile_samples(sample) // self.tile_strands
        turn, position = divmod(sample, strand)
        return turn % self.replicates, turn // self.replicates * strand + position

    def sample_at(self, replicate: int, index: int) -> int:
        """The inverse of seat()."""
        strand = self.tile_samples(index * self.replicates) // self.tile_strands
        return (index // strand * self.replicates + replicate) * strand + index % strand

    def tile_samples(self, sample: int) -> int:
        doublings = max(0, (sample.bit_length() - 1 - self.growth_octave) // 2)
        return self.tile_strands * min(1 << doublings, self.strand_cap)

    def tile_start(self, sample: int) -> int:
        return sample - sample % self.tile_samples(sample)

    @lru_cache(maxsize=256)  # noqa: B019
    def rungs(self, least: int, most: int) -> frozenset[int]:
        """The rungs from `least` to `most` samples, both included."""
        if self.replicates:
            doublings = (1 << octave for octave in range(most.bit_length()))
            return frozenset(rung for rung in doublings if rung >= max(least, self.first_rung))
        marks = (
            (sixteenths << octave) // 16
            for octave in range(most.bit_length())
            for sixteenths in (19, 23, 27, 32)
        )
        ceilings = (mark + -mark % self.tile_samples(mark) for mark in marks)
        return frozenset(rung for rung in ceilings if least <= rung <= most)
