"""All of the user's that a caller needs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from settled.calls.signature.handover import Handover


class Subject(NamedTuple):
    function: Callable[..., Any]
    handover: Handover | None
    by_place: tuple[tuple[str, Any], ...] = ()  # the arguments that take no keyword, with defaults
    # The parcels that have the user's classes or functions, and so must be unpacked with it.
    companions: dict[str, Any] = {}
    changing_seeds: tuple[str, ...] = ()  # as Seeding has them
