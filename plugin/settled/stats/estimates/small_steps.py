"""Says why the interval of a difference is many standard errors wide."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from settled.stats.estimates.interval import Estimate
from settled.stats.row_warning import RowWarning

SMALL_STEP = "small step"
_MOSTLY_GUARD = 10


def is_mostly_guard(estimate: Estimate, z: float) -> bool:
    return estimate.half_width > _MOSTLY_GUARD * z * estimate.stderr


def small_step_warnings(
    found: Estimate, inputs: Iterable[Estimate], count: int, z: float
) -> Iterator[RowWarning]:
    """For a formula that reads one output in several runs."""
    outputs = [(own.name.rpartition(".")[2], own) for own in inputs]
    runs = Counter(name for name, _ in outputs)
    paired = [own for name, own in outputs if runs[name] > 1]
    if not (paired and found.trusted and found.std > 0):
        return
    # Sobol points leave little but the guard, whatever the step.
    if is_mostly_guard(replace(found, stderr=max(found.stderr, found.std / math.sqrt(count))), z):
        text = "the interval allows for an unseen jump in each run, which does not cancel"
        text += "; a larger step or more samples narrow it"
        if any(own.bounds for own in paired):
            text += ", and so may leaving out the output's `range`"
        yield RowWarning(SMALL_STEP, text)
