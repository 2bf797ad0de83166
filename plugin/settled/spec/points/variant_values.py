"""The parameters' values in each variant of a point."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.expression import formula_value
from settled.spec.declaration.parts import Parameter
from settled.spec.declaration.variants import Changes, is_formula
from settled.spec.points.chunk import Point
from settled.spec.points.values import Value, typed_value

_EXACT_INTEGERS = 1e15


def _changed(name: str, parameter: Parameter, given: Any, point: Point, place: str) -> Value:
    if is_formula(parameter, given):
        number = formula_value(given, point.values)
        if not abs(number) < (_EXACT_INTEGERS if parameter.is_integer else math.inf):
            raise SettledError(f"{place}: `{given}` has no value, or one too large for a formula.")
        given = f"{number:.15g}"  # so that 1.1 * 100 is whole, and the same on every machine
        if parameter.is_integer and not float(given).is_integer():
            raise SettledError(
                f"{place}: {given} is not a whole number, and the parameter is an integer. A "
                "Python model can annotate it as `float`."
            )
        if parameter.as_given and isinstance(point.values[name], float):
            given = float(given)
    return typed_value(parameter, given, place)


def variant_values(
    params: Mapping[str, Parameter], variants: Mapping[str, Changes], point: Point
) -> list[dict[str, Value]]:
    """The point's own come first. A formula reads those, whatever else its variant changes."""
    found = [point.values]
    for variant, changes in variants.items():
        changed = {
            name: _changed(
                name, params[name], given, point, f"variants.{variant}.{name}, at {point}"
            )
            for name, given in changes.items()
        }
        found.append(point.values | changed)
    return found


def axis_places(
    declaration: Declaration, output: str, length: int, values: dict[str, Value]
) -> NDArray[np.float64]:
    """Of an output that has an axis. A variant's follows that variant's parameters."""
    axis = declaration.outputs[output].axis
    assert axis
    runs = variant_values(declaration.params, declaration.variants, Point("", values))
    return axis.values(length, runs[declaration.run_of(output)])
