"""What a way of writing models must answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays


class Description(NamedTuple):
    lines: list[str]
    params: Mapping[str, Parameter]


class Stored(NamedTuple):
    """The fields that every Model has, in their order."""

    name: str
    folder: str
    declaration: Declaration
    sources: dict[str, str]


class FrontEnd(ABC):
    """`given` is the config's `model`, or the function that settled.run was called with."""

    @abstractmethod
    def takes(self, given: object) -> bool: ...

    @abstractmethod
    def load(self, given: Any, config: Config, arrays: Arrays) -> Model:
        """The config's values may decide its types, and it may add to the arrays."""

    @abstractmethod
    def restore(self, stored: Stored, own: Any) -> Model:
        """`own` is what the model's to_json() put under this front end's name."""

    @abstractmethod
    def inputs(self, config: Config) -> Iterator[list[Path]]:
        """The files that the model and its values name, in stages.

        Each stage has those that earlier ones name, and is asked for once they are up to date.
        """

    @abstractmethod
    def describe(self, name: str) -> Description:
        """What `settled models` shows, without a config."""
