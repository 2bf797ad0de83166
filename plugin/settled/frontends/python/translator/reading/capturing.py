"""Makes the capsule of a function."""

from types import FunctionType

from settled.errors import SettledError

from .capsule import TOO_DEEP, Source
from .object_reader import ObjectReader
from .reader import Reader


def capture(function: FunctionType) -> list[Source]:
    """The function comes first, and then those that it uses."""
    try:
        (plain := Reader()).model(function)
        if plain.has_left_out:
            (whole := ObjectReader(function)).model(function)
            plain.sources[0].inner.extend(each.as_data() for each in whole.sources)
    except RecursionError:
        code = function.__code__
        raise SettledError(f"{code.co_filename}:{code.co_firstlineno}: {TOO_DEEP}") from None
    return plain.sources
