"""Hands a config from Python, and the arrays and the function that it holds, to Snakemake."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from settled.frontends.registry import stored_model
from settled.spec.model import Model
from settled.spec.points.arrays import Arrays
from settled.spec.text.yaml_text import read_bytes
from settled.store.blobs.local import LocalFolder
from settled.store.files import writing_to
from settled.store.preparing import write_arrays

# It names a file of their own, because Snakemake and YAML are slow with a long config.
_HELD_KEY = "__settled_held__"


@contextmanager
def scratch_config(text: str, arrays: Arrays, model: Model | None) -> Iterator[Path]:
    """In the working directory, where a cluster's nodes can read it."""
    parent = Path(".snakemake").absolute()
    with writing_to(parent):
        parent.mkdir(exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix="settled-", dir=parent)
    with folder as scratch:
        config, held = Path(scratch, "config.json"), Path(scratch, "held.json")
        content = json.loads(text) | {_HELD_KEY: str(held)}
        write_arrays(arrays.held, LocalFolder(Path(scratch)))
        handed = {
            "arrays": arrays.known,
            "classes": {name: sorted(each) for name, each in arrays.classes.items()},
            "model": model and model.to_json(),
        }
        with writing_to(parent):
            held.write_text(json.dumps(handed))
            config.write_text(json.dumps(content, ensure_ascii=False), "utf-8")
        yield config


def own_keys(content: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in content.items() if key != _HELD_KEY}


def handed_over(content: dict[str, Any]) -> tuple[Arrays, Model | None]:
    if not (path := content.get(_HELD_KEY)):
        return Arrays(), None
    held = json.loads(read_bytes(Path(path)))
    arrays = Arrays(held["arrays"])
    arrays.classes = {name: set(each) for name, each in held["classes"].items()}
    return arrays, held["model"] and stored_model(held["model"])
