"""A model as a value: it no longer depends on the files that it was read from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from numpy.typing import NDArray

from settled import resources
from settled.errors import SettledError, suggestion
from settled.frontends.cpp.cxx_names import check_for_cxx
from settled.frontends.cpp.sources import escapes, mentions, read_sources
from settled.frontends.cpp.tokens import tokens_of
from settled.hashing import hash_json
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.text.yaml_text import read_mapping

# Parts of the declaration that cannot change what a sample computes.
_EACH = "__all__"
_NOT_IDENTITY: dict[str, Any] = {
    **dict.fromkeys(("description", "numerics", "derived", "min_samples", "min_length"), True),
    **dict.fromkeys(("max_steps", "max_updates", "checked", "burn_in"), True),
    "params": {_EACH: {"description", "default", "min", "max", "as_given"}},
    "outputs": {
        _EACH: {"description": True, "range": True, "axis": True, "histogram": {"quantiles"}}
    },
    "tallies": {_EACH: {"description"}},
}


Flavour = tuple[tuple[str, Any], ...]  # what a kernel is compiled for, by parameter


class ArraySource(Protocol):
    def shape(self, name: str, parameter: Parameter, value: Any) -> tuple[int, ...]: ...
    def load(self, name: str, parameter: Parameter, value: Any) -> NDArray[Any]: ...


def identity_of(declaration: Declaration, code: dict[str, object]) -> str:
    declared = declaration.model_dump(exclude=_NOT_IDENTITY, exclude_defaults=True)
    # These sections' order decides the layout of stored sums and records.
    order = [list(declared.get(part, ())) for part in ("outputs", "event", "tallies")]
    return hash_json([declared, order, code])


@dataclass(frozen=True)
class Model:
    """One in C++."""

    name: str
    folder: str  # for messages only
    declaration: Declaration
    sources: dict[str, str]

    is_translated = False
    engine = "compiled"  # in engines/registry.py

    @cached_property
    def code(self) -> dict[str, object]:
        """Each source without its comments and layout, unless the program can see those."""
        tokens = {name: tokens_of(text) for name, text in self.sources.items()}
        return {**(self.sources if None in tokens.values() else tokens)}

    @cached_property
    def identity(self) -> str:
        """A hash of all that decides what a sample computes."""
        return identity_of(self.declaration, self.code)

    @cached_property
    def text_key(self) -> str:
        """With the identity and the declaration, all that decides its kernels."""
        return hash_json(self.sources)

    @cached_property
    def kernel_declaration(self) -> Declaration:
        """With all the parameters that the kernel is given."""
        return self.declaration

    @property
    def declared_in(self) -> str:
        return f"{self.folder}/model.yaml"

    @property
    def engine_form(self) -> str:
        """The name of its file in forms/."""
        return self.declaration.form_name

    @property
    def state_layout(self) -> str:
        """What decides the meaning of a chain's stored bytes, besides the identity."""
        return ""

    @cached_property
    def _static_params(self) -> list[str]:
        return [name for name, parameter in self.declaration.params.items() if parameter.static]

    def flavour(self, runs: Sequence[Mapping[str, Any]], arrays: ArraySource) -> Flavour:
        """`runs` has the point's own values, and then each variant's."""
        return tuple((name, runs[0][name]) for name in self._static_params)

    def at(self, flavour: Flavour) -> "Model":
        """In C++."""
        return self

    def beside(self, other: "Model") -> "Model":
        """As it is compared with the model of another sweep."""
        return self

    def corrects(self, stored: "Model", flavours: Iterable[Flavour]) -> bool:
        """Whether an earlier release may have got the stored form of this model wrong."""
        return False

    def lengths(self, flavour: Flavour) -> dict[str, int]:
        """Of the array outputs whose declaration leaves them open."""
        return {}

    def prepared_at(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """What the kernel is given besides the point's own values."""
        return {}

    def where_tallied(self, name: str) -> str:
        """To end a message with, if that is known."""
        return ""

    def fault_text(self, variant: int, number: int, value: float) -> str:
        raise NotImplementedError  # only translated code numbers its faults

    @cached_property
    def chooses(self) -> bool:
        """A guess from the text, for what changes the speed and never the bits."""
        return mentions(self.sources, r"\bchoice\b")

    def refuse_unportable_code(self) -> None:
        for file, line, text in escapes(self.sources):
            raise SettledError(
                f"{Path(self.folder, file)}:{line}: `{text}` reaches the compiler's own code, "
                "which "
                "differs between GPU and CPU. Use the plain or std:: name, float or double, or "
                "set math: fast."
            )

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "identity": self.identity,
            "declaration": self.declaration.model_dump(mode="json", exclude_defaults=True),
            "sources": self.sources,
        }

    @classmethod
    def from_json(cls, content: dict[str, Any], folder: str | None = None) -> "Model":
        declaration = Declaration.parse(content["declaration"], "the stored model")
        plain = Model(content["name"], folder or content["name"], declaration, content["sources"])
        if "python" not in content:
            return plain
        from settled.frontends.python.model import (
            PythonModel,  # a C++ model's jobs do without it
        )

        return PythonModel.around(plain, content["python"])


def built_in_names() -> list[str]:
    return sorted(path.parent.name for path in resources.MODELS.glob("*/model.yaml"))


def model_folder(name: str) -> Path:
    return resources.MODELS / name if name in built_in_names() else Path(name).expanduser()


def read_declaration(folder: Path) -> Declaration:
    path = folder / "model.yaml"
    declaration = Declaration.parse(read_mapping(path), path)
    check_for_cxx(declaration, path)
    return declaration


def load_model(name: str) -> Model:
    """A built-in model by its name, or any model by its folder."""
    folder, local = model_folder(name), Path(name).expanduser()
    if (local / "model.yaml").is_file() and local.resolve() != folder.resolve():
        raise SettledError(
            f"model: `{name}` is both a built-in model and a folder here. "
            f"Write ./{name} for the folder, or rename the folder to use the built-in one."
        )
    if not (folder / "model.yaml").is_file():
        raise SettledError(
            f"model: `{name}` is neither a .py file, a folder with a model.yaml nor a built-in "
            "model. " + suggestion(name, built_in_names())
        )
    return Model(folder.resolve().name, str(folder), read_declaration(folder), read_sources(folder))
