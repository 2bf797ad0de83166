"""Makes a model of a function and a config: its parameters first, and then its outputs."""

import inspect
import json
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from types import FunctionType
from typing import Any

from settled.calls.signature.handover import Handover, handover_of
from settled.errors import SettledError, suggestion
from settled.frontends.python.binding.constants import Constants
from settled.frontends.python.binding.declaring import declaration_of, with_declared
from settled.frontends.python.binding.given_classes import refuse_telling_classes
from settled.frontends.python.binding.given_types import Typed, best_typed
from settled.frontends.python.binding.measuring import with_measured_lengths
from settled.frontends.python.binding.params import kinds_of, values_given
from settled.frontends.python.binding.preparation import HOST_REAL, Preparation
from settled.frontends.python.binding.signature import TEXT, Kind, Slot, model_slots
from settled.frontends.python.keys import Keys, place_of_keys
from settled.frontends.python.model import TranslatedModel, flavour_key
from settled.frontends.python.translator.meaning.builder import NeedsValues, Options
from settled.frontends.python.translator.places import Refused, UnknownLength, Unsupported
from settled.frontends.python.translator.reading.capsule import OBJECTS, Source
from settled.frontends.python.translator.reading.capturing import capture, capture_whole
from settled.frontends.python.translator.scalars import Type
from settled.frontends.python.translator.translation import Translation
from settled.spec.config.python_arrays import LIST
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.declaration.variants import check_changes
from settled.spec.model import Flavour
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point
from settled.spec.points.space import Space
from settled.spec.points.values import typed_value
from settled.spec.points.variant_values import variant_values
from settled.spec.tables.table_header import LABEL, advice_on_unknown

MOST_FLAVOURS = 2000


