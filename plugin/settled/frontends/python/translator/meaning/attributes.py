"""`owner.name`."""

from ..form import Const, Draw, Var
from ..places import Refusal
from ..primitives import laws, ops
from ..scalars import INT
from . import enums, values
from .arrays import transposed
from .builder import Builder
from .memory import size_of
from .objects import usable
from .sources import library_value
from .values import Lazy, Value, View


def _of_class(owner: Value, cls: values.Class, name: str) -> Value:
    match found := cls.find(name):
        case values.Descriptor("staticmethod"):
            return usable(found.function)
        case values.Descriptor("classmethod"):
            return values.Method(owner, name)
        case values.Descriptor() | values.Unbound():
            raise Refusal(f"`{cls.name}` has no `{name}` that settled can use.")
    return usable(found)


def attribute(b: Builder, owner: Value, name: str) -> Value:
    match owner, name:
        case _ if enums.is_enums(owner):
            return enums.attribute(b, owner, name)
        case (values.Class() as cls) | values.TupleClass(cls=values.Class() as cls), _:
            return _of_class(owner, cls, name)
        case values.Namespace(draws_as=str()), _ if name not in owner.attributes:
            return library_value(f"{owner.name}.{name}")
        case values.Namespace(), _:
            if name not in owner.attributes:
                raise Refusal(
                    f"`{owner.name}` has no `{name}` that settled can see.", "Use its full name."
                )
            return usable(owner.attributes[name])
        case values.Library(), _:
            return values.Library(f"{owner.name}.{name}")
        case values.Named(), _ if name in (extras := dict(owner.extras)):
            return extras[name]
        case values.Named(), _ if owner.behaviour is not values.FROZEN:
            if name not in owner.fields:
                raise Refusal(
                    f"`{name}` is no field, and methods and properties are not supported."
                )
            return owner[owner.fields.index(name)]
        case values.Complex(), "real" | "imag":
            return owner.real if name == "real" else owner.imag
        case values.Complex(), "shape" | "size" | "ndim":
            return attribute(b, owner.real, name)
        case values.Complex(View() as real, View() as imag), "T":
            return values.Complex(transposed(b, real), transposed(b, imag))
        case View() | Lazy(), "shape":
            return owner.shape
        case View() | Lazy(), "size":
            return size_of(b, owner.shape)
        case View() | Lazy(), "ndim":
            return Const(len(owner.shape), INT)
        case View() | Lazy(), "T":
            return transposed(b, owner)
        case View() | Lazy(), "flat":
            return b.call(values.Library("numpy.reshape"), owner, Const(-1, INT))
        case View() | Lazy() | Const() | Var(), "dtype":
            return owner.type.numpy
        case values.Generator("Generator"), "index":
            b.block.append(Draw((), index := Var(INT), laws.INDEX))
            fits = b.test(ops.LESS_EQUAL, Const(0, INT), index)
            b.insist(fits, "OverflowError: the index is 2**63 or more")
            return index
        case values.Generator("Generator"), "tally":
            return values.Tallies()
        case values.Tallies(name=None), _:
            return values.Tallies(name)
    return values.Method(owner, name)
