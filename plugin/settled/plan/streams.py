"""Which random numbers a chunk gets. generator.hpp makes the streams from a chunk's key."""

import hashlib
from dataclasses import dataclass

from settled.plan.domain import Domain
from settled.spec.points.chunk import Chunk, Point


@dataclass(frozen=True)
class Streams:
    common: bool  # every point has the same ones
    domain: Domain

    def chunk(self, point: Point, seed: int) -> Chunk:
        origin = None if self.domain.random else self.domain.origin
        text = f"{'common' if self.common else point.key} {seed} {origin}"
        return Chunk(point, seed, int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]))
