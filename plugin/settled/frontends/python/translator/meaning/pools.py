"""What the walks have learnt of the heap, on which lists, objects and dicts are shared by address.

Things that can meet in one variable, field or item form a pool, and have one layout. The model is
walked again until a walk has learnt nothing new, and only that walk's statements count.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field

from ..form import Storage
from .values import Class, Pool, Site


@dataclass
class Heap:
    is_allowed: bool = True
    keeps_large_apart: bool = True  # as subroutines, functions that are called from many places
    is_used: bool = False
    work: int = 0  # the operations of all the walks that have used it
    has_changed: bool = False  # in this walk
    sites: set[Site] = field(default_factory=set)  # of the lists, dicts and arrays that lie on it
    deques: frozenset[Site] = frozenset()  # where they are made; they are held as lists
    classes: set[Class] = field(default_factory=set)  # dataclasses whose objects do
    cells: set[Hashable] = field(default_factory=set)  # variables that do
    subroutines: dict[Hashable, bool] = field(default_factory=dict)  # with whether they recurse
    reassigned: frozenset[str] = frozenset()  # attributes that change after `__init__`
    pools: dict[Hashable, Pool] = field(default_factory=dict)
    of_regions: dict[Storage, Pool] = field(default_factory=dict)
    tags: dict[Hashable, int] = field(default_factory=dict)  # of families
    examined: set[Site] = field(default_factory=set)  # where strings are made whose content matters
    joined_words: dict[Site, set[float]] = field(default_factory=dict)  # the numbers of options
    labels: frozenset[str] = frozenset()  # that arrays hold
    shown_otherwise: set[object] = field(default_factory=set)  # values of Enums; see formatting.py

    def pool(self, key: Hashable, cls: Class | None = None) -> Pool:
        if key not in self.pools:
            self.pools[key] = Pool(len(self.pools), cls)
        return self.pools[key].root

    def join(self, first: Pool, second: Pool) -> Pool:
        """The older one stays. What the other knew is learnt again by the next walk."""
        kept, other = sorted((first.root, second.root), key=lambda pool: pool.number)
        if kept is not other:
            other.joined, self.has_changed = kept, True
        return kept

    def learn(self, owner: object, name: str, value: object) -> None:
        if getattr(owner, name) != value:
            setattr(owner, name, value)
            self.has_changed = True
