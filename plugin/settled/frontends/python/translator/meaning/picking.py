"""Takes an item of a tuple, or a value of a Record, that only the run decides on."""

from functools import partial

from ..form import Const, Operand
from ..primitives import ops
from ..scalars import INT
from . import lists
from .arithmetic import number
from .builder import MINUS_ONE, Builder
from .cases import first_that_holds
from .families import is_constant
from .iteration import key_value
from .key_tables import can_look_up, look_up
from .values import Library, Record, Value

_MOST_BRANCHES = 8
_FEW_KEYS, _MOST_COMPARED = 16, 64


def picked(b: Builder, items: tuple[Value, ...], position: Operand) -> Value:
    """The position is in range."""
    if not 0 < len(items) <= _MOST_BRANCHES or lists.fits_a_table(b, items):
        return lists.read_item(b, lists.as_table(b, items), position)

    def case(place: int) -> tuple[partial[Operand], partial[Value]]:
        return partial(b.test, ops.EQUAL, position, Const(place, INT)), partial(
            items.__getitem__, place
        )

    return first_that_holds(b, [*map(case, range(len(items)))])


def has_places(b: Builder, record: Record, key: Value) -> bool:
    """Otherwise it must be a hash table, which each sample builds."""
    keys = [*record.entries]
    return len(keys) <= _MOST_COMPARED or (is_constant(record) and can_look_up(b, keys, key))


def place_of(b: Builder, record: Record, key: Value) -> Operand:
    """Among its keys, or -1."""
    if len(keys := [*record.entries]) > _FEW_KEYS and can_look_up(b, keys, key):
        return look_up(b, keys, key)
    found: Operand = MINUS_ONE
    for place, own in enumerate(record.entries):
        is_it = number(b, b.call(Library("toolkit.same_key"), key_value(b, own), key))
        found = b.op(ops.SELECT, is_it, Const(place, INT), found)
    return found
