"""Binds a function in the plainest way that compiles, so that a model keeps its identity."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from types import FunctionType

from settled.errors import SettledError
from settled.frontends.python.binding.binding import Binding
from settled.frontends.python.binding.constants import Constants, Given, candidates
from settled.frontends.python.model import TranslatedModel
from settled.frontends.python.original import Original
from settled.frontends.python.translator.places import Refused, Unsupported
from settled.frontends.python.translator.reading.capsule import OBJECTS
from settled.frontends.python.translator.reading.capturing import leaves_leftovers
from settled.frontends.python.translator.reading.libraries import without_numba
from settled.spec.config.schema import Config
from settled.spec.points.arrays import Arrays

Bind = Callable[..., TranslatedModel]


def _without_constants(function: FunctionType, bind: Bind) -> TranslatedModel:
    """A first capsule has what the last call has left in a global, so it must not be needed."""
    if not leaves_leftovers(function):
        return bind()
    try:
        if OBJECTS in (model := bind(is_whole=True)).corrections:
            return model
    except SettledError as error:
        with suppress(SettledError):
            return bind()
        raise error from error.__cause__
    with suppress(SettledError):  # no sample comes to the assignment
        return bind()
    return model


def _copies(given: dict[str, Given]) -> Iterator[list[str]]:
    """Of which each sample might need its own. What is copied is no longer known in advance."""
    names = [name for name, each in given.items() if each.may_change]
    yield from ([name] for name in names)
    yield from [names] * (len(names) > 1)


def _with_constants(constants: Constants, given: dict[str, Given], bind: Bind) -> TranslatedModel:
    for name, each in given.items():
        constants.add(name, each)
    try:
        return bind(constants=constants)
    except Refused as error:
        for copied in () if isinstance(error.refusal, Unsupported) else _copies(given):
            with suppress(Refused):
                return bind(constants=constants, copied=copied)
        raise


def bound(original: Original, config: Config, arrays: Arrays, most: int) -> TranslatedModel:
    """`most` limits the combinations of objects among the parameters."""
    if not isinstance(function := without_numba(original.given), FunctionType):
        raise SettledError(
            f"it is a {type(function).__name__}, and only a plain function compiles."
        )

    def bind(**how: object) -> TranslatedModel:
        undo = arrays.undoing()
        try:
            return Binding(function, config, arrays, **how).bound()  # type: ignore[arg-type]
        except SettledError:
            undo()
            raise

    def compiled_in(given: dict[str, Given]) -> TranslatedModel:
        model = _with_constants(constants := Constants(function, most), given, bind)
        return replace(model, original=replace(original, objects=constants.objects))

    every = partial(candidates, function, config, arrays)
    try:
        if arrays.originals.obstacle:
            raise SettledError(arrays.originals.obstacle)
        model = replace(_without_constants(function, bind), original=original)
        # A member of an IntEnum has passed for its number, which only a class can tell.
        if OBJECTS not in model.corrections or not any(x.has_objects for x in every().values()):
            return model
        failure = None
    except SettledError as error:
        failure = error
    given = every()
    objects = {name: each for name, each in given.items() if each.has_objects}
    if arrays.originals.with_words - objects.keys():
        raise SettledError(str(arrays.originals.obstacle))
    if objects:
        try:
            return compiled_in(objects)
        except Refused as error:
            failure = error
    assert failure
    if given.keys() - objects.keys() and isinstance(failure, Refused):
        with suppress(SettledError):  # as lists, and not as arrays
            return compiled_in(given)
    raise failure
