"""Works a pure function out in Python for every value of its Words and bools, to look it up."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from ..form import Const, Operand, Var
from ..places import Unsupported
from ..primitives import ops
from ..scalars import BOOL, INT
from . import lists, texts
from .arithmetic import cast
from .builder import ZERO, Builder, Ended, fitting, kind_of
from .cases import first_that_holds
from .values import NO_MEMBER, UNBOUND, Items, Member, Record, Value, Word, options_of, parts

MOST_COMBINATIONS = 4096

Choice = dict[int, object]  # by the id of each value that varies


def _is_plain(value: Value) -> bool:
    if isinstance(value, slice):
        return all(isinstance(x, Const | None) for x in (value.start, value.stop, value.step))
    if isinstance(value, Var):
        return value.type.is_bool
    if isinstance(value, str | Word):
        return not any(isinstance(x, Member) or x == NO_MEMBER for x in options_of(value))
    if isinstance(value, Record):
        return not (value.counts or value.has_default)
    return isinstance(value, Const | None) or type(value) in (tuple, Items)


def _options(value: Word | Var) -> list[Any]:
    if isinstance(value, Word):
        return sorted(value.options)
    return [False, True] if value.type.python else [np.False_, np.True_]


def _varying(given: tuple[Value, ...]) -> dict[int, Word | Var]:
    return {id(each): each for each in parts(*given) if isinstance(each, Word | Var)}


def combinations(*given: Value) -> float:
    """Infinite unless all is made of constants, Words and bools."""
    if not all(map(_is_plain, parts(*given))):
        return math.inf
    return math.prod(len(_options(each)) for each in _varying(given).values())


def in_python(value: Value, choice: Choice) -> Any:
    match held := choice.get(id(value), value):
        case Const():
            return held.value if held.type.python else np.dtype(held.type.dtype).type(held.value)
        case str():
            return str.__str__(held)
        case slice():
            return slice(*in_python((held.start, held.stop, held.step), choice))
        case tuple():
            return (list if isinstance(held, Items) else tuple)(in_python(x, choice) for x in held)
        case Record():
            return {key: in_python(each, choice) for key, each in held.entries.items()}
    return held


def _shape(result: Any) -> object:
    if isinstance(result, tuple | list):
        return type(result), *map(_shape, result)
    return (dict, *result, _shape([*result.values()])) if isinstance(result, dict) else type(result)


def _alike(b: Builder, results: list[Any], place: Operand) -> Value:
    def part(key: object) -> Value:
        return _alike(b, [each[key] for each in results], place)

    match first := results[0]:
        case None | str() if len({*results}) == 1:
            return first
        case str():
            codes = [texts.code_in(b, each) for each in results]
            return texts.word_of(texts.from_table(b, codes, place), results)
        case int() | float():
            numbers = [fitting(b.number(each)) for each in results]
            return texts.from_table(b, results, place, numbers[0].type)
        case tuple():
            return tuple(map(part, range(len(first))))
        case list():
            return lists.list_of(b, [*map(part, range(len(first)))])
        case dict():
            return Record({key: part(key) for key in first}, sites=frozenset([b.site]))
    raise Unsupported(f"this gives {type(first).__name__}, which does not compile.")


def _check(b: Builder, results: list[Any], place: Operand) -> None:
    for kind in dict.fromkeys(type(each) for each in results if isinstance(each, Exception)):
        messages = {str(each).replace("{}", "{ }") for each in results if type(each) is kind}
        text = messages.pop() if len(messages) == 1 else "the string does not suit this operation"
        holds = texts.from_table(b, [type(each) is not kind for each in results], place, BOOL)
        b.insist(holds, f"{kind.__name__}: {text}", raises=kind_of(kind, not b.in_library))


def tabulated(b: Builder, function: Callable[..., object], *given: Value) -> Value:
    """Or UNBOUND, if there are too many combinations. What Python raises is a fault."""
    if combinations(*given) > MOST_COMBINATIONS:
        return UNBOUND
    varying, results = _varying(given), list[Any]()
    place: Operand = ZERO
    for each in varying.values():
        ranks = {option: rank for rank, option in enumerate(_options(each))}
        own = texts.looked_up(b, each, ranks.__getitem__) if isinstance(each, Word) else each
        place = b.op(ops.ADD, b.op(ops.MULTIPLY, place, Const(len(ranks), INT)), cast(b, own, INT))
    for chosen in product(*map(_options, varying.values())):
        try:
            results.append(function(*in_python(given, dict(zip(varying, chosen, strict=True)))))
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            results.append(error)
    _check(b, results, place)
    shapes = [*map(_shape, results)]
    examples = {s: x for s, x in zip(shapes, results, strict=True) if not isinstance(x, Exception)}
    if not examples:
        raise Ended

    def case(shape: object) -> tuple[Callable[[], Operand], Callable[[], Value]]:
        fits = [each == shape for each in shapes]
        alike = [x if fit else examples[shape] for x, fit in zip(results, fits, strict=True)]
        return partial(texts.from_table, b, fits, place, BOOL), partial(_alike, b, alike, place)

    return first_that_holds(b, [*map(case, examples)])
