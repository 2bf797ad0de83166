"""Matches a config's values, the defaults and `prepare`'s results to a function's arguments."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import replace
from decimal import Decimal
from pathlib import PurePath
from typing import Any

from settled.errors import SettledError, require_known, suggestion
from settled.frontends.python.interpreted.reading import Reading, refuse_spoilt_numbers
from settled.frontends.python.interpreted.signature import Signature, Slot, slots_of, table_columns
from settled.frontends.python.interpreted.values import Objects, parameter_for
from settled.frontends.python.keys import Keys, place_of_keys
from settled.frontends.python.model_file import users_code
from settled.spec.config.schema import Config, Grid
from settled.spec.declaration.parts import Parameter
from settled.spec.points.chunk import Point
from settled.spec.points.values import grid_values
from settled.spec.tables.rows import given_rows
from settled.spec.tables.table_header import LABEL, advice_on_unknown
from settled.spec.text.scalars import NUMBER


def _values_given(config: Config, slots: dict[str, Slot]) -> dict[str, list[Any]]:
    """By name, as they were written. Those of a grid or of `solve` are Decimals."""
    found = defaultdict(list, {name: [value] for name, value in config.params.items()})
    rows = given_rows(config, table_columns(slots | dict.fromkeys(found.keys() - slots, Slot())))
    for name, axis in config.sweep.items():
        if isinstance(axis, dict):
            axis = grid_values(Grid.parse(axis, f"sweep.{name}"), whole=False)
        found[name] += axis if isinstance(axis, list) else [axis]
    for name in rows.columns:
        if not slots.get(name, Slot()).is_for(str | PurePath):
            refuse_spoilt_numbers(name, {at: row.get(name) for at, row in rows.rows.items()})
    for row in rows.rows.values():
        for name, cell in row.items():
            found[name].append(cell)
    if solve := config.solve:  # a fractional tolerance shows that it is no integer
        found[solve.parameter] += [Decimal(str(x)) for x in (*solve.between, solve.tolerance or 0)]
    return {name: values for name, values in found.items() if name != LABEL or name in slots}


class Parameters:
    """`declared` is complete once complete() has been called."""

    def __init__(
        self, function: Callable[..., Any], config: Config, objects: Objects, loosely: bool
    ) -> None:
        self._config, self._objects, self._loosely = config, objects, loosely
        self._keys, self._place = Keys.of(function), place_of_keys(function)
        self._own, self._slots = Signature(function), slots_of(function)
        self._prepares = Signature(self._keys.prepare).slots if self._keys.prepare else {}
        self.given = _values_given(config, self._slots)
        for name in self.given:
            if name not in self._slots and not self._own.takes_any:
                in_rows = name not in config.params | config.sweep
                known = [each for each in self._slots if each != "rng"]
                advice = (advice_on_unknown if in_rows else suggestion)(str(name), known)
                raise SettledError(f"the model has no parameter `{name}`. {advice}")
        self.declared: dict[str, dict[str, Any]] = {}
        self._declare([*self.given, *self._prepares, *self._varied])
        self.prepare_takes = tuple(name for name in self._prepares if name in self.declared)

    @property
    def _varied(self) -> list[str]:
        changes = (self._config.variants or {}).values()
        return [name for each in changes for name in each if name in self._slots]

    def _declare(self, names: Iterable[str]) -> None:
        for name in (each for each in names if each not in self.declared):
            slot, default = self._slots.get(name, Slot()), []
            if name not in self.given:
                if slot.plain_default is not None:
                    default = [slot.plain_default]
                elif slot.has_default and name in self._varied:
                    default = [slot.default]
                elif slot.is_needed and not slot.has_default:
                    raise SettledError(
                        f"`{name}` has no default; give it under `params`, `sweep` or `points`."
                    )
                else:
                    continue
            # `prepare` gets its arguments alike under either engine.
            loosely = self._loosely or name in self._prepares
            reading = Reading(name, slot, self._objects.arrays, loosely)
            given, own = self.given.get(name, []), self._keys.params.get(name, {})
            given = given + self._changes(reading, [*default, *map(reading.of, given[:1])])
            own = own if isinstance(own, dict) else {}
            self.declared[name] = parameter_for(reading, given, default, own, self._objects)
            if name == self._config.solved:
                self.declared[name]["as_given"] = False

    def _changes(self, reading: Reading, own: list[Any]) -> list[Any]:
        """The values that variants give it. In place of a number, text is a formula."""
        variants = (self._config.variants or {}).values()
        changes = [each[reading.name] for each in variants if reading.name in each]
        if not all(type(each) in (int, float) for each in own):
            return changes
        as_text = replace(reading, slot=Slot(str))
        texts = [each for each in changes if type(as_text.of(each)) is str]
        return [x for x in changes if x not in texts or re.fullmatch(NUMBER, str(x).strip())]

    def complete(self, supplied: Iterable[str]) -> None:
        """With the defaults of the arguments that neither `prepare` nor the handover supplies."""
        self._declare(name for name in self._slots if name not in supplied)
        self.declared = {
            name: self.declared[name] for name in self._slots | self.given if name in self.declared
        }
        for name in self._keys.params:
            require_known(name, self.declared, f"{self._place}: params: the model has no `{name}`.")

    @property
    def withheld(self) -> list[str]:
        """Those that are only for `prepare`."""
        return [name for name in self.prepare_takes if name not in self._own.slots]

    @property
    def defaulted(self) -> list[str]:
        """Those whose default is the function's own, and is not given."""
        own = (name for name, slot in self._own.slots.items() if slot.has_default)
        return [name for name in own if name in self.declared and name not in self.given]

    def prepared(self, params: Mapping[str, Parameter], points: list[Point]) -> dict[str, Any]:
        """The identities of `prepare`'s results, by the JSON of its arguments."""
        self._refuse_solving_for_prepare()
        distinct = {json.dumps([p.values[n] for n in self.prepare_takes]): p for p in points}
        found = {key: self._prepare(params, point) for key, point in distinct.items()}
        for name in {name for each in found.values() for name in each}:
            if name in self.declared:
                raise SettledError(
                    f"`{name}` is both a parameter and a result of `prepare`; rename one."
                )
            if not all(name in each for each in found.values()):
                raise SettledError(f"`prepare` must give `{name}` at every point.")
        return found

    def _prepare(self, params: Mapping[str, Parameter], point: Point) -> dict[str, str]:
        def argument(name: str) -> Any:
            value, parameter = point.values[name], params[name]
            if name not in self.given and value == parameter.default:
                return self._slots[name].default
            return (
                self._objects.alive[parameter.identities[str(value)]]
                if parameter.is_text
                else value
            )

        assert self._keys.prepare
        with users_code(f"`prepare` at {point}"):
            found = self._keys.prepare(**deepcopy({n: argument(n) for n in self.prepare_takes}))
        if not isinstance(found, Mapping) or not found:
            raise SettledError(
                "`prepare` must return a dict, whose keys are arguments of the model."
            )
        for name in () if self._own.takes_any else found:
            problem = f"`prepare` gave `{name}`, which is no argument of the model."
            require_known(str(name), self._own.slots, problem)
        return {
            name: self._objects.add(value, f"`prepare`'s result `{name}`", may_change=True)
            for name, value in found.items()
        }

    def _refuse_solving_for_prepare(self) -> None:
        solved, changes = self._config.solved, (self._config.variants or {}).values()
        formulas = [str(each[n]) for each in changes for n in self.prepare_takes if n in each]
        if solved in (*self.prepare_takes, *re.findall(r"\w+", " ".join(formulas))):
            raise SettledError(
                f"`solve` cannot vary `{solved}`, because `prepare` depends on it and runs only "
                "before the jobs start. Move that work into the model."
            )
