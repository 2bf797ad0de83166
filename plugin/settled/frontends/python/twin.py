"""The form of a Python model that is compared with CPython."""

from dataclasses import replace
from typing import Any

from settled.frontends.python.model import TranslatedModel
from settled.spec.declaration.declaration import Declaration


def _widened(type: str) -> str:
    return type.replace("float32", "float64")


def twin_of(model: TranslatedModel) -> TranslatedModel:
    """It keeps its checks and notes its arguments, and its `float` is CPython's."""
    floats = {
        name: replace(type, dtype="float64")
        for name, type in model.arguments.items()
        if type and type.python and type.is_float
    }
    declared: dict[str, Any] = model.declaration.model_dump(mode="json", exclude_defaults=True)
    params = [each for name, each in declared.get("params", {}).items() if name in floats]
    for part in (*params, *declared.get("outputs", {}).values()):
        part["type"] = _widened(part["type"])
    return replace(
        model,
        declaration=Declaration.parse(declared, model.folder),
        options=replace(model.options, precision="float64", checked=True, split=False),
        arguments=model.arguments | floats,
        prepared_params={
            name: each.model_copy(update={"type": _widened(each.type)}) if name in floats else each
            for name, each in model.prepared_params.items()
        },
        is_traced=True,
    ).translated_as({})
