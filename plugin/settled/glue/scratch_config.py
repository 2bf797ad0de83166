"""Hands a config from Python, and the arrays that it holds, to Snakemake."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from settled.plan.arrays import Arrays
from settled.reading.yaml_text import read_bytes
from settled.store.files import writing_to

# It names a file of their own, because Snakemake and YAML are slow with a long config.
_ARRAYS_KEY = "__settled_arrays__"


@contextmanager
def scratch_config(text: str, arrays: Arrays) -> Iterator[Path]:
    """In the working directory, where a cluster's nodes can read it."""
    parent = Path(".snakemake").absolute()
    with writing_to(parent):
        parent.mkdir(exist_ok=True)
        folder = tempfile.TemporaryDirectory(prefix="settled-", dir=parent)
    with folder as scratch:
        config, held = Path(scratch, "config.json"), Path(scratch, "arrays.json")
        content = json.loads(text) | {_ARRAYS_KEY: str(held)}
        with writing_to(parent):
            held.write_text(json.dumps(arrays.known))
            config.write_text(json.dumps(content, ensure_ascii=False), "utf-8")
        yield config


def own_keys(content: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in content.items() if key != _ARRAYS_KEY}


def held_arrays(content: dict[str, Any]) -> Arrays:
    path = content.get(_ARRAYS_KEY)
    return Arrays(json.loads(read_bytes(Path(path))) if path else None)
