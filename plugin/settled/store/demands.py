"""Whether stored work is what a fresh run would have drawn, and has all that a sweep reads."""

from settled.plan.estimators import estimator_at, judge_at
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Point
from settled.stats.contrasts import CONTRASTS
from settled.stats.estimates.small_steps import is_mostly_guard
from settled.stats.registry import read_sums
from settled.stats.replicates.statistic import CHAINS
from settled.stats.tails.statistic import TAILS
from settled.store.migrations.rejudging import rejudged
from settled.store.records.record import Record


def unreadable(experiment: Experiment, point: Point, record: Record) -> str | None:
    """Why this model's tables cannot be made from a record, if they cannot."""
    shape = experiment.shape(point)
    for statistic in experiment.statistics:
        if reason := statistic.lacking(shape, record.state):
            return reason
    return None


def _lacks_readings(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    """The stop rule could then not be replayed."""
    watched = filter(None, map(experiment.declaration.expressions.get, stop.targets))
    keys = map(
        judge_at(experiment, stop, point).reading_key, (t for each in watched for t in each.tails)
    )
    return any(TAILS.readings(key) not in record.state for key in keys)


def _needs_contrasts(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    """Work that has no contrasts goes on by its outputs' guards, unless those swamp an answer."""
    if not ((shape := experiment.shape(point)).contrasts.each and experiment.domain.random):
        return False
    estimator, stored = estimator_at(experiment, point, stop.z), CONTRASTS.keys(record.state)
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


def serves(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    if unreadable(experiment, point, record) or record.budget > experiment.declaration.budget:
        return False
    if record.state.samples > record.state.begin and _needs_contrasts(
        experiment, stop, point, record
    ):
        return False
    due = experiment.layout.rungs(stop.min_samples, record.state.samples)
    if experiment.layout.replicates and record.state.samples == stop.end:
        due |= {stop.end}  # their interval comes from it, even below min_samples
    if due and experiment.declaration.tails and _lacks_readings(experiment, stop, point, record):
        return False
    return stop.exhaustive or due.issubset(record.state.rungs["samples"].tolist())


def can_go_on(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    """Or need not. Another translation of a Python chain cannot read this one's states."""
    stored = CHAINS.layout(record.state)
    finished = record.stop_key == stop.key
    return stored is None or finished or stored == experiment.state_layout(point)


def usable(
    experiment: Experiment, stop: StopRule, point: Point, records: list[Record]
) -> list[Record]:
    return [
        rejudged(experiment, stop, point, each)
        for each in records
        if serves(experiment, stop, point, each)
    ]
