"""What all chunks of a sweep have in common."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from settled.config.schema import Execution
from settled.hashing import hash_json
from settled.model.layout import Layout, layout_of
from settled.model.model import Model
from settled.model.shape import Shape, shape_at
from settled.plan.arrays import Arrays
from settled.plan.chunk import Point
from settled.plan.stop_rule import StopRule
from settled.versions import NUMERICS


@dataclass(frozen=True)
class Setup:
    model: Model
    math: str
    stop: StopRule
    origin: int  # s.index of sample 0
    execution: Execution
    arrays: Arrays
    _shapes: dict[tuple[Any, ...], Shape] = field(default_factory=dict, compare=False)

    @cached_property
    def key(self) -> str:
        """Names the folder of the store whose work this sweep can use."""
        return hash_json([self.model.identity, self.math, NUMERICS])[:16]

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.model.declaration)

    @cached_property
    def _sizing_params(self) -> list[str]:
        declaration = self.model.declaration
        shapes = [part.shape for part in declaration.outputs.values()]
        shapes += [part.shape for part in declaration.tallies.values()]
        return [size for shape in shapes for size in shape if isinstance(size, str)]

    def shape(self, point: Point) -> Shape:
        sizes = tuple(point.values[name] for name in self._sizing_params)
        if sizes not in self._shapes:
            self._shapes[sizes] = shape_at(self.model.declaration, point.values)
        return self._shapes[sizes]

    def static_values(self, point: Point) -> dict[str, Any]:
        return {
            name: point.values[name]
            for name, p in self.model.declaration.params.items()
            if p.static
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "model": self.model.to_json(),
            "folder": self.model.folder,
            "math": self.math,
            "stop": self.stop.to_json(),
            "origin": self.origin,
            "execution": self.execution.model_dump(),
            "arrays": self.arrays.known,
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Setup":
        return cls(
            Model.from_json(content["model"], content["folder"]),
            content["math"],
            StopRule(*content["stop"]),
            content["origin"],
            Execution.parse(content["execution"], "the plan"),
            Arrays(content["arrays"]),
        )
