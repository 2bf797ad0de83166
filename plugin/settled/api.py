"""Runs and loads sweeps from Python."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from settled.config.from_python import config_text
from settled.config.overrides import merged, read_config
from settled.engine.cpu import usable_cores
from settled.errors import SettledError
from settled.glue.scratch_config import scratch_config
from settled.glue.snakemake_process import run_snakemake
from settled.notes import Kind, Listener, listening
from settled.pipeline.direct import run_directly
from settled.plan.arrays import Arrays
from settled.plan.sweep import resolve
from settled.progress.display import Display, choose_display
from settled.reading.yaml_text import parse_yaml
from settled.results import Results

__all__ = ["Results", "load", "run"]


def load(folder: str | os.PathLike[str] = "results") -> Results:
    """Opens a finished sweep's results folder."""
    return Results(Path(folder))


def _through_snakemake(
    config: Path, place: str, flags: list[str], display: Display, hear: Listener
) -> Path:
    errors: list[str] = []
    ending = run_snakemake(
        config,
        flags,
        lambda kind, text: errors.append(text) if kind == "error" else hear(kind, text),
        display.tick,
    )
    if ending.interrupted:
        raise KeyboardInterrupt
    if ending.code or ending.folders is None:
        message = "\n".join(errors) or "".join(ending.output[-40:])
        for spelling in (str(config.absolute()), os.path.relpath(config)):
            message = message.replace(spelling, place)
        raise SettledError(message)
    return ending.folders.outdir.resolve()


def run(
    config: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    *,
    cores: int | None = None,
    snakemake_args: Sequence[str] = (),
    **keys: Any,
) -> Results:
    """Runs a config, given as a file or as a mapping, and reuses all stored work.

    Other keywords are keys of the config, and are merged over it key by key. Snakemake takes part
    only if there are `snakemake_args`. Raises SettledError if the config is wrong or a chunk fails.
    An interrupt keeps the work done so far.
    """
    if cores is not None and cores < 0:
        raise SettledError(f"cores must be positive, not {cores}.")
    arrays = Arrays()
    source: Path | str  # a file, or a config's text
    if config is None or isinstance(config, Mapping):
        source, place = config_text(merged(config or {}, keys), arrays.hold), "the config"
    elif keys:
        content = merged(read_config([Path(config)]), keys)
        source, place = config_text(content, arrays.hold), f"{Path(config)} with the keywords"
    else:
        source, place = Path(config), str(Path(config))

    def hear(kind: Kind, text: str) -> None:
        if kind in ("advice", "warning", "damage"):
            display.hear(kind, text)

    with closing(choose_display(Display)) as display, listening(hear):
        if snakemake_args:
            flags = [*(["--cores", str(cores)] if cores else []), *snakemake_args]
            with (
                nullcontext(source) if isinstance(source, Path) else scratch_config(source, arrays)
            ) as path:
                return Results(_through_snakemake(path, place, flags, display, hear))
        # Through YAML, so that a mapping means what it would in a file.
        content = read_config([source]) if isinstance(source, Path) else parse_yaml(source, place)
        sweep = resolve(content, place, arrays)
        return run_directly(sweep, cores or usable_cores(), display.tick)
