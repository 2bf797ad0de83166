"""Makes a model of any callable and a config. A trial of a few samples shows its outputs."""

import sys
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np

from settled.calls.caller import Caller
from settled.calls.handover import handover_of
from settled.calls.messages import Draw
from settled.calls.shipping import pack
from settled.calls.subject import Subject
from settled.errors import SettledError
from settled.frontends.python.binding.params import kinds_of, values_given
from settled.frontends.python.binding.signature import slots_of
from settled.frontends.python.interpreted.model import InterpretedModel
from settled.frontends.python.translator.scalars import Type
from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration
from settled.spec.points.arrays import Arrays
from settled.spec.points.space import Space

_REAL = Type("float64", python=True)


def bound(function: Any, config: Config, arrays: Arrays) -> InterpretedModel:
    slots = slots_of(function, _REAL)
    given = values_given(config, slots)
    params = {
        name: kinds_of(name, slots[name], values, arrays, _REAL)[1].declared
        for name, values in given.items()
    }
    packed = pack(Subject(function, handover_of(function, given)))
    content = {"interpreted": True, "params": params, "min_samples": 1024}
    content["on_error"] = config.on_error or "fail"
    name = getattr(function, "__name__", "model")
    draft = InterpretedModel(
        name,
        name,
        Declaration.parse(content | {"outputs": {"value": "bool"}}, name),
        {},
        arrays.hold(np.frombuffer(packed.content, np.uint8)),
        packed.fingerprint,
        list(sys.path),
    )
    point = Space(config, draft, arrays).points()[0]
    with closing(Caller()) as caller:
        caller.ask(draft.load(arrays))
        caller.ask(Draw(0, range(64), [draft.arguments(point.values, arrays)], 0.2, True))
        drawn = caller.answer()
    (own,) = drawn.runs
    if not own.columns:
        raise SettledError(f"no outputs: {drawn.failures[:1]}")
    outputs = {name: "float64" if name in own.first_non_bool else "bool" for name in own.columns}
    return replace(draft, declaration=Declaration.parse(content | {"outputs": outputs}, name))
