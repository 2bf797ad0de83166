"""A statistic from outside the package: how often two outputs have each pair of signs."""

from itertools import product

from settled.spec.text.sections import Section
from settled.stats.counters import Counters


class Signs(Counters):
    class Settings(Section):
        of: tuple[str, str]

    size = 9
    code = """
        int sign(double x) { return (x > 0) - (x < 0); }

        void observe(Counters counters, double first, double second) {
            counters.add(3 * (sign(first) + 1) + sign(second) + 1);
        }
    """
    columns = {"first": "int64", "second": "int64", "count": "int64", "share": "float64"}

    def read_settings(self):
        self.outputs = self.settings.of

    def rows(self, counts, samples):
        for signs, count in zip(product((-1, 0, 1), repeat=2), counts, strict=True):
            yield *signs, count, count / samples
