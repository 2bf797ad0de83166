"""A model that is a packed Python object. Only a caller's process ever unpacks it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from settled.calls.messages import Arguments, Load
from settled.frontends.front_end import Stored
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays


@dataclass(frozen=True)
class InterpretedModel(Model):
    """Its `sources` are only for people to read."""

    packed: str  # the name of the held array that has its Subject
    fingerprint: str
    import_path: list[str]

    front_end = "python"
    engine = "python"
    can_use_a_gpu = False

    @property
    def code(self) -> dict[str, object]:
        return {"their Python": self.fingerprint}

    def load(self, arrays: Arrays) -> Load:
        return Load(arrays.held.read(self.packed).tobytes(), self.import_path)

    def arguments(self, values: Mapping[str, Any], arrays: Arrays) -> Arguments:
        """As the function is to get them."""
        params = self.declaration.params
        return {
            name: arrays.load(name, params[name], value) if params[name].is_array else value
            for name, value in values.items()
        }

    def to_json(self) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("packed", "fingerprint", "import_path")}
        return {**super().to_json(), self.front_end: own}

    @classmethod
    def restored(cls, stored: Stored, own: dict[str, Any]) -> "InterpretedModel":
        return cls(*stored, **own)


def interpreted(model: Model) -> InterpretedModel:
    """For code that only such a model reaches."""
    assert isinstance(model, InterpretedModel)
    return model
