"""Objects of the user's classes: the operators that they define, and what cannot be held."""

from ..places import Refusal, Unsupported
from ..reading.capsule import OWN_CLASSES
from .builder import Builder
from .memory import stored
from .values import (
    Lazy,
    Namespace,
    Opaque,
    Value,
    View,
    behaviour_of,
    described,
    fields_of,
    is_number,
)


def usable(value: Value) -> Value:
    if not isinstance(value, Opaque):
        return value
    raise Unsupported(f"this is {value.description}, which does not compile.")


def own_method(value: Value, name: str) -> Value:
    behaviour = behaviour_of(value)
    return behaviour.methods.get(f"__{name}__") if behaviour else None


def refuse_as_key(value: Value) -> None:
    """Sets and dicts go by hashes, which need not agree with an object's own `==`."""
    if own_method(value, "eq") not in (None, fields_of(value)):
        raise Refusal("an object with its own `==` cannot be a key.")


def call_own(b: Builder, name: str, owner: Value, /, *others: Value, **keywords: Value) -> Value:
    b.corrections.add(OWN_CLASSES)
    given = {key: stored(b, each) for key, each in keywords.items()}
    return b.call(usable(own_method(owner, name)), owner, *(stored(b, x) for x in others), **given)


def call_either(b: Builder, name: str, reflected: str, x: Value, y: Value) -> Value:
    """Calls x's own method, or else y's reflected one."""
    if own_method(x, name):
        if not own_method(y, reflected) or behaviour_of(x) == behaviour_of(y):
            return call_own(b, name, x, y)
    elif not (isinstance(x, View | Lazy | Namespace) or (is_number(x) and not x.type.python)):
        return call_own(b, reflected, y, x)
    raise Refusal(f"{described(x)} may take this operator before the object on its right does.")
