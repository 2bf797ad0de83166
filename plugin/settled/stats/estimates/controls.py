"""Control variates. controls.hpp has the same formulas, for the stop rule."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from settled.spec.declaration.expression import Expression, regression_of
from settled.stats.estimates.interval import SURE_SIGMAS, Estimate
from settled.stats.row_warning import RowWarning

# Controls that repeat each other then share their coefficient, whatever their order.
_RIDGE = 1e-9


def coefficients(
    expression: Expression, products: Mapping[tuple[str, str], float]
) -> dict[str, float]:
    """By the operand of each step that needs one."""
    operands = {str(operand) for op, operand in expression.steps if op == "coefficient"}
    return {each: _of_last(regression_of(each), products) for each in operands}


def _of_last(names: list[str], products: Mapping[tuple[str, str], float]) -> float:
    """Gauss's elimination of the other controls. One that never varies is left out."""
    rows = np.array([[products[a, b] for b in names] for a in names])
    rows[np.diag_indices_from(rows)] *= 1 + _RIDGE
    for pivot in range(1, len(names) - 1):
        if rows[pivot, pivot] > 0:
            rows[pivot + 1 :] -= np.outer(
                rows[pivot + 1 :, pivot] / rows[pivot, pivot], rows[pivot]
            )
    return float(rows[-1, 0] / rows[-1, -1]) if rows[-1, -1] > 0 else 0.0


def control_warnings(
    expression: Expression,
    inputs: Mapping[str, Estimate],
    params: Mapping[str, Any],
    z: float,
    samples: int,
) -> Iterator[RowWarning]:
    for control in expression.controls:
        known, found = control.known.evaluate(params)[0], inputs[control.name]
        if found.moments and (missing := samples - found.moments.count):
            text = (
                f"`{control.name}` is missing in {missing:,} samples, and its known mean may not "
                "hold for the rest; give it in every sample, or take it out of `controls`"
            )
            yield RowWarning("wrong control", text)
        elif (math.isnan(found.half_width) or found.guesses_bounds) and found.std == 0:
            text = f"`{control.name}` has not varied, so it is of no use; take it out of `controls`"
            yield RowWarning("wrong control", text)
        elif found.trusted and abs(found.mean - known) > SURE_SIGMAS / z * found.half_width:
            text = (
                f"the mean of `{control.name}` is given as {known:.9g}, and its samples give "
                f"{found.mean:.9g} ± {found.half_width:.2g}; this estimate is off in proportion"
            )
            yield RowWarning("wrong control", text)
