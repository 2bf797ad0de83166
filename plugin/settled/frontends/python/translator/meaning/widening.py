"""A variable or a list has one type throughout, and later code may widen it.

The walk passes each place with the earlier, narrower type first. So if something happens there that
does not happen with the final type, the model would differ from Python, and it is refused.
"""

from ..places import Refusal
from ..scalars import Type
from .builder import Builder
from .values import Numeric, Value, View, storages_in


def refuse_lost_effects(b: Builder) -> None:
    for place, effect in b.lessons.effects:
        if (place, effect) not in b.standing_effects:
            raise Refusal(
                f"in Python {effect} here, but later code widens its type.",
                "Start it in the wider type, as in `0.0` or `dtype=float`.",
            ).at(place)


def note_named(b: Builder, value: Value) -> None:
    """The walk starts again where a list is widened, and may not have met this array's uses."""
    if not isinstance(value, View) or b.in_library:
        return
    first = b.lessons.first_types.setdefault(b.site, value.type)
    if not _is_cut(value.type, first):
        b.standing_effects |= {(b.site, value.type.kind)}
    # In a loop that is written out, both types may stand.
    elif (b.site, first.kind) not in b.standing_effects and value.storage not in storages_in(
        b.variables.values()
    ):
        b.widened[value.storage] = first


def _is_cut(value: Type, to: Type) -> bool:
    return (value.is_float and not to.is_float) or (to.is_bool and not value.is_bool)


def note_assignment(b: Builder, value: Type, to: Type) -> None:
    if _is_cut(value, to):
        b.needs_its_type(f"it is cut to {to.dtype}")


def refuse_widened(b: Builder, target: View, value: Numeric) -> None:
    if (first := b.widened.get(target.storage)) and _is_cut(value.type, first):
        raise Refusal(
            f"in Python this is an array of {first.dtype}, but later code widens its type."
        )
