"""Enters the distributions of scipy.stats, from their standard forms in written/densities.py."""

from collections.abc import Callable
from functools import partial
from inspect import signature

from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.values import Generator, Value
from ..places import Refusal
from .promotion import narrow_type, widened
from .registry import Handler, WithParameters, Written, enter
from .written import Double, densities

# Each method: the standard form's function that it needs, and how `loc` and `scale` change that.
_SHARED = {"cdf": ("cdf", densities.probability), "sf": ("sf", densities.probability)}
_OF_COUNTS = _SHARED | {
    "pmf": ("logpmf", densities.density),
    "logpmf": ("logpmf", densities.log_density),
}
_CONTINUOUS = _SHARED | {
    "pdf": ("logpdf", densities.density),
    "logpdf": ("logpdf", densities.log_density),
    "ppf": ("ppf", densities.point),
    "isf": ("isf", densities.point),
}


def _method(
    name: str,
    check: Value,
    located: Callable[..., object],
    standard: Value,
    b: Builder,
    x: Value,
    *given: Value,
) -> Value:
    *shapes, loc, scale = given
    # SciPy subtracts two narrow integers as they are, so their difference wraps there too.
    both_narrow = all((type := narrow_type(b, each)) and not type.is_float for each in (x, loc))
    if located is densities.point or not both_narrow:
        x, loc = (widened(b, each, name, Double) for each in (x, loc))
    scale, *shapes = (widened(b, each, name, Double) for each in (scale, *shapes))
    forms = (check, Written(located), standard)
    return b.call(Written(densities.at_each), *forms, x, loc, scale, *shapes)


def _rvs(check: Value, standard: Value, b: Builder, *given: Value) -> Value:
    *shapes, loc, scale, size, rng = given
    if not isinstance(rng, Generator):
        raise Refusal("this draws from another stream than the sample's. Give `random_state=rng`.")
    return b.call(Written(densities.variates), check, standard, rng, size, loc, scale, *shapes)


def _unscaled(body: Handler, after: int, b: Builder, *given: Value) -> Value:
    """A count has no `scale`, which would stand before this many arguments."""
    at = len(given) - after
    return body(b, *given[:at], ONE, *given[at:])


def _enter(name: str) -> None:
    forms = {
        key.removeprefix(f"{name}_"): Written(function)
        for key, function in vars(densities).items()
        if key.startswith(f"{name}_")
    }
    first, *shapes = signature(forms["cdf"].function).parameters
    counts, home = "logpmf" in forms, f"scipy.stats.{name}"
    check = forms.get("check", Written(densities.all_positive))
    placing = {"loc": ZERO} if counts else {"loc": ZERO, "scale": ONE}
    for method, (form, located) in (_OF_COUNTS if counts else _CONTINUOUS).items():
        if form in forms:
            body: Handler = partial(_method, f"{name}.{method}", check, located, forms[form])
            body = partial(_unscaled, body, 0) if counts else body
            argument = "q" if located is densities.point else first
            enter(method, WithParameters(body, argument, *shapes, **placing), home)
    body = partial(_rvs, check, forms["rvs"])
    body = partial(_unscaled, body, 2) if counts else body
    enter("rvs", WithParameters(body, *shapes, **placing, size=None, random_state=None), home)


for _name in densities.NAMES.split():
    _enter(_name)
