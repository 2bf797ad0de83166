"""The config's `plots`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import WithJsonSchema, field_validator

from settled.spec.text.scalars import Truth
from settled.spec.text.sections import Section


class Plots(Section):
    """Overrides of the choices that the plots make."""

    enabled: Truth = True
    outputs: list[str] | None = None
    x: str | None = None
    color: str | None = None
    """The parameter that tells curves apart, or a heat map's vertical axis."""
    kind: Literal["auto", "curves", "heatmap", "scatter"] = "auto"
    xscale: Literal["auto", "linear", "log"] = "auto"
    yscale: Literal["auto", "linear", "log"] = "auto"
    format: Literal["png", "pdf", "svg"] = "png"
    labels: dict[str, str] = {}
    """The text to show for a parameter, an output or an array's axis. $...$ is mathematics."""
    reference: Annotated[
        str | list[dict[str, Any]] | None, WithJsonSchema({"type": ["string", "array", "null"]})
    ] = None
    """Theory or measurements to draw beside the results: a table's file, or a list of rows."""

    @field_validator("format", mode="before")
    @classmethod
    def _any_case(cls, given: Any) -> Any:
        return given.lower() if isinstance(given, str) else given

    @field_validator("reference", mode="before")
    @classmethod
    def _as_rows(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return str(given) if isinstance(given, Path) else given
        columns = given.values()
        if not all(isinstance(c, list) for c in columns) or len(set(map(len, columns))) != 1:
            raise ValueError("give a file, a list of rows, or columns of one length")
        return [dict(zip(given, row, strict=True)) for row in zip(*columns, strict=True)]
