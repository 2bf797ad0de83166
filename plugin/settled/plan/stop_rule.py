"""The stop rule of one chunk, from the config's `stop` section."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from statistics import NormalDist

from settled.errors import SettledError, require_known
from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.spec.config.schema import MAX_SAMPLES, Stop
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.chunk import Point
from settled.stats.estimates.interval import Targets
from settled.stats.estimator import Estimator, definitions
from settled.stats.rule import Goals


@cache
def normal_quantile(confidence: float) -> float:
    # Rounded, because the last bit could depend on the machine's math library.
    return round(NormalDist().inv_cdf(0.5 + confidence / 2), 10)


def student_quantile(confidence: float, freedom: int) -> float:
    from scipy.special import stdtrit  # slow to import, and only replicates need it

    # Rounded further, because SciPy's versions differ in their last digits.
    return float(f"{stdtrit(freedom, 0.5 + confidence / 2):.5g}")


@dataclass(frozen=True, kw_only=True)
class StopRule(Goals):
    z: float  # of the reported intervals; Student's, for replicates
    judging_z: float  # of those that it stops by
    definitions: list[object]  # all of the declaration that decides where the targets stop a chunk
    watches_derived: bool
    confidence: float
    tolerance: tuple[float, float]  # by which a quantity that is no target is judged
    point_targets: Targets  # for a point's seeds together
    least_by: str  # the config's key that min_samples comes from
    exhaustive: bool = False  # no rung can end it, and it may be drawn in parts
    statuses: Mapping[str, str] = field(default_factory=dict)  # the tables' own names for its ends
    is_uneven: bool = False  # no warning is due if points stop at different counts

    @property
    def tolerances(self) -> Targets:
        """Those targets that are to become narrow."""
        return self.targets if self.threshold is None else {}

    @property
    def has_goal(self) -> bool:
        """A rung can end the chunk."""
        return bool(self.targets or self.events or self.hits)

    def judge_at(self, experiment: Experiment, point: Point) -> Estimator:
        """The estimator that this rule stops by."""
        return experiment.estimator(point, self.judging_z)

    @cached_property
    def settings_key(self) -> str:
        may_end = self.has_goal or self.gives_up
        rungs: list[object] = [self.min_samples, self.events] if may_end else []
        rungs += [self.hits] * bool(self.hits)
        rungs += [{"excludes": self.threshold}] * (self.threshold is not None)
        return hash_json([self.targets, self.z if self.targets else 0, self.end, rungs])[:16]

    @cached_property
    def key(self) -> str:
        """Equal for rules that stop every chunk at the same place."""
        key = hash_json([self.settings_key, self.definitions])[:16]
        return hash_json([key, "bends"])[:16] if self.watches_derived else key


def _requested_targets(stop: Stop, declaration: Declaration) -> Targets:
    known, targets = declaration.quantities, stop.tolerances(declaration.watched_by_default)
    if stop.outputs is None and (stop.rtol or stop.atol) and not declaration.outputs:
        raise SettledError(
            "stop: the model has no outputs for a tolerance; use `events` or `max_samples`."
        )
    for name in stop.outputs or ():
        require_known(name, known, f"stop.outputs: the model has no `{name}`.")
    for name in (name for name in stop.outputs or () if targets and name not in targets):
        raise SettledError(f"stop.outputs: `{name}` has no tolerance; give it `rtol` or `atol`.")
    return targets


def _least_samples(stop: Stop, declaration: Declaration) -> int:
    if not declaration.kind.has_chains:
        if stop.min_length:
            raise SettledError("stop.min_length: is only for chains; use `min_samples`.")
        return stop.min_samples or declaration.min_samples
    length = stop.min_length or (0 if stop.min_samples else declaration.min_length)
    return max(stop.min_samples or 0, length * declaration.chains)


def stop_rule_for(
    stop: Stop, experiment: Experiment, seed_count: int = 1, targets: Targets | None = None
) -> StopRule:
    """A study may give `targets` of its own."""
    declaration, domain, layout = experiment.declaration, experiment.domain, experiment.layout
    targets = targets or _requested_targets(stop, declaration)
    if stop.events and not declaration.event:
        raise SettledError("stop.events: the model declares no `event`.")
    for name in (hits := stop.hits or {}):
        problem = f"stop.hits: `{name}` is not a scalar output."
        require_known(name, declaration.scalar_outputs, problem)
    if stop.max_samples == "unlimited" and not (targets or stop.events or hits or domain.size):
        raise SettledError(
            "stop.max_samples: `unlimited` would never end; add `rtol`, `atol`, `hits` or `events`."
        )
    cap = MAX_SAMPLES if stop.max_samples == "unlimited" else stop.max_samples
    sharers = seed_count if stop.per == "point" else 1
    widening = math.sqrt(sharers)
    most = domain.cap(cap, declaration.kind.default_cap)
    least, end = layout.limits(_least_samples(stop, declaration), most)
    z = normal_quantile(stop.confidence)
    if layout.replicates:
        z = student_quantile(stop.confidence, layout.replicates - 1)
    return StopRule(
        targets={
            name: (rtol * widening, atol * widening) for name, (rtol, atol) in targets.items()
        },
        z=z,
        judging_z=z,
        min_samples=least,
        end=end,
        gives_up=experiment.model.gives_up and domain.random and not layout.replicates,
        events=-(-(stop.events or 0) // sharers),
        hits={name: -(-count // sharers) for name, count in hits.items()},
        definitions=definitions(declaration, targets),
        watches_derived=bool(targets.keys() & declaration.derived),
        confidence=stop.confidence,
        tolerance=(stop.rtol or 0, stop.atol or 0),
        point_targets=targets if stop.per == "point" else {},
        least_by="min_samples" if stop.min_samples == least else "min_length",
    )
