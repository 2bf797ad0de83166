"""Where paths meet, values that differ are moved into variables that stand for either."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import combinations

from ..form import Assign, Const, Operand, Storage, Var
from ..places import Refusal
from ..primitives import ops
from ..scalars import INT, Type, joined
from . import texts, values
from .arithmetic import converted, number
from .builder import FALSE, TRUE, Builder, Variables, fitting, params_of
from .families import as_either, family_of, sites_of, taken_apart
from .lists import filled, make_alike
from .memory import copied, copy_into, is_contiguous, needs_heap, pair_up, reserve
from .sharing import is_shared_by_address, join_pools, on_heap, pool_of, shared
from .values import (
    UNBOUND,
    Complex,
    Either,
    Items,
    List,
    Listed,
    Maybe,
    Record,
    Ref,
    Text,
    Unread,
    Value,
    View,
    Word,
    as_listed,
    as_operand,
    as_stride,
    bound,
    described,
    is_number,
    like,
    numeric,
    options_of,
)

RESULT = (-1, "the result")
_MADE_IN_LOOP = object()


def _same(a: Value, b: Value) -> bool:
    if isinstance(a, Const) and isinstance(b, Const):
        return a.type == b.type and repr(a.value) == repr(b.value)
    if isinstance(a, values.Method) and isinstance(b, values.Method):
        return a is b or (isinstance(a.owner, values.Generator) and a == b)
    if isinstance(a, str) and isinstance(b, str):
        return len(values.joined_options(options_of(a), options_of(b))) == 1
    plain = values.Library | values.Generator | values.Seed | values.Tallies
    return a is b or (isinstance(a, plain) and a == b)


def _as_maybe(value: Value) -> Maybe:
    if value is None or value is UNBOUND:
        return Maybe(UNBOUND, FALSE, value is UNBOUND)
    return value if isinstance(value, Maybe) else Maybe(value, TRUE, unbound=True)


class Merge:
    """An array that differs is copied. Its twins record which copies are one object in Python."""

    def __init__(self, b: Builder, in_loop: bool = False) -> None:
        self._b, self._in_loop = b, in_loop
        self._name = ""  # of what is being widened, for a refusal
        self._own: set[Var | Storage] = set()
        self._aliased: dict[object, object] = {}
        self._numbers: list[tuple[Var, Operand]] = []
        self._arrays: list[tuple[View, View]] = []

    def loosened(self, value: Value) -> Value:
        """Spares a round of the walk for a number that a loop is going to change."""
        if isinstance(value, Ref):
            return self._carried(value)
        return self._variable(value.type) if is_number(value) else value

    def widened_variables(self, held: Variables, new: Variables) -> Variables:
        """Gives `held` itself if it can stand for `new`."""
        wider = {}
        if self._in_loop:
            older, shared = _origins(held), (x for x, n in _origins(new).items() if n > 1)
            self._aliased = {each: each if each in older else _MADE_IN_LOOP for each in shared}
        for key in {**held, **new}:
            self._name = RESULT[1] if key == RESULT else f"`{key[1]}`"
            wider[key] = self._widened(held.get(key, UNBOUND), new.get(key, UNBOUND))
        return held if all(held.get(key, UNBOUND) is wider[key] for key in wider) else wider

    def move_variables(self, held: Variables, new: Variables) -> None:
        """All at once, as a move may overwrite what another reads."""
        b, self._numbers, self._arrays = self._b, [], []
        for key, value in held.items():
            self._plan_move(value, new.get(key, UNBOUND))
        numbers = [(var, fitting(converted(b, x, var.type))) for var, x in self._numbers]
        arrays = [(to, source) for to, source in self._arrays if to is not source]
        self._find_twins(held)
        written = {to.storage for to, _ in arrays}
        arrays = [(to, copied(b, x) if x.storage in written else x) for to, x in arrays]
        for to, source in arrays:
            copy_into(b, to, source)
        moves = [(var, x) for var, x in numbers if x is not var]
        stages: dict[Operand, Var] = {x: Var(x.type) for _, x in moves if x in self._own}
        b.block += [Assign((x,), stage, ops.COPY) for x, stage in stages.items()]
        b.block += [Assign((stages.get(x, x),), var, ops.COPY) for var, x in moves]
        for var, x in numbers:
            var.params = None if var.params is None else params_of(var, x)

    def depend_on(self, params: frozenset[str] | None) -> None:
        for own in self._own:
            if isinstance(own, Var):
                own.params = params

    def _variable(self, type: Type, most: int | None = None) -> Var:
        self._own.add(made := Var(type, most=most))
        return made

    def _widened(self, held: Value, new: Value) -> Value:
        if _same(held, new):
            return held
        if is_number(held) and is_number(new):
            return self._widened_number(held, new)
        if any(x is None or x is UNBOUND or isinstance(x, Maybe) for x in (held, new)):
            return self._widened_maybe(held, new)
        match held, new:
            case (Either(), _) | (_, Either()):
                return self._widened_either(held, new)
            case frozenset(), frozenset():  # the facts that hold on both paths
                return held if held <= new else held & new
            case str() | Word(), str() | Word():
                options = values.joined_options(options_of(held), options_of(new))
                if isinstance(held, Word) and held.code in self._own and options == held.options:
                    return held
                return Word(self._variable(INT), options)
            case _ if texts.is_text(held) and texts.is_text(new):
                return self._widened_text(held, new)
            case Complex(), Complex():
                real, imag = self._widened(held.real, new.real), self._widened(held.imag, new.imag)
                same = _same(real, held.real) and _same(imag, held.imag)
                return held if same else Complex(numeric(real), numeric(imag))
            case (Complex(), Const() | Var()) | (Const() | Var(), Complex()):
                return self._widened(*map(self._as_complex, (held, new)))
            case View(), View() if self._can_be_copied(held, new):
                return self._widened_view(held, new)
            case List() | Items(), List() | Items() if not _alike(held, new):
                if self._b.has_heap and not all(
                    x.sites or isinstance(x, List) for x in (held, new)
                ):
                    return self._widened_address(held, new)
                return self._widened_list(held, new)
            case tuple(), tuple() if _alike(held, new):
                items = [self._widened(*pair) for pair in zip(held, new, strict=True)]
                if isinstance(held, Items) and isinstance(new, Items) and new.sites - held.sites:
                    return Items(items, held.sites | new.sites)
                return held if all(map(_same, items, held)) else like(held, items)
            case Record(), Record() if held.entries.keys() == new.entries.keys():
                return self._widened_record(held, new)
        if family_of(held) != family_of(new):
            return self._widened_either(held, new)
        if is_shared_by_address(held) and self._b.has_heap:
            return self._widened_address(held, new)
        if (own := taken_apart(self._b, held)) and (other := taken_apart(self._b, new)):
            items = [self._widened(*pair) for pair in zip(own[0], other[0], strict=True)]
            return held if all(map(_same, items, own[0])) else own[1](items)
        first, second = described(held), described(new)
        raise Refusal(
            f"{self._name} is {first} on one path, and {'another' if first == second else second} "
            "on another."
        )

    def _widened_either(self, held: Value, new: Value) -> Value:
        first, second = as_either(self._b, held), as_either(self._b, new)
        options = dict(first.options)
        for family, option in second.options.items():
            if family in options:
                options[family] = self._widened(options[family], option)
            else:
                options[family] = self._carried(option) if self._in_loop else option
        tag = self._widened_number(first.tag, second.tag)
        same = tag is first.tag and all(
            first.options.get(k, UNBOUND) is x for k, x in options.items()
        )
        return held if same else Either(tag, options)

    def _widened_text(self, held: texts.Known | Unread, new: texts.Known | Unread) -> Value:
        if isinstance(held, Unread) or isinstance(new, Unread):
            unread = Unread(texts.unread_sites(held, new))
            return held if held == unread else unread
        letters = texts.held_letters(held) | texts.held_letters(new)
        if isinstance(held, Text) and held.start in self._own and letters == held.letters:
            return held
        return Text(self._variable(INT), self._variable(INT), letters)

    def _is_pooled(self, view: View) -> bool:
        return view.storage in self._b.heap.of_regions

    def _can_be_copied(self, held: View, new: View) -> bool:
        """Into room that is set aside for either."""
        if len(held.shape) != len(new.shape) or self._is_pooled(held) or self._is_pooled(new):
            return False
        if held.storage is new.storage and held.strides == new.strides:
            return True
        shape = tuple(map(self._widened_length, held.shape, new.shape))
        if not needs_heap(self._b, joined(held.type, new.type, self._b.real), shape):
            return True
        self._b.move_to_heap(sites_of(held) | sites_of(new))
        return False

    def _widened_address(self, held: Value, new: Value, apart: bool = False) -> Value:
        b = self._b
        with b.setting(block=[]):  # the moves make the copies that count
            first, second = on_heap(b, held), on_heap(b, new)
        pool = join_pools(b, pool_of(b, first), pool_of(b, second))

        def widened(x: Operand, y: Operand) -> Operand:
            return (
                self._variable(INT) if apart and isinstance(x, Var) else self._widened_number(x, y)
            )

        if isinstance(first, Ref) and isinstance(second, Ref):
            address = widened(first.address, second.address)
            return first if address is first.address else replace(first, address=address)
        first, second = (shared(b, each, View) for each in (first, second))
        offset = widened(first.offset, second.offset)
        shape = tuple(map(partial(self._widened_length, apart=apart), first.shape, second.shape))
        steps = (map(as_operand, each.strides) for each in (first, second))
        strides = tuple(map(as_stride, map(widened, *steps)))
        same = offset is first.offset and strides == first.strides
        if same and all(map(_same, shape, first.shape)):
            return first
        return View(pool.region or first.storage, offset, shape, strides)

    def _widened_number(self, held: Operand, new: Operand) -> Operand:
        type = joined(held.type, new.type, self._b.real)
        stands = _same(held, new) or (held in self._own and held.type == type)
        return held if stands else self._variable(type)

    def _as_complex(self, value: Value) -> Complex:
        return value if isinstance(value, Complex) else Complex(numeric(value), self._b.number(0.0))

    def _widened_record(self, held: Record, new: Record) -> Record:
        entries = {k: self._widened(v, new.entries[k]) for k, v in held.entries.items()}
        sites = held.sites | new.sites
        has_order = held.has_order and new.has_order and [*held.entries] == [*new.entries]
        if not self._in_loop:
            return Record(entries, held.origins | new.origins, sites=sites, has_order=has_order)
        # Each round makes new origins, so only those that tell of a second name are kept.
        origins = held.origins.union(self._aliased[x] for x in new.origins if x in self._aliased)
        same = all(map(_same, entries.values(), held.entries.values()))
        same &= (origins, sites, has_order) == (held.origins, held.sites, held.has_order)
        return held if same else Record(entries, origins, sites=sites, has_order=has_order)

    def _widened_maybe(self, held: Value, new: Value) -> Value:
        a, b = _as_maybe(held), _as_maybe(new)
        known = [x for x in (a.value, b.value) if x is not UNBOUND]
        if not known:
            return None
        value = known[0] if len(known) == 1 else self._widened(*known)
        if self._in_loop and a.value is UNBOUND:
            value = self._carried(value)
        present, unbound = self._widened_number(a.present, b.present), a.unbound and b.unbound
        same = value is a.value and present is a.present and unbound == a.unbound
        return held if same else Maybe(value, present, unbound)

    def _carried(self, value: Value) -> Value:
        """In place of a value from inside a loop, which its next round would overwrite."""
        match value:
            case Const() | Var():
                return self._variable(value.type)
            case Ref() | View() if isinstance(value, Ref) or self._is_pooled(value):
                return self._widened_address(value, value, apart=True)
            case View() if needs_heap(self._b, value.type, value.shape):
                return self._widened_address(value, value, apart=True)
            case View():
                return self._widened_view(value, value, apart=True)
            case Either():
                options = {family: self._carried(x) for family, x in value.options.items()}
                return Either(self._variable(INT), options)
            case List():
                return self._widened_list(value, value, apart=True)
            case tuple():
                return like(value, map(self._carried, value))
            case Record():
                entries = {key: self._carried(each) for key, each in value.entries.items()}
                return replace(value, entries=entries)
            case Maybe():
                inner = self._carried(value.value)
                return Maybe(inner, self._variable(value.present.type), value.unbound)
            case Word():
                return Word(self._variable(INT), value.options)
            case Text():
                return Text(self._variable(INT), self._variable(INT), value.letters)
        apart = taken_apart(self._b, value)
        return apart[1]([*map(self._carried, apart[0])]) if apart and apart[0] else value

    def _widened_length(self, held: Operand, new: Operand, apart: bool = False) -> Operand:
        if _same(held, new) and not (apart and isinstance(held, Var)):
            return held
        most, own = max(bound(held), bound(new)), held in self._own
        if self._in_loop and own and most > bound(held):  # it would grow in every round
            most = max(bound(held), self._b.room)
        return held if own and most == bound(held) else self._variable(INT, most)

    def _widened_view(self, held: View, new: View, apart: bool = False) -> View:
        pairs = zip(held.shape, new.shape, strict=True)
        shape = tuple(self._widened_length(*pair, apart) for pair in pairs)
        kept = all(map(_same, shape, held.shape))
        type = joined(held.storage.type, new.storage.type, self._b.real)
        if held.storage in self._own:
            if kept and type == held.storage.type:
                return held
        elif held.storage is new.storage and held.strides == new.strides and not apart:
            offset = self._widened_number(held.offset, new.offset)
            same = kept and offset is held.offset
            return held if same else replace(held, offset=offset, shape=shape)
        self._own.add((made := reserve(self._b, type, shape)).storage)
        made.storage.sites = sites_of(held) | sites_of(new)
        if not all(is_contiguous(self._b, each) for each in (held, new)):
            self._b.unordered.add(made.storage)
        return as_listed(made) if isinstance(held, Listed) or isinstance(new, Listed) else made

    def _widened_list(self, held: List | Items, new: List | Items, apart: bool = False) -> List:
        held, new = make_alike(self._b, held, new)
        if self._b.in_recursion:
            self._b.move_to_heap(held.sites | new.sites)
        pairs = zip(held.memory, new.memory, strict=True)
        memory = [self._widened_view(*pair, apart) for pair in pairs]
        columns = tuple(memory[: len(held.columns)])
        if all(map(_same, columns, held.columns)) and new.sites <= held.sites:
            return held
        counter = memory[-1].storage if held.counter else None
        sites, whole = held.sites | new.sites, held.whole or new.whole
        return List(held.form, columns, counter, sites, -1, whole)

    def _plan_move(self, held: Value, new: Value) -> None:
        match held:
            case Var() if held in self._own:
                self._numbers.append((held, number(self._b, new)))
            case Word() if isinstance(new, str | Word):
                self._plan_move(held.code, self._b.code_of(new))
            case Text():
                text = texts.as_text(self._b, new)
                self._plan_move((held.start, held.length), (text.start, text.length))
            case Complex():
                given = self._as_complex(new)
                self._plan_move((held.real, held.imag), (given.real, given.imag))
            case Maybe():
                self._plan_move(held.present, (other := _as_maybe(new)).present)
                if other.value is not UNBOUND:
                    self._plan_move(held.value, other.value)
            case Either():
                self._plan_move(held.tag, (either := as_either(self._b, new)).tag)
                for family, option in either.options.items():
                    self._plan_move(held.options[family], option)
            case Ref():
                self._plan_move(held.address, shared(self._b, new, Ref).address)
            case View() if self._is_pooled(held):
                view = shared(self._b, new, View)
                self._plan_copy(held, view, view)
                self._plan_move(*(tuple(map(as_operand, x.strides)) for x in (held, view)))
            case View() if isinstance(new, View):
                self._plan_copy(held, new, new)
            case List() if held is new:
                self._plan_move(held.columns, held.columns)
            case List() if isinstance(new, List):
                for views in zip(held.columns, new.columns, filled(self._b, new), strict=True):
                    self._plan_copy(*views)
                if held.counter:
                    self._plan_move(held.memory[-1], new.memory[-1])
            case tuple() if isinstance(new, tuple):
                for pair in zip(held, new, strict=True):
                    self._plan_move(*pair)
            case Record() if isinstance(new, Record):
                for key, value in held.entries.items():
                    self._plan_move(value, new.entries[key])
            case Word() | View() | List() | tuple() | Record():
                raise AssertionError("`held` has not been widened to stand for `new`")
            case _ if not (is_number(held) or _same(held, new)):
                apart = (taken_apart(self._b, each) for each in (held, new))
                self._plan_move(*(tuple(each[0] if each else ()) for each in apart))

    def _plan_copy(self, held: View, new: View, used: View) -> None:
        self._plan_move((held.offset, held.shape), (new.offset, new.shape))
        if held.storage in self._own:
            self._arrays.append((held, used))

    def _find_twins(self, held: Variables) -> None:
        origins = {storage: storage for storage in values.storages_in(held.values())}
        origins |= {to.storage: source.storage for to, source in self._arrays}
        found = [
            (a, b)
            for a, b in combinations(origins if self._arrays else (), 2)
            if origins[a].is_local and (origins[a] is origins[b] or origins[a] in origins[b].twins)
        ]
        for a, b in found:
            pair_up(a, b)


def _origins(variables: Variables) -> Counter[object]:
    parts = values.parts(*variables.values())
    return Counter(origin for part in parts if isinstance(part, Record) for origin in part.origins)


def _alike(a: Value, b: Value) -> bool:
    kinds = {tuple if isinstance(x, values.Entries) else type(x) for x in (a, b)}
    if not (isinstance(a, tuple) and isinstance(b, tuple) and len(kinds) == 1 and len(a) == len(b)):
        return False
    return family_of(a) == family_of(b)
