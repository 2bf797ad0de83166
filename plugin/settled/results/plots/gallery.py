"""The report's pictures. One that cannot be drawn is named, and costs nothing else."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

# The tests set this, so that a broken plot fails them.
STRICT_VARIABLE = "SETTLED_STRICT_PLOTS"

_LONGEST_REASON = 300


class Picture(NamedTuple):
    name: str
    png: bytes
    wide: bool


@dataclass
class Gallery:
    pictures: list[Picture] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.add_failure(what, f"{type(error).__name__}: {error}")

    def add_failure(self, what: str, reason: str) -> None:
        failure = f"{what} could not be drawn ({' '.join(reason.split())[:_LONGEST_REASON]})"
        if os.environ.get(STRICT_VARIABLE) == "1":
            raise RuntimeError(failure)
        self.failures.append(failure)
