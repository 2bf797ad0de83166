"""Runs and loads sweeps from Python.

Every job and every start of Snakemake imports this, so each function imports what it needs.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from settled.imports import import_safely

if TYPE_CHECKING:
    from settled.results.loaded import Results
    from settled.running.call import Given


def run(
    config: Given = None,
    *,
    cores: int | None = None,
    snakemake_args: Sequence[str] = (),
    **keys: Any,
) -> Results:
    """Runs a model's function, or a config as a file or a mapping, and reuses all stored work.

    Other keywords are keys of the config, and are merged over it key by key. Snakemake takes part
    only if there are `snakemake_args`. Raises SettledError if the config is wrong or a chunk fails;
    its `results` then has the points that finished. An interrupt keeps the work done so far.
    """
    if callable(config) and not snakemake_args:
        import_safely("settled.running.workers.kept")
        from settled.running.workers.kept import start_ahead

        start_ahead(may_plot="plots" not in keys)
    import_safely("settled.running.call")
    from settled.running import call

    return call.run(config, cores, snakemake_args, keys)


def load(folder: str | os.PathLike[str] = "results") -> Results:
    """Opens a finished sweep's results folder."""
    import_safely("settled.results.loaded")
    from settled.results.loaded import Results

    results = Results(Path(folder))
    if results.gaps:
        warnings.warn(
            f"the tables in {folder} are partial: they lack {results.gaps}.", stacklevel=2
        )
    return results


def replay(
    config: Given | Results = "results",
    *,
    sample: int,
    seed: int | None = None,
    point: Mapping[str, Any] | None = None,
    **keys: Any,
) -> Any:
    """Calls a Python model in CPython, on the draws that the run makes for one sample.

    Give a results folder, or the arguments of run(). `point` picks one of several points. This
    returns what the function returns, or raises what it raises; of a C++ model, its outputs.
    """
    import_safely("settled.running.call")
    from settled.running import call

    return call.replay(config, sample, seed, point, keys)
