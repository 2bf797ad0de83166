"""Tells `settled check` whether Sobol points would help, from a short run with them."""

import math
from dataclasses import replace

from settled.engines.native.backends.backend import Backend
from settled.engines.native.short_run import ShortRun, run_briefly
from settled.plan.experiment import Experiment
from settled.plan.stop_rule import stop_rule_for
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.chunk import Chunk
from settled.stats.registry import read_sums
from settled.stats.replicates.statistic import as_independent
from settled.studies.resolved import Sweep

_SAMPLES, _FEWEST_SAMPLES = 1 << 18, 1 << 10
_SECONDS = 1.0
_WORTHWHILE = 4  # a Sobol sample costs more


def _on_sobol_points(experiment: Experiment) -> Experiment:
    content = experiment.declaration.model_dump(exclude_defaults=True) | {"sampler": "sobol"}
    model = replace(experiment.model, declaration=Declaration.parse(content, "the model"))
    return replace(experiment, model=model)


def sobol_advice(backend: Backend, sweep: Sweep, chunk: Chunk, pilot: ShortRun) -> str | None:
    """`pilot` is this chunk's, with independent samples."""
    declaration, targets = sweep.model.declaration, sweep.stop.targets
    samples = min(_SAMPLES, int(pilot.state.samples * _SECONDS / pilot.seconds))
    can = declaration.form in ("sample", "step") and not declaration.replicates
    if not (can and targets and samples >= _FEWEST_SAMPLES):
        return None
    even = _on_sobol_points(sweep.experiment)
    settings = sweep.config.stop.model_copy(update={"min_samples": samples, "max_samples": samples})
    stop = stop_rule_for(settings, even)
    state = run_briefly(backend, even, stop, chunk, samples, math.inf, sweep.config.execution).state
    estimates = even.estimator(chunk.point, stop.z).estimates(
        read_sums(even.shape(chunk.point), state)
    )
    savings = [
        as_independent(each, sweep.stop.z) / state.samples
        for each in estimates
        if each.name in targets and each.half_width != 0
    ]
    if not (savings and all(saving >= _WORTHWHILE for saving in savings)):
        return None
    return (
        f"`sampler: sobol` would help: in a pilot of {state.samples:,} samples, it was as precise "
        f"as {float(f'{min(savings):.2g}'):,.0f} times as many independent ones. The gain usually "
        "grows with the count."
    )
