"""Follows a study through the store, and draws nothing."""

import operator
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import groupby

from settled.plan.stop_rule import StopRule
from settled.plugins import blaming_plugins
from settled.spec.points.chunk import Chunk
from settled.stats.registry import read_sums
from settled.store.folders import Folders
from settled.store.store import Store
from settled.studies.resolved import Sweep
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


@blaming_plugins()
def as_visited(sweep: Sweep) -> Sweep:
    """With the points that its study has visited, and those that it is at."""
    stored = Stored(Folders(sweep.outdir), sweep.study)
    return sweep.visiting(sweep.study.visits(sweep.given_points, stored.read))
