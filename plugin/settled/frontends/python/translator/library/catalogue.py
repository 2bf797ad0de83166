"""Finds a function or a method, or says what to use in its place."""

import difflib
import importlib
import pkgutil

from .. import library
from ..form import Const, Var
from ..meaning import values
from ..meaning.values import described
from ..places import Refusal
from . import ways_out, written
from .promotion import Widening
from .registry import ENTRIES, Handler, enter

_CLASSES = {
    "Generator": "numpy.random.Generator",
    "RandomState": "numpy.random.RandomState",
    "Random": "random.Random",
    "ndarray": "numpy.ndarray",
    **{name: f"builtins.{name}" for name in ("list", "set", "dict")},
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


def _exists(name: str) -> bool:
    """Then it is no slip of the pen, and a function with a similar name does something else."""
    home, _, rest = name.partition(".")
    try:
        pkgutil.resolve_name(f"{_CLASSES.get(home, home)}.{rest}")
    except (ImportError, AttributeError, ValueError):
        return False
    return True


def find(name: str) -> Handler:
    if name in ENTRIES:
        return ENTRIES[name]
    home, _, last = name.rpartition(".")
    if f"{name}.cdf" in ENTRIES:
        raise Refusal(
            f"a frozen distribution is not supported. Write `{last}.cdf(x, ...)` or the like, with "
            "its parameters."
        )
    if not (way_out := ways_out.way_out(name)):
        beside = [n.rpartition(".")[2] for n in ENTRIES if n.rpartition(".")[0] == home]
        close = [] if _exists(name) else difflib.get_close_matches(last, beside, n=1, cutoff=0.8)
        way_out = f"Did you mean `{close[0]}`? " if close else ""
        way_out += (
            "Write it as a function with loops; or, if it needs only parameters, call it in "
            "`prepare`."
        )
    shown = name.removeprefix("builtins.").replace("Generator.", "rng.")
    raise Refusal(f"`{shown}` is not supported{':' if way_out[0].islower() else '.'} {way_out}")


def method_name(method: values.Method) -> str:
    match method.owner:
        case Const() | Var() if f"number.{method.name}" in ENTRIES:
            home = "number"
        case values.View() | values.Lazy() | Const() | Var():
            home = "numpy" if method.name in AS_METHODS.split() else "ndarray"
        case values.List() | tuple():
            home = "list"
        case values.Set():
            home = "set"
        case values.Record():
            home = "dict"
        case values.Generator(kind=kind):
            home = kind
        case values.Tallies():
            home = "tally"
        case _:
            raise Refusal(
                f"{described(method.owner)} has no method `{method.name}` in a model. Use numbers, "
                "arrays, lists and dicts."
            )
    return f"{home}.{method.name}"
