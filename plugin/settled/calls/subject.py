"""All of the user's that a caller needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from settled.calls.handover import Handover


class Subject(NamedTuple):
    function: Callable[..., Any]
    handover: Handover | None
