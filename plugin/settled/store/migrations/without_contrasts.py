"""The stop rule of stored work that was begun without its contrasts."""

from dataclasses import replace

from settled.plan.stop_rule import StopRule
from settled.spec.declaration.shape import Shape


def without_contrasts(shape: Shape, stop: StopRule) -> StopRule | None:
    """None if that is the same rule."""
    if not shape.contrasts.expressions.keys() & stop.targets.keys():
        return None
    return replace(stop, uses_contrasts=False)
