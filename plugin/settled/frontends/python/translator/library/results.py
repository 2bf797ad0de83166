"""The results of SciPy's tests, which are tuples with further attributes."""

from ..meaning.builder import Builder
from ..meaning.values import Method, Named, Value
from .registry import WithParameters, enter, handles

BOUND = ("its function", "its arguments")  # the fields of what a result's method belongs to


@handles("extended", "toolkit")
def _extended(b: Builder, result: Named, *interval: Value, **extras: Value) -> Named:
    """`interval` is a function and its arguments, after which it takes the confidence level."""
    if interval:
        owner = Named((interval[0], interval[1:]), BOUND)
        extras["confidence_interval"] = Method(owner, "confidence_interval")
    made = Named(result, result.fields)
    made.extras = tuple(extras.items())
    return made


def _interval(b: Builder, owner: tuple[Value, tuple[Value, ...]], level: Value) -> Value:
    return b.call(owner[0], *owner[1], level)


enter("confidence_interval", WithParameters(_interval, "result", confidence_level=0.95), "result")
