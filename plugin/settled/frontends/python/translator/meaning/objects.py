"""Objects of the user's classes: the operators that they define, and what cannot be held."""

from ..places import Refusal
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

WITHOUT_CLASSES = (
    "Keep the numbers in variables or arrays, and write each method as a function that takes them "
    "and returns the new ones."
)
_INSTEAD = {
    "class": WITHOUT_CLASSES,
    "subclass": (
        "Make it a plain number, string, tuple, list or dict outside the model, and write its own "
        "methods as functions."
    ),
    "wrapper": (
        "Use the function that it wraps, without the decorator, or call that from a plain `def`. "
        "Loop over an array's items, and write `with np.errstate(...):` inside the function."
    ),
    "matrix": "Outside the model make it np.asarray(...), and write `@` for its `*`.",
    "masked": "Outside the model take its .compressed(), or its .filled(...) and its mask.",
    "other": (
        "Use numbers, plain arrays and plain functions; pass a large array as a parameter, and "
        "draw from `rng`."
    ),
}


def usable(value: Value) -> Value:
    if not isinstance(value, Opaque):
        return value
    raise Refusal(f"this is {value.description}, which a model cannot use. {_INSTEAD[value.kind]}")


def own_method(value: Value, name: str) -> Value:
    behaviour = behaviour_of(value)
    return behaviour.methods.get(f"__{name}__") if behaviour else None


def refuse_as_key(value: Value) -> None:
    """Sets and dicts go by hashes, which need not agree with an object's own `==`."""
    if own_method(value, "eq") not in (None, fields_of(value)):
        raise Refusal("an object with its own `==` cannot be a key. Use a tuple of its fields.")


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
    raise Refusal(
        f"{described(x)} may take this operator before the object on its right does. Call a "
        "function in place of the operator, or write float(...) around a NumPy number."
    )
