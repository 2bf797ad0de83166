"""Judges again a chunk that a first-order interval of a derived quantity has stopped.

Today's interval is never narrower, so no earlier rung could have stopped the chunk. It is enough to
ask whether the last one still does. If not, the record is a checkpoint like any other.
"""

from dataclasses import replace

from settled.plan.setup import Setup
from settled.spec.points.chunk import Point
from settled.stats.moments import read_sums
from settled.store.records.record import Record


def stopped_too_soon(setup: Setup, point: Point, record: Record) -> bool:
    if record.stop_key != setup.first_order_stop_key or record.status != "converged":
        return False
    targets = setup.stop.targets
    estimates = setup.estimator(point).estimates(read_sums(setup.shape(point), record.state))
    return any(each.excess(*targets[each.name]) > 1 for each in estimates if each.name in targets)


def rejudged(setup: Setup, point: Point, record: Record) -> Record:
    """For a record that `setup` can read."""
    if record.stop_key == setup.stop_key or record.stop_key != setup.first_order_stop_key:
        return record
    too_soon = stopped_too_soon(setup, point, record)
    return record if too_soon else replace(record, stop_key=setup.stop_key)
