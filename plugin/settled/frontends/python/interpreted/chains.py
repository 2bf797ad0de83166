"""What a function that yields declares, and what it cannot have."""

import inspect
from collections.abc import Callable
from typing import Any

from settled.errors import SettledError
from settled.frontends.python.model_file import name_of
from settled.spec.config.schema import Config


def chain_keys(function: Callable[..., Any], config: Config) -> dict[str, Any]:
    if inspect.isgeneratorfunction(inspect.unwrap(function)):
        raise SettledError(f"`{name_of(function)}` yields, and a chain must be compiled.")
    return {}
