"""The parameter space of a config: fixed values, axes and rows, each checked and typed."""

import itertools
from dataclasses import dataclass

from settled.errors import SettledError, suggestion
from settled.spec.config.schema import Config, Grid
from settled.spec.declaration.parts import Parameter
from settled.spec.model import Model
from settled.spec.points.array_names import is_held
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point
from settled.spec.points.point_keys import PointKeys
from settled.spec.points.values import Value, grid_values, typed_value
from settled.spec.tables.rows import given_rows
from settled.spec.tables.table_header import LABEL, advice_on_unknown


@dataclass(frozen=True)
class Row:
    place: str
    values: dict[str, Value]
    label: str | None = None

    def to_json(self) -> dict[str, Value]:
        return self.values if self.label is None else {**self.values, LABEL: self.label}


class Space:
    def __init__(self, config: Config, model: Model, arrays: Arrays) -> None:
        self._params = model.declaration.params
        self._keys = PointKeys(model, arrays)
        table = given_rows(config, self._params)
        self.remarks = table.remarks
        self.rows = [self._read_row(place, cells) for place, cells in table.rows.items()]
        self.axes = {name: self._read_axis(name, axis) for name, axis in config.sweep.items()}
        self.fixed = {
            name: self._typed(name, given, "params") for name, given in config.params.items()
        }
        self._refuse_overlaps()
        self._all_axes = dict(self.axes)  # with the ends of the range that is solved over
        if solve := config.solve:
            name, parameter = solve.parameter, self._parameter(solve.parameter, "solve.for")
            if any(name in row.values for row in self.rows):
                raise SettledError(f"`{name}` is solved for, so take it out of `points`.")
            self._all_axes[name] = [
                typed_value(parameter, x, "solve.between") for x in solve.between
            ]
        for name, parameter in self._params.items():
            lacking = [row for row in self.rows if name not in row.values]
            if name in self.fixed or name in self._all_axes or not lacking:
                continue
            # A cell left empty by mistake must not quietly become the model's default.
            if len(lacking) < len(self.rows) or name in table.columns:
                raise SettledError(
                    f"{lacking[0].place}: `{name}` has no value. Fill it in, or give a "
                    "fallback under `params`."
                )
            if parameter.default is None:
                raise SettledError(
                    f"`{name}` has no default; give it under `params`, `sweep` or `points`."
                )
            self.fixed[name] = typed_value(
                parameter, parameter.default, f"{model.declared_in}: params.{name}.default"
            )

    def points(self) -> list[Point]:
        """One for each row and combination of the axes, so a repeated row repeats its keys."""
        fixed = {name: self._keys.identity(name, value) for name, value in self.fixed.items()}
        axes = [
            [(value, self._keys.identity(name, value)) for value in values]
            for name, values in self._all_axes.items()
        ]
        points = []
        for row in self.rows:
            values = {name: row.values.get(name, self.fixed.get(name, 0)) for name in self._params}
            identities = fixed | {
                name: self._keys.identity(name, value) for name, value in row.values.items()
            }
            for combination in itertools.product(*axes):
                for name, (value, identity) in zip(self._all_axes, combination, strict=True):
                    values[name], identities[name] = value, identity
                points.append(self._keys.point(dict(values), row.label, identities))
        return points

    def _parameter(self, name: str, place: str) -> Parameter:
        if name not in self._params:
            advise = suggestion if place in ("params", "sweep") else advice_on_unknown
            raise SettledError(
                f"{place}: the model has no parameter `{name}`. {advise(str(name), self._params)}"
            )
        return self._params[name]

    def _typed(self, name: str, given: object, place: str) -> Value:
        separator = "." if place in ("params", "sweep") else ": "
        return typed_value(self._parameter(name, place), given, f"{place}{separator}{name}")

    def _read_row(self, place: str, cells: dict[str, object]) -> Row:
        values = {n: self._typed(n, cell, place) for n, cell in cells.items() if n != LABEL}
        return Row(place, values, None if cells.get(LABEL) is None else str(cells[LABEL]))

    def _read_axis(self, name: str, axis: object) -> list[Value]:
        parameter = self._parameter(name, "sweep")
        if axis is None or axis == []:
            hint = " A null removes an axis only if the config has it." * (axis is None)
            raise SettledError(f"sweep.{name} has no values.{hint}")
        given = axis if isinstance(axis, list) else [axis]
        if grid := isinstance(axis, dict) and Grid.parse(axis, f"sweep.{name}"):
            given = grid_values(grid, parameter.is_integer)
        values: dict[str, Value] = {}
        wholes: set[str] = set()  # the integers among floats, as floats
        for item in given:
            is_single = not (parameter.is_array or parameter.identities)
            if is_single and (isinstance(item, list) or is_held(str(item))):
                raise SettledError(
                    f"sweep.{name}: the axis is a matrix or a list of lists, and `{name}` takes "
                    "one value. Give one column, or a flat list. For a design with a column for "
                    "each parameter, use `points`."
                )
            value = self._typed(name, item, "sweep")
            if (identity := self._keys.identity(name, value)) in values:
                kind = parameter.type
                if grid and grid.start != grid.stop:
                    raise SettledError(
                        f"sweep.{name}: the grid is finer than a {kind} can hold, so {item} is "
                        "the same as its neighbour. Lower `num`, or widen the grid."
                    )
                same = (
                    "is listed twice"
                    if values[identity] == value
                    else f"is the same {kind} as {values[identity]}"
                )
                raise SettledError(f"sweep.{name}: {item} {same}; keep one.")
            if parameter.as_given and isinstance(value, int):
                wholes.add(self._keys.identity(name, float(value)))
            values[identity] = value
        for identity in wholes & values.keys():
            raise SettledError(f"sweep.{name}: {values[identity]} is listed twice; keep one.")
        return list(values.values())

    def _refuse_overlaps(self) -> None:
        for name in self._params:
            in_rows = [name in row.values for row in self.rows]
            places = ["params"] * (name in self.fixed) + ["sweep"] * (name in self.axes)
            if all(in_rows) or (any(in_rows) and name in self.axes):
                places.append("points")
            if len(places) > 1:
                raise SettledError(
                    f"`{name}` is given under both `{places[0]}` and `{places[1]}`; keep one."
                )
