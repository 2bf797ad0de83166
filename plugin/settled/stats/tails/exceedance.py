"""The chance of lying beyond a value, at enough values to draw it."""

import numpy as np

from settled.spec.declaration.tail_bins import Floats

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
