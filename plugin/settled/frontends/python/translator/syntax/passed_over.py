"""The functions whose calls cannot change a result, and which only a replay makes."""

import ast

from ..places import Refusal
from .debugging import FOR_DEBUGGING
from .evaluation import evaluate
from .scopes import Scope

_LEVELS = "debug info warning error critical exception log"
_HARMLESS = ("ignore", "default", "always", "module", "once")
FILTERS = ("warnings.simplefilter", "warnings.filterwarnings")
PASSED_OVER = (
    *FOR_DEBUGGING,
    *("time.sleep", "logging.basicConfig", *FILTERS),
    *(f"{home}.{name}" for home in ("logging", "logging.root") for name in _LEVELS.split()),
    *(f"sys.{file}.{name}" for file in ("stdout", "stderr") for name in ("write", "flush")),
)


def refuse_warnings_as_errors(scope: Scope, call: ast.Call) -> None:
    named = (each.value for each in call.keywords if each.arg in ("action", None))
    if any(evaluate(scope, action) not in _HARMLESS for action in (*call.args[:1], *named)):
        raise Refusal("a kernel cannot turn warnings into errors.")
