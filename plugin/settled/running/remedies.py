"""Goes again after a failure that says which keys of the config get past it."""

from collections.abc import Callable, Iterable
from functools import reduce
from typing import TypeVar

from settled.errors import Problem, Remedy, SettledError, as_written
from settled.notes import note
from settled.spec.config.overrides import overlaid

T = TypeVar("T")

_MOST_REMEDIES = 64  # each rare label of an output may need its own
_MOST_PROBLEMS_SHOWN = 10


def summarised(problems: Iterable[Problem]) -> SettledError:
    """If any has a remedy, the first of those stands for all: the sweep will be drawn anew."""
    distinct = list({problem.message: problem for problem in problems}.values())
    if curable := [problem for problem in distinct if problem.remedy]:
        return SettledError(curable[0].message, reduce(overlaid, (each.remedy for each in curable)))
    shown = [problem.message for problem in distinct[:_MOST_PROBLEMS_SHOWN]]
    hidden = len(distinct) - len(shown)
    return SettledError("\n".join(shown + [f"and {hidden} more."] * (hidden > 0)))


def with_remedies(attempt: Callable[[Remedy], T]) -> T:
    """attempt() is given the keys to merge over its config."""
    applied: Remedy = {}
    for _ in range(_MOST_REMEDIES):
        try:
            return attempt(applied)
        except SettledError as error:
            if (more := overlaid(applied, error.remedy)) == applied:
                raise
            applied = more
            note(
                "advice",
                f"{error.message}\nThe sweep starts again with {as_written(applied)}. Put that in "
                "the config to skip the first attempt next time.",
            )
    return attempt(applied)
