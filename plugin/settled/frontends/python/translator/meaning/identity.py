"""`x is y`."""

from functools import partial

from ..form import Operand
from ..places import Refusal
from ..primitives import ops
from ..scalars import BOOL
from . import enums, values
from .arithmetic import number
from .builder import FALSE, Builder
from .cases import by_forms, for_each_form
from .families import NUMBER, TEXT, family_of, is_constant
from .instances import as_class, move_class_to_heap
from .sharing import is_shared_by_address, on_heap
from .values import Maybe, Ref, Value, described, is_number


@for_each_form
def is_same(b: Builder, x: Value, y: Value) -> Operand:
    for one, other in ((x, y), (y, x)):
        if isinstance(one, Maybe):
            return number(b, by_forms(b, one, partial(is_same, b, other)))
    if x is None or y is None:
        return b.number(x is y)
    if enums.is_about_members(x, y):
        return enums.is_same(b, x, y)
    x, y = as_class(x) or x, as_class(y) or y
    if values.class_of(x) is values.class_of(y):
        for each in (x, y):
            move_class_to_heap(b, each)
    if family_of(x) != family_of(y):
        return FALSE
    if is_number(x) and is_number(y) and x.type == y.type == BOOL:
        b.needs_its_type("`is` takes a bool")
        return b.test(ops.EQUAL, x, y)
    is_named = isinstance(x, values.Class | values.Library | values.Routine | None)
    if (is_named or values.is_instance(x)) and is_constant(x) and is_constant(y):
        return b.number(is_named or x is y)
    if is_shared_by_address(x) and b.has_heap:
        first, second = on_heap(b, x), on_heap(b, y)
        if isinstance(first, Ref) and isinstance(second, Ref):
            may_be_copies = any(each.pool.root.has_constants for each in (first, second))
            if not may_be_copies or (first.cls and not first.cls.is_container):
                return b.test(ops.EQUAL, first.address, second.address)
    change = "Use `==`." if family_of(x) in (NUMBER, TEXT) else ""
    raise Refusal(f"`is` does not compile for {described(x)}.", change)
