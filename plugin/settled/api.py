"""Runs and loads sweeps from Python."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.glue.launch import launch
from settled.notes import Kind, print_note
from settled.results import Results

__all__ = ["Results", "load", "run"]


def load(folder: str | os.PathLike[str] = "results") -> Results:
    """Opens a finished sweep's results folder."""
    return Results(Path(folder))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    raise SettledError(f"a config cannot hold a {type(value).__name__}.")


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    cores: int | None = None,
    snakemake_args: Sequence[str] = (),
) -> Results:
    """Runs a config, given as a file or as a mapping, and reuses all stored work.

    Raises SettledError if the config is wrong or a chunk fails.
    """
    errors: list[str] = []

    def hear(kind: Kind, text: str) -> None:
        if kind == "error":
            errors.append(text)
        elif kind != "info":
            print_note(kind, text)

    with tempfile.TemporaryDirectory(prefix="settled-") as scratch:
        path = Path(scratch, "config.json") if isinstance(config, Mapping) else Path(config)
        if isinstance(config, Mapping):
            path.write_text(json.dumps(dict(config), default=_plain, ensure_ascii=False), "utf-8")
        ending = launch(path, [*(["--cores", str(cores)] if cores else []), *snakemake_args], hear)
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.code or ending.outdir is None:
        message = "\n".join(errors) or "".join(ending.output[-40:])
        raise SettledError(
            message.replace(str(path), "the config") if isinstance(config, Mapping) else message
        )
    return Results(ending.outdir)
