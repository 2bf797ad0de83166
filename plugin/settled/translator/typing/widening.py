"""A variable or a list has one type throughout, and later code may widen it.

The walk passes each place with the earlier, narrower type first. So if something happens there that
does not happen with the final type, the model would differ from Python, and it is refused.
"""

from settled.translator.places import Refusal
from settled.translator.typing.builder import Builder
from settled.translator.typing.values import Items, List, Value, View, parts, storages_in

_WIDENED = (
    "later code gives this a wider type, and a model's variable or list has one type throughout. "
    "Start it in the wider type, as in `0.0` or `dtype=float`, or give the later value a name of "
    "its own."
)


def refuse_lost_effects(b: Builder) -> None:
    for place, effect in b.lessons.effects:
        if (place, effect) not in b.standing_effects:
            raise Refusal(f"in Python {effect} here, but {_WIDENED}").at(place)


def note_array_of_list(b: Builder, result: Value, arguments: list[Value]) -> None:
    """The walk starts again where a list is widened, and may not have met this array's uses."""
    of_lists = any(isinstance(x, Items | List) for each in arguments for x in parts(each))
    if of_lists and isinstance(result, View) and result.storage not in storages_in(arguments):
        was_float = b.lessons.float_arrays.setdefault(b.site, result.type.is_float)
        if result.type.is_float and not was_float:
            b.widened.add(result.storage)


def refuse_widened(b: Builder, target: View, value: Value) -> None:
    if target.storage in b.widened and value.type.is_float:
        raise Refusal(f"in Python this array is made of a list of integers, but {_WIDENED}")
