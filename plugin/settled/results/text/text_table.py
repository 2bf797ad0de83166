"""A table of text cells."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextTable:
    header: list[str]
    rows: list[list[str]]
    left_out: int
