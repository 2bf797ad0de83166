"""What the kernel reads of a point: its parameters, its arrays and its stop rule's targets."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engines.native import abi
from settled.engines.native.backends.memory import Memory
from settled.engines.native.sobol_points import TABLE_BYTES, TABLE_KEY, sobol_table
from settled.frontends.cpp.compiled import compiled
from settled.frontends.cpp.cxx_names import cxx_name
from settled.plan.experiment import Experiment
from settled.spec.declaration.parts import Parameter
from settled.spec.points.chunk import Point
from settled.stats.estimator import Estimator, Watch
from settled.stats.idle import patience
from settled.stats.rule import Goals


def encode_watches(
    watches: list[list[Watch]], estimators: list[Estimator], goals: Goals
) -> dict[str, NDArray[Any]]:
    """A row for each chunk. Its program begins with the weights of the contrasts."""
    targets: list[list[tuple[Any, ...]]] = [[] for _ in watches]
    programs = [[(abi.Op.constant, weight) for weight in own.weights] for own in estimators]
    gives_up = goals.gives_up and goals.threshold is None
    for own, own_targets, program in zip(watches, targets, programs, strict=True):
        for _, component, steps, rtol, atol, output in own:
            wait = patience(rtol, atol, estimators[0].z) if gives_up and output else math.inf
            first = len(program) if steps else component
            own_targets.append((first, len(steps), output.start, output.stop, rtol, atol, wait))
            program += [(abi.Op[op], operand) for op, operand in steps]
    return {
        "targets": np.array(targets, abi.TARGET),
        "program": np.array(programs, abi.INSTRUCTION),
    }


def encode_tails(estimators: list[Estimator]) -> NDArray[Any]:
    """A row for each chunk."""
    rows = [
        [
            (own.shape.tail_tables.index(own.shape.table_of(t)), t.is_mean, own.level_of(t))
            for t in own.declaration.tails
        ]
        for own in estimators
    ]
    return np.array(rows, abi.TAIL_QUESTION)


@dataclass(frozen=True)
class _Array:
    """An array parameter with its value at one point."""

    experiment: Experiment
    name: str
    value: Any

    @cached_property
    def _parameter(self) -> Parameter:
        return self.experiment.model.kernel_declaration.params[self.name]

    @property
    def _is_summed(self) -> bool:
        return compiled(self.experiment.model).chooses

    @property
    def key(self) -> str:
        content = self.experiment.arrays.fingerprint(self.name, self._parameter, self.value)
        return f"{content} {self._parameter.item_type} {self._is_summed}"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.experiment.arrays.shape(self.name, self._parameter, self.value)

    @property
    def most_bytes(self) -> int:
        item = np.dtype(self._parameter.item_type).itemsize
        return math.prod(self.shape) * (item + 8 * self._is_summed)

    def parts(self) -> list[NDArray[Any]]:
        """The items, and their running sums if choice() could use them."""
        items = self.experiment.arrays.load(self.name, self._parameter, self.value).ravel()
        if self._is_summed and items.size and items.min() >= 0:
            with np.errstate(over="ignore"):
                sums = np.cumsum(items, dtype=np.float64)  # in order, as the kernel would add them
            if np.isfinite(sums[-1]):
                return [items, sums]
        return [items]

    def fields(self, memory: Memory, number: int) -> tuple[int, ...]:
        """Those of its struct in array.hpp."""
        items, *sums = memory.array(self.key, self.parts)
        summed = (items.address, sums[0].address) if sums else (0, 0)
        shape = self.shape
        return items.address, math.prod(shape), *summed, number, *(shape if len(shape) > 1 else ())


def array_bytes(experiment: Experiment, points: list[Point]) -> dict[str, int]:
    """The most that each of the points' arrays takes on a device, by its key."""
    names = experiment.model.kernel_declaration.array_params
    given = (values for point in points if names for values in experiment.kernel_values(point))
    arrays = (_Array(experiment, name, values[name]) for values in given for name in names)
    table = {TABLE_KEY: TABLE_BYTES} if experiment.declaration.sampler == "sobol" else {}
    return {array.key: array.most_bytes for array in arrays} | table


def sobol_table_address(memory: Memory, experiment: Experiment) -> int:
    if experiment.declaration.sampler != "sobol":
        return 0
    return memory.array(TABLE_KEY, lambda: [sobol_table()])[0].address


def pack_params(memory: Memory, experiment: Experiment, points: list[Point]) -> NDArray[Any]:
    """A row for each point, with its own and then each variant's."""
    declaration = experiment.model.kernel_declaration
    given = [values for point in points for values in experiment.kernel_values(point)]
    packed = np.zeros(len(given), abi.params_dtype(declaration))
    for name, parameter in declaration.params.items():
        if parameter.static or parameter.is_text:
            continue
        column = [values[name] for values in given]
        if parameter.is_array:
            number = 1 + declaration.array_params.index(name)
            column = [_Array(experiment, name, value).fields(memory, number) for value in column]
        elif parameter.choices:
            column = [parameter.choices.index(str(value)) for value in column]
        packed[cxx_name(name)] = column
    return packed.reshape(len(points), -1)
