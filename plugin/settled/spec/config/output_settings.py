"""The config's `outputs`: what a model may declare of an output's statistics."""

from typing import Any

from pydantic import field_validator

from settled.spec.text.scalars import Real, real_number
from settled.spec.text.sections import Section


class OutputSettings(Section):
    """Each means what it does in the model's declaration, and takes its place."""

    range: tuple[Real, Real] | None = None
    """Bounds on every sample's value. A sample outside them fails its chunk."""
    histogram: dict[str, Any] | None = None
    """{min, max, bins, spacing, weight, quantiles}, merged key by key over the model's."""
    axis: dict[str, Any] | None = None
    """{name, start, stop, spacing}: what an array output is drawn against."""

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, list):
            raise ValueError("say what the list is, as in {range: [0, 1]}")
        if isinstance(given, dict) and given.keys() & {"rtol", "atol"}:
            raise ValueError("an output's tolerance goes under `stop.outputs`")
        if isinstance(given, dict) and "quantiles" in given:
            raise ValueError("`quantiles` goes under `histogram`, from which they are read")
        return given

    @field_validator("range", mode="before")
    @classmethod
    def _two_ends(cls, given: Any) -> Any:
        if not isinstance(given, list | tuple) or len(given) != 2:
            raise ValueError("must be [low, high]")
        try:
            return tuple(map(real_number, given))
        except ValueError as error:
            raise ValueError(f"{error}; give two finite ends that no sample passes") from None
