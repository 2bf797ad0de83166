"""Whether stored work is what a fresh run would have drawn, and has all that a sweep reads."""

import numpy as np

from settled.model.declaration import Output
from settled.plan.chunk import Point
from settled.plan.setup import Setup
from settled.store.record import Record


def _outside_range(output: Output, lowest: float, highest: float) -> bool:
    """As the kernel judges it: in the output's own precision, and never for a bool."""
    if not output.range or output.type == "bool":
        return False
    low, high = output.range
    if output.type == "float32":
        with np.errstate(over="ignore"):
            low, high = np.array(output.range, np.float32).tolist()
    return lowest < low or highest > high


def unreadable(setup: Setup, point: Point, record: Record) -> str | None:
    """Why this model's tables cannot be made from a record, if they cannot."""
    for a, b in setup.declaration.pairs:
        if (a, b) not in record.state.pairs:
            return f"did not keep the covariance of `{a}` and `{b}`, which a derived quantity needs"
    stored = record.state.totals.components
    for component, lowest, highest in zip(
        setup.shape(point).components,
        stored["lowest"].tolist(),
        stored["highest"].tolist(),
        strict=True,
    ):
        if _outside_range(component.output, lowest, highest):
            return f"has values of `{component}` outside the declared range"
    return None


def serves(setup: Setup, point: Point, record: Record) -> bool:
    if unreadable(setup, point, record) or record.budget > setup.declaration.budget:
        return False
    due = setup.layout.rungs(setup.stop.min_samples, record.state.samples)
    return setup.stop.exhaustive or due.issubset(record.state.rungs["samples"].tolist())
