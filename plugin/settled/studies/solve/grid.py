"""The values that `solve` may try. They depend on its range alone, and not on its tolerance."""

from dataclasses import dataclass
from decimal import Decimal, localcontext

from settled.errors import SettledError, require_known
from settled.spec.config.schema import Solve
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.points.values import typed_value
from settled.studies.solve.bisection import Steps

_REAL_STEPS = 1 << 48
_FINEST = {"float32": 1e-6, "float64": 1e-10}  # a tolerance, relative to the ends' size


@dataclass(frozen=True)
class SolveGrid:
    name: str
    parameter: Parameter
    low: float
    high: float
    tolerance: float

    @property
    def steps(self) -> Steps:
        if self.parameter.is_integer:
            return Steps(int(self.high - self.low), int(self.tolerance))
        # With a little to spare for the rounding of the values.
        share = 1.998 * self.tolerance / (self.high - self.low)
        return Steps(_REAL_STEPS, int(min(share, 1) * _REAL_STEPS), centred=True)

    def value(self, place: int) -> float:
        if self.parameter.is_integer:
            return self.low + place
        if place in (0, _REAL_STEPS):
            return self.high if place else self.low
        low, high = Decimal(str(self.low)), Decimal(str(self.high))
        with localcontext(prec=40):
            exact = low + (high - low) * place / _REAL_STEPS
        with localcontext(prec=15):
            return float(+exact)

    def is_narrow(self, low: float, high: float) -> bool:
        return high - low <= self.tolerance * (1 if self.parameter.is_integer else 2)


def solve_grid(solve: Solve, declaration: Declaration) -> SolveGrid:
    numeric = {n: p for n, p in declaration.params.items() if p.is_number and p.type != "bool"}
    name = solve.parameter
    require_known(name, numeric, f"solve.for: `{name}` is not a numeric parameter.")
    parameter = numeric[name]
    low, high = (typed_value(parameter, end, "solve.between") for end in solve.between)
    assert isinstance(low, int | float)
    assert isinstance(high, int | float)
    tolerance = solve.tolerance or int(parameter.is_integer)
    least = 1 if parameter.is_integer else _FINEST[parameter.type] * max(abs(low), abs(high))
    if tolerance < least:
        raise SettledError(
            f"solve.tolerance: say how closely to find `{name}`. Its type is "
            f"{parameter.type}, so give at least {least:.2g}."
        )
    return SolveGrid(name, parameter, low, high, tolerance)
