"""Enters the distributions of scipy.stats, from their standard forms in written/densities.py."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature

from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.values import Generator, Value
from ..places import Refusal
from .promotion import narrow_type, widened
from .registry import WithParameters, Written, enter
from .written import Double, placing
from .written.densities import DISTRIBUTIONS
from .written.placing import Standard

Located = Callable[..., object]  # how `loc` and `scale` change a function of the standard form


def _with_scale(law: Standard, given: Sequence[Value]) -> Sequence[Value]:
    return (*given, ONE) if law.logpmf else given


def _method(
    name: str, law: Standard, form: Written, located: Located, b: Builder, x: Value, *given: Value
) -> Value:
    *shapes, loc, scale = _with_scale(law, given)
    # SciPy subtracts two narrow integers as they are, so their difference wraps there too.
    both_narrow = all((type := narrow_type(b, each)) and not type.is_float for each in (x, loc))
    if located is placing.point or not both_narrow:
        x, loc = (widened(b, each, name, Double) for each in (x, loc))
    scale, *shapes = (widened(b, each, name, Double) for each in (scale, *shapes))
    forms = (Written(law.check), Written(located), form)
    return b.call(Written(placing.at_each), *forms, x, loc, scale, *shapes)


def _rvs(law: Standard, b: Builder, *given: Value) -> Value:
    *parameters, size, rng = given
    *shapes, loc, scale = _with_scale(law, parameters)
    if not isinstance(rng, Generator):
        raise Refusal("this draws from another stream than the sample's. Give `random_state=rng`.")
    forms = (Written(law.check), Written(law.rvs))
    return b.call(Written(placing.variates), *forms, rng, size, loc, scale, *shapes)


def _enter(name: str, law: Standard) -> None:
    first, *shapes = signature(law.cdf).parameters
    home = f"scipy.stats.{name}"
    optional = {"loc": ZERO} if law.logpmf else {"loc": ZERO, "scale": ONE}
    for method, argument, form, located in (
        ("cdf", first, law.cdf, placing.probability),
        ("sf", first, law.sf, placing.probability),
        ("pdf", first, law.logpdf, placing.density),
        ("pmf", first, law.logpmf, placing.density),
        ("logpdf", first, law.logpdf, placing.log_density),
        ("logpmf", first, law.logpmf, placing.log_density),
        ("ppf", "q", law.ppf, placing.point),
        ("isf", "q", law.isf, placing.point),
    ):
        if form:
            body = partial(_method, f"{name}.{method}", law, Written(form), located)
            enter(method, WithParameters(body, argument, *shapes, **optional), home)
    rvs = WithParameters(partial(_rvs, law), *shapes, **optional, size=None, random_state=None)
    enter("rvs", rvs, home)


for _name, _law in DISTRIBUTIONS.items():
    _enter(_name, _law)
