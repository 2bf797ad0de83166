"""A reason to distrust a row of a table."""

from collections.abc import Sequence
from typing import NamedTuple


class RowWarning(NamedTuple):
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.kind}: {self.text}"


def joined(warnings: Sequence[RowWarning]) -> str:
    return " | ".join(map(str, warnings))
