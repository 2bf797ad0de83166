"""Runs and loads sweeps from Python."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from settled.config.overrides import read_config
from settled.engine.cpu import usable_cores
from settled.errors import SettledError
from settled.glue.snakemake_process import run_snakemake
from settled.notes import Kind, Listener, listening
from settled.pipeline.direct import run_directly
from settled.plan.sweep import resolve
from settled.progress.display import Display, choose_display
from settled.reading.yaml_text import parse_yaml
from settled.results import Results

__all__ = ["Results", "load", "run"]


def load(folder: str | os.PathLike[str] = "results") -> Results:
    """Opens a finished sweep's results folder."""
    return Results(Path(folder))


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return value.tolist()
    if isinstance(value, pd.DataFrame):  # for `points`
        return value.to_dict("records")
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    raise SettledError(f"a config cannot hold a {type(value).__name__}.")


def _through_snakemake(
    config: Path | str, flags: list[str], display: Display, hear: Listener
) -> Path:
    """`config` is a file, or a config's text."""
    errors: list[str] = []
    with tempfile.TemporaryDirectory(prefix="settled-") as scratch:
        path, place = config, str(config)
        if isinstance(path, str):
            path, place = Path(scratch, "config.json"), "the config"
            path.write_text(str(config), "utf-8")
        ending = run_snakemake(
            path,
            flags,
            lambda kind, text: errors.append(text) if kind == "error" else hear(kind, text),
            display.tick,
        )
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.code or ending.folders is None:
        raise SettledError(
            ("\n".join(errors) or "".join(ending.output[-40:])).replace(str(path), place)
        )
    return ending.folders.outdir.resolve()


def run(
    config: str | os.PathLike[str] | Mapping[str, Any],
    *,
    cores: int | None = None,
    snakemake_args: Sequence[str] = (),
) -> Results:
    """Runs a config, given as a file or as a mapping, and reuses all stored work.

    Snakemake takes part only if there are `snakemake_args`. Raises SettledError if the config is
    wrong or a chunk fails. An interrupt keeps the work done so far.
    """
    if cores is not None and cores < 0:
        raise SettledError(f"cores must be positive, not {cores}.")
    source = (
        json.dumps(dict(config), default=_plain, ensure_ascii=False)
        if isinstance(config, Mapping)
        else Path(config)
    )

    def hear(kind: Kind, text: str) -> None:
        if kind in ("advice", "warning", "damage"):
            display.hear(kind, text)

    with closing(choose_display(Display)) as display, listening(hear):
        if snakemake_args:
            flags = [*(["--cores", str(cores)] if cores else []), *snakemake_args]
            return Results(_through_snakemake(source, flags, display, hear))
        if isinstance(source, Path):
            sweep = resolve(read_config([source]), source)
        else:
            sweep = resolve(parse_yaml(source, "the config"))  # to mean what it would in a file
        return run_directly(sweep, cores or usable_cores(), display.tick)
