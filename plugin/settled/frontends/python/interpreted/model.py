"""A model that is a packed Python object. Only a caller's process ever unpacks it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

from settled.calls.messages import Arguments, Load, Parcel
from settled.calls.project import Project
from settled.frontends.front_end import Stored
from settled.frontends.python.interpreted.fitting import Fitting
from settled.hashing import hash_json
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.spec.model import ArraySource, Flavour, Model
from settled.spec.points.arrays import Arrays


def point_name(values: Mapping[str, Any]) -> str:
    """In the config's `lengths`."""
    return f"at_{hash_json(values)[:12]}"


@dataclass(frozen=True)
class InterpretedModel(Model):
    """Its `sources` are only for people to read."""

    packed: str = ""  # the name of the held array that has its Subject
    fingerprint: str = ""
    import_path: list[str] = field(default_factory=list)
    project_folders: Sequence[str] = ()
    libraries: dict[str, str] = field(default_factory=dict)  # the versions that its trial loaded
    edition: str = ""
    # The values that points hold by name, and the results of `prepare`, by their identities.
    literals: dict[str, Any] = field(default_factory=dict)
    parcels: dict[str, str] = field(default_factory=dict)  # the names of held arrays
    defaulted: Sequence[str] = ()  # the parameters whose defaults are left to the function
    withheld: Sequence[str] = ()  # those that only `prepare` takes
    prepare_takes: Sequence[str] = ()
    prepared: dict[str, dict[str, str]] = field(default_factory=dict)  # by its arguments' JSON
    left_out: Sequence[str] = ()  # the parts of what it returns that are no outputs
    summarised: Sequence[str] = ()  # those whose summaries are
    usual_lengths: dict[str, int] = field(default_factory=dict)  # of the array outputs
    other_lengths: dict[str, dict[str, int]] = field(default_factory=dict)  # by point_name() too

    front_end = "python"
    engine = "python"
    can_use_a_gpu = False

    @property
    def gives_up(self) -> bool:
        return True

    @property
    def code(self) -> dict[str, object]:
        return {"their Python": self.fingerprint}

    @cached_property
    def kernel_declaration(self) -> Declaration:
        """A point's key tells all of its values, so further ones leave the identity as it is."""
        variants: dict[str, Any] = {name: {} for name in self.declaration.variants}
        return self.declaration.model_copy(update={"params": {}, "variants": variants})

    def prepared_at(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if not self.prepared:
            return {}
        return self.prepared[json.dumps([values[name] for name in self.prepare_takes])]

    def flavour(self, runs: Sequence[Mapping[str, Any]], arrays: ArraySource) -> Flavour:
        return tuple((self.usual_lengths | self._other_lengths_at(runs[0])).items())

    def lengths(self, flavour: Flavour) -> dict[str, int]:
        prefixes = ["", *(f"{variant}." for variant in self.declaration.variants)]
        return {prefix + name: length for prefix in prefixes for name, length in flavour}

    def _other_lengths_at(self, values: Mapping[str, Any]) -> dict[str, int]:
        point = point_name(values) if self.other_lengths else ""
        return {name: own[point] for name, own in self.other_lengths.items() if point in own}

    def fitting(self, shape: Shape, values: Mapping[str, Any], origin: int) -> Fitting:
        measured = frozenset(self._other_lengths_at(values))
        return Fitting(shape, origin, point_name(values), measured)

    @property
    def home_ending(self) -> str:
        return f"-{self.edition}"

    @property
    def project(self) -> Project:
        return Project(*self.project_folders)

    def load(self, arrays: Arrays, lock_file: str = "") -> Load:
        content = arrays.held.read(self.packed).tobytes()
        seating = self.declaration.chain_layout if self.declaration.kind.has_chains else None
        return Load(content, self.import_path, self.project, lock_file, seating=seating)

    def arguments(self, values: Mapping[str, Any], arrays: Arrays) -> Arguments:
        """As the function is to get them."""
        given, named = {}, dict(self.prepared_at(values))
        for name, value in values.items():
            parameter = self.declaration.params[name]
            is_default = name in self.defaulted and repr(value) == repr(parameter.default)
            if is_default or name in self.withheld:
                continue
            if parameter.identities:
                named[name] = parameter.identities[value]
            else:
                given[name] = value
        given |= {name: self._object(identity, arrays) for name, identity in named.items()}
        return Arguments(given, frozenset(self.left_out), frozenset(self.summarised))

    @cached_property
    def _in_use(self) -> WeakValueDictionary[str, Parcel]:
        """So that the chunks that run side by side share a large one."""
        return WeakValueDictionary()

    def _object(self, identity: str, arrays: Arrays) -> Any:
        if identity in self.literals:
            return self.literals[identity]
        if identity not in self.parcels:
            return Parcel(identity)
        if (parcel := self._in_use.get(identity)) is None:
            content = arrays.held.read(self.parcels[identity]).tobytes()
            parcel = self._in_use[identity] = Parcel(identity, content)
        return parcel

    def to_json(self) -> dict[str, Any]:
        own = {each.name: getattr(self, each.name) for each in fields(self)[len(Stored._fields) :]}
        return {**super().to_json(), self.front_end: own}

    @classmethod
    def restored(cls, stored: Stored, own: dict[str, Any]) -> "InterpretedModel":
        return cls(*stored, **own)


def interpreted(model: Model) -> InterpretedModel:
    """For code that only such a model reaches."""
    assert isinstance(model, InterpretedModel)
    return model
