"""A stop rule's targets, encoded for the kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from settled.engine.abi import INSTRUCTION, TARGET, Op
from settled.plan.chunk import Point
from settled.plan.setup import Setup


@dataclass(frozen=True)
class EncodedTargets:
    names: list[str]
    targets: NDArray[Any]
    program: NDArray[Any]


def encode_targets(setup: Setup, point: Point) -> EncodedTargets:
    shape, expressions = setup.shape(point), setup.model.declaration.expressions
    names, targets = [], []
    program: list[tuple[int, Any]] = []
    for name, tolerances in setup.stop.targets.items():
        if name not in expressions:
            for number, component in enumerate(shape.components):
                if component.name == name:
                    names.append(str(component))
                    targets.append((number, 0, *tolerances))
            continue
        first = len(program)
        program += [
            (Op.input, shape.first_component[output]) for output in expressions[name].inputs
        ]
        for op, operand in expressions[name].steps:
            if op == "parameter":
                program.append((Op.constant, point.values[str(operand)]))
            else:
                program.append(
                    (Op[op], shape.first_component[str(operand)] if op == "mean" else operand)
                )
        names.append(name)
        targets.append((first, len(program) - first, *tolerances))
    return EncodedTargets(names, np.array(targets, TARGET), np.array(program, INSTRUCTION))
