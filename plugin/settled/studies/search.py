"""A search: each point tries the candidates of a `range`, in place of random samples."""

from dataclasses import replace
from itertools import pairwise

from settled.errors import SettledError
from settled.plan.stop_rule import StopRule
from settled.spec.config.schema import MAX_CHUNKS, Stop
from settled.studies.sweep import PlainSweep


class Search(PlainSweep):
    def rule(self, section: Stop) -> StopRule:
        if self.experiment.layout.replicates:
            raise SettledError("a search over a `range` can use neither Sobol points nor chains.")
        if any(own.rtol or own.atol for own in (section, *(section.outputs or {}).values())):
            raise SettledError(
                "stop: a search has no tolerance; remove `rtol` and `atol`, or `range`."
            )
        for tail in self.experiment.declaration.tails:
            raise SettledError(f"derived: a search over a `range` cannot have {tail.name}.")
        rule = super().rule(section)
        return replace(rule, exhaustive=not rule.has_goal, is_uneven=True)

    def spans(self, chunks: int, parts: int) -> list[tuple[int, int]]:
        parts, end = parts if self.stop.exhaustive else 1, self.stop.end
        if parts * chunks > MAX_CHUNKS:
            raise SettledError(
                f"execution.parts: points times parts must be at most {MAX_CHUNKS:,}."
            )
        starts = {self.experiment.layout.tile_start(end * part // parts) for part in range(parts)}
        return list(pairwise(sorted({*starts, end})))
