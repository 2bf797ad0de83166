"""A model whose parameters are bound, and whose outputs are yet to be found."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from settled.calls.messages import Draw
from settled.calls.packing.shipping import pack
from settled.calls.project import Project
from settled.calls.signature.handover import Handover, can_do_without, handover_of
from settled.calls.subject import Subject
from settled.errors import SettledError
from settled.frontends.python.interpreted.chains import chain_keys
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.frontends.python.interpreted.parameters import Parameters
from settled.frontends.python.interpreted.signature import Signature
from settled.frontends.python.interpreted.values import Objects
from settled.frontends.python.keys import Keys, place_of_keys
from settled.frontends.python.model_file import name_of, refuse_twins
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.variants import check_changes
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point, stream_of
from settled.spec.points.space import Space
from settled.spec.points.variant_values import variant_values


class Seeds(NamedTuple):
    """What earlier trials have shown."""

    may_be_none: bool = True  # the function's argument, by its default
    changing: tuple[str, ...] = ()  # as in a Subject


@dataclass(frozen=True)
class Draft:
    model: InterpretedModel
    handover: Handover | None
    points: list[Point]
    config: Config
    arrays: Arrays
    seeds: Seeds

    def order(
        self,
        point: Point,
        samples: range,
        seconds: float,
        left_out: Sequence[str],
        summarised: Sequence[str] = (),
    ) -> Draw:
        """Of the point's first chunk."""
        config, model = self.config, self.model
        seed = config.seeds[0] if isinstance(config.seeds, list) else 0
        origin = config.range.start if config.range else None
        stream = stream_of(point, seed, origin, common=config.common_random_numbers)
        runs = [model.arguments(own.values, self.arrays) for own in _runs(model, [point], config)]
        runs = [
            run._replace(left_out=frozenset(left_out), summarised=frozenset(summarised))
            for run in runs
        ]
        return Draw(stream, samples, runs, seconds, config.on_error == "skip", origin or 0)


def _runs(model: InterpretedModel, points: list[Point], config: Config) -> list[Point]:
    params, variants = model.declaration.params, config.variants or {}
    every = ((point, variant_values(params, variants, point)) for point in points)
    return [replace(point, values=values) for point, runs in every for values in runs]


def _with_params(
    model: InterpretedModel, params: dict[str, Any], config: Config, form: dict[str, Any]
) -> InterpretedModel:
    content = {"interpreted": True, "params": params, "outputs": {"value": "bool"}, **form}
    declaration = Declaration.parse(content, model.folder)
    check_changes(variants := config.variants or {}, declaration.params, "the config")
    return replace(model, declaration=declaration.model_copy(update={"variants": variants}))


def _subject(function: Callable[..., Any], handover: Handover | None) -> Subject:
    first = handover.argument if handover and handover.is_first else None
    by_place = [
        (name, slot.default if slot.has_default else None)
        for name, slot in Signature(function).slots.items()
        if slot.goes_by_place and name != first
    ]
    return Subject(function, handover, tuple(by_place))


def drafted(
    function: Callable[..., Any], config: Config, arrays: Arrays, seeds: Seeds, *, loosely: bool
) -> Draft:
    """`loosely` is as in Reading."""
    objects, form = Objects(arrays), chain_keys(function, config)
    parameters = Parameters(function, config, objects, loosely)
    model = InterpretedModel(
        name_of(function),
        place_of_keys(function),
        Declaration.model_construct(),
        {},
        import_path=list(sys.path),
        project_folders=list(Project.around(function)),
        literals=objects.literals,
        parcels=objects.parcels,
        withheld=parameters.withheld,
        prepare_takes=parameters.prepare_takes,
    )
    if Keys.of(function).prepare:
        model, before = _with_params(model, parameters.declared, config, form), pack(function)
        points = Space(config, replace(model, prepare_takes=()), arrays).points()
        prepared = parameters.prepared(model.declaration.params, _runs(model, points, config))
        if pack(function).fingerprint != before.fingerprint:
            raise SettledError(
                f"`prepare` changes something that `{model.name}` reads as a constant, the same "
                "at every point. Return it from `prepare`, and make it an argument of the model."
            )
        model = replace(model, prepared=prepared)
    supplied = {name for results in model.prepared.values() for name in results}
    handover = handover_of(function, supplied | parameters.given.keys())
    parameters.complete(supplied | ({handover.argument} if handover else set()))
    model = _with_params(model, parameters.declared, config, form)
    points = list({each.key: each for each in Space(config, model, arrays).points()}.values())
    seeds = seeds._replace(may_be_none=seeds.may_be_none and can_do_without(function, handover))
    subject = _subject(function, None if seeds.may_be_none else handover)
    packed = alone = pack(subject, model.project)
    if objects.companions or seeds.changing:
        refuse_twins(objects.companions.values())
        subject = subject._replace(companions=objects.companions, changing_seeds=seeds.changing)
        packed = pack(subject, model.project)
    model = replace(
        model,
        sources=packed.sources,
        packed=arrays.hold(np.frombuffer(packed.content, np.uint8)),
        fingerprint=alone.fingerprint,
        defaulted=parameters.defaulted,
    )
    return Draft(model, handover, points, config, arrays, seeds)
