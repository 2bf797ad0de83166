"""Which front end a model belongs to."""

from dataclasses import replace
from typing import Any

from settled.frontends.cpp.front_end import CppFrontEnd
from settled.frontends.front_end import FrontEnd, Stored
from settled.frontends.python.front_end import PythonFrontEnd
from settled.spec.declaration.declaration import Declaration
from settled.spec.model import Model

# The first that takes a model has it.
FRONT_ENDS: dict[str, FrontEnd] = {
    "python": PythonFrontEnd(),
    "cpp": CppFrontEnd(),
}


def front_end_of(given: object) -> FrontEnd:
    return next(each for each in FRONT_ENDS.values() if each.takes(given))


def stored_model(content: dict[str, Any], folder: str | None = None) -> Model:
    """From its to_json(). A C++ model has no fields of its own."""
    owner = next((name for name in FRONT_ENDS if name in content), "cpp")
    declaration = Declaration.parse(content["declaration"], "the stored model")
    stored = Stored(content["name"], folder or content["name"], declaration, content["sources"])
    model = FRONT_ENDS[owner].restore(stored, content.get(owner))
    return replace(model, falls_back=content.get("falls_back", False))
