"""How samples fall into tiles. This mirrors layout.hpp."""

from dataclasses import dataclass

from settled.model.declaration import Declaration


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


def layout_of(declaration: Declaration) -> Layout:
    if declaration.form == "sample":
        return Layout(32, declaration.strand or 4096, 16, 32)
    if declaration.form == "step":
        return Layout(1, declaration.strand or 64, 16, 32)
    return Layout(1, 1, 0, 1)
