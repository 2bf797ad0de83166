"""Work that was begun without its contrasts, as all was up to release 0.4, goes on without them."""

from dataclasses import fields, replace

from settled.plan.stop_rule import StopRule
from settled.spec.declaration.contrasts import contrasts_of
from settled.spec.declaration.declaration import Declaration
from settled.stats.estimator import Estimator


class _RuleWithoutContrasts(StopRule):
    def judge(self, estimator: Estimator) -> Estimator:
        unused = replace(estimator.shape.contrasts, expressions={})
        return super().judge(replace(estimator, shape=replace(estimator.shape, contrasts=unused)))


def earlier_rules(declaration: Declaration, stop: StopRule) -> list[StopRule]:
    """The rule that stopped such work, if it is another."""
    if not contrasts_of(declaration).expressions.keys() & stop.targets.keys():
        return []
    return [_RuleWithoutContrasts(*(getattr(stop, field.name) for field in fields(stop)))]
