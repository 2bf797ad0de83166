"""The CPython engine's sums of given values, without a function or a process."""

from itertools import pairwise

import numpy as np

from settled.engines.cpython.totals import Totals
from settled.frontends.python.interpreted.fitting import Samples
from settled.plan.stop_rule import normal_quantile
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import shape_at
from settled.stats.estimator import Estimator
from settled.stats.registry import read_sums


def estimator_of(outputs, **declared):
    """`outputs` may be only the names of some float64."""
    outputs = outputs if isinstance(outputs, dict) else dict.fromkeys(outputs, "float64")
    declaration = Declaration.parse({"interpreted": True, "outputs": outputs, **declared}, "a test")
    return Estimator(declaration, shape_at(declaration, {}, {}, {}), {}, normal_quantile(0.95))


def samples_of(*columns, tallies=None, failures=()):
    values, events = np.column_stack(columns).astype(float), np.zeros(0, [("sample", "u8")])
    return Samples(range(len(values)), values, events, tallies or {}, list(failures))


def summed(estimator, samples, cuts=(), *, rungs=(), restarts=(), start=None):
    """The state after them. At each of the `restarts`, new totals take over the state."""
    first, end = start.samples if start else samples.numbers.start, samples.numbers.stop
    totals = Totals(estimator, first, start)
    marks = sorted(each for each in {first, *cuts, *rungs, *restarts, end} if first <= each <= end)
    for block in pairwise(marks):
        totals.add(samples.within(*block))
        if totals.samples in rungs:
            totals.reach_rung(keep=True)
        if totals.samples in restarts:
            totals = Totals(estimator, 0, totals.state())
    return totals.state()


def estimates_of(estimator, *columns):
    """By their labels."""
    sums = read_sums(estimator.shape, summed(estimator, samples_of(*columns)))
    return {each.label: each for each in estimator.estimates(sums)}
