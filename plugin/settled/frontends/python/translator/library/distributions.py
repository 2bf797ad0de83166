"""Enters the distributions of scipy.stats, frozen or not, from their standard forms in written/."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature

from ..meaning import memory
from ..meaning.arithmetic import converted
from ..meaning.builder import ONE, ZERO, Builder
from ..meaning.sources import scipys_generator
from ..meaning.values import Library, Named, Record, Value, frozen, is_number
from ..reading.capsule import OWN_CLASSES
from ..scalars import INT
from .promotion import narrow_type, widened
from .registry import Handler, WithParameters, Written, enter, handles
from .written import Double, placing
from .written.closed_forms import CLOSED_FORMS
from .written.densities import DISTRIBUTIONS
from .written.only_drawn import ONLY_DRAWN
from .written.placing import Standard

Located = Callable[..., object]  # how `loc` and `scale` change a function of the standard form


def _with_scale(law: Standard, given: Sequence[Value]) -> Sequence[Value]:
    return (*given, ONE) if law.is_count else given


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


def _at_a_half(method: Handler, b: Builder, *given: Value) -> Value:
    """For a method that takes no point. Only the median reads this one."""
    return method(b, b.number(0.5), *given)


def _interval(ppf: Library, b: Builder, *given: Value) -> Value:
    return b.call(Written(placing.interval), ppf, *given)


def _rvs(law: Standard, b: Builder, *given: Value) -> Value:
    *parameters, size, random_state = given
    *shapes, loc, scale = _with_scale(law, parameters)
    rng, forms = scipys_generator(b, random_state), (Written(law.check), Written(law.rvs))
    drawn = b.call(Written(placing.variates), *forms, rng, size, loc, scale, *shapes)
    if law.is_angle:
        return b.call(Written(placing.wrapped), drawn)
    return converted(b, drawn, INT) if law.is_count and is_number(drawn) else drawn


def _freeze(name: str, b: Builder, /, *arguments: Value, **keywords: Value) -> Value:
    named = Record({key: memory.stored(b, each) for key, each in keywords.items()})
    return frozen(name, tuple(memory.stored(b, each) for each in arguments), named)


def _of_frozen(method: str, b: Builder, law: Value, *first: Value, **more: Value) -> Value:
    """As in SciPy, this is the distribution's own method with the arguments that were kept."""
    b.corrections.add(OWN_CLASSES)  # a capsule has a module's frozen arguments among its traits
    match law:
        case (Library(name), tuple(arguments), Named() as keywords):
            named = dict(zip(keywords.fields, keywords, strict=True))
            return b.call(Library(f"{name}.{method}"), *first, *arguments, **named, **more)
    raise AssertionError("this is no frozen distribution")


@handles("rvs", "frozen")
def _frozen_rvs(b: Builder, law: Value, size: Value = None, random_state: Value = None) -> Value:
    return _of_frozen("rvs", b, law, size=size, random_state=random_state)


def _enter(name: str, law: Standard) -> None:
    _, _, *shapes = signature(law.rvs).parameters
    home = f"scipy.stats.{name}"
    optional = {"loc": ZERO} if law.is_count else {"loc": ZERO, "scale": ONE}
    located: Located
    first = "k" if law.is_count else "x"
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
    for method, form, located in (
        ("mean", law.moments, placing.mean),
        ("var", law.moments, placing.variance),
        ("std", law.moments, placing.deviation),
        ("median", law.ppf, placing.point),
    ):
        if form:
            body = partial(_method, f"{name}.{method}", law, Written(form), located)
            enter(method, WithParameters(partial(_at_a_half, body), *shapes, **optional), home)
    if law.ppf:
        body = partial(_interval, Library(f"{home}.ppf"))
        enter("interval", WithParameters(body, "confidence", *shapes, **optional), home)
    enter(name, partial(_freeze, home), "scipy.stats")
    rvs = WithParameters(partial(_rvs, law), *shapes, **optional, size=None, random_state=None)
    enter("rvs", rvs, home)


for _methods, *_arguments in (
    ("cdf sf pdf logpdf", "x"),
    ("pmf logpmf", "k"),
    ("ppf isf", "q"),
    ("interval", "confidence"),
    ("mean median var std",),
):
    for _name in _methods.split():
        enter(_name, WithParameters(partial(_of_frozen, _name), "law", *_arguments), "frozen")

for _name, _law in (DISTRIBUTIONS | CLOSED_FORMS | ONLY_DRAWN).items():
    _enter(_name, _law)
