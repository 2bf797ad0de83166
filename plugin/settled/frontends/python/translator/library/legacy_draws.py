"""The methods of numpy.random.RandomState, which are also the functions of `np.random`."""

from dataclasses import replace
from functools import partial

from ..form import Const, Operand
from ..meaning import arrays, memory
from ..meaning.arithmetic import cast, number
from ..meaning.builder import ONE, TRUE, ZERO, Builder
from ..meaning.values import Generator, Library, Value, is_number
from ..places import Refusal
from ..primitives import laws, ops
from ..scalars import INT
from . import choices, draws
from .registry import ENTRIES, enter, handles
from .toolkit import tried
from .whole_draws import integers

# These have the arguments, the law and the faults of a Generator's.
_ALIKE = (
    "beta binomial chisquare exponential f gamma geometric gumbel laplace logistic lognormal "
    "logseries negative_binomial noncentral_chisquare noncentral_f normal pareto permutation "
    "poisson power rayleigh shuffle standard_cauchy standard_gamma standard_t triangular vonmises "
    "wald weibull zipf"
)
_INT = Library("builtins.int")

method = partial(handles, home="RandomState")

for _name in _ALIKE.split():
    enter(_name, ENTRIES[f"Generator.{_name}"], "RandomState")


def _without_dtype(law: laws.Law, b: Builder, rng: Generator, size: Value = None) -> Value:
    return draws.standard(law, b, rng, size)


def _by_lengths(law: laws.Law, b: Builder, rng: Generator, /, *lengths: Value) -> Value:
    return draws.standard(law, b, rng, lengths or None)


enter("random random_sample ranf sample", partial(_without_dtype, laws.UNIFORM), "RandomState")
enter("standard_normal", partial(_without_dtype, laws.NORMAL), "RandomState")
enter("standard_exponential", partial(_without_dtype, laws.EXPONENTIAL), "RandomState")
enter("rand", partial(_by_lengths, laws.UNIFORM), "RandomState")
enter("randn", partial(_by_lengths, laws.NORMAL), "RandomState")


@method("uniform")
def _uniform(
    b: Builder, rng: Generator, low: Value = ZERO, high: Value = ONE, size: Value = None
) -> Value:
    """The ends may be in either order."""

    def one(b: Builder, low: Operand, high: Operand) -> Operand:
        width = draws.width_of(b, low, high)
        if b.is_checked and width.type.is_float:
            text = "OverflowError: `high - low` is not finite"
            b.insist(b.test(ops.ISFINITE, width), text, leaves=False)
        return draws.scaled(b, draws.draw(b, laws.UNIFORM, b.real), width, low)

    return draws.sized(b, rng, one, size, low, high)


@method("randint")
def _randint(
    b: Builder,
    rng: Generator,
    low: Value,
    high: Value = None,
    size: Value = None,
    dtype: Value = _INT,
) -> Value:
    drawn = integers(b, rng, low, high, size, dtype)
    if is_number(drawn) and dtype in (_INT, Library("builtins.bool")):
        return cast(b, drawn, replace(drawn.type, python=True))
    return drawn


@method("random_integers")
def _random_integers(
    b: Builder, rng: Generator, low: Value, high: Value = None, size: Value = None
) -> Value:
    first, last = (ONE, low) if high is None else (low, high)
    return integers(b, rng, first, number(b, last), size, endpoint=TRUE)


@method("tomaxint")
def _tomaxint(b: Builder, rng: Generator, size: Value = None) -> Value:
    return _randint(b, rng, Const(2**63, INT), size=size)


@method("hypergeometric")
def _hypergeometric(
    b: Builder, rng: Generator, ngood: Value, nbad: Value, nsample: Value, size: Value = None
) -> Value:
    def one(b: Builder, *counts: Operand) -> Operand:
        draws.require(b, "nsample", counts[-1], "at least", 1)
        return number(b, b.call(Library("Generator.hypergeometric"), draws.UNNOTED, *counts))

    return draws.sized(b, rng, one, size, ngood, nbad, nsample)


@method("choice")
def _choice(
    b: Builder, rng: Generator, a: Value, size: Value = None, replace: Value = TRUE, p: Value = None
) -> Value:
    if not choices.holds_objects(b, a) and tried(b, lambda: len(arrays.as_array(b, a).shape)) > 1:
        raise Refusal("`np.random.choice` takes no rows.")
    return choices.choice(b, rng, a, size, replace, p)


@method("multinomial")
def _multinomial(b: Builder, rng: Generator, n: Value, pvals: Value, size: Value = None) -> Value:
    return choices.multinomial(b, rng, number(b, n), pvals, size)


@method("dirichlet")
def _dirichlet(b: Builder, rng: Generator, alpha: Value, size: Value = None) -> Value:
    shapes = arrays.in_memory(b, alpha)
    check = partial(draws.require, b, "alpha", how="above", limit=0)
    memory.each_index(b, shapes.shape, lambda index: check(memory.item(b, shapes, index)))
    return choices.dirichlet(b, rng, shapes, size)


@method("multivariate_normal")
def _multivariate_normal(
    b: Builder,
    rng: Generator,
    mean: Value,
    cov: Value,
    size: Value = None,
    check_valid: Value = "warn",
    tol: Value = choices.TOLERANCE,
) -> Value:
    return choices.multivariate_normal(b, rng, mean, cov, size, check_valid, tol)
