"""Deals a sweep's chunks out to jobs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from settled.errors import SettledError
from settled.hashing import hash_json
from settled.plan.sweep import Sweep
from settled.spec.points.chunk import Chunk, Point
from settled.spec.points.space import MAX_CHUNKS

_LARGEST_UNPACKED = 200
_JOBS_WHEN_PACKED = 100
_JOBS_FOR_EACH_GPU = 25  # they take turns, and each costs some milliseconds


@dataclass(frozen=True)
class Job:
    name: str  # a hash of all that it must compute
    chunks: list[Chunk]
    begin: int
    end: int  # with begin, the samples of each chunk that are this job's
    trying: str = ""  # for a step of a study that goes on: what it tries now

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
    layout, stop, execution = sweep.experiment.layout, sweep.stop, sweep.config.execution
    parts = execution.parts if stop.exhaustive else 1
    if parts * len(sweep.chunks) > MAX_CHUNKS:
        raise SettledError(f"execution.parts: points times parts must be at most {MAX_CHUNKS:,}.")
    starts = {layout.tile_start(stop.end * part // parts) for part in range(parts)}
    return sorted({*starts, stop.end})


def _pack_size(sweep: Sweep, gpus: int) -> int:
    execution, count = sweep.config.execution, len(sweep.chunks)
    if execution.chunks_per_job != "auto":
        return execution.chunks_per_job
    jobs = min(_JOBS_WHEN_PACKED, _JOBS_FOR_EACH_GPU * gpus) or _JOBS_WHEN_PACKED
    size = 1 if count <= _LARGEST_UNPACKED else -(-count // jobs)
    # Chunks whose cap is too low to fill a GPU take little longer together than one does alone.
    to_fill = sweep.model.declaration.kind.samples_to_fill_a_gpu // max(sweep.stop.end, 1)
    return max(size, min(to_fill, -(-count // gpus))) if gpus else size


def _packs(sweep: Sweep, earlier: Iterable[Job], size: int) -> list[list[Chunk]]:
    """An earlier pack stays as it is if all its chunks do, so that its job need not run again."""
    undealt = {chunk.key: chunk for chunk in sweep.chunks}
    packs = []
    for job in earlier:
        keys = [chunk.key for chunk in job.chunks]
        if all(key in undealt for key in keys):
            packs.append([undealt.pop(key) for key in keys])
    # In key order, each job's segments cover a narrow range of keys, by which they are found.
    rest = [undealt[key] for key in sorted(undealt)]
    packs += [rest[first : first + size] for first in range(0, len(rest), size)]
    return sorted(packs, key=lambda pack: pack[0].key)


def _crossing_jobs(sweep: Sweep) -> list[Job]:
    """Each has the chunks at its range's lower end, from which it finds the others."""
    assert sweep.config.solve
    common = [sweep.work_key, sweep.config.solve.model_dump()]
    jobs = []
    for start in sweep.crossings:
        chunks = [sweep.experiment.chunk(start, seed) for seed in sweep.seeds]
        name = hash_json([common, [chunk.key for chunk in chunks]])[:20]
        jobs.append(Job(name, chunks, 0, sweep.stop.end))
    return jobs


def plan_jobs(sweep: Sweep, earlier: Iterable[Job] = (), gpus: int = 0) -> list[Job]:
    """`gpus` counts those that the jobs will share, if that is known."""
    if sweep.config.solve:
        return _crossing_jobs(sweep)
    spans, jobs = list(pairwise(_part_bounds(sweep))), []
    for pack in _packs(sweep, earlier, _pack_size(sweep, gpus)):
        keys = [chunk.key for chunk in pack]
        for span in spans:
            jobs.append(Job(hash_json([sweep.work_key, *span, keys])[:20], pack, *span))
    return jobs
