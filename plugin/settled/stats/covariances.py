"""The sums of products of the outputs that a derived quantity reads together."""

from collections.abc import Mapping, Sequence

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.exact import Exact, read_exact_sums
from settled.stats.moments import MOMENTS, Moments, read_moments
from settled.stats.state import Array, State
from settled.stats.statistic import Imprint, Statistic, Sums

Products = dict[tuple[int, int], Exact]  # about zero, by pair of components


def _about_zero(
    shape: Shape, stored: list[Exact], shifts: Array, of: Mapping[int, Moments] | Sequence[Moments]
) -> Products:
    """From the sums of (a - shift_a) (b - shift_b)."""
    found = {}
    for (a, b), product in zip(shape.pairs, stored, strict=True):
        first, second = Exact.of(shifts.item(a)), Exact.of(shifts.item(b))
        rest = of[a].sums[0] + first * -of[a].count
        found[a, b] = product + first * of[b].sums[0] + second * rest
    return found


class Covariances(Statistic[Products]):
    """`pairs` has their names. The other arrays are as for moments, with one sum for each pair."""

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
        totals, paired = state[MOMENTS.array("totals")], sorted(set().union(*shape.pairs))
        are_bools = [shape.components[number].output.type == "bool" for number in paired]
        moments = read_moments(totals[paired], state.count, are_bools)
        stored = read_exact_sums(state[self.array("totals")][self.wanted(shape, state)])
        return _about_zero(shape, stored, totals["shift"], dict(zip(paired, moments, strict=True)))

    def at_rung(self, shape: Shape, state: State, place: int, moments: list[Moments]) -> Products:
        rounded = state[self.array("rungs")][place, self.wanted(shape, state)].tolist()
        shifts = state[MOMENTS.array("rungs")][place]["shift"]
        return _about_zero(shape, list(map(Exact.of, rounded)), shifts, moments)

    def merge(self, first: Products, second: Products) -> Products:
        return {pair: total + second[pair] for pair, total in first.items()}

    def imprint(self, value: Products, state: State, into: Imprint) -> None:
        into.exact_sums += map(str, value.values())


COVARIANCES = Covariances()


def central_product(sums: Sums, a: int, b: int) -> float:
    """The sum of (a - its mean) (b - its mean)."""
    moments = sums[MOMENTS]
    if a == b:
        return moments[a].central[0]
    product = sums[COVARIANCES][min(a, b), max(a, b)] * sums.count
    return (product + moments[a].sums[0] * moments[b].sums[0] * -1).over(sums.count)
