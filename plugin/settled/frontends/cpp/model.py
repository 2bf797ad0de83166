"""A model that its user wrote in C++."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from settled import resources
from settled.errors import SettledError
from settled.frontends.cpp.compiled import CppCode
from settled.frontends.cpp.sources import mentions
from settled.spec.model import ArraySource, Flavour


class CppModel(CppCode):
    front_end = "cpp"

    @property
    def declared_in(self) -> str:
        return f"{self.folder}/model.yaml"

    @property
    def handwritten(self) -> Mapping[str, str]:
        return self.sources

    @property
    def needs_pilot(self) -> bool:
        """The built-in models have been through it."""
        return Path(self.folder) != resources.MODELS / self.name

    @cached_property
    def chooses(self) -> bool:
        return mentions(self.sources, r"\bchoice\b")

    @cached_property
    def _static_params(self) -> list[str]:
        return [name for name, parameter in self.declaration.params.items() if parameter.static]

    def flavour(self, runs: Sequence[Mapping[str, Any]], arrays: ArraySource) -> Flavour:
        return tuple((name, runs[0][name]) for name in self._static_params)

    def compile_error(self, log: str, excerpt: str) -> SettledError:
        text, declaration = excerpt, self.declaration
        if not re.search(rf"{re.escape(posixpath.normpath(self.folder))}\S*[:(]\d+", text):
            text += f"\nA model of form `{declaration.form}` defines {declaration.kind.signature}."
        return SettledError(f"the model in {self.folder} does not compile:\n{text}")
