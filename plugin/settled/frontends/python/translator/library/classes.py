"""Questions about types, which are all answered before the run."""

import builtins
import collections
import numbers
import random
from collections.abc import Callable
from functools import partial
from types import GeneratorType

import numpy as np

from settled.calls.signature.kinds import CLASSES

from ..form import Const, Var, constant
from ..meaning import enums, values
from ..meaning.builder import Builder
from ..meaning.cases import by_forms, for_each_form
from ..meaning.heap_lists import may_be_a_deque
from ..meaning.instances import as_class
from ..meaning.sources import note_handed_kind
from ..meaning.values import Library, Named, Value, described, is_number
from ..places import Refusal
from ..reading.capsule import FAMILY, OWN_CLASSES
from ..scalars import INT, Type
from .arguments import type_named
from .clocks import CLOCK
from .registry import handles

_HOMES = {"builtins": builtins, "numbers": numbers, "numpy": np, "numpy.random": np.random}
_HOMES |= {"random": random, "collections": collections}
_CONTAINERS = {
    kind.__name__: kind
    for kind in (
        dict,
        collections.defaultdict,
        collections.Counter,
        collections.OrderedDict,
        set,
        frozenset,
        tuple,
    )
} | {"ndarray of strings": np.ndarray, "view": object, "list in a set's order": list}


def python_class(b: Builder, value: Value) -> type:
    match value:
        case _ if values.behaviour_of(value) == CLOCK:
            return float
        case Const() | Var() if value.type.python:
            return {"b": bool, "i": int, "f": float}[value.type.kind]
        case Const() | Var():
            # Whatever the precision, the model's own floats are CPython's float64.
            return np.dtype("float64" if value.type == b.real.numpy else value.type.dtype).type
        case values.Listed() if not b.in_library:
            raise Refusal("this parameter is held as an array.", "Annotate it as np.ndarray.")
        case values.View() | values.Lazy():
            return np.ndarray
        case values.List() | values.Items() | values.HeapList():
            return list
        case values.Ref(cls=values.Class() as cls) if cls.is_container:
            if (kind := str(cls.find(FAMILY))) not in _CONTAINERS and not b.in_library:
                raise Refusal(f"the class of {described(value)} is not known.")
            return _CONTAINERS.get(kind, object)
        case _ if values.is_instance(value):
            return object
        case _ if values.is_dataclass_object(value) or isinstance(value, values.Member):
            b.corrections.add(OWN_CLASSES)
            return object
        case tuple():
            return tuple
        case values.Set():
            return _CONTAINERS[value.kind]
        case values.Record(counts=True):
            return collections.Counter
        case values.Record(has_default=True):
            return collections.defaultdict
        case values.Record():
            return dict
        case str() | values.Word() | values.Text() | values.Unread():
            return str
        case values.Counted(once=False):
            return range
        case values.Counted() | values.Stream():
            return GeneratorType
        case values.Generator() | values.Seed():
            note_handed_kind(b)
            return CLASSES[value.kind] if isinstance(value, values.Generator) else int
        case slice():
            return slice
        case None:
            return type(None)
    raise Refusal(f"the class of {described(value)} is not known.")


def _class_named(given: Value) -> type:
    home, _, name = given.name.rpartition(".") if isinstance(given, Library) else ("", "", "")
    if not (home in _HOMES and isinstance(found := getattr(_HOMES[home], name, None), type)):
        raise Refusal(f"{described(given)} cannot be tested for.")
    return found


def _require_one_answer(b: Builder, value: Value, answer: Callable[[type], object]) -> None:
    """A field or an item holds all its numbers in one type."""
    types = b.own_types.get(value, ()) if isinstance(value, Var) and not b.in_library else ()
    if len({answer(python_class(b, Var(each))) for each in types}) > 1:
        raise Refusal("this number has one type in some samples or items, and another in others.")


@handles("isinstance", "builtins")
@for_each_form
def _isinstance(b: Builder, value: Value, classes: Value, /) -> Value:
    if isinstance(value, values.Maybe):
        return by_forms(b, value, lambda form: _isinstance(b, form, classes))
    wanted = classes if type(classes) is tuple else (classes,)
    if own := [cls for each in wanted if (cls := as_class(each))]:
        if (cls := values.class_of(value)) and {cls, *cls.bases}.intersection(own):
            return b.number(True)
        if isinstance(value, Named) and not cls and any(each.fields for each in own):
            raise Refusal(f"the class of {described(value)} is not known.")
        if not (classes := tuple(each for each in wanted if not as_class(each))):
            return b.number(False)
    if isinstance(classes, values.Enumeration):
        return enums.is_instance(b, value, classes)
    if isinstance(classes, values.TupleClass) and classes.behaviour:
        # Another of the user's classes may be a subclass.
        if values.behaviour_of(value) == classes.behaviour:
            return b.number(True)
        if not isinstance(value, Named) and python_class(b, value):
            return b.number(False)
    named = tuple(map(_class_named, classes if isinstance(classes, tuple) else [classes]))
    answer = issubclass(own_class := python_class(b, value), named)
    if list in named and not b.in_library and may_be_a_deque(b, value):
        raise Refusal("settled cannot tell a deque from a list.")
    is_ordered = isinstance(value, values.Record) and collections.OrderedDict in named
    if not answer and (is_ordered or (own_class is list and collections.deque in named)):
        raise Refusal(f"the class of {described(value)} is not known.")
    _require_one_answer(b, value, lambda own: issubclass(own, named))
    b.depends_on_type(f"isinstance gives {answer}")
    if is_number(value) and not b.in_library:
        b.needs_its_type(f"`isinstance` gives {answer}")
    return b.number(answer)


@handles("type", "builtins")
def _type(b: Builder, value: Value, /) -> Value:
    if isinstance(value, values.Maybe):
        return by_forms(b, value, partial(_type, b))
    if (cls := values.class_of(value)) and not cls.is_container:
        return cls
    known = (int, float, bool, str, list, type(None))
    if isinstance(value, Named | values.Word) or (own := python_class(b, value)) not in known:
        raise Refusal(f"the class of {described(value)} is not known.")
    _require_one_answer(b, value, lambda own: own)
    if is_number(value):
        b.depends_on_type(f"type gives {own.__name__}")
        b.needs_its_type(f"`type` gives {own.__name__}")
    return Library(f"builtins.{own.__name__}")


@handles("isscalar")
def _isscalar(b: Builder, element: Value) -> Const:
    return b.number(is_number(element) or python_class(b, element) in (str, float))


def _type_of_kind(b: Builder, given: Value, kinds: str) -> Type:
    if (type := type_named(b, given, b.real.numpy)).kind not in kinds:
        raise Refusal(f"{type.dtype} has no such limits.")
    return type


@handles("finfo")
def _finfo(b: Builder, dtype: Value) -> Named:
    type, fields = _type_of_kind(b, dtype, "f"), ("eps", "max", "min", "tiny")
    return Named((constant(getattr(np.finfo(type.dtype), name), type) for name in fields), fields)


@handles("iinfo")
def _iinfo(b: Builder, int_type: Value) -> Named:
    limits = _type_of_kind(b, int_type, "iu").limits
    return Named((Const(limit, INT) for limit in limits), ("min", "max"))
