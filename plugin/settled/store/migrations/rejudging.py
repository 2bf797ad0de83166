"""Judges again a chunk that a first-order interval of a derived quantity has stopped.

Today's interval is never narrower, so no earlier rung could have stopped the chunk. It is enough to
ask whether the last one still does. If not, the record is a checkpoint like any other.
"""

from dataclasses import replace

from settled.plan.estimators import estimator_at
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Point
from settled.stats.registry import read_sums
from settled.store.records.record import Record


def stopped_too_soon(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    if record.stop_key != stop.first_order_key or record.status != "converged":
        return False
    targets = stop.targets
    estimates = estimator_at(experiment, point, stop.z).estimates(
        read_sums(experiment.shape(point), record.state)
    )
    return any(each.excess(*targets[each.name]) > 1 for each in estimates if each.name in targets)


def rejudged(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> Record:
    """For a record that the experiment can read."""
    if record.stop_key == stop.key or record.stop_key != stop.first_order_key:
        return record
    too_soon = stopped_too_soon(experiment, stop, point, record)
    return record if too_soon else replace(record, stop_key=stop.key)
