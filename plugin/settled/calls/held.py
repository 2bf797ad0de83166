"""Generators that the user's code holds."""

from typing import Any


def reduce_generator(value: object) -> tuple[Any, ...] | None:
    return None