class Binding:
    def __init__(
        self,
        function: FunctionType,
        config: Config,
        arrays: Arrays,
        is_whole: bool = False,
        constants: Constants | None = None,
        copied: Collection[str] = (),
    ) -> None:
        """`is_whole` and `copied` are as in Source."""
        self._capture = capture_whole if is_whole or constants else capture
        self._constants, self._copied = constants, list(copied)
        self._function, self._config, self._given_arrays = function, config, arrays
        self._place = place_of_keys(function)
        self._keys = keys = Keys.of(function)
        self._real = Type(keys.precision, python=True)
        self._every = model_slots(function, self._real, skips_first=False)
        functions = self._capture(function)
        self._untyped = TranslatedModel(
            function.__name__.strip("<>"),
            functions[0].file,
            Declaration.model_construct(),
            {f"{each.file}:{each.line}": each.text for each in functions},
            functions,
            Options(keys.precision, keys.checked, keys.max_length, keys.split),
        )
        self._preparation = keys.prepare and Preparation(
            keys.prepare, self._every, self._real, self._refuse_changed_constants
        )
        self._prepares = self._preparation.takes if self._preparation else {}
        self._changes_objects = False  # `prepare` does
        self._unlike: set[str] = set()

    def bound(self) -> TranslatedModel:
        arrays = self._given_arrays
        given = set(arrays.held.entries)
        self._hand_over(handover_of(self._function, self._given))
        if self._preparation:
            self._try_one_point()
        typed = self._past_unreached_code()
        has_objects = OBJECTS in typed.model.corrections or typed.model.functions[0].is_whole
        if self._changes_objects and has_objects:
            raise SettledError("`prepare` changes an object that the model reads as a constant.")
        arrays.adopt(typed.arrays)
        prepared = {x for found in typed.model.prepared.values() for x in found.values()}
        arrays.held.forget(arrays.held.entries.keys() - given - prepared)
        classes = arrays.classes | (self._preparation.classes if self._preparation else {})
        if self._constants:  # CPython would get a file's list as a list
            lists = (name for name, each in self._given.items() if list in map(type, each))
            classes = {name: {LIST} for name in lists} | classes
        refuse_telling_classes(typed, classes, self._own)
        return typed.model

    def _past_unreached_code(self) -> Typed:
        """What is refused under `if verbose:` is out of the way once `verbose` is compiled in."""
        try:
            return best_typed(self._typed, self._unlike)
        except Refused as error:
            known = self._untyped.compiled_in
            if not (more := error.refusal.reached_by - known - {self._config.solved}):
                raise
            self._untyped = replace(self._untyped, compiled_in=known | more)
            try:
                return self._past_unreached_code()
            except SettledError as later:
                raise (later if isinstance(later, Refused) else error) from None

    def _hand_over(self, handover: Handover | None) -> None:
        self._handover = handover
        self._own = model_slots(self._function, self._real, bool(handover and handover.is_first))
        if handover:
            self._own.pop(handover.argument, None)

    def _try_one_point(self) -> None:
        """`prepare` may be slow, and is run for nothing if the function cannot compile."""
        try:
            self._typed(None, most_points=1)
        except SettledError as error:
            if (
                isinstance(error, Refused)
                and isinstance(error.refusal, Unsupported)
                and not error.refusal.reached_by
            ):
                raise

    def _typed(self, usual: Collection[str] | None, most_points: int | None = None) -> Typed:
        """`usual` names the values that get their usual type, whatever they were given in."""
        self._usual, self._model, self._arrays = usual, self._untyped, self._given_arrays.fork()
        self._kinds: dict[str, Kind] = {}
        self._params: dict[str, Any] = {}
        self._declare_params()
        space = Space(self._config, self._draft(), self._arrays)
        points = self._with_variants(space.points()[:most_points])
        if self._preparation:
            self._prepare(self._preparation, points)
        for name, slot in self._own.items():
            if name not in self._kinds and not slot.has_default:
                raise SettledError(
                    f"`{name}` has no default; give it under `params`, `sweep` or `points`."
                )
        arguments = {name: self._kinds[name].type for name in self._own if name in self._kinds}
        self._model = replace(self._model, arguments=arguments, handover=self._handover)
        if self._constants:
            self._model = replace(self._model, capsules=self._capsules(self._constants, points))
        flavours, translations = self._translate(points)
        declaration = declaration_of(
            self._function, self._keys, self._params, list(translations.values()), self._place
        )
        model = replace(self._model, declaration=declaration).translated_as(translations)
        return Typed(model, self._arrays, self._kinds, points, flavours)

    def _capsules(self, constants: Constants, points: list[Point]) -> dict[str, list[Source]]:
        draft, found = self._draft(), {}
        distinct = {draft.capsule_key(point.values): point.values for point in points}
        constants.refuse_many(len(distinct))
        for key, values in distinct.items():
            first, *others = constants.capsule({n: str(values[n]) for n in constants.declared})
            found[key] = [replace(first, copied=self._copied), *others]
        return found

    def _declared(self, name: str, usual: Kind, own: Kind) -> dict[str, Any]:
        """Takes one of the two kinds."""
        keeps_integers = own.has_integers and name != self._config.solved
        if keeps_integers or own.type != usual.type:
            self._unlike.add(name)
        if self._usual is None or name in self._usual:
            self._kinds[name] = usual
            return usual.declared
        self._kinds[name] = own
        return own.declared | {"as_given": keeps_integers}

    def _refuse_changed_constants(self) -> None:
        functions = self._capture(self._function)
        first, again = self._untyped.functions[0], functions[0]
        self._changes_objects |= json.dumps([first.inner, first.things]) != json.dumps(
            [again.inner, again.things]
        )
        for old, new in zip(self._untyped.functions, functions, strict=False):
            before, after = old.outside | old.defaults, new.outside | new.defaults
            for name in before.keys() & after.keys():
                if json.dumps(before[name]) != json.dumps(after[name]):
                    raise SettledError(
                        f"`prepare` changes `{name}`, which `{old.name}` reads as a constant, the "
                        "same at every point. Return it from `prepare`, and make it an argument "
                        "of the model."
                    )

    def _with_variants(self, points: list[Point]) -> list[Point]:
        if not (variants := self._config.variants):
            return points
        params = self._draft().declaration.params
        check_changes(variants, params, "the config")
        return [
            replace(point, values=values)
            for point in points
            for values in variant_values(params, variants, point)
        ]

    def _with_prepares(self, own: dict[str, Slot]) -> dict[str, Slot]:
        slots = self._prepares | own
        for name in self._prepares.keys() & own.keys():
            first, second = own[name], self._prepares[name]
            default = first.default if first.has_default else second.default
            slots[name] = replace(
                first, annotated=first.annotated or second.annotated, default=default
            )
        return slots

    @cached_property
    def _given(self) -> dict[str, list[Any]]:
        return values_given(self._config, self._with_prepares(self._every))

    def _hides(self, name: str) -> bool:
        """Whether only the function under a decorator has this argument."""
        has_rest = self._function.__code__.co_flags & inspect.CO_VARARGS
        return bool(has_rest) and name in inspect.signature(self._function).parameters

    def _declare_params(self) -> None:
        slots, given = self._with_prepares(self._own), self._given
        for name in given.keys() - slots.keys() - {LABEL}:
            if self._hides(str(name)):
                raise SettledError(
                    f"`{name}` cannot reach the model, because its decorator takes no keywords. "
                    "Give the wrapper `**kwargs`, and pass them on."
                )
            in_rows = name not in self._config.params | self._config.sweep
            advice = (advice_on_unknown if in_rows else suggestion)(str(name), slots)
            raise SettledError(f"the model has no parameter `{name}`. {advice}")
        for name, slot in slots.items():
            needed = name in self._prepares and not slot.has_default
            if self._constants and name in self._constants.declared:
                self._kinds[name], self._params[name] = TEXT, self._constants.declared[name]
            elif name in given or needed or slot.plain_default is not None:
                real = self._real if name in self._own else HOST_REAL
                kinds = kinds_of(name, slot, given.get(name, []), self._arrays, real)
                self._params[name] = self._declared(name, *kinds) | {
                    "default": None if self._kinds[name].rank else slot.plain_default
                }
        self._params = with_declared(self._params, self._keys.params, f"{self._place}: params")
        for name, parameter in self._params.items():
            is_retyped = parameter["type"] != self._kinds[name].declared["type"]
            if is_retyped or parameter.pop("static", False):
                raise SettledError(
                    f"{self._place}: params.{name}: the function decides a parameter's type, and "
                    "whether it is static. Annotate its argument instead."
                )

    def _draft(self) -> TranslatedModel:
        content = {
            "params": self._params,
            "outputs": {"value": "bool"},
            "tallies": self._keys.tallies,
        }
        return replace(self._model, declaration=Declaration.parse(content, self._place))

    def _prepare(self, preparation: Preparation, points: list[Point]) -> None:
        takes = tuple(name for name in self._prepares if name in self._params)
        if solve := self._config.solve:
            changes = (self._config.variants or {}).values()
            formulas = [str(each[name]) for each in changes for name in takes if name in each]
            if solve.parameter in takes or any(
                solve.parameter in re.findall(r"\w+", text) for text in formulas
            ):
                raise SettledError(
                    f"`solve` cannot vary `{solve.parameter}`, because `prepare` depends on it and "
                    "runs only before the jobs start."
                )
        self._model = replace(self._model, prepare_takes=takes)
        results = preparation.results(self._draft(), points, self._arrays)
        params = {}
        for name, kind in preparation.kinds(list(results.values())).items():
            if name in self._given or name in takes:
                raise SettledError(
                    f"`{name}` is both a parameter and a result of `prepare`; rename one."
                )
            if self._handover and name == self._handover.argument:
                self._hand_over(None)
            self._params.pop(name, None)
            params[name] = Parameter(**self._declared(name, kind, kind))
        prepared = {
            key: {
                name: typed_value(params[name], result.value, f"`prepare` gave {name}")
                for name, result in found.items()
            }
            for key, found in results.items()
        }
        self._model = replace(self._model, prepared_params=params, prepared=prepared)

    def _translate(self, points: list[Point]) -> tuple[list[Flavour], dict[str, Translation]]:
        """Each point's flavour, and the translations by flavour_key()."""
        while True:
            draft = self._draft()
            distinct: dict[Flavour, Flavour] = {}
            every = (draft.run_flavour(point.values, self._arrays) for point in points)
            flavours = [distinct.setdefault(flavour, flavour) for flavour in every]
            if len(distinct) > MOST_FLAVOURS:
                raise SettledError(
                    f"the sweep needs {len(distinct):,} kernels, one for each shape of an array "
                    f"and each value of {', '.join(sorted(draft.compiled_in)) or 'a string'}. "
                    f"The limit is {MOST_FLAVOURS:,}."
                )
            try:
                return flavours, {flavour_key(each): draft.translation(each) for each in distinct}
            except NeedsValues as need:
                self._model = replace(self._model, compiled_in=draft.compiled_in | need.names)
            except Refused as error:
                if draft.measured or not isinstance(error.refusal, UnknownLength):
                    raise
                found = with_measured_lengths(draft, points, self._arrays, self._config.solved)
                if not found:
                    raise
                self._model = found
