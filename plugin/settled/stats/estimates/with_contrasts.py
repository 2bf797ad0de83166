"""A derived quantity's interval from its contrasts' own samples. contrasts.hpp has the same rules.

The outputs' guards do not cancel where the outputs do. A contrast has a guard of its own, which is
believed once its samples can be taken to have shown its jumps.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from settled.spec.declaration.contrasts import Contrast, Weighted
from settled.spec.declaration.expression import Expression
from settled.spec.declaration.mixing import CANCELLED
from settled.stats.contrasts import CONTRASTS
from settled.stats.estimates.derived import Means, Products, estimate_function, to_count
from settled.stats.estimates.interval import Estimate, estimate_component
from settled.stats.estimates.noise import noise_of, noise_product
from settled.stats.estimates.small_steps import SMALL_STEP, is_mostly_guard
from settled.stats.moments import MOMENTS, Moments
from settled.stats.row_warning import RowWarning
from settled.stats.statistic import Sums

# Two runs that differ by a share d of their scatter fall on the two sides of a jump in the model
# about once in 1 / d samples. Such a jump can be most of the answer, however small d is.
FEWEST_STRADDLES = 64
FEWEST_CARRIERS = 50  # of its variance, as M2^2 / M4
LEAST_GAIN = 1.5  # for less, the outputs' own guards are kept


def _has_straddled(means: Means, a: str, b: str) -> bool:
    products, n = means.products, means.count
    apart = max(products[a, a] + products[b, b] - 2 * products[a, b], 0.0)
    apart += n * (means.values[a] - means.values[b]) ** 2
    return bool(apart * n * n >= FEWEST_STRADDLES**2 * max(products[a, a], products[b, b]))


def _doubt(contrast: Contrast, weighted: Weighted, own: Estimate, means: Means) -> str:
    """Why its own interval cannot be believed yet."""
    assert own.moments
    m2, _, m4 = own.moments.central
    rounding = sum(
        contrast.roundings[name] * abs(weight) * (abs(output.mean) + output.std)
        for name, weight in weighted.weights.items()
        for output in [means.inputs[name]]
    )
    if not (own.trusted and math.sqrt(m4 / m2) > rounding and m2 * m2 >= FEWEST_CARRIERS * m4):
        return f"`{weighted}` has changed by more than rounding in too few samples"
    for a, b in combinations(weighted.weights, 2):
        if not _has_straddled(means, a, b):
            return f"`{a}` and `{b}` are so close that a jump between them could have been missed"
    return ""


def _moments_of(weighted: Weighted, means: Means) -> Iterator[Moments]:
    return filter(None, (means.inputs[name].moments for name in weighted.weights))


def _in_contrasts(
    products: Products, terms: Mapping[str, Mapping[str, float]], squares: Mapping[str, float]
) -> Products:
    """`terms` has the outputs' weights in each input."""
    return {
        (a, b): squares[a]
        if a == b and a in squares
        else sum(v * products[x, y] * w for x, v in first.items() for y, w in second.items())
        for a, first in terms.items()
        for b, second in terms.items()
    }


def with_contrasts(
    plain: Estimate,
    means: Means,
    expression: Expression,
    contrasts: list[tuple[Contrast, Weighted]],
    sums: Sums,
) -> Estimate:
    """`plain` and `means` are from the outputs, and `expression` is in the `contrasts`."""
    if any(weighted.key not in sums[CONTRASTS] for _, weighted in contrasts):
        return plain
    if not all(means.inputs[name].trusted for each, _ in contrasts for name in each.roundings):
        return plain
    shown = {own.name: own for own in plain.inputs if own.name in expression.inputs}
    inputs = {name: own for name, own in means.inputs.items() if name in expression.inputs}
    terms, values = {name: {name: 1.0} for name in inputs}, dict(means.values)
    squares, noises, apart = {}, {}, {}
    for contrast, weighted in contrasts:
        name, own_sums = contrast.name, sums[CONTRASTS][weighted.key]
        moments, noise = own_sums[MOMENTS][0], noise_of(own_sums, 0)
        if any(each.count != moments.count for each in _moments_of(weighted, means)):
            return plain  # its outputs have different gaps, so its mean is not that of their means
        own = estimate_component(str(weighted), None, moments, None, means.z, noise)
        if doubt := _doubt(contrast, weighted, own, means):
            return _explained(plain, doubt, means.z)
        inputs[name] = shown[name] = own
        terms[name] = weighted.weights
        values |= {name: own.mean} | contrast.constants(weighted)
        scale = to_count(means.count, moments.count) ** 2
        squares[name] = moments.central[0] * scale
        noises[name] = noise_product(own_sums, 0, 0) * scale
        uncancelled = sum(w * w * means.products[x, x] for x, w in weighted.weights.items())
        if squares[name] < CANCELLED * uncancelled:
            # Its covariances are lost in rounding, so all of its half-width counts as a guard.
            inputs[name], terms[name], apart[name] = replace(own, stderr=0), {}, own
            squares[name] = noises[name] = 0.0
    products = _in_contrasts(means.products, terms, squares)
    of_means = _in_contrasts(means.noises, terms, noises)
    rewritten = Means(inputs, means.count, products, of_means, values, means.z)
    found = estimate_function(
        plain.name, expression, rewritten, rewritten.linearise(expression), shown
    )
    if not (found.trusted and math.isfinite(found.half_width)):
        return plain
    if plain.trusted and plain.half_width <= LEAST_GAIN * found.half_width:
        return plain
    for name, own in apart.items() if not expression.tails else ():
        slope = abs(expression.evaluate(values, name)[1])
        found.stderr, found.std = found.stderr + slope * own.stderr, found.std + slope * own.std
    return replace(found, remarks=_other_remarks(plain))


def _other_remarks(plain: Estimate) -> tuple[RowWarning, ...]:
    return tuple(each for each in plain.remarks if each.kind != SMALL_STEP)


def _explained(plain: Estimate, doubt: str, z: float) -> Estimate:
    if not is_mostly_guard(plain, z):
        return plain
    text = (
        f"{doubt}, so the interval allows for a jump as large as the outputs' own; if they "
        "truly differ, a larger step or more samples narrow it"
    )
    return replace(plain, remarks=(*_other_remarks(plain), RowWarning(SMALL_STEP, text)))
