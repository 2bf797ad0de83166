"""What the compiled engine needs of a model: C++ for each flavour."""

from abc import abstractmethod
from functools import cached_property

from settled.errors import SettledError
from settled.frontends.cpp.tokens import tokens_of
from settled.spec.model import Flavour, Model


class CompiledModel(Model):
    engine = "compiled"

    @abstractmethod
    def at(self, flavour: Flavour) -> "CppCode": ...

    @cached_property
    def chooses(self) -> bool:
        """Whether it may call choice() on a parameter. That changes the speed, never the bits."""
        return False


class CppCode(CompiledModel):
    """A model whose sources are C++."""

    def at(self, flavour: Flavour) -> "CppCode":
        return self

    @cached_property
    def code(self) -> dict[str, object]:
        """Each source without its comments and layout, unless the program can see those."""
        tokens = {name: tokens_of(text) for name, text in self.sources.items()}
        return {**(self.sources if None in tokens.values() else tokens)}

    @property
    def engine_form(self) -> str:
        """The name of its file in forms/."""
        return self.declaration.form_name

    @property
    def uses_arena(self) -> bool:
        return False

    @abstractmethod
    def compile_error(self, log: str, excerpt: str) -> SettledError:
        """For the compiler's whole output, and its first errors."""

    def fault_text(self, variant: int, number: int, value: float) -> str:
        raise NotImplementedError  # only generated code numbers its faults

    def where_tallied(self, name: str) -> str:
        """To end a message with, if that is known."""
        return ""


def compiled(model: Model) -> CompiledModel:
    """For the engine that was chosen by `model.engine`."""
    assert isinstance(model, CompiledModel)
    return model
