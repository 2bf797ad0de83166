"""The sums of the contrasts within derived quantities. Each is summed as an output is."""

from dataclasses import replace

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.moments import MOMENTS, read_moments
from settled.stats.replicates.statistic import SOBOL
from settled.stats.state import RUNGS, State
from settled.stats.statistic import Statistic, Sums

ByKey = dict[str, Sums]  # each with one component

_AT_RUNGS = ((MOMENTS, "rungs"), (MOMENTS, "missing_rungs"), (SOBOL, "replicate_rungs"))


class ContrastSums(Statistic[ByKey]):
    """`keys` names them. The other arrays are as those of moments and of Sobol replicates.

    A state may lack some, since the outputs' own sums give a wider interval without them.
    """

    name = "contrasts"

    def applies_to(self, declaration: Declaration) -> bool:
        return bool(declaration.pairs) and not declaration.kind.has_chains

    def keys(self, state: State) -> list[str]:
        return list(state[self.array("keys")].tolist()) if self.array("keys") in state else []

    def as_outputs(self, state: State) -> dict[str, State]:
        """By key, each as the state of a model whose one output it is."""
        found = {}
        for place, key in enumerate(self.keys(state)):
            own = slice(place, place + 1)
            arrays = {RUNGS: state.rungs}
            for part in ("totals", "missing"):
                if self.array(part) in state:
                    arrays[MOMENTS.array(part)] = state[self.array(part)][own]
            for statistic, part in _AT_RUNGS:
                if self.array(part) in state:
                    arrays[statistic.array(part)] = state[self.array(part)][:, own]
            found[key] = replace(state, arrays=arrays)
        return found

    def read(self, shape: Shape, state: State) -> ByKey:
        found = {}
        for key, own in self.as_outputs(state).items():
            moments = read_moments(own[MOMENTS.array("totals")], MOMENTS.counts(own), [False])
            found[key] = Sums(own.count, {MOMENTS: moments})
            if SOBOL.applies_to(shape.declaration):
                found[key].values[SOBOL] = SOBOL.latest(own, [])
        return found

    def merge(self, first: ByKey, second: ByKey) -> ByKey:
        return {key: own + second[key] for key, own in first.items() if key in second}


CONTRASTS = ContrastSums()
