"""The base of every validated section, and its errors in plain words."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from settled.errors import SettledError, suggestion
from settled.spec.text.limits import refuse_oversized
from settled.spec.text.scalars import quoted

_PLAIN_MESSAGES = {
    "missing": "is missing",
    "model_type": "must be a section of `key: value` lines",
    "dict_type": "must be a section of `key: value` lines",
    "list_type": "must be a list",
    "tuple_type": "must be a list",
    "string_type": "must be text",
}


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        given = cls.from_shorthand(given)
        if not isinstance(given, dict):
            return given
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given:
            if key not in known:
                raise ValueError(f"`{key}` is not a known key. {suggestion(str(key), known)}")
        return without_nulls(given)

    @classmethod
    def from_shorthand(cls, given: Any) -> Any:
        return given

    @classmethod
    def parse(cls, given: object, place: object) -> Self:
        refuse_oversized(given, place)
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            keys = ".".join(str(part) for part in first["loc"] if part != "[key]")
            message = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
            message = _PLAIN_MESSAGES.get(first["type"], message)
            if first["type"] == "literal_error":
                message += f", not {quoted(first['input'])}"
            where = f"{place}: {keys}" if keys else place
            raise SettledError(f"{where}: {message}{'' if message[-1] in '.?' else '.'}") from None


def is_null(value: object) -> bool:
    """Under Snakemake's --config, a nested null arrives as text."""
    return value is None or (isinstance(value, str) and value in ("null", "~"))


def without_nulls(given: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in given.items() if not is_null(value)}
