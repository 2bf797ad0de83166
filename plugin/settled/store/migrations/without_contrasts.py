"""Work that lacks its contrasts, as all did up to release 0.4, goes by its outputs' guards."""

from dataclasses import fields, replace

from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.contrasts import contrasts_of
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.chunk import Point
from settled.stats.contrasts import CONTRASTS
from settled.stats.estimates.small_steps import is_mostly_guard
from settled.stats.estimator import Estimator
from settled.stats.registry import read_sums
from settled.store.records.record import Record


class _RuleWithoutContrasts(StopRule):
    def judge_at(self, experiment: Experiment, point: Point) -> Estimator:
        estimator = super().judge_at(experiment, point)
        unused = replace(estimator.shape.contrasts, expressions={})
        return replace(estimator, shape=replace(estimator.shape, contrasts=unused))


def earlier_rules(declaration: Declaration, stop: StopRule) -> list[StopRule]:
    """The rule that stopped such work, if it is another."""
    if not contrasts_of(declaration).expressions.keys() & stop.targets.keys():
        return []
    return [_RuleWithoutContrasts(**{f.name: getattr(stop, f.name) for f in fields(stop)})]


def needs_contrasts(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    """If the guards swamp an answer, or if it has other contrasts than the watched ones."""
    shape = experiment.shape(point)
    if not (shape.contrasts.each and experiment.domain.random and record.state.count):
        return False
    estimator, stored = experiment.estimator(point, stop.z), CONTRASTS.keys(record.state)
    lacking = {
        name
        for name in shape.contrasts.expressions
        if any(weighted.key not in stored for _, weighted in estimator.contrasts_in(name))
    }
    if not lacking or (record.stop_key, record.status) == (stop.key, "converged"):
        return False
    if stored and lacking & stop.targets.keys():
        return True
    estimates = estimator.estimates(read_sums(shape, record.state))
    return any(is_mostly_guard(each, estimator.z) for each in estimates if each.name in lacking)
