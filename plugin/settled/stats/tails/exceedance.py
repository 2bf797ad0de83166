"""The chance of lying beyond a value, at enough values to draw it."""

from collections.abc import Iterator

import numpy as np

from settled.spec.declaration.tail_bins import Floats
from settled.stats.estimator import Estimator
from settled.stats.moments import Sums
from settled.stats.tails.reader import TailView

_MOST_VALUES = 120


def curve_name(output: str, weight: str | None, from_top: bool) -> str:
    return f"P({output} {'>=' if from_top else '<='} x{f'; weight {weight}' * bool(weight)})"


def exceedance(
    values: Floats, weights: Floats, squares: Floats, samples: int, z: float
) -> tuple[Floats, ...]:
    """Values, chances and their intervals, from occupied bins that run from a tail inwards."""
    reached, square = np.cumsum(weights), np.cumsum(squares)
    at = np.arange(len(values))
    if len(values) > _MOST_VALUES:
        levels = np.geomspace(reached[0], reached[-1], _MOST_VALUES)
        at = np.unique(np.searchsorted(reached, levels).clip(max=at[-1]))
    reached, square = reached[at], square[at]
    guard = z * z * square / reached / 2
    margin = guard + np.sqrt(guard**2 + z * z * np.maximum(square - reached**2 / samples, 0))
    chances = reached, np.maximum(reached - margin, 0), reached + margin
    return values[at], *(each / samples for each in chances)


def tail_curves(estimator: Estimator, sums: Sums) -> Iterator[tuple[str, tuple[Floats, ...]]]:
    """One for each end of an output that a quantile or a tail mean reads."""
    tails, shape = estimator.declaration.tails, estimator.shape
    ends = {(tail.output, tail.weight, estimator.is_from_top(tail)): tail for tail in tails}
    for (output, weight, top), tail in ends.items():
        table, moments = shape.table_of(tail), sums.components[shape.first_component[output]]
        view = TailView(table, sums.tails[table.key], moments, top)
        curve = exceedance(view.inner, view.weights, view.squares, sums.count, estimator.z)
        yield curve_name(output, weight, top), curve
