"""Points and chunks, and the keys that they are known by."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass

from settled.spec.points.array_names import shape_text
from settled.spec.points.values import Value, list_shape


@dataclass(frozen=True, slots=True)
class Point:
    key: str  # a hash of the typed values
    values: dict[str, Value]
    label: str | None = None

    def __str__(self) -> str:
        values = self.describe(self.values)
        return f"{self.label} ({values})" if self.label else values or "the only point"

    def describe(self, names: Iterable[str]) -> str:
        return ", ".join(f"{name}={_brief(self.values[name])}" for name in names)


@dataclass(frozen=True, slots=True)
class Chunk:
    point: Point
    seed: int
    stream: int  # the key of its random numbers

    @property
    def key(self) -> str:
        """Sorted by this, a point's seeds are neighbours."""
        return f"{self.point.key}{self.stream:016x}"

    def __str__(self) -> str:
        named = self.point.values or self.point.label
        return f"{self.point}, seed {self.seed}" if named else f"seed {self.seed}"


def stream_of(point: Point, seed: int, origin: int | None, *, common: bool) -> int:
    """`origin` is a search's first candidate."""
    text = f"{'common' if common else point.key} {seed} {origin}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8])


def _brief(value: Value) -> str:
    shape = list_shape(value)
    return f"[{shape_text(shape)} items]" if math.prod(shape) > 8 else str(value)
