"""Whether stored work is what a fresh run would have drawn, and has all that a sweep reads."""

from settled.errors import SettledError
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.points.chunk import Point
from settled.stats.registry import BUILT_IN
from settled.stats.replicates.statistic import CHAINS
from settled.stats.state import RUNGS
from settled.stats.tails.statistic import TAILS
from settled.store.records.record import Record


def _owner(array: str) -> tuple[str, int]:
    statistic, _, version = array.partition("/")[0].rpartition(".")
    return statistic, int(version)


def refuse_newer_arrays(experiment: Experiment, records: list[Record], place: str) -> None:
    """Their work would otherwise look incomplete, and be drawn again."""
    own = (each.array("") for each in (*BUILT_IN, *experiment.statistics))
    known = dict(map(_owner, (RUNGS, *own)))
    for statistic, version in map(_owner, {name for r in records for name in r.state.arrays}):
        if version > known.get(statistic, version):
            raise SettledError(
                f"{place} has version {version} of the statistic `{statistic}`, and this "
                f"installation reads only up to {known[statistic]}. Upgrade it, or choose another "
                "outdir. The stored work was not changed."
            )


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
        stop.judge_at(experiment, point).reading_key, (t for each in watched for t in each.tails)
    )
    return any(TAILS.readings(key) not in record.state for key in keys)


def serves(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    if unreadable(experiment, point, record) or record.budget > experiment.declaration.budget:
        return False
    due = experiment.layout.rungs(stop.min_samples, record.state.samples)
    if experiment.layout.replicates and record.state.samples == stop.end:
        due |= {stop.end}  # their interval comes from it, even below min_samples
    # Readings that its first rungs lack are not kept later either.
    has_readings = experiment.declaration.tails and len(record.state.rungs)
    if has_readings and _lacks_readings(experiment, stop, point, record):
        return False
    return stop.exhaustive or due.issubset(record.state.rungs["samples"].tolist())


def can_go_on(experiment: Experiment, stop: StopRule, point: Point, record: Record) -> bool:
    """Or need not. Another translation of a Python chain cannot read this one's states."""
    stored = CHAINS.layout(record.state)
    finished = record.stop_key == stop.key
    return stored is None or finished or stored == experiment.state_layout(point)
