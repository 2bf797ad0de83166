"""Up to release 0.4, a chunk stopped with no probe for rare branches or for a hidden drift.

Such a stop stands until a job takes the chunk up. That replays the rule with the probes' doubts,
and its record then takes the old one's place.
"""

from dataclasses import replace

from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.layout import ChainLayout
from settled.stats.doubts.statistic import DOUBTS
from settled.store.records.record import Record


def is_unprobed(record: Record) -> bool:
    return DOUBTS.array("found") not in record.state


def _would_be_probed(experiment: Experiment, stop: StopRule) -> bool:
    if isinstance(experiment.layout, ChainLayout):
        return True
    unbounded = (not output.bounds for output in experiment.declaration.outputs.values())
    return bool(experiment.model.shows_branches and stop.targets and any(unbounded))


def reopened(experiment: Experiment, stop: StopRule, record: Record) -> Record:
    stopped = record.stop_key == stop.key and record.status != "max_samples"
    if stopped and is_unprobed(record) and _would_be_probed(experiment, stop):
        return replace(record, stop_key="")
    return record
