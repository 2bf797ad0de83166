"""How a chunk's samples fall into tiles, rungs and replicates. This mirrors layout.hpp.

There is a class for each kind of chunk: independent samples, Sobol replicates and chains.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

from settled.errors import SettledError

_MOST_SOBOL_POINTS = 2**32  # of one replicate


@dataclass(frozen=True)
class Layout:
    """Of independent samples."""

    tile_strands: int
    strand_cap: int
    growth_octave: int
    probe_samples: int  # how many first samples a stored chunk keeps a hash of
    replicates: int = 0

    def shared_among(self, replicates: int) -> "Layout":
        return SobolLayout(**vars(self) | {"replicates": replicates}) if replicates else self

    def tile_samples(self, sample: int) -> int:
        doublings = max(0, (sample.bit_length() - 1 - self.growth_octave) // 2)
        return self.tile_strands * min(1 << doublings, self.strand_cap)

    def tile_start(self, sample: int) -> int:
        return sample - sample % self.tile_samples(sample)

    @lru_cache(maxsize=256)  # noqa: B019
    def rungs(self, least: int, most: int) -> frozenset[int]:
        """The rungs from `least` to `most` samples, both included."""
        return frozenset(rung for rung in self._marks(most.bit_length()) if least <= rung <= most)

    def limits(self, least: int, cap: int) -> tuple[int, int]:
        """What become of a stop rule's least and greatest count."""
        return least, cap

    def unjudged(self, least: int, cap: int, key: str) -> str:
        """What a cap is below, if it ends a chunk before any rung. `key` has set the least."""
        return "min_samples"

    def first_drawn(self, begin: int) -> int:
        """By a chunk whose sums begin at this sample."""
        return begin

    def at_once(self, samples: int) -> int:
        """How many of them can be drawn side by side."""
        return samples

    def traceable(self, samples: list[int]) -> list[int]:
        """These, if each can be drawn again by itself, or else some that can."""
        return samples

    def spot_check(self, number: int, last_step: int) -> int:
        """The sample to look at, when this many have been."""
        return number

    def _marks(self, octaves: int) -> list[int]:
        marks = (
            (sixteenths << octave) // 16
            for octave in range(octaves)
            for sixteenths in (19, 23, 27, 32)
        )
        return [mark + -mark % self.tile_samples(mark) for mark in marks]

    # The rest is of replicates.

    @property
    def first_rung(self) -> int:
        return 2 * self.replicates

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


class _Doubling(Layout):
    """Replicates double in length from rung to rung."""

    def _marks(self, octaves: int) -> list[int]:
        return [1 << octave for octave in range(octaves) if 1 << octave >= self.first_rung]

    def _last_doubling(self, cap: int, first_judged: int, sharers: str) -> int:
        if cap < first_judged:
            raise SettledError(
                f"stop.max_samples: must be at least {first_judged:,}, as the samples are "
                f"shared among {self.replicates:,} {sharers}."
            )
        return 1 << cap.bit_length() - 1


class SobolLayout(_Doubling):
    def limits(self, least: int, cap: int) -> tuple[int, int]:
        end = self._last_doubling(cap, self.first_rung, "replicates")
        end = min(end, self.replicates * _MOST_SOBOL_POINTS)
        return max(min(least, end) if least <= cap else least, self.first_rung), end


class ChainLayout(_Doubling):
    """The sums start again at each rung, so that the chains' start is forgotten."""

    def shared_among(self, replicates: int) -> Layout:
        """A chain's strands grow with its own length."""
        octave = self.growth_octave + replicates.bit_length() - 1
        return replace(self, replicates=replicates, growth_octave=octave)

    @property
    def first_rung(self) -> int:
        return 16 * self.replicates

    def limits(self, least: int, cap: int) -> tuple[int, int]:
        """It keeps its least length, which guards against slow mixing."""
        first_judged = 2 * self.first_rung  # the first has no earlier one to compare with
        return max(least, first_judged), self._last_doubling(cap, first_judged, "chains")

    def unjudged(self, least: int, cap: int, key: str) -> str:
        needed = self.next_doubling(least - 1)
        return f"the {needed:,} that `{key}` needs" if cap < needed else ""

    def first_drawn(self, begin: int) -> int:
        return 0

    def at_once(self, samples: int) -> int:
        return min(samples, self.replicates)

    def traceable(self, samples: list[int]) -> list[int]:
        return [0]

    def spot_check(self, number: int, last_step: int) -> int:
        return self.sample_at(number % self.replicates, min(2**number - 1, last_step))


class LongStrandLayout(ChainLayout):
    """Of chains in CPython, where each change from one chain to another costs a message."""

    def tile_samples(self, sample: int) -> int:
        octave = max(self.next_doubling(sample) // 2, self.first_rung)
        return min(octave // self.replicates, self.strand_cap)
