"""The parts of a declaration: parameters, outputs and tallies."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from settled.spec.declaration.expression import formula_value
from settled.spec.text.scalars import Number, Real, Truth, Whole, whole_number
from settled.spec.text.sections import Section

Scalar = Literal["bool", "int32", "int64", "uint32", "uint64", "float32", "float64"]

PER_POINT = "*"  # the length of a Python model's array output, which its translation finds
MAX_TALLIES, MAX_TALLY_RANK = 8, 4  # as in abi.hpp

_ITEM_TYPES = (*get_args(Scalar), "int8", "int16", "uint8", "uint16")
_PARAMETER_TYPE = rf"^(({'|'.join(_ITEM_TYPES)})(\[\])*|choice|text)$"


def _name(name: str) -> str:
    # Names become those of columns and files.
    if not re.fullmatch(r"[^/\\\x00-\x1f\x7f-\x9f]+", name):
        raise ValueError("a name cannot be empty, or have a slash, backslash or control character")
    return name


def _parameter_type(given: str) -> str:
    if not re.fullmatch(_PARAMETER_TYPE, given):
        raise ValueError(
            f"must be `choice`, `text` or one of {', '.join(_ITEM_TYPES)}, with `[]` for each "
            f"axis of an array, not `{given}`"
        )
    return given


def _extent(given: object) -> int | str:
    if isinstance(given, str) and (given[:1].isidentifier() or given == PER_POINT):
        return given
    return whole_number(given)


Name = Annotated[str, AfterValidator(_name)]
Extent = Annotated[int | str, BeforeValidator(_extent)]
Formula = Annotated[str, BeforeValidator(str), WithJsonSchema({"type": ["number", "string"]})]
ParameterType = Annotated[
    str,
    AfterValidator(_parameter_type),
    WithJsonSchema({"type": "string", "pattern": _PARAMETER_TYPE}),
]


class Parameter(Section):
    type: ParameterType
    choices: list[str] = []
    """The alternatives of a `choice`."""
    default: Any = None
    min: Number | None = None
    max: Number | None = None
    static: Truth = False
    """Compile the value in, so that it can size an array."""
    description: str = ""
    as_given: SkipJsonSchema[bool] = False
    """Of a Python model's float: a value that is written as an integer stays one."""
    identities: SkipJsonSchema[dict[str, str]] = {}
    """Of a text that names one of Python's objects: by each name, what tells that object apart."""
    spellings: SkipJsonSchema[dict[str, str]] = {}
    """The name for each other way in which the config has spelt one of those."""

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, dict) and "choices" in given:
            return {"type": "choice", **given}
        return {"type": given} if isinstance(given, str) else given

    @property
    def is_array(self) -> bool:
        return self.type.endswith("[]")

    @property
    def rank(self) -> int:
        return self.type.count("[]")

    @property
    def is_text(self) -> bool:
        return self.type == "text"

    @property
    def is_number(self) -> bool:
        return self.type in _ITEM_TYPES

    @property
    def is_integer(self) -> bool:
        return "int" in self.type and not self.is_array

    @property
    def item_type(self) -> str:
        return "int32" if self.type == "choice" else self.type.replace("[]", "")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.type == "choice") != bool(self.choices) or len(set(self.choices)) < len(
            self.choices
        ):
            raise ValueError(
                "a `choice` needs a list of distinct `choices`, and no other type has one"
            )
        if self.static and self.is_array:
            raise ValueError("an array cannot be static")
        return self


class Histogram(Section):
    min: Real
    max: Real
    bins: Whole = Field(ge=1, le=100_000)
    spacing: Literal["linear", "log"] = "linear"
    weight: Name | None = None
    """Another output, by which each sample counts."""
    quantiles: list[Annotated[Real, Field(gt=0, lt=1)]] = [0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min >= self.max or (self.spacing == "log" and self.min <= 0):
            raise ValueError("needs min < max, and min > 0 with log spacing")
        return self


class Axis(Section):
    """Evenly spaced values, from the first component's to the last one's."""

    name: str
    start: Formula
    """A number, or a formula in the parameters; and so is `stop`."""
    stop: Formula
    spacing: Literal["linear", "log"] = "linear"

    def values(self, length: int, params: Mapping[str, Any]) -> NDArray[np.float64]:
        start, stop = (formula_value(end, params) for end in (self.start, self.stop))
        if not np.isfinite([start, stop]).all() or (
            self.spacing == "log" and min(start, stop) <= 0
        ):
            raise ValueError(f"a {self.spacing} axis cannot run from {start:g} to {stop:g}")
        return (np.geomspace if self.spacing == "log" else np.linspace)(start, stop, length)


class Output(Section):
    type: Scalar
    shape: list[Extent] = Field(default=[], max_length=1)
    """The length of an array output: a number, or a static parameter."""
    range: tuple[Real, Real] | None = None
    """Bounds on every sample's value. The interval then allows for jumps not yet seen."""
    histogram: Histogram | None = None
    axis: Axis | None = None
    """What an array output is drawn against."""
    description: str = ""

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return {"type": given} if isinstance(given, str) else given

    @property
    def bounds(self) -> tuple[float, float] | None:
        return (0.0, 1.0) if self.type == "bool" else self.range

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.range and not -1e70 <= self.range[0] < self.range[1] <= 1e70:
            raise ValueError(
                "`range` must be [low, high] with low < high, both within 1e70 of zero"
            )
        if self.histogram and self.shape:
            raise ValueError("an array output cannot have a histogram")
        if self.axis and not self.shape:
            raise ValueError("only an array output has an `axis`")
        return self


class Tally(Section):
    shape: list[Extent] = Field(min_length=1, max_length=MAX_TALLY_RANK)
    """Each axis's length: a number, or an integer parameter."""
    resolution: Real = Field(default=2.0**-40, ge=1e-290, le=1e290)
    """Weights are rounded to multiples of this, and must be under 2^62 of them."""
    description: str = ""


class BurnIn(Section):
    steps: Name
    """The integer parameter that says how long a sample's chain runs before it is measured."""
    relaxation: str
    """The steps in which the start's effect falls by a factor of e: a formula in parameters."""
