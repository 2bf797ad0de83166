"""Whether it matters that a value is given in one type, and translated in another.

Most functions compute the same from 1 as from 1.0. Their points share one type, and so one kernel.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from settled.errors import SettledError
from settled.frontends.python.binding.signature import Kind
from settled.frontends.python.model import TranslatedModel
from settled.frontends.python.translator.meaning.builder import NeedsValues
from settled.frontends.python.translator.places import TypeEffect
from settled.frontends.python.translator.scalars import INT
from settled.spec.model import Flavour
from settled.spec.points.array_names import is_held
from settled.spec.points.arrays import Arrays
from settled.spec.points.chunk import Point
from settled.spec.points.values import Value

_ONLY_FAULTS = "integer power"  # which a float spares the user


@dataclass(frozen=True)
class Typed:
    """A model and its points, under one choice of the parameters' types."""

    model: TranslatedModel
    arrays: Arrays
    kinds: dict[str, Kind]
    points: list[Point]
    flavours: list[Flavour]  # of each point

    def effects(self, flavour: Flavour) -> frozenset[TypeEffect]:
        return self.model.translation(flavour).type_effects


def _has_other_integers(flavour: Flavour, other: Flavour) -> bool:
    types = {name: argument.type for name, argument in other}
    return any(
        argument.type and not argument.type.is_float and argument.type != types.get(name)
        for name, argument in flavour
    )


def _translations_differ(common: Typed, shared: Flavour, given: Typed, own: Flavour) -> bool:
    """What only a float's translation has, such as the truncation in int(x), changes nothing."""
    in_shared, in_own = common.effects(shared), given.effects(own)
    if _has_other_integers(shared, own) and in_shared - in_own:
        return True
    return _has_other_integers(own, shared) and any(
        effect.what != _ONLY_FAULTS for effect in in_own - in_shared
    )


def _results_differ(common: Typed, given: Typed) -> bool:
    """Those of `prepare`."""

    def differ(a: Value, b: Value) -> bool:
        if a != b and is_held(str(a)) and is_held(str(b)):
            return not np.array_equal(common.arrays.peek(a), given.arrays.peek(b))
        return a != b

    def pairs() -> Iterator[tuple[Value, Value]]:
        for a, b in zip(common.points, given.points, strict=True):
            other = given.model.prepared_at(b.values)
            yield from ((x, other[name]) for name, x in common.model.prepared_at(a.values).items())

    if common.model.prepared_params.keys() != given.model.prepared_params.keys():
        return True
    return any(differ(*pair) for pair in set(pairs()))


def _overflows(common: Typed, given: Typed) -> bool:
    """Whether the largest of the floats, taken as an integer, is sure to fail the model."""
    for name, type in common.model.arguments.items():
        own = given.model.arguments[name]
        if type != INT or not (own and own.is_float) or name not in common.points[0].values:
            continue
        value, flavour = max(
            zip((point.values[name] for point in common.points), common.flavours, strict=True),
            key=lambda pair: np.abs(pair[0]),
        )
        fixed = tuple((n, replace(a, value=value) if n == name else a) for n, a in flavour)
        try:
            with suppress(NeedsValues):
                common.model.translation(fixed)
        except SettledError:
            return True
    return False


def _types_matter(common: Typed, given: Typed) -> bool:
    pairs = set(zip(common.flavours, given.flavours, strict=True))
    return (
        _results_differ(common, given)
        or any(_translations_differ(common, shared, given, own) for shared, own in pairs)
        or _overflows(common, given)
    )


def _refuse_unlike_arrays(typed: Typed) -> None:
    """A kernel reads all the arrays of one parameter in one type."""
    for name in typed.model.arguments:
        kind = typed.kinds[name]
        for type in sorted(kind.others, key=str) if kind.rank and kind.type else ():
            for shared in set(typed.flavours):
                own = tuple((n, replace(a, type=type) if n == name else a) for n, a in shared)
                differs = False
                with suppress(SettledError, NeedsValues):  # it only works in the common type
                    differs = _translations_differ(typed, shared, typed, own)
                if differs and kind.type:
                    raise SettledError(
                        f"`{name}` holds {type.dtype} at some points and other items at others, "
                        "and the model computes differently with each. Give one type at all "
                        f"points, or annotate it as in `{name}: NDArray[np.{kind.type.dtype}]`."
                    )


def best_typed(attempt: Callable[[Collection[str] | None], Typed], unlike: set[str]) -> Typed:
    """With the values in their usual types, unless those that they were given in mean otherwise.

    attempt() takes the names that keep their usual types, or None for all. It adds to `unlike`
    those that have a value in another. A type in which the function cannot run, as that of 1e3 in
    range(n), gives way to the usual one.
    """
    errors: list[SettledError] = []

    def tried(usual: Collection[str] | None) -> Typed | None:
        try:
            return attempt(usual)
        except SettledError as error:
            errors.append(error)
            return None

    common = tried(None)
    given = tried(()) if unlike else None
    if not given and len(unlike) > 1:
        unusable = {name for name in sorted(unlike) if not tried(unlike - {name})}
        given = tried(unusable) if unlike - unusable else None
    if not (typed := given or common):
        raise errors[0]
    _refuse_unlike_arrays(typed)
    return common if common and not (given and _types_matter(common, given)) else typed
