"""settled schema"""

import json
from typing import Any, get_args

from settled.config.schema import Config
from settled.modelling.declaration import ArrayOf, Declaration, Scalar

_SHORTHANDS = {"Output": get_args(Scalar), "Parameter": (*get_args(Scalar), *get_args(ArrayOf))}


def schema_text(which: str) -> str:
    schema: dict[str, Any] = (Config if which == "config" else Declaration).model_json_schema()
    definitions = schema["$defs"]
    if which == "model":
        definitions["Parameter"]["anyOf"] = [{"required": ["type"]}, {"required": ["choices"]}]
        del definitions["Parameter"]["required"]
        for name, types in _SHORTHANDS.items():
            definitions[name] = {"anyOf": [{"enum": types}, definitions[name]]}
    return (
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2)
        + "\n"
    )
