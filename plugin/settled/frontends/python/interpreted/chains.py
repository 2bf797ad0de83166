"""What a function that yields declares, and what it cannot have."""

import inspect
from collections.abc import Callable
from typing import Any

from settled.errors import SettledError
from settled.frontends.python.keys import Keys
from settled.frontends.python.model_file import name_of
from settled.spec.config.schema import Config

_MIN_LENGTH = 256


def _yields(function: Callable[..., Any]) -> bool:
    inner = inspect.unwrap(function)
    return any(map(inspect.isgeneratorfunction, (function, inner, type(inner).__call__)))


def chain_keys(function: Callable[..., Any], config: Config) -> dict[str, Any]:
    """Those of its declaration. Any other function has none."""
    own = Keys.of(function)
    if not (own.form == "chain" if own.form else _yields(function)):
        return {}
    if config.variants:
        raise SettledError("the config: variants: a chain cannot have them. Sweep the parameter.")
    if config.on_error == "skip":
        raise SettledError(
            f"`{name_of(function)}` yields, and a chain cannot go on after a step that has failed. "
            "Remove `on_error: skip`, and catch the error in the function."
        )
    keys = own.model_dump(include={"chains", "min_length"}, exclude_none=True)
    given = config.model_dump(include={"chains"}, exclude_none=True)
    return {"form": "chain", "min_length": _MIN_LENGTH} | keys | given
