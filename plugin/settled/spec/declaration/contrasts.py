"""Contrasts: the parts of derived quantities that are linear in several outputs.

The kernel computes each in every sample, and sums it as it does an output. Where the outputs nearly
cancel, as in a paired difference with a small step, only those sums show how little is left.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.differences import with_differences
from settled.spec.declaration.expression import (
    LEAVES,
    MAX_DEPTH,
    Expression,
    Step,
    depth_of,
    is_binary,
)

_MOST_CONTRASTS = 64  # each costs as much as an output

# A few roundings of an output, relative to its size. A float64 can spare more, for those within
# the model.
_ROUNDING = {"float32": 2.0**-19, "float64": 2.0**-44}


class Weighted(NamedTuple):
    """A contrast at one point. Its formula is `scale` times the weighted sum, plus `offset`."""

    weights: dict[str, float]  # by output; the largest is 1
    scale: float
    offset: float

    @property
    def key(self) -> str:
        return json.dumps(self.weights)

    def __str__(self) -> str:
        terms = (f"{weight:+g} {name}" for name, weight in self.weights.items())
        return " ".join(terms).removeprefix("+")


@dataclass(frozen=True)
class Contrast:
    name: str  # in the formulas, where no output can have it
    formula: Expression
    roundings: dict[str, float]  # by output, in the outputs' order

    @property
    def steps(self) -> list[Step]:
        """What stands for its formula."""
        scaled: list[Step] = [("parameter", f"{self.name} scale"), ("multiply", 0.0)]
        return [("mean", self.name), *scaled, ("parameter", f"{self.name} offset"), ("add", 0.0)]

    def constants(self, weighted: Weighted) -> dict[str, float]:
        """That those steps read."""
        return {f"{self.name} scale": weighted.scale, f"{self.name} offset": weighted.offset}

    def at(self, params: Mapping[str, Any]) -> Weighted:
        values = {**params, **dict.fromkeys(self.roundings, 0.0)}
        slopes = {name: self.formula.evaluate(values, name)[1] for name in self.roundings}
        scale, offset = max(slopes.values(), key=abs), self.formula.evaluate(values)[0]
        if not (scale and all(map(math.isfinite, slopes.values()))):
            return Weighted(dict.fromkeys(slopes, 0.0), 0.0, offset)
        return Weighted({name: slope / scale for name, slope in slopes.items()}, scale, offset)


@dataclass(frozen=True)
class Contrasts:
    each: list[Contrast] = field(default_factory=list)
    # The derived quantities that have any, written in them.
    expressions: dict[str, Expression] = field(default_factory=dict)


def _linear_sums(steps: list[Step], outputs: Mapping[str, float]) -> list[slice]:
    """The longest stretches that add multiples of these outputs, from the last to the first."""
    stack: list[tuple[int, int]] = []  # the first step, and the degree in the outputs
    sums: list[slice] = []
    for at, (op, operand) in enumerate(steps):
        if op in LEAVES:
            is_constant = op in ("constant", "parameter")
            stack.append((at, 0 if is_constant else 1 if operand in outputs else 2))
            continue
        right = stack.pop()[1] if is_binary(op) else 0
        first, left = stack.pop()
        if op in ("add", "subtract"):
            degree = max(left, right)
            if left == right == 1:
                sums = [slice(first, at + 1), *(each for each in sums if each.start < first)]
        elif op == "multiply" or (op == "divide" and not right):
            degree = left + right
        else:
            degree = 2 * (left + right)
        stack.append((first, min(degree, 2)))
    return sums


def contrasts_of(declaration: Declaration) -> Contrasts:
    """None over an output with bounds, whose guard stands for a jump that it is known to allow."""
    if declaration.kind.has_chains:
        return Contrasts()
    roundings = {
        name: _ROUNDING.get(output.type, _ROUNDING["float64"])
        for name, output in declaration.outputs.items()
        if not output.bounds
    }
    found: dict[Expression, Contrast] = {}
    expressions = {}
    for name, expression in declaration.expressions.items():
        steps = with_differences(expression.steps)
        if depth_of(steps) > MAX_DEPTH:
            steps = list(expression.steps)
        for stretch in _linear_sums(steps, roundings):
            formula = Expression(tuple(steps[stretch]))
            if len(formula.inputs) > 1 and (formula in found or len(found) < _MOST_CONTRASTS):
                own = {each: size for each, size in roundings.items() if each in formula.inputs}
                new = Contrast(f"contrast {len(found)}", formula, own)
                steps[stretch] = found.setdefault(formula, new).steps
                expressions[name] = replace(expression, steps=tuple(steps))
    return Contrasts(list(found.values()), expressions)
