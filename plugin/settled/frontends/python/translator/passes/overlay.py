"""Lets arrays that are never in use together have the same memory."""

from collections.abc import Collection
from itertools import count

from ..form import Block, Load, Loop, Parallel, Storage, Store, walk

_LARGEST_IN_REGISTERS = 32  # items


def _lifetimes(body: Block) -> dict[Storage, range]:
    """In the order of the statements."""
    clock, uses, loops, read_first = count(), dict[Storage, range](), list[range](), set()

    def visit(block: Block) -> None:
        for statement in block:
            now = next(clock)
            if isinstance(statement, Load | Store):
                storage = statement.storage
                if storage not in uses and isinstance(statement, Load):
                    read_first.add(storage)
                uses[storage] = range(uses[storage].start if storage in uses else now, now + 1)
            for inner in statement.blocks():
                visit(inner)
            if isinstance(statement, Loop | Parallel):
                loops.append(range(now, next(clock)))

    visit(body)
    for storage, life in uses.items():
        for loop in loops:  # inner ones come first
            ends_inside = life.start in loop, life[-1] in loop
            # What a round leaves in it, a later round may read.
            if any(ends_inside) and (not all(ends_inside) or storage in read_first):
                life = range(min(life.start, loop.start), max(life.stop, loop.stop))
        uses[storage] = life
    return uses


def overlay_arrays(body: Block, kept_apart: Collection[Storage]) -> None:
    free_from: dict[Storage, int] = {}
    homes: dict[Storage, Storage] = {}
    for storage, life in sorted(_lifetimes(body).items(), key=lambda each: each[1].start):
        small = storage.capacity <= _LARGEST_IN_REGISTERS
        if small or storage.shared or not storage.is_local or storage in kept_apart:
            continue
        free = [
            home
            for home, since in free_from.items()
            if since <= life.start and home.type.dtype == storage.type.dtype
        ]
        home = min(free, key=lambda home: abs(home.capacity - storage.capacity), default=storage)
        home.capacity = max(home.capacity, storage.capacity)
        homes[storage], free_from[home] = home, life.stop
    for statement in walk(body):
        if isinstance(statement, Load | Store):
            statement.storage = homes.get(statement.storage, statement.storage)
