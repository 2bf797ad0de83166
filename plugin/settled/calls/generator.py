"""The `rng` of a function that runs in CPython."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class SampleGenerator(np.random.Generator):
    """NumPy's generator, with settled's extras."""

    index = 0

    def __init__(self, bits: np.random.BitGenerator) -> None:
        super().__init__(bits)
        self.emitted: list[dict[str, Any]] = []

    def emit(self, **fields: Any) -> None:
        self.emitted.append(fields)

    def take_tallies(self) -> dict[str, NDArray[Any]]:
        return {}
