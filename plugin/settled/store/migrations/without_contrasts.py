"""The stop rule of stored work that was begun without its contrasts."""

from dataclasses import replace

from settled.plan.setup import Setup
from settled.spec.points.chunk import Point
from settled.stats.estimator import Estimator


class _WithoutContrasts(Setup):
    def judge(self, point: Point) -> Estimator:
        return replace(super().judge(point), uses_contrasts=False)


def without_contrasts(setup: Setup, point: Point) -> Setup | None:
    """None if that is the same rule."""
    if not setup.shape(point).contrasts.expressions.keys() & setup.stop.targets.keys():
        return None
    return _WithoutContrasts(**{name: getattr(setup, name) for name in Setup.__dataclass_fields__})
