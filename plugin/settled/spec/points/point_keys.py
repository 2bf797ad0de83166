"""The hash by which a point is known: that of all that the kernel is given."""

from dataclasses import dataclass

import numpy as np

from settled.hashing import hash_json
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point
from settled.spec.points.values import Value
from settled.spec.points.variant_values import variant_values


@dataclass(frozen=True)
class PointKeys:
    model: Model
    arrays: Arrays

    def identity(self, name: str, value: Value) -> str:
        """The value as the kernel will see it."""
        parameter = self.model.declaration.params[name]
        if parameter.identities:
            return parameter.identities[str(value)]
        if parameter.is_array:
            return self.arrays.fingerprint(name, parameter, value)
        if isinstance(value, float):
            return (float(np.float32(value)) if parameter.type == "float32" else value).hex()
        return str(value)

    def point(
        self, values: dict[str, Value], label: str | None, identities: dict[str, str] | None = None
    ) -> Point:
        """A sweep saves time if it gives the values' identities."""
        declaration = self.model.declaration
        known: list[object] = [identities or self._identities(values)]
        if prepared := self.model.prepared_at(values):
            known.append(prepared)
        runs = [values]
        if declaration.variants:  # they may name files, whose content the model's identity lacks
            runs = variant_values(
                declaration.params, declaration.variants, Point("", values, label)
            )
            known += [[self._identities(own), self.model.prepared_at(own)] for own in runs[1:]]
        known += filter(None, map(self.model.constants_at, runs))
        return Point(hash_json(known if len(known) > 1 else known[0])[:24], values, label)

    def _identities(self, values: dict[str, Value]) -> dict[str, str]:
        return {name: self.identity(name, value) for name, value in values.items()}
