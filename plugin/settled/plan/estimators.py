"""The estimator of a point."""

from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Point
from settled.stats.estimator import Estimator


def estimator_at(experiment: Experiment, point: Point, z: float) -> Estimator:
    declaration, params = experiment.declaration, dict(point.values)
    for variant, values in zip(declaration.variants, experiment.runs(point)[1:], strict=True):
        params |= {f"{variant}.{name}": value for name, value in values.items()}
    return Estimator(declaration, experiment.shape(point), params, z)


def judge_at(experiment: Experiment, stop: StopRule, point: Point) -> Estimator:
    return stop.judge(estimator_at(experiment, point, stop.z))
