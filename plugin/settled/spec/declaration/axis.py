"""What an array output's index stands for."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BeforeValidator, WithJsonSchema

from settled.spec.declaration.expression import formula_value, parse_formula
from settled.spec.text.sections import Section

Formula = Annotated[str, BeforeValidator(str), WithJsonSchema({"type": ["number", "string"]})]


class Axis(Section):
    """Evenly spaced values, from the first component's to the last one's."""

    name: str
    start: Formula
    """A number, or a formula in the parameters; and so is `stop`."""
    stop: Formula
    spacing: Literal["linear", "log"] = "linear"

    def check(self, parameters: Collection[str]) -> None:
        for end in (self.start, self.stop):
            parse_formula(end, [], parameters)

    def values(self, length: int, params: Mapping[str, Any]) -> NDArray[np.float64]:
        start, stop = (formula_value(end, params) for end in (self.start, self.stop))
        if not np.isfinite([start, stop]).all() or (
            self.spacing == "log" and min(start, stop) <= 0
        ):
            raise ValueError(f"a {self.spacing} axis cannot run from {start:g} to {stop:g}")
        return (np.geomspace if self.spacing == "log" else np.linspace)(start, stop, length)
