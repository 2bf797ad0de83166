"""The arguments of any callable, each with the Python function whose body gets it."""

import inspect
from contextlib import suppress
from functools import partial
from inspect import Parameter
from types import FunctionType, MethodType
from typing import Any, NamedTuple

_BY_PLACE = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


class Offer(NamedTuple):
    parameter: Parameter
    function: FunctionType

    @property
    def has_place(self) -> bool:
        return self.parameter.kind in (*_BY_PLACE, Parameter.VAR_POSITIONAL)


def _after(offers: list[Offer], count: int) -> list[Offer]:
    """Those that are left once so many are given by place."""
    taken = [each for each in offers if each.parameter.kind in _BY_PLACE][:count]
    return [each for each in offers if not any(each is other for other in taken)]


def _of_partial(function: partial[Any]) -> list[Offer]:
    found = []
    for parameter, body in _after(offers_of(function.func), len(function.args)):
        if parameter.name in function.keywords:
            bound = function.keywords[parameter.name]
            found.append(Offer(parameter.replace(kind=Parameter.KEYWORD_ONLY, default=bound), body))
        else:
            found.append(Offer(parameter, body))
    return found


def closed_over(function: FunctionType) -> dict[str, Any]:
    found = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            found[name] = cell.cell_contents
    return found


def _wrapped_by(wrapper: FunctionType) -> object:
    """A decorator may not have used functools.wraps."""
    around = [each for each in closed_over(wrapper).values() if callable(each)]
    around = [each for each in around if each is not wrapper]
    return getattr(wrapper, "__wrapped__", around[0] if len(around) == 1 else None)


def _of_function(function: FunctionType) -> list[Offer]:
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    own = [Offer(each, function) for each in parameters if each.kind != each.VAR_KEYWORD]
    named = [each for each in own if each.parameter.kind != Parameter.VAR_POSITIONAL]
    if len(named) == len(parameters) or (inner := _wrapped_by(function)) is None:
        return own
    names = {each.parameter.name for each in named}
    passed_on = _after(offers_of(inner), sum(each.has_place for each in named))
    return named + [each for each in passed_on if each.parameter.name not in names]


def offers_of(function: object) -> list[Offer]:
    """In order, with `*args` unless a decorator passes that on to a function that names them."""
    if isinstance(function, FunctionType):
        return _of_function(function)
    if isinstance(function, partial):
        return _of_partial(function)
    if isinstance(function, MethodType):
        return _after(offers_of(function.__func__), 1)
    if isinstance(function, type):
        return _after(offers_of(inspect.getattr_static(function, "__init__")), 1)
    if inner := inspect.getattr_static(function, "__wrapped__", None):
        return offers_of(inner) if isinstance(inner, FunctionType) else []
    call = inspect.getattr_static(type(function), "__call__", None)
    return _after(_of_function(call), 1) if isinstance(call, FunctionType) else []
