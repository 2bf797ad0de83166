"""A model as a value, whatever it was written in. It no longer depends on its files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Protocol

from numpy.typing import NDArray

from settled.errors import Remedy
from settled.hashing import hash_json
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter

# Parts of the declaration that cannot change what a sample computes.
_EACH = "__all__"
_NOT_IDENTITY: dict[str, Any] = {
    **dict.fromkeys(("description", "numerics", "derived", "min_samples", "min_length"), True),
    **dict.fromkeys(("max_steps", "max_updates", "checked", "burn_in", "on_error"), True),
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


@dataclass(frozen=True)
class Model(ABC):
    """Each front end has a subclass. The defaults suit code that is the same at every point."""

    name: str
    folder: str  # for messages only
    declaration: Declaration
    sources: dict[str, str]  # its text, by file
    # Whether CPython may take over, if it turns out that the compiled model cannot serve.
    falls_back: bool = field(default=False, kw_only=True)

    front_end: ClassVar[str]  # its name in frontends/registry.py
    engine: ClassVar[str]  # the name in engines/registry.py of the one that runs it
    can_use_a_gpu: ClassVar[bool] = True
    shows_branches: ClassVar[bool] = False  # so that its engine can look for rare ones

    @property
    def home_ending(self) -> str:
        """Tells apart the stored work of models that have one identity."""
        return ""

    @property
    @abstractmethod
    def code(self) -> dict[str, object]:
        """Besides the declaration, all that decides what a sample computes. A key names a part."""

    @cached_property
    def identity(self) -> str:
        """Stored work belongs to this hash."""
        declared = self.kernel_declaration.model_dump(exclude=_NOT_IDENTITY, exclude_defaults=True)
        # These sections' order decides the layout of stored sums and records.
        order = [list(declared.get(part, ())) for part in ("outputs", "event", "tallies")]
        return hash_json([declared, order, self.code])

    @cached_property
    def text_key(self) -> str:
        """With the identity and the declaration, all that decides its kernels."""
        return hash_json(self.sources)

    @cached_property
    def kernel_declaration(self) -> Declaration:
        """With all the parameters that a sample is given."""
        return self.declaration

    @property
    def gives_up(self) -> bool:
        """Whether its stop rule leaves out what never varies. One written for settled waits."""
        return False

    @property
    def fallback(self) -> Remedy:
        """For a failure that only compiled code has."""
        return {"engine": "python"} if self.falls_back else {}

    @property
    def declared_in(self) -> str:
        return self.folder

    @property
    def handwritten(self) -> Mapping[str, str]:
        """The files that a compiler gets as the user wrote them. Compilers may differ on those."""
        return {}

    @property
    def needs_pilot(self) -> bool:
        return False

    def flavour(self, runs: Sequence[Mapping[str, Any]], arrays: ArraySource) -> Flavour:
        """`runs` has the point's own values, and then each variant's."""
        return ()

    def lengths(self, flavour: Flavour) -> dict[str, int]:
        """Of the array outputs whose declaration leaves them open."""
        return {}

    def state_layout(self, flavour: Flavour) -> str:
        """What decides the meaning of a chain's stored bytes, besides the identity."""
        return ""

    def prepared_at(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """What a sample is given besides the point's own values."""
        return {}

    def constants_at(self, values: Mapping[str, Any]) -> str:
        """A hash of the objects that are compiled in there, and of all that they make it read."""
        return ""

    def beside(self, other: "Model") -> "Model":
        """As it is compared with the model of another sweep."""
        return self

    def corrects(self, stored: "Model", flavours: Iterable[Flavour]) -> bool:
        """Whether an earlier release may have got the stored form of this model wrong."""
        return False

    def to_json(self) -> dict[str, Any]:
        """A subclass adds its own fields under its front end's name."""
        return {
            "name": self.name,
            "identity": self.identity,
            "declaration": self.declaration.model_dump(mode="json", exclude_defaults=True),
            "sources": self.sources,
        } | ({"falls_back": True} if self.falls_back else {})
