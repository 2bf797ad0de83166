"""Which stored records make up a chunk's result, and which samples are still to be drawn."""

import bisect
from collections.abc import Callable, Generator
from dataclasses import dataclass

from settled.plan.stop_rule import StopRule
from settled.spec.declaration.layout import Layout
from settled.store.records.record import Record

# Yields each span to draw, and a record to go on from. If the stop turns out to lie before that
# record, it is sent the most samples that a usable record can have.
Needs = Generator[tuple[range, Record | None], int | None, None]
Keep = Callable[[Record], None]


@dataclass(frozen=True)
class Selection:
    """A chunk that is drawn from its first sample on, until its rule stops it."""

    layout: Layout
    stop: StopRule

    def finished(self, records: list[Record]) -> list[Record]:
        """Nothing if the chunk is unfinished. With fast math, the latest platform's result."""
        platforms = sorted({record.platform for record in records})
        if len(platforms) < 2:
            return self._whole(records)
        results = [self._whole([r for r in records if r.platform == name]) for name in platforms]
        return max(
            results, key=lambda pieces: max((p.attempts[-1].started for p in pieces), default=0)
        )

    def so_far(self, records: list[Record]) -> list[Record]:
        return self._prefixes(records)[:1]

    def status(self, pieces: list[Record]) -> str:
        return pieces[0].status

    def needs(self, records: list[Record], span: range, keep: Keep) -> Needs:
        for record in self.finished(records):
            keep(record)
            return
        bound = span.stop
        for record in self._prefixes(records):
            if record.state.samples <= bound:
                if (stops_at := (yield span, record)) is None:
                    return
                bound = stops_at
        yield span, None

    def _prefixes(self, records: list[Record]) -> list[Record]:
        from_the_start = (r for r in records if not self.layout.first_drawn(r.state.begin))
        return sorted(from_the_start, key=lambda record: -record.state.samples)

    def _whole(self, records: list[Record]) -> list[Record]:
        return [r for r in self._prefixes(records) if r.stop_key == self.stop.key][:1]


class Piecewise(Selection):
    """An exhaustive search, whose stretches can be drawn in any order and by several jobs."""

    def so_far(self, records: list[Record]) -> list[Record]:
        """Stored stretches that do not overlap, in order.

        The longest are taken first. Filling the gaps then never changes the choice, so jobs that
        share the search agree on it without talking to each other.
        """

        def priority(record: Record) -> tuple[int, ...]:
            state = record.state
            return state.begin - self._end(record), state.begin, -state.samples, not record.stop_key

        chosen: list[Record] = []
        for record in sorted(records, key=priority):
            begin, end = record.state.begin, self._end(record)
            if record.state.samples > self.stop.end or end == begin:
                continue
            place = bisect.bisect(chosen, begin, key=lambda piece: piece.state.begin)
            clear_before = place == 0 or self._end(chosen[place - 1]) <= begin
            if clear_before and (place == len(chosen) or end <= chosen[place].state.begin):
                chosen.insert(place, record)
        return chosen

    def status(self, pieces: list[Record]) -> str:
        return "max_samples"

    def needs(self, records: list[Record], span: range, keep: Keep) -> Needs:
        """Covers one job's share, around the pieces that are stored."""
        position = span.start
        previous: Record | None = None
        for piece in [*self.so_far(records), None]:
            gap_end = min(piece.state.begin, span.stop) if piece else span.stop
            if position < gap_end:
                # A piece that ends in a partial tile has to be continued by whoever owns that tile.
                adjoins = previous and self._end(previous) == position
                ours = previous and (position > span.start or previous.state.samples > position)
                yield range(position, gap_end), previous if adjoins and ours else None
            if piece is None or piece.state.begin >= span.stop:
                return
            if self._end(piece) > span.start:
                keep(piece)
            position, previous = max(position, self._end(piece)), piece

    def _end(self, record: Record) -> int:
        """A partial tile counts only at the very end of a search; elsewhere it is drawn again."""
        samples = record.state.samples
        return samples if samples == self.stop.end else self.layout.tile_start(samples)

    def _whole(self, records: list[Record]) -> list[Record]:
        pieces = self.so_far(records)
        covered = sum(self._end(piece) - piece.state.begin for piece in pieces)
        return pieces if covered == self.stop.end else []
