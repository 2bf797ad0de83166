"""Refuses at once a point that would otherwise fail in a job."""

import math

from settled.errors import SettledError
from settled.plan.estimators import estimator_at
from settled.plan.experiment import Experiment
from settled.spec.points.chunk import Point


def check_point(experiment: Experiment, point: Point) -> None:
    experiment.shape(point)
    declaration, runs = experiment.declaration, experiment.runs(point)
    for name, output in declaration.outputs.items():
        try:
            if output.axis:
                output.axis.values(2, runs[declaration.run_of(name)])
        except ValueError as error:
            raise SettledError(f"outputs.{name}.axis: {error}, at {point}.") from None
    for tail in declaration.tails:
        if not 0 < (level := estimator_at(experiment, point, z=0).level_of(tail)) < 1:
            raise SettledError(
                f"derived: the level of {tail.name} is {level:g} at {point}. It must lie "
                "between 0 and 1, as 0.999 does for 99.9%."
            )
    for control in (c for each in declaration.expressions.values() for c in each.controls):
        if not math.isfinite(
            control.known.evaluate(estimator_at(experiment, point, z=0).constants)[0]
        ):
            raise SettledError(
                f"controls.{control.output}: the mean of `{control.name}` has no value at {point}."
            )
    for variant, values in zip(declaration.variants, runs[1:], strict=True):
        for name in experiment.sizing_params:
            if values[name] != point.values[name]:
                raise SettledError(
                    f"variants.{variant}: `{name}` is a tally's length, which a variant "
                    "cannot change."
                )
