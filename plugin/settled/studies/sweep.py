"""The plain study: every point of the config, once for each seed."""

from collections.abc import Iterable

from settled.hashing import hash_json
from settled.plan.jobs import Job
from settled.spec.config.schema import Execution
from settled.spec.points.chunk import Chunk
from settled.studies.study import Study

_LARGEST_UNPACKED = 200
_JOBS_WHEN_PACKED = 100
_JOBS_FOR_EACH_DEVICE = 25  # they take turns, and each costs some milliseconds


def _packs(chunks: list[Chunk], earlier: Iterable[Job], size: int) -> list[list[Chunk]]:
    """An earlier pack stays as it is if all its chunks do, so that its job need not run again."""
    undealt = {chunk.key: chunk for chunk in chunks}
    packs = []
    for job in earlier:
        keys = [chunk.key for chunk in job.chunks]
        if all(key in undealt for key in keys):
            packs.append([undealt.pop(key) for key in keys])
    # In key order, each job's segments cover a narrow range of keys, by which they are found.
    rest = [undealt[key] for key in sorted(undealt)]
    packs += [rest[first : first + size] for first in range(0, len(rest), size)]
    return sorted(packs, key=lambda pack: pack[0].key)


class PlainSweep(Study):
    def jobs(
        self, chunks: list[Chunk], execution: Execution, earlier: Iterable[Job], devices: int
    ) -> list[Job]:
        size = execution.chunks_per_job
        packs = _packs(
            chunks, earlier, self._pack_size(len(chunks), devices) if size == "auto" else size
        )
        spans, work = self.spans(len(chunks), execution.parts), self.work_key
        return [
            Job(hash_json([work, *span, [chunk.key for chunk in pack]])[:20], pack, *span)
            for pack in packs
            for span in spans
        ]

    def spans(self, chunks: int, parts: int) -> list[tuple[int, int]]:
        """The stretches of a chunk's samples that go to different jobs."""
        return [(0, self.stop.end)]

    def _pack_size(self, chunks: int, devices: int) -> int:
        jobs = min(_JOBS_WHEN_PACKED, _JOBS_FOR_EACH_DEVICE * devices) or _JOBS_WHEN_PACKED
        size = 1 if chunks <= _LARGEST_UNPACKED else -(-chunks // jobs)
        # Chunks whose cap is too low to fill a device take little longer together than alone.
        to_fill = self.experiment.declaration.kind.samples_to_fill_a_device // max(self.stop.end, 1)
        return max(size, min(to_fill, -(-chunks // devices))) if devices else size
