"""Functions that are translated once, and really called: those that recurse, and large ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import cast

from ..form import Call, Operand, Region, Return, Store, Subroutine, Var, constant, each_of, walk
from ..meaning import records
from ..meaning.builder import FALSE, OUT_OF_MEMORY, Builder, Effects, Ended, Level, Restart
from ..meaning.families import family_of
from ..meaning.instances import expose_unfinished
from ..meaning.slots import Slot, Words
from ..meaning.values import Counted, Either, Maybe, Site, Stream, Value, is_number, parts
from ..places import Refusal, Refused, Unsupported
from .scopes import Closure

_FUNCTION, _RESULT = "the function", "the result"
_MOST_SUBROUTINES, _MOST_NESTED = 40, 3
_SMALL, _MOST_REPEATED = 200, 4000  # statements, in one call and in all the calls of a function
_MOST_WALKED = 12_000  # statements of a function; each loop around it repeats its walk

Walk = Callable[[Closure, dict[str, Value]], Value]


@dataclass
class _Made:
    subroutine: Subroutine
    effects: Effects = frozenset()  # these two stand wherever it is called
    refusals: tuple[Refused, ...] = ()


class Inlining:
    """Decides which functions are not walked anew at each call."""

    def __init__(self, b: Builder) -> None:
        self._b, self._active = b, list[Hashable]()
        self._sizes: dict[Hashable, dict[Site, int]] = defaultdict(dict)
        self._walked = Counter[
            Hashable
        ]()  # statements, also of the loops' rounds that were dropped

    @contextmanager
    def of(self, function: Closure) -> Iterator[None]:
        block, start = self._b.block, len(self._b.block)
        self._active.append(function.family)
        try:
            yield
        finally:
            self._active.pop()
        if not function.unit.is_library and self._b.heap.is_used:
            self._sizes[function.family][self._b.site] = size = sum(1 for _ in walk(block[start:]))
            self._walked[function.family] += size

    def is_kept_apart(self, function: Closure, given: dict[str, Value]) -> bool:
        b, family, sizes = self._b, function.family, self._sizes[function.family].values()
        known = b.heap.subroutines
        if any(map(_is_iterator, parts(*given.values()))):
            # It is inside itself if a generator that it loops over calls it, and that soon ends.
            if self._active.count(family) > _MOST_NESTED:
                raise Unsupported("a recursion cannot pass on an iterator.")
            return False
        if family in self._active and not known.get(family):
            if not b.has_heap:
                raise Refusal("a function of a team or a chain cannot call itself.")
            known[family] = True
            raise Restart
        is_repeated = len(sizes) > 1 and sum(sizes) > _MOST_REPEATED
        is_costly = is_repeated or self._walked[family] > _MOST_WALKED
        if is_costly and max(sizes) > _SMALL and family not in known and b.heap.keeps_large_apart:
            known[family] = False
            raise Restart
        return known.get(family, False) or (family in known and not b.catcher)


def _is_iterator(value: Value) -> bool:
    return isinstance(value, Stream) or (isinstance(value, Counted) and not value.ends)


def _kind(value: Value) -> Hashable:
    """Arguments of other kinds get another subroutine."""
    if isinstance(value, Maybe | Either):
        return _kind(value.value) if isinstance(value, Maybe) else None
    return value.type.kind if is_number(value) else family_of(value)


def _in_order(slots: list[Slot], words: Words) -> tuple[Operand, ...]:
    regions = (region for slot in slots for region in slot.regions())
    return tuple(words.get(region) or constant(0, region.type) for region in regions)


def _variables(slots: list[Slot]) -> dict[Region, Var]:
    return {region: Var(region.type) for slot in slots for region in slot.regions()}


def _translate(b: Builder, key: Hashable, slots: dict[str, Slot], result: Slot, body: Walk) -> None:
    if sum(isinstance(each, _Made) for each in b.made.values()) > _MOST_SUBROUTINES:
        raise Refusal("a recursion's arguments have another form at every depth.")
    parameters = _variables([*slots.values()])
    b.made[key] = made = _Made(Subroutine((), [*parameters.values()], []))
    inside = {"block": made.subroutine.body, "site": (key,), "levels": [Level()]}
    try:
        with b.afresh(), b.setting(**inside, standing_effects=frozenset(), refusals=()):
            with suppress(Ended):
                given = {name: x.unpack(b, parameters.__getitem__) for name, x in slots.items()}
                function = cast(Closure, given.pop(_FUNCTION))
                words = result.pack(b, body(function, given))
                b.block.append(Return(_in_order([result], words)))
            made.effects, made.refusals = b.standing_effects, b.refusals
        changed = {x.storage for x in each_of(Store, made.subroutine.body) if x.storage.version}
        regions = {each for each in changed if isinstance(each, Region)}
        b.heap.learn(b.lessons, "changed_in_calls", b.lessons.changed_in_calls | regions)
    except BaseException:
        del b.made[key]
        b.heap.has_changed = True  # another subroutine may have called what is left of it
        raise


def call_subroutine(b: Builder, function: Closure, given: dict[str, Value], body: Walk) -> Value:
    pool = b.heap.pool(key := (function.family, b.quiet, *map(_kind, given.values())))
    given = {_FUNCTION: function, **given}
    slots = {name: records.slot_of(pool, name, keeps_numbers=True) for name in given}
    result, words = records.slot_of(pool, _RESULT), Words()
    for name, value in given.items():
        words |= slots[name].pack(b, value)
    expose_unfinished(b)
    if key not in b.made:
        with b.setting(in_recursion=b.in_recursion or b.heap.subroutines[function.family]):
            _translate(b, key, slots, result, body)
    made = cast(_Made, b.made[key])
    b.standing_effects |= made.effects
    b.refusals += made.refusals
    results, arguments = _variables([result]), _in_order([*slots.values()], words)
    b.heap.is_used = True
    b.block.append(Call(arguments, made.subroutine, (*results.values(),), b.fault(OUT_OF_MEMORY)))
    for region in b.lessons.changed_in_calls:
        region.version += 1
    if result.is_empty:
        b.insist(FALSE, "RecursionError: this call never returns")
        raise Ended
    return result.unpack(b, results.__getitem__)
