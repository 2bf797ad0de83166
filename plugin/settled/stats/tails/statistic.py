"""The occupied fine bins of each output that a tail reads, and the curves that they give."""

from collections.abc import Iterator

from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.shape import Shape
from settled.stats.moments import MOMENTS
from settled.stats.report import Reading, Rows, Table, columns
from settled.stats.state import State
from settled.stats.statistic import Imprint, Statistic, Sums
from settled.stats.tails.counts import TailCounts
from settled.stats.tails.exceedance import curve_name, exceedance
from settled.stats.tails.reader import TailView, is_from_top

ByTable = dict[str, TailCounts]
_CURVE = columns(string="name", float64="value probability ci_low ci_high")


class Tails(Statistic[ByTable]):
    """Its bins are kept only as they are now. So that another rule can be replayed, it also keeps
    *readings*: each tail's value and half-width at every rung."""

    name = "tails"
    tables = (Table("exceedance", _CURVE),)

    def applies_to(self, declaration: Declaration) -> bool:
        return bool(declaration.tails)

    def readings(self, key: str) -> str:
        """The name of that array."""
        return self.array(f"readings/{key}")

    def lacking(self, shape: Shape, state: State) -> str | None:
        for table in shape.tail_tables:
            if self.array(f"slots/{table.key}") not in state:
                return f"did not keep the bins of `{table.name}`, which a derived quantity needs"
        return None

    def read(self, shape: Shape, state: State) -> ByTable:
        found = {}
        for key in (table.key for table in shape.tail_tables):
            slots, words, flag = (self.array(f"{p}/{key}") for p in ("slots", "words", "integers"))
            found[key] = TailCounts(state[slots], state[words], flag in state and bool(state[flag]))
        return found

    def merge(self, first: ByTable, second: ByTable) -> ByTable:
        return {key: counts + second[key] for key, counts in first.items()}

    def imprint(self, value: ByTable, state: State, into: Imprint) -> None:
        into.entries += [[key, counts.digest] for key, counts in value.items()]

    def report(self, value: ByTable, sums: Sums, point: Reading) -> Iterator[Rows]:
        """A curve for each end of an output that a quantile or a tail mean reads."""
        shape = point.shape
        ends = {}
        for tail in shape.declaration.tails:
            level = tail.level.evaluate(point.params)[0]
            ends[tail.output, tail.weight, is_from_top(tail, level)] = tail
        for (output, weight, top), tail in ends.items():
            table, moments = shape.table_of(tail), sums[MOMENTS][shape.first_component[output]]
            view = TailView(table, value[table.key], moments, top)
            curve = exceedance(view.inner, view.weights, view.squares, moments.count, point.z)
            cells = curve_name(output, weight, top), *curve
            yield Rows("exceedance", len(curve[0]), dict(zip(_CURVE, cells, strict=True)))


TAILS = Tails()
