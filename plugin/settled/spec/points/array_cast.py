"""Gives an array its parameter's type, and refuses an item that does not survive that."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.errors import SettledError
from settled.spec.declaration.parts import Parameter
from settled.spec.points.values import INTEGER_RANGES, at_index, check_rank, map_items, scalar_value


def _sound_items(array: NDArray[Any], typed: NDArray[Any], parameter: Parameter) -> NDArray[Any]:
    low = -math.inf if parameter.min is None else parameter.min
    high = math.inf if parameter.max is None else parameter.max
    if typed.dtype.kind == "f":
        # The limits are rounded as the items are, so that an item on a limit stays on it.
        low, high = np.array([low, high], np.float64).astype(typed.dtype)
        sound = np.isfinite(typed)
    else:
        sound = typed == array
        if array.dtype.kind == "f" and parameter.item_type in INTEGER_RANGES:
            # Where a cast saturates, 2^63 becomes 2^63 - 1, and the two are equal as floats.
            sound &= array < np.float64(INTEGER_RANGES[parameter.item_type][1] + 1)
    if typed.dtype.kind != "b":
        sound &= (typed >= low) & (typed <= high)
    return np.asarray(sound)


def cast_array(array: NDArray[Any], parameter: Parameter, place: str) -> NDArray[Any]:
    """A float type rounds, also to zero. Any other type must hold each item exactly."""
    try:
        if array.dtype.kind not in "biuf":
            raise ValueError(f"its type is {array.dtype}, not a number")
        if parameter.rank > 1:
            check_rank(parameter, array.shape)
        array = np.atleast_1d(array)
        with np.errstate(all="ignore"):
            typed = np.ascontiguousarray(array, parameter.item_type)
            sound = _sound_items(array, typed, parameter)
        if not sound.all():
            index = tuple(map(int, np.unravel_index(sound.argmin(), sound.shape)))
            item = int(array[index]) if array.dtype.kind in "biu" else array[index].item()
            map_items(partial(scalar_value, parameter), item, index)  # for its own message
            raise at_index(f"{item} does not fit in {parameter.item_type}", index)
    except ValueError as error:
        raise SettledError(f"{place}: {error}.") from None
    return typed.ravel() if parameter.rank == 1 else typed
