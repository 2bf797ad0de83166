"""Goes again after a failure that says which keys of the config get past it."""

import json
import os
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

from settled.errors import Problem, Remedy, SettledError, as_written
from settled.notes import RELAY_VARIABLE, note

T = TypeVar("T")

_MOST_REMEDIES = 20
_MOST_PROBLEMS_SHOWN = 10


def _joined(old: Any, new: Any) -> Any:
    """Lists are sorted, so that it does not matter which chunk failed first."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _joined(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return sorted({*old, *new}, key=str)
    return new


def summarised(problems: Iterable[Problem]) -> Problem:
    """If any has a remedy, the first of those stands for all: the sweep will be drawn anew."""
    distinct = list({problem.message: problem for problem in problems}.values())
    if curable := [problem for problem in distinct if problem.remedy]:
        return Problem(curable[0].message, reduce(_joined, (each.remedy for each in curable)))
    shown = [problem.message for problem in distinct[:_MOST_PROBLEMS_SHOWN]]
    hidden = len(distinct) - len(shown)
    return Problem("\n".join(shown + [f"and {hidden} more."] * (hidden > 0)))


def will_be_remedied(problem: Problem) -> bool:
    """By the `settled run` or settled.run that has started this Snakemake, if one has."""
    return bool(problem.remedy and os.environ.get(RELAY_VARIABLE))


def report(problem: Problem) -> None:
    if will_be_remedied(problem):
        note("remedy", json.dumps(problem.to_json()))
    else:
        note("error", str(problem))


def with_remedies(attempt: Callable[[Remedy], T]) -> T:
    """attempt() is given the keys to merge over its config."""
    applied: Remedy = {}
    for _ in range(_MOST_REMEDIES):
        try:
            return attempt(applied)
        except SettledError as error:
            if (more := _joined(applied, error.remedy)) == applied:
                raise
            applied = more
            note(
                "advice",
                f"{error.message}\nThe sweep starts again with {as_written(applied)}. Put that in "
                "the config to skip the first attempt next time.",
            )
    return attempt(applied)
