"""Objects of the user's classes: the operators that they define, and what cannot be held."""

from collections.abc import Callable

from ..places import Refusal, Unsupported
from ..reading.capsule import LEFT_OVER, OWN_CLASSES
from .builder import Builder
from .cases import for_each_form
from .memory import stored
from .values import (
    UNBOUND,
    Array,
    Lazy,
    Library,
    Namespace,
    Opaque,
    Value,
    View,
    behaviour_of,
    class_of,
    described,
    fields_of,
    is_instance,
    is_number,
)

NOT_IMPLEMENTED = Library("builtins.NotImplemented")


def usable(value: Value) -> Value:
    if not isinstance(value, Opaque):
        return value
    change = "Set it at the start of the function." * (value.description == LEFT_OVER)
    raise Unsupported(f"this is {value.description}, which does not compile.", change)


def own_method(value: Value, name: str) -> Value:
    if behaviour := behaviour_of(value):
        return behaviour.methods.get(f"__{name}__")
    found = cls.find(f"__{name}__") if (cls := class_of(value)) else None
    return None if found is UNBOUND else found


def is_plain_key(value: Value) -> bool:
    """Sets and dicts go by hashes, which need not agree with an object's own `==`."""
    return own_method(value, "eq") in (None, fields_of(value))


def call_own(b: Builder, name: str, owner: Value, /, *others: Value, **keywords: Value) -> Value:
    if not is_instance(owner):
        b.corrections.add(OWN_CLASSES)
    given = {key: stored(b, each) for key, each in keywords.items()}
    return b.call(usable(own_method(owner, name)), owner, *(stored(b, x) for x in others), **given)


def try_both(
    b: Builder, name: str, reflected: str, x: Value, y: Value, otherwise: Callable[[], Value]
) -> Value:
    """As Python tries the operands of an operator, until one does not say NotImplemented."""
    if isinstance(x, Array):
        raise Refusal(f"{described(x)} takes this operator before the object on its right does.")
    attempts = [(name, x, y), (reflected, y, x)]
    is_comparison, left, right = reflected != f"r{name}", class_of(x), class_of(y)
    if left and right and left in right.bases:
        if is_comparison or own_method(x, reflected) is not own_method(y, reflected):
            attempts.reverse()
    elif left is right and not is_comparison:
        attempts.pop()
    attempts = [
        each for each in attempts if not isinstance(own_method(each[1], each[0]), tuple | None)
    ]

    @for_each_form
    def after(b: Builder, result: Value, done: int) -> Value:
        if result != NOT_IMPLEMENTED:
            return result
        return after(b, call_own(b, *attempts[done]), done + 1) if attempts[done:] else otherwise()

    return after(b, NOT_IMPLEMENTED, 0)


def call_either(b: Builder, name: str, reflected: str, x: Value, y: Value) -> Value:
    """Calls x's own method, or else y's reflected one."""
    if own_method(x, name):
        if not own_method(y, reflected) or behaviour_of(x) == behaviour_of(y):
            return call_own(b, name, x, y)
    elif not (isinstance(x, View | Lazy | Namespace) or (is_number(x) and not x.type.python)):
        return call_own(b, reflected, y, x)
    raise Refusal(f"{described(x)} may take this operator before the object on its right does.")
