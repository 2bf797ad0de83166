"""A sample's own copy of an argument that was compiled in, for a function that changes it."""

from ..meaning import dicts, heap_lists, instances, memory, values
from ..meaning.builder import Builder
from ..meaning.sharing import is_shared_by_address, on_heap
from ..meaning.values import Library, Value, View, described
from ..places import Refusal
from .toolkit import tool

_MOST_THINGS = 2000  # each is made by statements of its own


class _Copier:
    def __init__(self, b: Builder) -> None:
        self._b, self._made = b, dict[int, Value]()

    def copy(self, value: Value, step: object) -> Value:
        """What lies at one depth has one site, and so one layout."""
        b = self._b
        if isinstance(value, values.Method):
            raise Refusal("an argument that holds a bound method cannot be copied.")
        if not (is_shared_by_address(value) or isinstance(value, tuple)):
            return value
        if id(value) not in self._made:
            self._made[id(value)] = None
            b.heap.sites.add(site := (*b.site, step))
            with b.setting(site=site):
                self._made[id(value)] = self._new(value)
        if (made := self._made[id(value)]) is None or len(self._made) > _MOST_THINGS:
            raise Refusal("an argument that contains itself, or is this large, cannot be copied.")
        return made

    def _new(self, value: Value) -> Value:
        b = self._b
        match value:
            case View():
                return on_heap(b, memory.copied(b, value))
            case values.Set():
                return on_heap(b, b.call(Library("builtins.set"), value.members))
            case values.Namespace(cls=values.Class(obstacle="") as cls):
                own = {name: self.copy(each, name) for name, each in value.attributes.items()}
                with instances.being_made(b, (b.site, cls), cls) as made:
                    for name, each in own.items():
                        instances.set_own(b, made, name, each)
                return made
            case values.Record() if not (value.has_default or value.counts):
                entries = {key: self.copy(each, "a value") for key, each in value.entries.items()}
                return on_heap(b, dicts.new_dict(b, values.Record(entries)))
            case tuple():
                is_list = isinstance(value, values.Items)
                items = [self.copy(x, 0 if is_list else n) for n, x in enumerate(value)]
                if all(new is old for new, old in zip(items, value, strict=True)):
                    return on_heap(b, b.call(Library("builtins.list"), value)) if is_list else value
                if is_list or type(value) is tuple:
                    return heap_lists.list_of(b, tuple(items)) if is_list else tuple(items)
        raise Refusal(f"{described(value)} cannot be copied for each sample.")


@tool("private_copy")
def _private_copy(b: Builder, value: Value, name: str) -> Value:
    return _Copier(b).copy(value, f"the argument {name}")
