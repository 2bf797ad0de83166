"""Enters `rv_discrete(values=...)`. It is kept as a frozen distribution, with other methods."""

from functools import partial

from ..meaning.builder import Builder
from ..meaning.iteration import spelt_out
from ..meaning.sources import scipys_generator
from ..meaning.values import Named, Record, Value, frozen
from ..places import Refusal
from ..reading.capsule import OWN_CLASSES
from ..reading.libraries import LISTED_LAW
from .registry import WithParameters, Written, enter, handles
from .written import Function, listed_laws


@handles("rv_discrete", "scipy.stats")
def _rv_discrete(b: Builder, *, values: Value, name: Value = None) -> Value:
    """The name is only for SciPy's help text."""
    if len(pair := spelt_out(b, values)) != 2:
        raise Refusal("`values` must be a pair, `(xk, pk)`.")
    return frozen(LISTED_LAW, (), Record({"values": b.call(Written(listed_laws.in_order), *pair)}))


def _method(function: Function, b: Builder, law: Value, *given: Value) -> Value:
    b.corrections.add(OWN_CLASSES)  # a capsule has a module's values among its traits
    match law:
        case (_, _, Named([tuple(values)])):
            return b.call(Written(function), *values, *given)
    raise AssertionError("this is no rv_discrete")


@handles("rvs", "rv_discrete")
def _rvs(b: Builder, law: Value, *, size: Value = None, random_state: Value = None) -> Value:
    """SciPy takes an argument by position for `loc`."""
    return _method(listed_laws.rvs, b, law, scipys_generator(b, random_state), size)


for _name, *_arguments in (("pmf", "k"), ("cdf", "k"), ("mean",)):
    _body = partial(_method, getattr(listed_laws, _name))
    enter(_name, WithParameters(_body, "law", *_arguments), "rv_discrete")
