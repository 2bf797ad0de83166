"""settled schema"""

import json
from typing import Any

from settled.spec.config.schema import Config
from settled.spec.declaration.declaration import Declaration


def schema_text(which: str) -> str:
    schema: dict[str, Any] = (Config if which == "config" else Declaration).model_json_schema()
    definitions = schema["$defs"]
    if which == "model":
        definitions["Parameter"]["anyOf"] = [{"required": ["type"]}, {"required": ["choices"]}]
        del definitions["Parameter"]["required"]
        for name in ("Output", "Parameter"):  # a bare type stands for the whole
            definitions[name] = {
                "anyOf": [definitions[name]["properties"]["type"], definitions[name]]
            }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | schema, indent=2) + "\n"
