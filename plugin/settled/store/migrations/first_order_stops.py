"""Judges again what a derived quantity's first-order interval stopped, up to release 0.2.

Today's interval is never narrower, so no earlier rung could have stopped the chunk. It is enough to
ask whether the last one still does. If not, the record is a checkpoint like any other.
"""

from dataclasses import replace

from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Point
from settled.stats.rule import Rung, judge
from settled.store.demands import unreadable
from settled.store.records.record import Record


def first_order_key(stop: StopRule) -> str:
    return hash_json([stop.settings_key, stop.definitions])[:16]


def _is_too_wide(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    estimator = experiment.estimator(point, stop.z)
    return judge(stop, estimator, Rung.latest(estimator.shape, record.state)) != "converged"


def rejudged(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> Record:
    if record.stop_key == stop.key or record.stop_key != first_order_key(stop):
        return record
    if unreadable(experiment, point, record):
        return record
    too_soon = record.status == "converged" and _is_too_wide(experiment, stop, point, record)
    return record if too_soon else replace(record, stop_key=stop.key)
