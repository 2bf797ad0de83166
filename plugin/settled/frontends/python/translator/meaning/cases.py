"""Does something for each form that a value may have, in a branch of its own."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, NoReturn, TypeVar, cast

from ..form import Operand
from ..places import Refusal, Unsupported
from ..primitives import ops
from ..reading.capsule import OBJECTS
from .builder import FALSE, Builder, Ended
from .control import branch
from .families import tag_of
from .values import Either, Maybe, Value, Word

Case = tuple[Callable[[], Operand], Callable[[], Value]]  # a condition, and what to do then
F = TypeVar("F", bound=Callable[..., Value])


def first_that_holds(b: Builder, cases: Sequence[Case]) -> Value:
    """The last one's condition is taken for granted."""
    (holds, action), *others = cases
    return branch(b, holds(), action, partial(first_that_holds, b, others)) if others else action()


def has_forms(value: object) -> bool:
    return isinstance(value.value if isinstance(value, Maybe) else value, Either)


def _forms(b: Builder, value: Maybe | Either) -> list[tuple[Callable[[], Operand], Value]]:
    if isinstance(value, Either):
        has = partial(partial, b.test, ops.EQUAL, value.tag)
        return [(has(tag_of(b, family)), each) for family, each in value.options.items()]
    inner = (
        _forms(b, value.value)
        if isinstance(value.value, Either)
        else [(lambda: FALSE, value.value)]
    )
    return [(partial(b.test, ops.LOGICAL_NOT, value.present), None), *inner]


def fail_if_reached(b: Builder, refusal: Refusal) -> NoReturn:
    """For what is most likely an error in Python too. If it is none, a replay shows that."""
    b.corrections.add(OBJECTS)  # the user's classes may give it a meaning
    b.insist(FALSE, f"TypeError: {refusal.reason.removesuffix('.').replace('{}', '{ }')}")
    raise Ended from None


def by_forms(b: Builder, value: Maybe | Either, action: Callable[[Value], Value]) -> Value:
    """If the action suits only some forms, the others fail the sample, as they would in Python."""
    forms, refusals = _forms(b, value), list[Refusal]()

    def attempt(form: Value) -> Value:
        try:
            return action(form)
        except Refusal as refusal:
            refusals.append(refusal)
            if isinstance(refusal, Unsupported) or len(refusals) == len(forms):
                raise
            fail_if_reached(b, refusal)

    return first_that_holds(b, [(holds, partial(attempt, form)) for holds, form in forms])


def for_each_form(function: F) -> F:
    """Of a function that takes the builder first. It then never meets an Either."""

    @wraps(function)
    def split(b: Builder, *given: Any, **more: Any) -> Value:
        for at, value in enumerate(given):
            if has_forms(value):
                return by_forms(b, value, partial(again, b, given[:at], given[at + 1 :], more))
        return function(b, *given, **more)

    def again(b: Builder, before: Any, after: Any, more: Any, form: Value) -> Value:
        return split(b, *before, form, *after, **more)

    return cast(F, split)


def by_words(b: Builder, word: Word, action: Callable[[str], Value]) -> Value:
    def is_it(text: str) -> Operand:
        return b.test(ops.EQUAL, word.code, b.code_of(text))

    return first_that_holds(
        b, [(partial(is_it, x), partial(action, x)) for x in sorted(word.options)]
    )
