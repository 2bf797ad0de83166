"""The module `copy`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..form import Operand
from ..meaning import dicts, heap_lists, indexing, instances, records, values
from ..meaning.arithmetic import number
from ..meaning.builder import FALSE, Builder, Ended
from ..meaning.cases import by_forms
from ..meaning.comparisons import contains
from ..meaning.control import branch, count_up, when
from ..meaning.families import LIST, SET, family_of
from ..meaning.iteration import each, key_value, members_of, spelt_out
from ..meaning.objects import own_method
from ..meaning.sharing import is_shared_by_address, on_heap, pool_of, shared
from ..meaning.values import HeapList, Library, Method, Namespace, Pool, Ref, Value, View, described
from ..places import Refusal, Unsupported
from ..primitives import ops
from .heap_tools import container
from .registry import handles

Copying = Callable[[Value], Value]

_HOOKS = ("copy", "deepcopy", "reduce", "reduce_ex")
_ATOMS = str | values.Word | values.Routine | Library | values.Class | values.TupleClass | None


def _refuse_own_ways(value: Value) -> None:
    if any(own_method(value, name) for name in _HOOKS):
        raise Unsupported(f"{described(value)} has its own way to be copied.")


def _object_like(b: Builder, thing: Ref | Namespace, copied: Copying) -> Ref:
    """Of an object, or of a dict that has fields."""
    assert thing.cls
    if thing.cls is dicts.FIELDS and isinstance(thing, Ref):
        names = dicts.keys_in_order(b, thing)
        b.heap.sites.add(b.site)
        pairs = ((key_value(b, x), copied(records.field_of(b, thing, x))) for x in names)
        return shared(b, dicts.new_dict(b, tuple(pairs)), Ref)

    def take(name: object) -> None:
        instances.set_own(b, made, name, copied(records.field_of(b, source, name)))

    source = shared(b, thing, Ref)
    with instances.being_made(b, (b.site, thing.cls), thing.cls) as made:
        for name in list(records.fields_in(source.pool)):
            when(b, number(b, instances.has_own(b, source, name)), partial(take, name))
    return made


@handles("copy", "copy")
def _copy(b: Builder, x: Value) -> Value:
    if isinstance(x, values.Maybe):
        return by_forms(b, x, partial(_copy, b))
    _refuse_own_ways(x)
    if isinstance(x, values.Array) and not isinstance(x, values.Listed):
        return b.call(Library("numpy.copy"), x)
    if family_of(x) == LIST or dicts.is_mapping(x):
        return b.call(Method(x, "copy"))
    if isinstance(x, values.Set) or values.is_container(x):
        return b.call(Method(x, "copy"))
    if values.is_instance(x):
        return _object_like(b, x, lambda part: part)
    if values.is_number(x) or isinstance(x, _ATOMS | tuple):
        return x
    raise Refusal(f"{described(x)} cannot be copied.")


class _DeepCopy:
    """What is met twice is copied once. The copies of one pool's things form one pool."""

    def __init__(self, b: Builder) -> None:
        self._b, self._site, self._open = b, b.site, list[Pool]()
        self._of_any_kind = b.heap.pool((b.site, "the copies"))
        self._copies = b.call(container(b, "Table"))

    def __call__(self, value: Value) -> Value:
        b = self._b
        if isinstance(value, values.Maybe | values.Either):
            return by_forms(b, value, self)
        _refuse_own_ways(value)
        if isinstance(value, values.Listed):
            raise Unsupported("this parameter is held as an array.", "Copy list(...) of it.")
        if is_shared_by_address(value):
            return self._once(on_heap(b, value))
        if isinstance(value, tuple) and not isinstance(value, values.Entries):
            return values.like(value, map(self, value))
        if values.is_number(value) or isinstance(value, _ATOMS):
            return value
        raise Unsupported(f"{described(value)} cannot be copied.")

    def _once(self, thing: Ref | View) -> Value:
        b, pool = self._b, pool_of(self._b, thing)
        if pool in self._open:
            raise Unsupported("`deepcopy` does not compile for what may hold others of its kind.")
        address = thing.address if isinstance(thing, Ref) else thing.offset
        made: list[Ref] = []

        def first_time() -> Value:
            self._open.append(pool)
            try:
                with b.setting(site=(*self._site, pool)):
                    copy = (
                        on_heap(b, self._new(thing))
                        if isinstance(thing, Ref)
                        else _array_like(b, thing)
                    )
            finally:
                self._open.pop()
            made.extend([copy] if isinstance(copy, Ref) else [])
            self._note(address, copy.address if isinstance(copy, Ref) else copy.offset)
            return copy

        def again() -> Value:
            if not made:  # two views of one array may be two objects, or one
                b.insist(FALSE, "ValueError: `deepcopy` meets an array twice")
                raise Ended
            found = indexing.read(b, self._copies, address)
            assert isinstance(found, Ref)
            return replace(made[0], address=found.address)

        is_new = b.test(ops.LOGICAL_NOT, contains(b, self._copies, address))
        return branch(b, is_new, first_time, again)

    def _note(self, original: Operand, copy: Operand) -> None:
        with self._b.setting(site=self._site):
            indexing.write(self._b, self._copies, original, Ref(self._of_any_kind, copy))

    def _new(self, thing: Ref) -> Value:
        b = self._b
        if isinstance(thing, HeapList):
            made = heap_lists.new_list(b, count := heap_lists.length(b, thing))
            records.set_field(
                b, made, heap_lists.LIMIT, records.field_of(b, thing, heap_lists.LIMIT)
            )

            def copy_item(at: Operand) -> None:
                heap_lists.write_item(b, made, at, self(heap_lists.read_item(b, thing, at)))

            count_up(b, lambda: count, copy_item, made)
            return made
        if thing.cls is dicts.FIELDS or not values.is_container(thing):
            return _object_like(b, thing, self)
        if not dicts.is_mapping(thing):
            fresh = b.call(Library("builtins.set"))
            if family_of(thing) != SET:
                raise Unsupported(f"{described(thing)} cannot be copied.")
            each(b, members_of(b, thing), lambda x: self._call(fresh, "add", x))
            return fresh
        fresh = b.call(Method(thing, "_empty"))
        fresh = dicts.with_operators(b, fresh)
        each(
            b,
            b.call(Method(thing, "items")),
            lambda x: self._call(fresh, "__setitem__", *spelt_out(b, x)),
        )
        return fresh

    def _call(self, owner: Value, name: str, *originals: Value) -> None:
        self._b.call(Method(owner, name), *map(self, originals))


def _array_like(b: Builder, array: View) -> View:
    b.heap.sites.add(b.site)
    return shared(b, b.call(Library("numpy.copy"), array), View)


@handles("deepcopy", "copy")
def _deepcopy(b: Builder, x: Value) -> Value:
    if isinstance(x, values.Array):
        return b.call(Library("ndarray.copy" if isinstance(x, values.Listed) else "numpy.copy"), x)
    is_flat = isinstance(x, values.List) and not x.form.row
    if is_flat or (isinstance(x, tuple) and all(map(values.is_number, x))):
        return _copy(b, x)
    return _DeepCopy(b)(x)
