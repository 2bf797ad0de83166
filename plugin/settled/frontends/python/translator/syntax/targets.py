"""What can be assigned to."""

import ast
from collections.abc import Iterable
from dataclasses import replace

from ..meaning import indexing, lists, values
from ..meaning.arithmetic import present
from ..meaning.builder import Builder
from ..meaning.cases import for_each_form
from ..meaning.dicts import constant_key
from ..meaning.instances import as_class, write_attribute
from ..meaning.iteration import lasting, spelt_out
from ..meaning.values import Key, Record, Value
from ..meaning.widening import note_named
from ..places import Refusal
from .evaluation import evaluate
from .scopes import Scope


def assign(scope: Scope, target: ast.expr, value: Value) -> None:
    b = scope.b
    with scope.at(target):
        match target:
            case ast.Name():
                note_named(b, value := lasting(b, value))
                scope.write(target.id, value)
            case ast.Tuple() | ast.List():
                for inner, part in _unpacked(b, target.elts, value):
                    assign(scope, inner, part)
            case ast.Subscript():
                owner = evaluate(scope, target.value)
                assign_item(scope, target, owner, evaluate(scope, target.slice), value)
            case ast.Attribute():
                owner = present(b, evaluate(scope, target.value))
                assign_attribute(b, owner, target.attr, (lasting(b, value),))


@for_each_form
def assign_attribute(b: Builder, owner: Value, name: str, value: tuple[Value]) -> None:
    write_attribute(b, as_class(owner) or owner, name, *value)


def _unpacked(
    b: Builder, targets: list[ast.expr], value: Value
) -> Iterable[tuple[ast.expr, Value]]:
    stars = [i for i, target in enumerate(targets) if isinstance(target, ast.Starred)]
    if (
        stars
        and isinstance(value, values.List | values.HeapList)
        and not b.known(lists.length(b, value))
    ):
        counts = stars[0], len(targets) - stars[0] - 1
        first_ones, rest, last_ones = spelt_out(
            b, b.call(values.Library("toolkit.split"), value, *map(b.number, counts))
        )
        items, stars = (
            [*spelt_out(b, first_ones, counts[0]), rest, *spelt_out(b, last_ones, counts[1])],
            [],
        )
    else:
        items = spelt_out(b, value, None if stars else len(targets))
    for first in stars:
        if (end := len(items) - (len(targets) - first - 1)) < first:
            raise Refusal(f"{len(items)} values are too few to unpack here.")
        items[first:end] = [lists.list_of(b, items[first:end])]
    return zip((t.value if isinstance(t, ast.Starred) else t for t in targets), items, strict=True)


def _is_awaited(b: Builder, owner: Record, name: Key) -> bool:
    """Whether a loop over the dict's values has taken this one before it comes to it."""
    if name not in owner.entries:
        return False
    rests = (x for (_, role), x in b.variables.items() if role == "what the loop runs over")
    own, later = owner.entries[name], [*owner.entries.values()][[*owner.entries].index(name) + 1 :]
    return sum(x is own for x in values.parts(*rests)) > sum(x is own for x in later)


def assign_item(
    scope: Scope, target: ast.Subscript, owner: Value, key: Value, value: Value
) -> None:
    b = scope.b
    if getattr(target.value, "attr", "") == "flat":
        raise Refusal("`.flat` cannot be assigned.")
    if isinstance(owner, values.Lazy) and lists.has_a_name(b, owner) and not b.in_library:
        raise Refusal("this array cannot be changed inside its tuple.")
    if not isinstance(owner, Record):
        return indexing.write(b, owner, key, value)
    records = (part for part in values.parts(*b.variables.values()) if isinstance(part, Record))
    holders = [record for record in records if record.origins & owner.origins]
    name = constant_key(b, key)
    is_shared = holders != [owner] or _is_awaited(b, owner, name)
    if is_shared or not isinstance(target.value, ast.Name) or name is values.UNBOUND:
        if owner.sites and b.has_heap:
            b.share_on_heap(owner.sites)
            return indexing.write(b, owner, key, value)
        if not owner.origins:
            raise Refusal("a change to this dict would outlive the sample.", "Change a copy of it.")
        raise Refusal("a dict can be changed only through the one local name that it has.")
    value = lasting(b, value)
    entries = owner.entries | {name: value}
    return scope.write(target.value.id, replace(owner, entries=entries))
