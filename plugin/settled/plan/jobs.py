"""The chunks that one process takes on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from settled.spec.points.chunk import Chunk, Point


@dataclass(frozen=True)
class Job:
    name: str  # a hash of all that it must compute
    chunks: list[Chunk]
    begin: int
    end: int  # with begin, the samples of each chunk that are this job's
    trying: Sequence[str] = ()  # in a step of an adaptive study, the parameters that it varies

    def to_json(self) -> dict[str, Any]:
        points = {chunk.point.key: [chunk.point.values, chunk.point.label] for chunk in self.chunks}
        chunks = [[chunk.point.key, chunk.seed, chunk.stream] for chunk in self.chunks]
        return {"points": points, "chunks": chunks, "begin": self.begin, "end": self.end}

    @classmethod
    def from_json(cls, name: str, content: dict[str, Any]) -> "Job":
        points = {key: Point(key, *point) for key, point in content["points"].items()}
        chunks = [Chunk(points[key], seed, stream) for key, seed, stream in content["chunks"]]
        return cls(name, chunks, content["begin"], content["end"])
