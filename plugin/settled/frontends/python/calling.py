"""Calls a compiled model's function in CPython, and names what it returns."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import fields, is_dataclass
from enum import Enum
from types import FunctionType
from typing import Any

import numpy as np

from settled.calls.signature.handover import Handover
from settled.frontends.python.model import TranslatedModel
from settled.frontends.python.redirection import Generators
from settled.spec.model import ArraySource


def python_arguments(
    model: TranslatedModel, values: Mapping[str, Any], arrays: ArraySource
) -> dict[str, Any]:
    params = model.kernel_declaration.params

    def typed(name: str, value: Any) -> Any:
        if params[name].is_array:
            return arrays.load(name, params[name], value)
        type = model.arguments[name]
        return np.dtype(type.dtype).type(value) if type and not type.python else value

    return {name: typed(name, values[name]) for name in model.arguments}


def own_objects(
    objects: Mapping[str, Any], copied: Collection[str], generators: Generators
) -> dict[str, Any]:
    """For one call, which may change those that are `copied`."""
    shared = {id(each): each for each in generators.values()}
    return {n: deepcopy(x, dict(shared)) if n in copied else x for n, x in objects.items()}


def call_with(
    function: FunctionType,
    handover: Handover | None,
    generators: Generators,
    seed: int,
    given: Mapping[str, Any],
) -> Any:
    first, arguments = list[Any](), dict(given)
    if handover:
        handed = seed if handover.kind == "seed" else generators[handover.kind]
        first, arguments = handover.placed(handed, arguments)
    names = function.__code__.co_varnames[len(first) : function.__code__.co_posonlyargcount]
    by_place = [arguments.pop(name) for name in names if name in arguments]
    return function(*first, *by_place, **arguments)


def outputs_by_name(result: Any) -> dict[str, Any]:
    if hasattr(result, "_asdict"):
        result = result._asdict()
    elif is_dataclass(result):
        result = {each.name: getattr(result, each.name) for each in fields(result)}
    elif isinstance(result, tuple):
        result = {f"value_{place}": value for place, value in enumerate(result)}
    named = result if isinstance(result, dict) else {} if result is None else {"value": result}
    real = {}
    for name, value in named.items():
        if isinstance(value, str):
            real[f"{name}={str.__str__(value)}"] = 1
        elif isinstance(value, Enum) and not isinstance(value, int | float):
            real[f"{name}={value!s}"] = 1
        elif np.iscomplexobj(value):
            real |= {f"{name}_real": value.real, f"{name}_imag": value.imag}
        elif value is not None:
            real[str(name)] = value
    return real
