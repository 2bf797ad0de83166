"""Tells `settled check` whether Sobol points would help, from a short run with them."""

import math
from dataclasses import replace

from settled.engines.native.backends.backend import Backend
from settled.engines.native.launching.short_run import ShortRun, run_briefly
from settled.plan.setup import Setup
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.chunk import Chunk
from settled.stats.moments import read_sums

_SAMPLES, _FEWEST_SAMPLES = 1 << 18, 1 << 10
_SECONDS = 1.0
_WORTHWHILE = 4  # a Sobol sample costs more


def _on_sobol_points(setup: Setup, samples: int) -> Setup:
    content = setup.declaration.model_dump(exclude_defaults=True) | {"sampler": "sobol"}
    model = replace(setup.model, declaration=Declaration.parse(content, "the model"))
    stop = setup.config.stop.model_copy(update={"min_samples": samples, "max_samples": samples})
    return Setup(setup.config.model_copy(update={"stop": stop}), model, setup.arrays, 1)


def sobol_advice(backend: Backend, setup: Setup, chunk: Chunk, pilot: ShortRun) -> str | None:
    """`pilot` is this chunk's, with independent samples."""
    declaration, targets = setup.declaration, setup.stop.targets
    samples = min(_SAMPLES, int(pilot.state.samples * _SECONDS / pilot.seconds))
    can = declaration.form in ("sample", "step") and not declaration.replicates
    if not (can and targets and samples >= _FEWEST_SAMPLES):
        return None
    even = _on_sobol_points(setup, samples)
    state = run_briefly(backend, even, chunk, samples, math.inf).state
    estimates = even.estimator(chunk.point).estimates(read_sums(even.shape(chunk.point), state))
    savings = [
        each.as_independent(setup.stop.z) / state.samples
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
