"""Lets arrays that are never in use together have the same memory."""

from collections.abc import Collection
from itertools import combinations, count

from ..form import Block, Call, Load, Loop, Parallel, Region, Storage, Store, each_of, walk

_LARGEST_IN_REGISTERS = 32  # items


def _lifetimes(body: Block, minds_lists: bool) -> dict[Storage, range]:
    """In the order of the statements."""
    clock, uses, loops, read_first = count(), dict[Storage, range](), list[range](), set()

    def visit(block: Block) -> None:
        for statement in block:
            now = next(clock)
            if isinstance(statement, Load | Store) and not isinstance(statement.storage, Region):
                storage = statement.storage
                if storage not in uses and isinstance(statement, Load):
                    read_first.add(storage)
                uses[storage] = range(uses[storage].start if storage in uses else now, now + 1)
            for inner in statement.blocks():
                visit(inner)
            if isinstance(statement, Loop | Parallel):
                loops.append(range(now, next(clock)))

    visit(body)
    starts: dict[Storage | None, int] = {storage: life.start for storage, life in uses.items()}
    for storage, life in uses.items():
        made = starts.get(storage.counter, life.start) if minds_lists else life.start
        for loop in loops:  # inner ones come first
            ends_inside = life.start in loop, life[-1] in loop
            is_older = storage in read_first or made < loop.start
            # What a round leaves in it, a later round may read.
            if any(ends_inside) and (not all(ends_inside) or is_older):
                life = range(min(life.start, loop.start), max(life.stop, loop.stop))
        uses[storage] = life
    return uses


def _homes(
    lifetimes: dict[Storage, range], kept_apart: Collection[Storage]
) -> dict[Storage, Storage]:
    free_from: dict[Storage, int] = {}
    homes: dict[Storage, Storage] = {}
    room = {storage: storage.capacity for storage in lifetimes}
    for storage, life in sorted(lifetimes.items(), key=lambda each: each[1].start):
        small = storage.capacity <= _LARGEST_IN_REGISTERS
        if small or storage.shared or not storage.is_local or storage in kept_apart:
            continue
        free = [
            home
            for home, since in free_from.items()
            if since <= life.start and home.type.dtype == storage.type.dtype
        ]
        home = min(free, key=lambda home: abs(room[home] - storage.capacity), default=storage)
        room[home] = max(room[home], storage.capacity)
        homes[storage], free_from[home] = home, life.stop
    return homes


def overlay_arrays(body: Block, kept_apart: Collection[Storage]) -> set[str]:
    """Gives the corrections: earlier releases did not ask where a list is made."""
    if any(each_of(Call, body)):  # the statements' order is then not the order of the run
        return set()
    lives = _lifetimes(body, minds_lists=True)
    earlier = _homes(_lifetimes(body, minds_lists=False), kept_apart)
    clashed = any(
        earlier[a] is earlier[b] and (lives[a].start in lives[b] or lives[b].start in lives[a])
        for a, b in combinations(earlier, 2)
    )
    homes = _homes(lives, kept_apart)
    for storage, home in homes.items():
        home.capacity = max(home.capacity, storage.capacity)
    for statement in walk(body):
        if isinstance(statement, Load | Store):
            statement.storage = homes.get(statement.storage, statement.storage)
    return {"a list that only a loop uses"} if clashed else set()
