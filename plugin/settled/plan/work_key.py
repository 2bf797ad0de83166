"""All that decides whether a chunk's stored work serves a sweep as it is."""

from settled.hashing import hash_json
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import StopRule
from settled.spec.declaration.contrasts import contrasts_of


def work_key(experiment: Experiment, stop: StopRule) -> str:
    model = experiment.declaration
    ranges = [output.range for output in model.outputs.values()]
    demands: list[object] = [stop.min_samples, model.pairs, ranges, model.budget]
    demands += sorted({(tail.output, tail.weight or "") for tail in model.tails})
    demands += [each.formula.steps for each in contrasts_of(model).each]
    demands += ["probed"] * (experiment.model.shows_branches or model.kind.has_chains)
    demands += [each.bins_array for each in experiment.counters]
    return hash_json([experiment.key, stop.key, demands])[:16]
