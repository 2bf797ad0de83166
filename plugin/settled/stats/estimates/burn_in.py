"""Whether a sample's chain has forgotten its start well enough for the precision reached."""

import math
from collections.abc import Mapping
from typing import Any

from settled.spec.declaration.declaration import Declaration
from settled.stats.row_warning import RowWarning

# The start shifts a sample by up to about its standard deviation times exp(-steps / relaxation).
# That should be a small part of the standard error.
_STANDARD_ERRORS_A_BIAS = 5


def burn_in_warnings(
    declaration: Declaration, params: Mapping[str, Any], samples: int
) -> list[RowWarning]:
    if not (burn_in := declaration.burn_in):
        return []
    relaxation = declaration.relaxation.evaluate(params)[0]
    needed = relaxation * math.log(_STANDARD_ERRORS_A_BIAS * math.sqrt(samples))
    if params[burn_in.steps] >= needed:
        return []
    text = (
        f"the chain forgets its start in about {relaxation:.3g} steps, so `{burn_in.steps}` = "
        f"{params[burn_in.steps]} may leave a bias that the interval does not include; raise "
        f"it to about {float(f'{needed * 1.05:.2g}'):.0f}"
    )
    return [RowWarning("burn-in", text)]
