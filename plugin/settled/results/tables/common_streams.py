"""Finds the points that share their random numbers with others, but stopped before them."""

from collections.abc import Iterator

from settled.results.tables.chunk_result import ChunkResult
from settled.stats.row_warning import RowWarning


class CommonStreams:
    def __init__(self) -> None:
        self._counts: dict[int, dict[int, int]] = {}  # by stream, then by point

    def add(self, number: int, result: ChunkResult) -> None:
        if result.experiment.common_random_numbers and not result.stop.is_uneven:
            self._counts.setdefault(result.chunk.stream, {})[number] = result.samples

    def warnings(self) -> Iterator[tuple[int, RowWarning]]:
        short, most = set(), 0
        for counts in self._counts.values():
            longest = max(counts.values())
            short |= {number for number, samples in counts.items() if samples < longest}
            most = max(most, longest)
        text = (
            "it stopped before other points that share its random numbers, so their errors do not "
            "cancel in a difference; set both `stop.min_samples` and `stop.max_samples` to "
            f"{most}, which reuses this work"
        )
        return ((number, RowWarning("unequal counts", text)) for number in short)
