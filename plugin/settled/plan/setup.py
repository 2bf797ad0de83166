"""What all chunks of a sweep have in common."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from settled.errors import SettledError
from settled.hashing import hash_json
from settled.plan.domain import Domain, domain_of
from settled.plan.stop_rule import StopRule, stop_rule_for
from settled.spec.config.schema import Config, Execution
from settled.spec.declaration.axis import Axis
from settled.spec.declaration.contrasts import contrasts_of
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.layout import Layout
from settled.spec.declaration.parts import PER_POINT
from settled.spec.declaration.sampling import Sampling, layout_of, sampling_of
from settled.spec.declaration.shape import Shape, shape_at
from settled.spec.model import Flavour, Model
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point
from settled.spec.points.point_keys import PointKeys
from settled.spec.points.solve_grid import SolveGrid, solve_grid
from settled.spec.points.variant_values import variant_values
from settled.stats.estimator import Estimator
from settled.stats.interval import Estimate
from settled.stats.moments import Sums
from settled.versions import DEFAULT_NUMERICS

_KEYS = {
    *("model", "stop", "solve", "range"),
    *("math", "numerics", "common_random_numbers", "execution"),
}


@dataclass(frozen=True)
class Setup:
    config: Config  # only its _KEYS are read
    model: Model
    arrays: Arrays
    seed_count: int
    _shapes: dict[tuple[Any, ...], Shape] = field(default_factory=dict, compare=False)
    _merged_lengths: dict[str, dict[str, int]] = field(default_factory=dict, compare=False)
    _capped: dict[int, "Setup"] = field(default_factory=dict, compare=False)

    @property
    def declaration(self) -> Declaration:
        return self.model.declaration

    @property
    def execution(self) -> Execution:
        return self.config.execution

    @property
    def math(self) -> str:
        return self.config.math

    @property
    def numerics(self) -> int:
        return self.config.numerics or self.declaration.numerics or DEFAULT_NUMERICS

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.declaration, self.numerics)

    @cached_property
    def domain(self) -> Domain:
        return domain_of(self.config)

    @cached_property
    def stop(self) -> StopRule:
        return stop_rule_for(
            self.config, self.declaration, self.domain, self.seed_count, self.layout
        )

    @cached_property
    def key(self) -> str:
        """What is drawn. It names the folder of the store whose work this sweep can use."""
        return hash_json([self.model.identity, self.math, self.numerics])[:16]

    @cached_property
    def build_key(self) -> str:
        """Equal for setups that can share a loaded kernel, given equal static values."""
        model, common = self.declaration.model_dump_json(), self.config.common_random_numbers
        return hash_json([self.key, model, self.model.text_key, common])

    @cached_property
    def stop_key(self) -> str:
        return self.stop.key(self.declaration)

    @cached_property
    def first_order_stop_key(self) -> str:
        return self.stop.first_order_key(self.declaration)

    @cached_property
    def work_key(self) -> str:
        """All that decides whether a chunk's stored work serves this sweep as it is."""
        model = self.declaration
        ranges = [output.range for output in model.outputs.values()]
        demands: list[object] = [self.stop.min_samples, model.pairs, ranges, model.budget]
        demands += sorted({(tail.output, tail.weight or "") for tail in model.tails})
        demands += [each.formula.steps for each in contrasts_of(model).each]
        demands += ["probed"] * (self.model.is_translated or self.layout.forgets)
        return hash_json([self.key, self.stop_key, demands])[:16]

    @cached_property
    def _array_params(self) -> list[str]:
        params = self.model.kernel_declaration.params
        return [name for name, parameter in params.items() if parameter.is_array]

    @cached_property
    def _sizing_params(self) -> list[str]:
        shapes = [part.shape for part in self.declaration.outputs.values()]
        shapes += [part.shape for part in self.declaration.tallies.values()]
        return [
            size
            for shape in shapes
            for size in shape
            if isinstance(size, str) and size != PER_POINT
        ]

    @cached_property
    def _axes(self) -> dict[str, Axis]:
        return {name: each.axis for name, each in self.declaration.outputs.items() if each.axis}

    @cached_property
    def _has_open_lengths(self) -> bool:
        return any(PER_POINT in output.shape for output in self.declaration.outputs.values())

    def lengths(self, point: Point) -> dict[str, int]:
        if not self._has_open_lengths:
            return {}
        return self._merged_lengths.get(point.key) or self.model.lengths(self.flavour(point))

    def learn_points(self, other: "Setup", points: list[Point]) -> None:
        """Those of a merged sweep, for which this model was not translated."""
        self._merged_lengths.update({point.key: other.lengths(point) for point in points})

    def shape(self, point: Point) -> Shape:
        lengths = self.lengths(point)
        sizes = (*(point.values[name] for name in self._sizing_params), *lengths.values())
        if sizes not in self._shapes:
            self._shapes[sizes] = shape_at(self.declaration, point.values, lengths)
        return self._shapes[sizes]

    def sampling(self, point: Point) -> Sampling:
        common = self.config.common_random_numbers
        return sampling_of(self.declaration, self.shape(point), self.numerics, common)

    def kind_of(self, point: Point) -> tuple[Any, ...]:
        """Equal for points that can run side by side: in kernel, shape and large arrays."""
        arrays = (
            (n, values[n]) for values in self.kernel_values(point) for n in self._array_params
        )
        large = (value for name, value in arrays if self.arrays.is_large(name, value))
        return self.flavour(point), *(point.values[name] for name in self._sizing_params), *large

    def estimator(self, point: Point) -> Estimator:
        params = dict(point.values)
        for variant, values in zip(self.declaration.variants, self._runs(point)[1:], strict=True):
            params |= {f"{variant}.{name}": value for name, value in values.items()}
        return Estimator(self.declaration, self.shape(point), params, self.stop.z)

    def judge(self, point: Point) -> Estimator:
        """The estimator as the stop rule has it."""
        return replace(self.estimator(point), z=self.stop.judging_z)

    @cached_property
    def solve_grid(self) -> SolveGrid:
        assert self.config.solve
        return solve_grid(self.config.solve, self.declaration)

    def capped(self, cap: int) -> "Setup":
        if cap not in self._capped:
            stop = self.config.stop.model_copy(update={"max_samples": cap})
            self._capped[cap] = replace(self, config=self.config.model_copy(update={"stop": stop}))
        return self._capped[cap]

    def moved(self, point: Point, value: float) -> Point:
        """With this value of the parameter that is solved for."""
        values = point.values | {self.solve_grid.name: value}
        return PointKeys(self.model, self.arrays).point(values, point.label)

    def crossing_estimate(self, point: Point, sums: Sums, capped: bool) -> tuple[Estimate, float]:
        """Of the quantity that `solve` watches, with the value that it is to cross."""
        solve = self.config.solve
        assert solve
        return self.judge(point).judged(solve.output, sums, capped), solve.equals

    def _runs(self, point: Point) -> list[dict[str, Any]]:
        return variant_values(self.declaration.params, self.declaration.variants, point)

    def flavour(self, point: Point) -> Flavour:
        return self.model.flavour(self._runs(point), self.arrays)

    def state_layout(self, point: Point) -> str:
        return self.model.at(self.flavour(point)).state_layout if self.layout.forgets else ""

    def kernel_values(self, point: Point) -> list[dict[str, Any]]:
        """The point's own, and then each variant's."""
        return [values | self.model.prepared_at(values) for values in self._runs(point)]

    def check(self, point: Point) -> None:
        """Refuses now what would otherwise fail in a job."""
        self.shape(point)
        runs = self._runs(point)
        for name, axis in self._axes.items():
            try:
                axis.values(2, runs[self.declaration.run_of(name)])
            except ValueError as error:
                raise SettledError(f"outputs.{name}.axis: {error}, at {point}.") from None
        for tail in self.declaration.tails:
            if not self.domain.random:
                raise SettledError(f"derived: a search over a `range` cannot have {tail.name}.")
            if not 0 < (level := self.estimator(point).level_of(tail)) < 1:
                raise SettledError(
                    f"derived: the level of {tail.name} is {level:g} at {point}. It must lie "
                    "between 0 and 1, as 0.999 does for 99.9%."
                )
        for control in (c for each in self.declaration.expressions.values() for c in each.controls):
            if not math.isfinite(control.known.evaluate(self.estimator(point).constants)[0]):
                raise SettledError(
                    f"controls.{control.output}: the mean of `{control.name}` has no value at "
                    f"{point}."
                )
        for variant, values in zip(self.declaration.variants, runs[1:], strict=True):
            for name in self._sizing_params:
                if values[name] != point.values[name]:
                    raise SettledError(
                        f"variants.{variant}: `{name}` is a tally's length, which a variant "
                        "cannot change."
                    )

    def to_json(self) -> dict[str, Any]:
        return {
            "config": self.config.model_dump(mode="json", include=_KEYS, exclude_none=True),
            "model": self.model.to_json(),
            "folder": self.model.folder,
            "arrays": self.arrays.known,
            "seed_count": self.seed_count,
        }

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Setup":
        return cls(
            Config.parse(content["config"], "the plan"),
            Model.from_json(content["model"], content["folder"]),
            Arrays(content["arrays"]),
            content["seed_count"],
        )
