"""A model in Python, with its types settled. It is translated once for each flavour."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from settled.calls.signature.handover import Handover
from settled.errors import SettledError
from settled.frontends.cpp.compiled import CompiledModel
from settled.frontends.cpp.cxx_names import cxx_name
from settled.frontends.cpp.sources import MAIN
from settled.frontends.front_end import Stored
from settled.frontends.python.joined_flavours import joined_code
from settled.frontends.python.original import Original
from settled.frontends.python.translated_code import TranslatedCode
from settled.frontends.python.translator.meaning.builder import Options
from settled.frontends.python.translator.passes.ranges import SMALL
from settled.frontends.python.translator.reading.capsule import OBJECTS, Source, without_objects
from settled.frontends.python.translator.reading.identity import normal_form, whole_form
from settled.frontends.python.translator.scalars import INT, Type
from settled.frontends.python.translator.translation import (
    OUTPUT_LENGTHS,
    Argument,
    Translation,
    translate,
)
from settled.frontends.python.translator.writing.tilted import TILT_EVENT, TILT_PARAMS
from settled.hashing import hash_json
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.parts import Parameter
from settled.spec.model import ArraySource, Flavour, Model

_MOST_TRANSLATIONS_KEPT = 256
_EXACT_IN_ANY_FLOAT = 2**24
_GENERATOR_FIRST = Handover("rng", "Generator", is_first=True)  # where a record names none
_translations: dict[tuple[str, Flavour, bool], Translation] = {}


@dataclass(frozen=True)
class TranslatedModel(CompiledModel):
    """Its `sources` are only for people to read."""

    functions: list[Source] = field(default_factory=list)
    options: Options = field(default_factory=Options)
    handover: Handover | None = _GENERATOR_FIRST
    arguments: dict[str, Type | None] = field(default_factory=dict)  # None for a string
    compiled_in: frozenset[str] = frozenset()
    prepare_takes: tuple[str, ...] = ()
    prepared_params: dict[str, Parameter] = field(default_factory=dict)
    prepared: dict[str, dict[str, Any]] = field(default_factory=dict)  # by preparation_key()
    lengths_by_flavour: dict[str, dict[str, int]] = field(default_factory=dict)
    measured_by: tuple[str, ...] = ()  # the parameters on which the next may depend
    measured: dict[str, dict[str, int]] = field(default_factory=dict)  # see binding/measuring.py
    corrections: frozenset[str] = frozenset()  # those of all its sweep's translations
    capsules: dict[str, list[Source]] = field(default_factory=dict)  # by capsule_key()
    is_traced: bool = False  # as its twin is
    # Only in the process that read the user's function.
    original: Original | None = field(default=None, compare=False)

    front_end = "python"
    shows_branches = True

    @property
    def gives_up(self) -> bool:
        return not (self.handover and self.handover.is_first and self.handover.kind != "seed")

    @property
    def used_functions(self) -> list[Source]:
        return self.functions if OBJECTS in self.corrections else without_objects(self.functions)

    def capsule_key(self, values: Mapping[str, Any]) -> str:
        return json.dumps([values[name] for name in self._object_params])

    @cached_property
    def _object_params(self) -> list[str]:
        return sorted(self.declaration.object_params)

    def functions_at(self, values: Mapping[str, Any]) -> list[Source]:
        """With the objects that the parameters name there."""
        if not self.capsules:
            return self.functions
        if (found := self.capsules.get(self.capsule_key(values))) is None:
            raise SettledError("no point of the sweep has these objects together.")
        return found

    @cached_property
    def _capsule_hashes(self) -> dict[str, str]:
        return {key: hash_json(whole_form(x, self._fixed)) for key, x in self.capsules.items()}

    def constants_at(self, values: Mapping[str, Any]) -> str:
        return self._capsule_hashes.get(self.capsule_key(values), "") if self.capsules else ""

    @property
    def _fixed(self) -> list[str]:
        return sorted(self.functions[0].defaults.keys() - self.arguments.keys())

    @cached_property
    def code(self) -> dict[str, object]:
        types = {name: type and asdict(type) for name, type in self.arguments.items()}
        options = [self.options.precision, self.options.checked]
        # Work that was stored before a correction may be wrong, so it is another model's.
        corrected = {"their translation": sorted(self.corrections)} if self.corrections else {}
        # Where the kind of a first argument matters, it is among the corrections.
        handed = [] if not self.handover or self.handover.is_first else [list(self.handover)]
        form = normal_form(self.functions, self._fixed, self.corrections)
        return {
            "their Python": [form, types, options, *handed],
            **corrected,
        }

    @cached_property
    def kernel_declaration(self) -> Declaration:
        # Strings are compiled in, so the kernel needs no list of choices.
        params = {
            name: Parameter(type="text") if each.choices or each.identities else each
            for name, each in (self.declaration.params | self.prepared_params).items()
        }
        return self.declaration.model_copy(update={"params": params})

    @property
    def _tally_ranks(self) -> dict[str, int]:
        return {name: len(tally.shape) for name, tally in self.declaration.tallies.items()}

    @cached_property
    def text_key(self) -> str:
        functions = [
            x.as_data() for each in (self.functions, *self.capsules.values()) for x in each
        ]
        functions += [{"objects": key} for key in self.capsules]
        options = [asdict(self.options), self._tally_ranks, self.is_traced]
        return hash_json([functions, self.handover, *options])

    def preparation_key(self, values: Mapping[str, Any]) -> str:
        return json.dumps([values[name] for name in self.prepare_takes])

    def prepared_at(self, values: Mapping[str, Any]) -> dict[str, Any]:
        if not self.prepared_params:
            return {}
        if (found := self.prepared.get(self.preparation_key(values))) is None:
            raise SettledError("`prepare` has not been run for this point; give it to settled.run.")
        return found

    def measurement_key(self, values: Mapping[str, Any]) -> str:
        return json.dumps([values[name] for name in self.measured_by])

    def _measured_at(self, values: Mapping[str, Any]) -> Flavour:
        if not self.measured:
            return ()
        if (found := self.measured.get(self.measurement_key(values))) is None:
            raise SettledError("the lengths of the array outputs are not known at this point.")
        return ((OUTPUT_LENGTHS, Argument(None, value=tuple(found.items()))),)

    def flavour(self, runs: Sequence[Mapping[str, Any]], arrays: ArraySource) -> Flavour:
        """Those of its runs, one after another."""
        return tuple(each for values in runs for each in self.run_flavour(values, arrays))

    def _of_each_run(self, flavour: Flavour) -> list[Flavour]:
        runs = range(1 + len(self.declaration.variants))
        size = len(flavour) // len(runs)
        return [flavour[size * run : size * (run + 1)] for run in runs]

    def run_flavour(self, values: Mapping[str, Any], arrays: ArraySource) -> Flavour:
        given, params = {**values, **self.prepared_at(values)}, self.kernel_declaration.params

        def argument(name: str, type: Type | None) -> Argument:
            value, parameter, fixed = given[name], params[name], name in self.compiled_in
            if parameter.is_array:
                items = (
                    tuple(arrays.load(name, parameter, value).ravel().tolist()) if fixed else None
                )
                return Argument(type, arrays.shape(name, parameter, value), items)
            if type and type.is_float and isinstance(value, int):
                type, fixed = INT, fixed or abs(value) > _EXACT_IN_ANY_FLOAT  # its field is a float
            if fixed or type is None:
                return Argument(type, value=value)
            return Argument(type, small=type.dtype == "int64" and abs(value) <= SMALL)

        own = ((name, argument(name, type)) for name, type in self.arguments.items())
        return (*own, *self._measured_at(values))

    def lengths(self, flavour: Flavour) -> dict[str, int]:
        own, *others = map(self._lengths_in_run, self._of_each_run(flavour))
        lengths = dict(own)
        for variant, other in zip(self.declaration.variants, others, strict=True):
            if other != own:
                raise SettledError(
                    f"variants.{variant}: it changes the length of an array output, which a "
                    "variant cannot do."
                )
            lengths |= {f"{variant}.{name}": length for name, length in own.items()}
        return lengths

    def _lengths_in_run(self, flavour: Flavour) -> dict[str, int]:
        known = self.lengths_by_flavour.get(flavour_key(flavour))
        return _output_lengths(self.translation(flavour)) if known is None else known

    def translation(self, flavour: Flavour, *, is_tilted: bool = False) -> Translation:
        if (key := (self.text_key, flavour, is_tilted)) not in _translations:
            if len(_translations) >= _MOST_TRANSLATIONS_KEPT:
                del _translations[next(iter(_translations))]
            functions = self.functions_at({name: each.value for name, each in flavour})
            given = functions, self.handover, dict(flavour), self.options, self._tally_ranks
            _translations[key] = translate(*given, cxx_name, self.is_traced, is_tilted=is_tilted)
        return _translations[key]

    def translated_as(self, translations: Mapping[str, Translation]) -> "TranslatedModel":
        """With what is kept of its sweep's translations, which are by flavour_key()."""
        lengths = {key: _output_lengths(found) for key, found in translations.items()}
        corrections = frozenset(name for each in translations.values() for name in each.corrections)
        if self.capsules:  # no release had these, and a further object must not change the identity
            corrections = frozenset()
        return replace(self, lengths_by_flavour=lengths, corrections=corrections)

    def beside(self, other: Model) -> Model:
        """Two sweeps of one function can need other corrections, for their other flavours."""
        more = other.corrections - self.corrections if isinstance(other, TranslatedModel) else None
        return replace(self, corrections=self.corrections | more) if more else self

    def corrects(self, stored: Model, flavours: Iterable[Flavour]) -> bool:
        if (stored := translated(stored)).capsules:
            return False
        runs = {run for flavour in flavours for run in self._of_each_run(flavour)}
        if self.corrections <= stored.corrections:
            runs = {run for run in runs if flavour_key(run) not in self.lengths_by_flavour}
        return any(self.translation(run).corrections - stored.corrections for run in runs)

    def at(self, flavour: Flavour) -> TranslatedCode:
        found = list(map(self.translation, self._of_each_run(flavour)))
        codes = [each.code for each in found]
        code = joined_code(codes, found[0].form == "team") if len(found) > 1 else codes[0]
        return TranslatedCode(
            self.name, "", self.kernel_declaration, {MAIN: code}, found, falls_back=self.falls_back
        )

    def state_layout(self, flavour: Flavour) -> str:
        return hash_json(self.at(flavour).sources)[:16]

    def tilted(self, flavour: Flavour) -> TranslatedCode:
        """One run as a probe for its rare branches."""
        found = self.translation(flavour, is_tilted=True)
        params = self.kernel_declaration.params | TILT_PARAMS
        declaration = Declaration.parse({"params": params, "event": TILT_EVENT}, self.folder)
        return TranslatedCode(
            self.name, "", declaration, {MAIN: found.code}, [found], falls_back=self.falls_back
        )

    def to_json(self) -> dict[str, Any]:
        python = {
            "functions": [asdict(source) for source in self.used_functions],
            "options": asdict(self.options),
            "handover": self.handover and list(self.handover),
            "arguments": {name: type and asdict(type) for name, type in self.arguments.items()},
            "compiled_in": sorted(self.compiled_in),
            "prepare_takes": self.prepare_takes,
            "prepared_params": {name: each.type for name, each in self.prepared_params.items()},
            "prepared": self.prepared,
            "lengths": self.lengths_by_flavour,
            "measured": [self.measured_by, self.measured],
            "corrections": sorted(self.corrections),
            "capsules": {key: list(map(asdict, each)) for key, each in self.capsules.items()},
        }
        return {**super().to_json(), self.front_end: python}

    @classmethod
    def restored(cls, stored: Stored, python: dict[str, Any]) -> "TranslatedModel":
        handover = python.get("handover", _GENERATOR_FIRST)
        measured_by, measured = python.get("measured", ((), {}))
        return cls(
            *stored,
            [Source(**source) for source in python["functions"]],
            Options(**python["options"]),
            handover and Handover(*handover),
            {name: type and Type(**type) for name, type in python["arguments"].items()},
            frozenset(python["compiled_in"]),
            tuple(python["prepare_takes"]),
            {name: Parameter(type=type) for name, type in python["prepared_params"].items()},
            python["prepared"],
            python["lengths"],
            tuple(measured_by),
            measured,
            frozenset(python.get("corrections", ())),
            {k: [Source(**x) for x in each] for k, each in python.get("capsules", {}).items()},
        )


def translated(model: Model) -> TranslatedModel:
    """For code that only such a model reaches."""
    assert isinstance(model, TranslatedModel)
    return model


def _output_lengths(translation: Translation) -> dict[str, int]:
    return {name: each.length for name, each in translation.outputs.items() if each.length}


def flavour_key(flavour: Flavour) -> str:
    return hash_json([[name, each.shape, each.value, each.small] for name, each in flavour])[:16]
