"""Which stored records make up a chunk's result."""

import bisect

from settled.plan.setup import Setup
from settled.store.record import Record


def usable_end(setup: Setup, record: Record) -> int:
    """A partial tile counts only at the very end of a search; elsewhere it is drawn again."""
    samples = record.state.samples
    return samples if samples == setup.stop.end else setup.layout.tile_start(samples)


def search_pieces(setup: Setup, records: list[Record]) -> list[Record]:
    """Stored stretches of a search that do not overlap, in order.

    The longest are taken first. Filling the gaps then never changes the choice, so jobs that
    share the search agree on it without talking to each other.
    """

    def priority(record: Record) -> tuple[int, ...]:
        state = record.state
        return state.begin - usable_end(setup, record), state.begin, -state.samples, not record.rule

    chosen: list[Record] = []
    for record in sorted(records, key=priority):
        begin, end = record.state.begin, usable_end(setup, record)
        if record.state.samples > setup.stop.end or end == begin:
            continue
        place = bisect.bisect(chosen, begin, key=lambda piece: piece.state.begin)
        clear_before = place == 0 or usable_end(setup, chosen[place - 1]) <= begin
        if clear_before and (place == len(chosen) or end <= chosen[place].state.begin):
            chosen.insert(place, record)
    return chosen


def _complete(setup: Setup, records: list[Record]) -> list[Record]:
    if not setup.stop.exhaustive:
        return [
            record for record in records if record.rule == setup.stop.key and not record.state.begin
        ][:1]
    pieces = search_pieces(setup, records)
    covered = sum(usable_end(setup, piece) - piece.state.begin for piece in pieces)
    return pieces if covered == setup.stop.end else []


def finished_records(setup: Setup, records: list[Record]) -> list[Record]:
    """One record, or the pieces of a search; nothing if the chunk is unfinished.

    With fast math each platform has its own result, and the latest is taken.
    """
    platforms = {record.platform for record in records}
    results = [
        _complete(setup, [r for r in records if r.platform == name]) for name in sorted(platforms)
    ]
    return max(
        results,
        default=[],
        key=lambda pieces: max((p.attempts[-1].started for p in pieces), default=0),
    )
