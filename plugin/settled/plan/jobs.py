"""Deals a sweep's chunks out to jobs."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from settled.errors import SettledError
from settled.hashing import hash_json
from settled.plan.chunk import Chunk, Point
from settled.plan.space import MAX_CHUNKS
from settled.plan.sweep import Sweep

_LARGEST_UNPACKED = 200
_JOBS_WHEN_PACKED = 100


@dataclass(frozen=True)
class Job:
    name: str  # a hash of all that it must compute
    chunks: list[Chunk]
    begin: int
    end: int  # with begin, the samples of each chunk that are this job's

    def to_json(self) -> dict[str, Any]:
        points = {chunk.point.key: [chunk.point.values, chunk.point.label] for chunk in self.chunks}
        chunks = [[chunk.point.key, chunk.seed, chunk.stream] for chunk in self.chunks]
        return {"points": points, "chunks": chunks, "begin": self.begin, "end": self.end}

    @classmethod
    def from_json(cls, name: str, content: dict[str, Any]) -> "Job":
        points = {key: Point(key, *point) for key, point in content["points"].items()}
        chunks = [Chunk(points[key], seed, stream) for key, seed, stream in content["chunks"]]
        return cls(name, chunks, content["begin"], content["end"])


def _part_bounds(sweep: Sweep) -> list[int]:
    setup = sweep.setup
    parts = setup.execution.parts if setup.stop.exhaustive else 1
    if parts * len(sweep.chunks) > MAX_CHUNKS:
        raise SettledError(f"execution.parts: points times parts must be at most {MAX_CHUNKS:,}.")
    starts = {setup.layout.tile_start(setup.stop.end * part // parts) for part in range(parts)}
    return sorted({*starts, setup.stop.end})


def plan_jobs(sweep: Sweep) -> list[Job]:
    setup = sweep.setup
    size = setup.execution.chunks_per_job
    if size == "auto":
        count = len(sweep.chunks)
        size = 1 if count <= _LARGEST_UNPACKED else -(-count // _JOBS_WHEN_PACKED)
    # In key order, each job's segments cover a narrow range of keys, by which they are found.
    chunks = sorted(sweep.chunks, key=lambda chunk: chunk.key)
    bounds = _part_bounds(sweep)
    jobs = []
    for first in range(0, len(chunks), size):
        pack = chunks[first : first + size]
        keys = [chunk.key for chunk in pack]
        for begin, end in pairwise(bounds):
            jobs.append(Job(hash_json([setup.work_key, begin, end, keys])[:20], pack, begin, end))
    return jobs
