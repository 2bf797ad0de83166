"""The keys of @settled.model."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field

from settled.decorator import keys_of
from settled.spec.config.schema import EngineChoice
from settled.spec.declaration.declaration import OnError
from settled.spec.text.scalars import Truth, Whole
from settled.spec.text.sections import Section


def place_of_keys(function: object) -> str:
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}: @settled.model" if code else "@settled.model"


class Keys(Section):
    engine: EngineChoice | None = None
    on_error: OnError | None = None
    precision: Literal["float32", "float64"] = "float64"
    prepare: Callable[..., Any] | None = None
    checked: Truth = True
    max_length: Whole = Field(default=1024, ge=1, le=2**24)
    split: Truth = True
    form: Literal["sample", "team", "chain"] | None = None  # the function itself decides
    description: Any = None
    params: dict[str, Any] = {}
    outputs: dict[str, Any] = {}
    event: dict[str, Any] = {}
    tallies: Any = None
    derived: Any = None
    burn_in: Any = None
    min_samples: Any = None
    strand: Any = None
    numerics: Any = None
    sampler: Any = None
    chains: Any = None
    min_length: Any = None

    @classmethod
    def of(cls, function: object) -> "Keys":
        return cls.parse(keys_of(function) or {}, place_of_keys(function))
