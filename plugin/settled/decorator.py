"""@settled.model: what model.yaml would say, for a model in Python."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])

_KEYS = "__settled_model__"


@overload
def model(function: F, /) -> F: ...
@overload
def model(**keys: Any) -> Callable[[F], F]: ...
def model(function: Any = None, /, **keys: Any) -> Any:
    """Takes model.yaml's keys, and those for Python, such as `engine`, `on_error` and `prepare`.

    The function stays as it is, and can still be called. The keys are checked when it is run.
    """

    def mark(function: F) -> F:
        setattr(function, _KEYS, keys)
        return function

    return mark if function is None else mark(function)


def keys_of(function: object) -> dict[str, Any] | None:
    keys: dict[str, Any] | None = getattr(function, _KEYS, None)
    return keys_of(function.func) if keys is None and isinstance(function, partial) else keys
