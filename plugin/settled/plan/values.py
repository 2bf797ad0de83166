"""Parameter values, checked against their declared types."""

import struct
from decimal import Decimal, localcontext
from typing import Any

from settled.config.schema import Grid
from settled.errors import SettledError, suggestion
from settled.modelling.declaration import Parameter
from settled.reading.scalars import real_number, truth, whole_number

# A choice is its name. An array is a list, or the path of a .npy file.
Value = bool | int | float | str | list[Any]

INTEGER_RANGES = {
    "int32": (-(2**31), 2**31 - 1),
    "int64": (-(2**63), 2**63 - 1),
    "uint32": (0, 2**32 - 1),
    "uint64": (0, 2**64 - 1),
}


def as_float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def scalar_value(parameter: Parameter, given: object) -> bool | int | float:
    kind = parameter.item_type
    if kind == "bool":
        return truth(given)
    value: int | float
    if kind in INTEGER_RANGES:
        value = whole_number(given)
        fits = INTEGER_RANGES[kind][0] <= value <= INTEGER_RANGES[kind][1]
    else:
        value = real_number(given)
        fits = kind == "float64" or value == 0 or 2**-149 <= abs(value) <= 3.4028235e38
    if not fits:
        raise ValueError(f"{given} does not fit in {kind}")
    if parameter.min is not None and value < parameter.min:
        raise ValueError(f"{given} is below the model's minimum, {parameter.min}")
    if parameter.max is not None and value > parameter.max:
        raise ValueError(f"{given} is above the model's maximum, {parameter.max}")
    return value


def typed_value(parameter: Parameter, given: object, place: str) -> Value:
    try:
        if parameter.choices:
            if str(given) not in parameter.choices:
                raise ValueError(
                    f"`{given}` is not a choice. {suggestion(str(given), parameter.choices)}"
                )
            return str(given)
        if not parameter.is_array:
            if isinstance(given, list | dict):
                raise ValueError("takes one value; to try several, put it under `sweep`")
            return scalar_value(parameter, given)
        if isinstance(given, list):
            return [scalar_value(parameter, item) for item in given]
        if not str(given).endswith(".npy"):
            raise ValueError(f"`{given}` is neither a list nor a .npy file")
        return str(given)
    except ValueError as error:
        raise SettledError(f"{place}: {error}{'' if str(error)[-1] in '.?' else '.'}") from None


def grid_values(grid: Grid, whole: bool) -> list[Decimal]:
    """In decimal arithmetic and to 12 digits, so that a generated 0.3 is the typed 0.3."""
    start, stop, steps = Decimal(str(grid.start)), Decimal(str(grid.stop)), max(grid.num - 1, 1)
    with localcontext(prec=40):
        if grid.spacing == "log":
            log_step = (stop / start).ln() / steps
            exact = [start * (log_step * i).exp() for i in range(grid.num)]
        else:
            exact = [start + (stop - start) * i / steps for i in range(grid.num)]
    with localcontext(prec=24 if whole else 12):
        return [+value for value in exact]
