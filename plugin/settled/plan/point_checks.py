"""Refuses at once the points that would otherwise fail in a job."""

import math

from settled.errors import SettledError
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Point
from settled.stats.estimator import Estimator


def _check_formulas(estimator: Estimator, point: Point) -> None:
    for tail in estimator.declaration.tails:
        if not 0 < (level := estimator.level_of(tail)) < 1:
            raise SettledError(
                f"derived: the level of {tail.name} is {level:g} at {point}. It must lie "
                "between 0 and 1, as 0.999 does for 99.9%."
            )
    for control in (
        c for each in estimator.declaration.expressions.values() for c in each.controls
    ):
        if not math.isfinite(control.known.evaluate(estimator.constants)[0]):
            raise SettledError(
                f"controls.{control.output}: the mean of `{control.name}` has no value at {point}."
            )


def check_points(experiment: Experiment, points: list[Point]) -> None:
    declaration = experiment.declaration
    axes = {name: output.axis for name, output in declaration.outputs.items() if output.axis}
    has_formulas = declaration.tails or any(e.controls for e in declaration.expressions.values())
    for point in points:
        experiment.shape(point)
        runs = experiment.runs(point)
        for name, axis in axes.items():
            try:
                axis.values(2, runs[declaration.run_of(name)])
            except ValueError as error:
                raise SettledError(f"outputs.{name}.axis: {error}, at {point}.") from None
        if has_formulas:
            _check_formulas(experiment.estimator(point, z=0), point)
        for variant, values in zip(declaration.variants, runs[1:], strict=True):
            for name in experiment.sizing_params:
                if values[name] != point.values[name]:
                    raise SettledError(
                        f"variants.{variant}: `{name}` is a tally's length, which a variant "
                        "cannot change."
                    )
