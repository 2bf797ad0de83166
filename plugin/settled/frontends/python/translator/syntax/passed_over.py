"""The functions whose calls cannot change a result, and which only a replay makes."""

import ast

from ..meaning.values import Library, Value
from ..places import Refusal
from .debugging import skim
from .evaluation import evaluate, items_of
from .scopes import Scope

_LEVELS = "debug info warning error critical exception log"
_HARMLESS = ("ignore", "default", "always", "module", "once")
_FILTERS = ("warnings.simplefilter", "warnings.filterwarnings")
PASSED_OVER = (
    *("builtins.print", "builtins.breakpoint", "pdb.set_trace", "warnings.warn"),
    *(
        "time.sleep",
        "logging.basicConfig",
        "logging.getLogger",
        "tqdm.tqdm",
        "tqdm.trange",
        *_FILTERS,
    ),
    *(f"{home}.{name}" for home in ("logging", "logging.root") for name in _LEVELS.split()),
    *(f"sys.{file}.{name}" for file in ("stdout", "stderr") for name in ("write", "flush")),
)


def refuse_warnings_as_errors(scope: Scope, call: ast.Call) -> None:
    named = (each.value for each in call.keywords if each.arg in ("action", None))
    if any(evaluate(scope, action) not in _HARMLESS for action in (*call.args[:1], *named)):
        raise Refusal("a kernel cannot turn warnings into errors.")


def passed_over(scope: Scope, name: str, call: ast.Call) -> Value:
    """What the call gives. A progress bar gives the items that it counts."""
    result: Value = None
    rest = call.args
    if name in _FILTERS:
        refuse_warnings_as_errors(scope, call)
    elif name == "logging.getLogger":
        result = Library("logging.root")
    elif name == "tqdm.trange":
        result, rest = scope.b.call(Library("builtins.range"), *items_of(scope, rest)), []
    elif name == "tqdm.tqdm":
        if not rest:
            raise Refusal("a progress bar needs its items as its first argument here.")
        result, rest = evaluate(scope, rest[0]), rest[1:]
    for argument in (*rest, *call.keywords):
        skim(scope, argument)
    return result
