"""A statistic from outside the package: how often two outputs have each pair of signs."""

from itertools import product

from settled.errors import SettledError
from settled.stats.counters import Counters


class Signs(Counters):
    size = 9
    code = """
        int sign(double x) { return (x > 0) - (x < 0); }

        void observe(Counters counters, double first, double second) {
            counters.add(3 * (sign(first) + 1) + sign(second) + 1);
        }
    """
    columns = {"first": "int64", "second": "int64", "count": "int64", "share": "float64"}

    def __init__(self, name, settings, declaration):
        super().__init__(name, settings, declaration)
        if not (isinstance(settings, list) and len(settings) == 2):
            raise SettledError(f"plugins.{name}: must be a list of two outputs.")
        self.outputs = settings

    def rows(self, counts, samples):
        for signs, count in zip(product((-1, 0, 1), repeat=2), counts, strict=True):
            yield *signs, count, count / samples
