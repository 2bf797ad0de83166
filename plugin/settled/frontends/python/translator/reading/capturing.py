"""Makes the capsule of a function."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import FunctionType

from settled.errors import SettledError

from .assigned import Variable
from .capsule import TOO_DEEP, Source
from .object_reader import ObjectReader
from .reader import Reader


@contextmanager
def _shallow(function: FunctionType) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        code = function.__code__
        raise SettledError(f"{code.co_filename}:{code.co_firstlineno}: {TOO_DEEP}") from None


def _read_whole(function: FunctionType, given: Mapping[str, object]) -> ObjectReader:
    """Again whenever it finds an assignment, as it may have read that variable's leftovers."""
    assigned = set[Variable]()
    with _shallow(function):
        while True:
            known = len(assigned)
            (reader := ObjectReader(function, assigned)).model(function, given)
            if len(assigned) == known:
                return reader


def capture(function: FunctionType) -> list[Source]:
    """The function comes first, and then those that it uses."""
    with _shallow(function):
        (plain := Reader()).model(function)
    if plain.has_left_out:
        plain.sources[0].inner.extend(each.as_data() for each in _read_whole(function, {}).sources)
    return plain.sources


def capture_whole(
    function: FunctionType, given: Mapping[str, object] | None = None
) -> list[Source]:
    first, *others = _read_whole(function, given or {}).sources
    return [replace(first, is_whole=True), *others]


def leaves_leftovers(function: FunctionType) -> bool:
    """Whether a call may change a global or a class's attribute."""
    return _read_whole(function, {}).has_leftovers
