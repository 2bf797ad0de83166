"""What the store has of a study's chunks."""

import operator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby

from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Chunk
from settled.stats.registry import read_sums
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.study import Pooled, Study


@dataclass(frozen=True)
class Stored:
    """A study's work, as it is at the first read."""

    folders: Folders
    study: Study

    @cached_property
    def _store(self) -> Store:
        return Store(self.folders, self.study.experiment, self.study.stop, own=False)

    def read(self, chunks: list[Chunk], stop: StopRule) -> list[Pooled] | None:
        experiment, pooled = self.study.experiment, []
        for point, own in groupby(chunks, lambda chunk: chunk.point):
            found = [self._store.finished(chunk, stop) for chunk in own]
            if not all(found):
                return None
            sums = (read_sums(experiment.shape(point), pieces[0].state) for pieces in found)
            capped = any(pieces[0].status == "max_samples" for pieces in found)
            pooled.append(Pooled(point, reduce(operator.add, sums), capped))
        return pooled
