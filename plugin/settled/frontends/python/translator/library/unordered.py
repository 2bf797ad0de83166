"""Sets, and the uses of their members that do not depend on the order."""

from collections.abc import Callable

from ..meaning import values
from ..meaning.builder import Builder
from ..meaning.iteration import each, is_unordered, members_of, refuse_order, spelt_out
from ..meaning.values import UNBOUND, Stream, Value, is_number
from ..places import Refusal
from .toolkit import tool


def _is_whole(value: Value) -> bool:
    return is_number(value) and not value.type.is_float


def _ties_only_with_itself(value: Value) -> bool:
    if isinstance(value, tuple):
        return not values.behaviour_of(value) and all(map(_ties_only_with_itself, value))
    return is_number(value) or isinstance(value, str | values.Word)


# Each takes an item, and the start of the sum or the key of the ranking.
_IS_SAFE: dict[str, Callable[[Value, Value], bool]] = {
    "": lambda item, _: True,
    "added": lambda item, start: _is_whole(item) and _is_whole(start),
    "ranked": lambda item, key: key is None and _ties_only_with_itself(item),
}


@tool("in_any_order")
def _in_any_order(b: Builder, items: Value, use: str = "", given: Value = None) -> Value:
    """For a loop whose result does not depend on the order, and so may run over a set."""

    def checked(item: Value) -> Value:
        return item if _IS_SAFE[use](item, given) else refuse_order()

    if isinstance(items, Stream) and items.over_sets:
        return items.over_sets(checked)
    if not is_unordered(items):
        return items
    members = members_of(b, items)
    made: Stream = Stream(
        lambda body: each(b, members, lambda item: body(checked(item))),
        lambda: [*map(checked, spelt_out(b, members))],
        lambda: made,
        held=(members,),
        varies=not isinstance(members, tuple),
    )
    return made


@tool("is_set")
def _is_set(b: Builder, value: Value) -> Value:
    """Or a dict's keys or items."""
    if isinstance(value, Stream):
        raise Refusal("a set cannot be compared or combined with this.", "Wrap it in set(...).")
    cls = values.class_of(value)
    is_own = cls and cls.is_container and cls.find("isdisjoint") is not UNBOUND
    return b.number(bool(is_own))
