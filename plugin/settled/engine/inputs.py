"""What the kernel reads of a point: its parameters, its arrays and its stop rule's targets."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engine import abi
from settled.engine.memory import Memory
from settled.modelling.cxx_names import cxx_name
from settled.plan.chunk import Point
from settled.plan.setup import Setup
from settled.statistics.estimator import Watch


def encode_watches(watches: list[list[Watch]]) -> dict[str, NDArray[Any]]:
    """A row for each chunk."""
    targets: list[list[tuple[Any, ...]]] = [[] for _ in watches]
    programs: list[list[tuple[int, float]]] = [[] for _ in watches]
    for own, own_targets, program in zip(watches, targets, programs, strict=True):
        for _, component, steps, *tolerances in own:
            own_targets.append((len(program) if steps else component, len(steps), *tolerances))
            program += [(abi.Op[op], operand) for op, operand in steps]
    return {
        "targets": np.array(targets, abi.TARGET),
        "program": np.array(programs, abi.INSTRUCTION),
    }


def _array_key(setup: Setup, point: Point, name: str) -> str:
    parameter = setup.model.kernel_declaration.params[name]
    content = setup.arrays.fingerprint(name, parameter, setup.kernel_values(point)[name])
    return f"{content} {parameter.item_type} {setup.model.chooses}"


def _array_shape(setup: Setup, point: Point, name: str) -> tuple[int, ...]:
    return setup.arrays.shape(
        name, setup.model.kernel_declaration.params[name], setup.kernel_values(point)[name]
    )


def array_bytes(setup: Setup, points: list[Point]) -> dict[str, int]:
    """The most that each of the points' arrays takes on a device, by its key."""
    return {
        _array_key(setup, point, name): math.prod(_array_shape(setup, point, name))
        * (np.dtype(parameter.item_type).itemsize + 8 * setup.model.chooses)
        for name, parameter in setup.model.kernel_declaration.params.items()
        if parameter.is_array
        for point in points
    }


def _array_parts(setup: Setup, point: Point, name: str) -> list[NDArray[Any]]:
    """The items, and their running sums if choice() could use them."""
    items = setup.arrays.load(
        name, setup.model.kernel_declaration.params[name], setup.kernel_values(point)[name]
    ).ravel()
    if setup.model.chooses and items.size and items.min() >= 0:
        with np.errstate(over="ignore"):
            sums = np.cumsum(items, dtype=np.float64)  # in order, as the kernel would add them
        if np.isfinite(sums[-1]):
            return [items, sums]
    return [items]


def pack_params(memory: Memory, setup: Setup, points: list[Point]) -> NDArray[Any]:
    def array_fields(point: Point, name: str) -> tuple[int, ...]:
        load = partial(_array_parts, setup, point, name)
        items, *sums = memory.array(_array_key(setup, point, name), load)
        summed = (items.address, sums[0].address) if sums else (0, 0)
        shape = _array_shape(setup, point, name)
        return items.address, math.prod(shape), *summed, *(shape if len(shape) > 1 else ())

    packed = np.zeros(len(points), abi.params_dtype(setup.model.kernel_declaration))
    for name, parameter in setup.model.kernel_declaration.params.items():
        if parameter.static or parameter.is_text:
            continue
        field = cxx_name(name)
        if parameter.is_array:
            packed[field] = [array_fields(point, name) for point in points]
        elif parameter.choices:
            packed[field] = [
                parameter.choices.index(str(setup.kernel_values(point)[name])) for point in points
            ]
        else:
            packed[field] = [setup.kernel_values(point)[name] for point in points]
    return packed
