"""What happens under a Snakemake that a private function no longer fits."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from settled.errors import SettledError
from settled.notes import note

P = ParamSpec("P")
T = TypeVar("T")

KNOWN_VERSION = "9.27"
_REMEDY = f"pip install 'snakemake=={KNOWN_VERSION}.*' installs a version that it knows."
_warned: set[object] = set()


def _guard(on_misfit: Callable[[str], Any]) -> Callable[[Callable[P, T]], Callable[P, T]]:
    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def guarded(*arguments: P.args, **options: P.kwargs) -> T:
            try:
                return function(*arguments, **options)
            except (AttributeError, ImportError, TypeError) as error:
                problem = f"this Snakemake is not one that settled knows ({error})"
                return on_misfit(problem)  # type: ignore[no-any-return]

        return guarded

    return decorate


def otherwise(answer: Any, loss: str) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """The run goes on with this answer, and the user hears what is lost."""

    def warn(problem: str) -> Any:
        if loss not in _warned:
            _warned.add(loss)
            note("warning", f"{problem}, so {loss}. {_REMEDY}")
        return answer

    return _guard(warn)


def essential(function: Callable[P, T]) -> Callable[P, T]:
    """A guess could give a wrong result, so the run ends."""

    def refuse(problem: str) -> None:
        raise SettledError(f"{problem}. {_REMEDY}")

    return _guard(refuse)(function)
