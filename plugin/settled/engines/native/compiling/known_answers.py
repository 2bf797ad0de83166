"""The test that each build passes before it is used. known_answers.hpp works out the answers."""

import math
from collections.abc import Sequence
from typing import SupportsFloat

import numpy as np

from settled.engines.native.compiling.program import Program
from settled.errors import NodeFault
from settled.frontends.cpp.sources import mentions

_CHAR = "a signed `char`"
_IN_ANY_MODE: dict[str, SupportsFloat] = {
    "the generator": 0x6627E8D5,  # Philox of zeros, from Random123's known answers
    "the order of additions": 3,
    "NaN": 1,
    _CHAR: -56,
}
_ANSWERS: dict[str, SupportsFloat] = _IN_ANY_MODE | {
    "a product that is rounded before it is added": 0,
    "division": np.float32(5 / 3),
    "subnormal numbers": 2.0**-141,
    "the sign of zero": 0,
    "constants in `double`": 0.1,
    "sqrt": np.float32(math.sqrt(2)),
    "exp": np.float32(math.e),
    "log": np.float32(math.log(10)),
    "a `double` that is rounded to `float`": 1 + float(np.float32(0.1)),
}
_PLAIN_CHAR = r"(?<!signed )\bchar\b(?!\s*(const\s*)?\*)"


def refuse_wrong_answers(found: Sequence[float], program: Program, toolchain: str) -> None:
    asked = _IN_ANY_MODE if program.fast else _ANSWERS
    wrong = [
        name
        for (name, right), answer in zip(_ANSWERS.items(), found, strict=True)
        if name in asked and answer != float(right)
    ]
    if wrong == [_CHAR]:  # NVRTC follows its host, and has no flag for it
        if mentions(program.model.sources, _PLAIN_CHAR):
            raise NodeFault(
                f"a plain `char` is unsigned with {toolchain} on this machine, so the model would "
                "give other results here. Write `int8_t` or `uint8_t`."
            )
    elif wrong:
        raise NodeFault(
            f"the code that {toolchain} builds gives wrong answers, for: {', '.join(wrong)}. "
            "Take any options for floating point out of CXX, or use another compiler."
        )
