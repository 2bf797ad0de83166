"""A model as it is run at any point. It says what is drawn, and nothing of when to stop."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from settled.frontends.registry import stored_model
from settled.hashing import hash_json
from settled.plan.domain import Candidates, Domain
from settled.plugins import Installed, load_plugin
from settled.spec.config.schema import Config, Range
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.layout import Layout
from settled.spec.declaration.parts import PER_POINT
from settled.spec.declaration.sampling import Sampling, layout_of, sampling_of
from settled.spec.declaration.shape import Shape, shape_at
from settled.spec.model import Flavour, Model
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Chunk, Point, stream_of
from settled.spec.points.point_keys import PointKeys
from settled.spec.points.values import Value
from settled.spec.points.variant_values import variant_values
from settled.stats.counters import Counters, counters_of
from settled.stats.estimator import Estimator
from settled.stats.registry import Statistics, statistics_of
from settled.versions import DEFAULT_NUMERICS


@dataclass(frozen=True)
class Experiment:
    model: Model
    arrays: Arrays
    math: str
    numerics: int
    common_random_numbers: bool = False
    range: Range | None = None
    plugins: dict[str, Any] | None = None
    _shapes: dict[tuple[Any, ...], Shape] = field(default_factory=dict, init=False, compare=False)
    _merged_lengths: dict[str, dict[str, int]] = field(
        default_factory=dict, init=False, compare=False
    )

    @classmethod
    def of(cls, config: Config, model: Model, arrays: Arrays) -> "Experiment":
        numerics = config.numerics or model.declaration.numerics or DEFAULT_NUMERICS
        common = config.common_random_numbers
        return cls(model, arrays, config.math, numerics, common, config.range, config.plugins)

    @property
    def declaration(self) -> Declaration:
        return self.model.declaration

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.declaration, self.numerics)

    @cached_property
    def domain(self) -> Domain:
        return Candidates(span.start, span.stop - span.start) if (span := self.range) else Domain()

    @cached_property
    def installed(self) -> dict[str, Installed]:
        """By name, so that the digest does not depend on their order in the config."""
        return {name: load_plugin(name, own) for name, own in sorted((self.plugins or {}).items())}

    @property
    def plugin_code(self) -> dict[str, str]:
        return {name: each.code for name, each in self.installed.items()}

    @cached_property
    def counters(self) -> list[Counters]:
        return counters_of(self.installed, self.declaration)

    @cached_property
    def statistics(self) -> Statistics:
        return *statistics_of(self.declaration), *self.counters

    @cached_property
    def key(self) -> str:
        """What is drawn. It names the folder of the store whose work this sweep can use."""
        drawn = hash_json([self.model.identity, self.math, self.numerics])[:16]
        return drawn + self.model.home_ending

    @cached_property
    def build_key(self) -> str:
        """Equal for experiments that can share a loaded kernel, given equal static values."""
        model, common = self.declaration.model_dump_json(), self.common_random_numbers
        counted = [each.bins_array for each in self.counters]
        return hash_json([self.key, model, self.model.text_key, common, *counted])

    @cached_property
    def _array_params(self) -> list[str]:
        return self.model.kernel_declaration.array_params

    @cached_property
    def sizing_params(self) -> list[str]:
        sizes = [size for part in self.declaration.outputs.values() for size in part.shape]
        sizes += [size for part in self.declaration.tallies.values() for size in part.shape]
        return [size for size in sizes if isinstance(size, str) and size != PER_POINT]

    @cached_property
    def _has_open_lengths(self) -> bool:
        return any(PER_POINT in output.shape for output in self.declaration.outputs.values())

    def lengths(self, point: Point) -> dict[str, int]:
        if not self._has_open_lengths:
            return {}
        return self._merged_lengths.get(point.key) or self.model.lengths(self.flavour(point))

    def learn_points(self, other: "Experiment", points: list[Point]) -> None:
        """Those of a merged sweep, for which this model was not translated."""
        self._merged_lengths.update({point.key: other.lengths(point) for point in points})

    def shape(self, point: Point) -> Shape:
        lengths = self.lengths(point)
        sizes = (*(point.values[name] for name in self.sizing_params), *lengths.values())
        if sizes not in self._shapes:
            counters = {each.name: each.bin_count for each in self.counters}
            self._shapes[sizes] = shape_at(self.declaration, point.values, lengths, counters)
        return self._shapes[sizes]

    def sampling(self, point: Point) -> Sampling:
        common = self.common_random_numbers
        return sampling_of(self.declaration, self.shape(point), self.numerics, common)

    def estimator(self, point: Point, z: float) -> Estimator:
        params = dict(point.values)
        for variant, values in zip(self.declaration.variants, self.runs(point)[1:], strict=True):
            params |= {f"{variant}.{name}": value for name, value in values.items()}
        return Estimator(self.declaration, self.shape(point), params, z)

    def kind_of(self, point: Point) -> tuple[Any, ...]:
        """Equal for points that can run side by side: in kernel, shape and large arrays."""
        arrays = (
            (n, values[n]) for values in self.kernel_values(point) for n in self._array_params
        )
        large = (value for name, value in arrays if self.arrays.is_large(name, value))
        return self.flavour(point), *(point.values[name] for name in self.sizing_params), *large

    def point(self, values: dict[str, Value], label: str | None = None) -> Point:
        return PointKeys(self.model, self.arrays).point(values, label)

    def chunk(self, point: Point, seed: int) -> Chunk:
        """The kernel makes the samples' streams from the key that this gives it."""
        origin = self.range.start if self.range else None
        return Chunk(point, seed, stream_of(point, seed, origin, common=self.common_random_numbers))

    def runs(self, point: Point) -> list[dict[str, Any]]:
        """The point's own values, and then each variant's."""
        return variant_values(self.declaration.params, self.declaration.variants, point)

    def flavour(self, point: Point) -> Flavour:
        return self.model.flavour(self.runs(point), self.arrays)

    def state_layout(self, point: Point) -> str:
        has_states = self.declaration.kind.has_chains
        return self.model.state_layout(self.flavour(point)) if has_states else ""

    def kernel_values(self, point: Point) -> list[dict[str, Any]]:
        """Those of each run, with what `prepare` makes of them."""
        return [values | self.model.prepared_at(values) for values in self.runs(point)]

    def to_json(self) -> dict[str, Any]:
        config: dict[str, Any] = {
            "math": self.math,
            "numerics": self.numerics,
            "common_random_numbers": self.common_random_numbers,
        }
        config |= {"plugins": self.plugins} if self.plugins else {}
        return {
            "config": config | ({"range": self.range.model_dump()} if self.range else {}),
            "model": self.model.to_json(),
            "folder": self.model.folder,
            "arrays": self.arrays.known,
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Experiment":
        config = Config.parse({"model": ""} | content["config"], "the plan")
        model = stored_model(content["model"], content["folder"])
        return cls.of(config, model, Arrays(content["arrays"]))
