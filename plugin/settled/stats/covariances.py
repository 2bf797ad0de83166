"""The sums of products of the outputs that a derived quantity reads together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.exact import Exact, read_exact_sums
from settled.stats.moments import MOMENTS, Moments, read_moments
from settled.stats.state import Array, State
from settled.stats.statistic import Imprint, Statistic, Sums

Factors = tuple[int, Exact, Exact]  # a count of samples, and the sums of a and of b over them


@dataclass(slots=True)
class Overlap:
    """Sums over the samples that have both components of a pair."""

    count: int
    first: Exact
    second: Exact
    product: Exact

    def __add__(self, other: "Overlap") -> "Overlap":
        sums = self.first + other.first, self.second + other.second, self.product + other.product
        return Overlap(self.count + other.count, *sums)

    def shifted(self, a: float, b: float) -> "Overlap":
        """With these added to every sample's two values."""
        n, up_a, up_b = self.count, Exact.of(a), Exact.of(b)
        second = self.second + up_b * n
        product = self.product + up_a * second + up_b * self.first
        return Overlap(n, self.first + up_a * n, second, product)


Products = dict[tuple[int, int], Overlap]  # about zero, by pair of components


def _of_all_samples(
    shape: Shape, shifts: Array, of: Mapping[int, Moments] | Sequence[Moments]
) -> Iterator[Factors]:
    """About the shifts."""
    for pair in shape.pairs:
        a, b = (of[own].total + Exact.of(shifts.item(own)) * -of[own].count for own in pair)
        yield of[pair[0]].count, a, b


def _about_zero(
    shape: Shape, stored: list[Exact], factors: Iterator[Factors], shifts: Array
) -> Products:
    """From the sums of (a - shift_a) (b - shift_b), and of each factor."""
    return {
        (a, b): Overlap(*own, product).shifted(shifts.item(a), shifts.item(b))
        for (a, b), product, own in zip(shape.pairs, stored, factors, strict=True)
    }


class Covariances(Statistic[Products]):
    """`pairs` has their names. The other arrays are as for moments, with one sum for each pair.

    Where values can be missing, `factors` and `factor_rungs` have each pair's two plain sums over
    the samples that have both.
    """

    name = "covariances"

    def applies_to(self, declaration: Declaration) -> bool:
        return bool(declaration.pairs)

    def _places(self, state: State) -> dict[tuple[str, str], int]:
        pairs = state[self.array("pairs")].tolist() if self.array("pairs") in state else []
        return {(a, b): place for place, (a, b) in enumerate(pairs)}

    def wanted(self, shape: Shape, state: State) -> list[int]:
        """Where the state has this shape's pairs."""
        return list(map(self._places(state).__getitem__, shape.declaration.pairs))

    def lacking(self, shape: Shape, state: State) -> str | None:
        stored = self._places(state)
        for a, b in (pair for pair in shape.declaration.pairs if pair not in stored):
            return f"did not keep the covariance of `{a}` and `{b}`, which a derived quantity needs"
        return None

    def read(self, shape: Shape, state: State) -> Products:
        totals, wanted = state[MOMENTS.array("totals")], self.wanted(shape, state)
        factors: Iterator[Factors]
        if self.array("factors") in state:
            counts = (state.count - state[self.array("missing")][wanted]).tolist()
            sums = read_exact_sums(state[self.array("factors")][wanted])
            factors = zip(counts, sums[0::2], sums[1::2], strict=True)
        else:
            paired = sorted(set().union(*shape.pairs))
            are_bools = [shape.components[number].output.type == "bool" for number in paired]
            moments = read_moments(totals[paired], [state.count] * len(paired), are_bools)
            of = dict(zip(paired, moments, strict=True))
            factors = _of_all_samples(shape, totals["shift"], of)
        stored = read_exact_sums(state[self.array("totals")][wanted])
        return _about_zero(shape, stored, factors, totals["shift"])

    def at_rung(self, shape: Shape, state: State, place: int, sums: Sums) -> Products:
        """`sums` has that rung's moments."""
        own, shifts = (place, self.wanted(shape, state)), state[MOMENTS.array("rungs")]["shift"]
        factors = _of_all_samples(shape, shifts[place], sums[MOMENTS])
        if self.array("factor_rungs") in state:
            counts = (sums.count - state[self.array("missing_rungs")][own]).tolist()
            a, b = state[self.array("factor_rungs")][own].T.tolist()
            factors = zip(counts, map(Exact.of, a), map(Exact.of, b), strict=True)
        rounded = list(map(Exact.of, state[self.array("rungs")][own].tolist()))
        return _about_zero(shape, rounded, factors, shifts[place])

    def merge(self, first: Products, second: Products) -> Products:
        return {pair: total + second[pair] for pair, total in first.items()}

    def imprint(self, value: Products, state: State, into: Imprint) -> None:
        into.exact_sums += (str(each.product) for each in value.values())
        if self.array("factors") in state:
            into.entries += [[str(e.count), str(e.first), str(e.second)] for e in value.values()]


COVARIANCES = Covariances()


def central_product(sums: Sums, a: int, b: int) -> float:
    """The sum of (a - its mean) (b - its mean), over the samples that have both."""
    first, second = sums[MOMENTS][min(a, b)], sums[MOMENTS][max(a, b)]
    if a == b:
        return first.central[0]
    if not (both := sums[COVARIANCES][min(a, b), max(a, b)]).count:
        return 0.0
    of_first, of_second = first.total, second.total
    if both.count == first.count == second.count:  # the same, and quicker
        return (both.product * both.count + of_first * of_second * -1).over(both.count)
    total = (both.product * second.count + both.first * of_second * -1) * first.count
    total += of_first * (of_second * both.count + both.second * -second.count)
    return total.over(first.count * second.count)
