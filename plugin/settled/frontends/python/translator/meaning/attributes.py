"""`owner.name`."""

from ..form import Const, Draw, Var
from ..places import Refusal
from ..primitives import laws, ops
from ..scalars import INT
from . import enums, values
from .arrays import transposed
from .builder import Builder
from .cases import for_each_form
from .dicts import FIELDS
from .instances import SUPER, as_class, of_class, read_attribute
from .memory import size_of
from .objects import usable
from .sources import library_value
from .values import Lazy, Value, View


def _is_of_its_class(b: Builder, owner: Value, name: str) -> bool:
    """Or of the object itself, if that is on the heap."""
    match owner:
        case values.Ref(cls=values.Class() as cls):
            is_inside = b.in_library and cls is not FIELDS and name in owner.pool.root.slots
            return is_inside or not cls.is_container
        case values.Named() if values.class_of(owner):
            return name not in owner.fields
        case values.Namespace(cls=values.Class() as cls):
            return name not in owner.attributes
    return False


@for_each_form
def attribute(b: Builder, owner: Value, name: str) -> Value:
    match owner, name:
        case values.Named(), "_replace" | "_asdict" if not values.is_dataclass_object(owner):
            return b.call(
                values.Library("functools.partial"), values.Library(f"toolkit.{name}"), owner
            )
        case _ if _is_of_its_class(b, owner, name):
            return read_attribute(b, owner, name)
        case values.Class() | values.TupleClass(), _ if cls := as_class(owner):
            return of_class(b, cls, name)
        case values.Method(after=values.Class()), _ if owner.name == SUPER:
            return of_class(b, owner.owner, name, owner.after)
        case None, _:
            raise Refusal(f"None has no `{name}`.")
        case _ if enums.is_enums(owner):
            return enums.attribute(b, owner, name)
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
                raise Refusal(f"`{name}` is no field of this tuple that settled knows.")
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
