"""Finds a function or a method."""

import importlib
import pkgutil
import re

from .. import library
from ..form import Const, Var
from ..meaning import values
from ..meaning.texts import is_text
from ..meaning.values import described
from ..places import Refusal, Unsupported
from ..reading.libraries import LISTED_LAW
from . import written
from .promotion import Widening
from .registry import ENTRIES, Handler, enter
from .results import BOUND

_CHANGES = {
    "numpy.vectorize": "Use a comprehension.",
}
AS_METHODS = (
    "all any argmax argmin argpartition argsort clip cumprod cumsum diagonal dot max mean min "
    "nonzero prod ravel repeat round searchsorted squeeze std sum swapaxes take trace var"
)

# Each module of the library enters its own functions.
for _module in pkgutil.walk_packages(library.__path__, f"{library.__name__}."):
    importlib.import_module(_module.name)
for _entry in written.DECLARED:
    enter(_entry.names, Widening(_entry), _entry.home)


def find(name: str) -> Handler:
    if name.startswith("scipy."):  # which defines its functions in private modules
        name = re.sub(r"\._\w+(?=\.)", "", name)
    if name in ENTRIES:
        return ENTRIES[name]
    shown = name.removeprefix("builtins.").replace("Generator.", "rng.")
    raise Unsupported(f"`{shown}` is not supported.", _CHANGES.get(name, ""))


def method_name(method: values.Method) -> str:
    match method.owner:
        case Const() | Var() if f"number.{method.name}" in ENTRIES:
            home = "number"
        case values.View() | values.Lazy() | Const() | Var():
            home = "numpy" if method.name in AS_METHODS.split() else "ndarray"
        case values.Named(behaviour=values.FROZEN):
            home = "rv_discrete" if method.owner[0] == values.Library(LISTED_LAW) else "frozen"
        case values.Named() if method.owner.fields == BOUND:
            home = "result"
        case values.List() | values.HeapList() | tuple():
            home = "list"
        case values.Set():
            home = "set"
        case values.Record():
            home = "dict"
        case values.Generator(kind=kind):
            home = kind
        case owner if is_text(owner):
            home = "builtins.str"
        case values.Tallies():
            home = "tally"
        case _:
            raise Refusal(
                f"the method `{method.name}` of {described(method.owner)} is not supported."
            )
    return f"{home}.{method.name}"
