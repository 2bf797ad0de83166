"""`iter` and `next`. An iterator becomes an object only if it is kept, or used in part."""

from ..meaning import memory, records
from ..meaning.arithmetic import present
from ..meaning.builder import ONE, Builder, Level
from ..meaning.cases import for_each_form
from ..meaning.iteration import iterated, spelt_out
from ..meaning.objects import call_own, own_method
from ..meaning.one_shot import iterator_site, one_shot
from ..meaning.values import (
    Counted,
    Record,
    Ref,
    Stream,
    Value,
    described,
    is_container,
    is_instance,
)
from ..places import Refusal
from .registry import Written, builtin, enter
from .toolkit import tool
from .written import generators, stepping

enter("advanced", lambda b, iterator: b.call(Written(stepping.advanced), iterator), "toolkit")
enter("indexed", lambda b, items: b.call(Written(stepping.indexed), items), "toolkit")


@tool("iterator")
@for_each_form
def _as_object(b: Builder, iterable: Value) -> Value:
    if is_instance(iterable := present(b, iterable)) and own_method(iterable, "iter"):
        items = call_own(b, "iter", iterable)
    else:
        items = iterated(b, iterable)
    if is_instance(items):
        return items
    if isinstance(items, Stream):
        b.move_to_heap(items.sites)
    if isinstance(items, Stream) or (isinstance(items, Counted) and items.once):
        raise Refusal("this iterator cannot be kept.", "Wrap it in list(...).")
    b.heap.sites.add(iterator_site(b))
    keys = tuple(spelt_out(b, items)) if isinstance(items, Record | str) else items
    return b.call(Written(stepping.by_place), keys)


@tool("step")
@for_each_form
def _step(b: Builder, iterator: Value) -> Value:
    """The next item in a tuple, or None."""
    if isinstance(iterator, Ref) and is_container(iterator):
        with b.setting(levels=[*b.levels, Level(ONE)]):  # as for any generator
            return b.call(records.field_of(b, iterator, "resume"))
    return b.call(Written(stepping.own_step), iterator)


@builtin("iter")
def _iter(b: Builder, iterable: Value, /) -> Value:
    if own_method(iterable, "next") or (b.has_heap and iterator_site(b) in b.heap.sites):
        return _as_object(b, iterable)
    return one_shot(b, memory.stored(b, iterated(b, iterable)), frozenset([iterator_site(b)]))


@builtin("next")
def _next(b: Builder, iterator: Value, default: Value = ..., /) -> Value:
    defaults = () if default is ... else (default,)
    if own_method(iterator := present(b, iterator), "next"):
        return b.call(Written(stepping.next_of), iterator, defaults)
    if not (isinstance(iterator, Stream) or b.in_library):
        raise Refusal(f"{described(iterator)} is not an iterator.")
    return b.call(Written(generators.first_of), iterator, defaults)
