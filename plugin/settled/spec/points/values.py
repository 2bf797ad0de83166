"""Parameter values, checked against their declared types."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal, localcontext
from itertools import pairwise
from typing import Any

from settled.errors import SettledError, suggestion
from settled.spec.config.schema import Grid
from settled.spec.declaration.parts import Parameter
from settled.spec.points.array_names import is_held, names_an_array
from settled.spec.points.naming import short_name, spelling
from settled.spec.text.scalars import (
    is_spelt_whole,
    quoted,
    real_number,
    shortened,
    truth,
    whole_number,
)

# A choice is its name. An array is a nested list, or a string that names one.
Value = bool | int | float | str | list[Any]

INTEGER_RANGES = {
    **{f"int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
}
_GRID_DIGITS, _DIGITS_OF_A_STEP = 12, 4
_FLOAT32_OVERFLOW = 2.0**128 - 2.0**103  # the least that rounds to infinity


def _bool_value(given: object) -> bool:
    with suppress(ValueError):  # NumPy writes true as 1.000000000000000000e+00
        given = whole_number(given)
    return truth(given)


def scalar_value(parameter: Parameter, given: object) -> bool | int | float:
    """Or an array's item, which may round to zero, as the tail of a profile does."""
    kind = parameter.item_type
    if kind == "bool":
        return _bool_value(given)
    value: int | float
    if kind in INTEGER_RANGES:
        value = whole_number(given)
        fits = INTEGER_RANGES[kind][0] <= value <= INTEGER_RANGES[kind][1]
    else:
        value = real_number(given)
        if parameter.as_given and is_spelt_whole(given) and abs(value) < 2**63:
            value = whole_number(given)
        vanishes = 0 < abs(value) < 2**-149 and not parameter.is_array
        fits = kind == "float64" or (abs(value) < _FLOAT32_OVERFLOW and not vanishes)
    if not fits:
        raise ValueError(f"{shortened(given)} does not fit in {kind}")
    if parameter.min is not None and value < parameter.min:
        raise ValueError(f"{given} is below the model's minimum, {parameter.min}")
    if parameter.max is not None and value > parameter.max:
        raise ValueError(f"{given} is above the model's maximum, {parameter.max}")
    return value


def untyped_item(given: object) -> bool | int | float:
    """An array's item, with the type that its spelling suggests."""
    if is_spelt_whole(given):
        return whole_number(given)
    with suppress(ValueError):
        return truth(given)
    return real_number(given)


def list_shape(given: object) -> tuple[int, ...]:
    if not isinstance(given, list):
        return ()
    shapes = list(dict.fromkeys(map(list_shape, given))) or [()]
    if len(shapes) > 1:
        one, other = (f"shape {list(shape)}" if shape else "one number" for shape in shapes[:2])
        raise ValueError(f"the list is ragged: one row has {one}, and another has {other}")
    return len(given), *shapes[0]


def at_index(fault: object, index: tuple[int, ...]) -> ValueError:
    return ValueError(f"{fault}, at index [{', '.join(map(str, index))}]")


def map_items(convert: Callable[[object], Any], given: object, index: tuple[int, ...] = ()) -> Any:
    if isinstance(given, list):
        return [map_items(convert, row, (*index, i)) for i, row in enumerate(given)]
    try:
        return convert(given)
    except ValueError as error:
        raise at_index(error, index) from None


def check_rank(parameter: Parameter, shape: tuple[int, ...]) -> None:
    if len(shape) != parameter.rank:
        raise ValueError(
            f"a {parameter.type} has rank {parameter.rank}, and this array has the shape "
            f"{list(shape)}"
        )


def _array_value(parameter: Parameter, given: object) -> Value:
    if isinstance(given, list):
        shape = list_shape(given)
        if shape[-1] or len(shape) > parameter.rank:  # an empty list cannot show its inner axes
            check_rank(parameter, shape)
        return list(map_items(lambda item: scalar_value(parameter, item), given))
    if not names_an_array(str(given)):
        raise ValueError(
            f"{quoted(given)} is neither a list nor a .npy file, FILE.npz:name or FILE.csv:column"
        )
    return str(given)


def _object_name(parameter: Parameter, given: object) -> str:
    for name in (parameter.spellings.get(spelling(given)), short_name(given)):
        if name in parameter.identities:
            return name
    raise ValueError(
        f"{quoted(given)} is none of its values. "
        + suggestion(shortened(given), parameter.identities)
    )


def typed_value(parameter: Parameter, given: object, place: str) -> Value:
    try:
        if parameter.identities:
            return _object_name(parameter, given)
        if parameter.choices:
            if str(given) not in parameter.choices:
                raise ValueError(
                    f"{quoted(given)} is not a choice. "
                    + suggestion(shortened(given), parameter.choices)
                )
            return str(given)
        if parameter.is_array:
            return _array_value(parameter, given)
        if isinstance(given, list | dict) or is_held(shortened(given)):
            raise ValueError("takes one value; to try several, put it under `sweep`")
        if parameter.is_text and given is None:
            raise ValueError('has no value; write "" for an empty text')
        return str(given) if parameter.is_text else scalar_value(parameter, given)
    except ValueError as error:
        raise SettledError(f"{place}: {error}{'' if str(error)[-1] in '.?' else '.'}") from None


def grid_values(grid: Grid, whole: bool) -> list[Decimal]:
    """In decimal arithmetic and to 12 digits, so that a generated 0.3 is the typed 0.3.

    A grid that is too fine for that gets more. A whole value is spelt as an integer if it is an end
    that was, or lies between two such.
    """
    start, stop, steps = Decimal(str(grid.start)), Decimal(str(grid.stop)), max(grid.num - 1, 1)
    with localcontext(prec=40):
        if grid.spacing == "log":
            log_step = (stop / start).ln() / steps
            exact = [start * (log_step * i).exp() for i in range(grid.num)]
        else:
            exact = [start + (stop - start) * i / steps for i in range(grid.num)]
    steps_apart = (
        max(abs(a), abs(b)).adjusted() - (b - a).adjusted() for a, b in pairwise(exact) if a != b
    )
    digits = max(_GRID_DIGITS, max(steps_apart, default=0) + _DIGITS_OF_A_STEP)
    with localcontext(prec=24 if whole else digits):
        values = [+value for value in exact]
    first, last = (isinstance(end, int) for end in (grid.start, grid.stop))
    as_integers = [first, *[first and last] * (grid.num - 2), last]
    return list(map(_spelt_as, values, as_integers))


def _spelt_as(value: Decimal, integer: bool) -> Decimal:
    return value if value != int(value) else Decimal(f"{int(value)}{'' if integer else '.0'}")
