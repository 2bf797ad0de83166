"""Monte Carlo parameter sweeps on GPUs, from Snakemake."""

from typing import TYPE_CHECKING

from settled import resources
from settled.api import load, replay, run
from settled.decorator import model
from settled.errors import SettledError
from settled.imports import import_safely
from settled.versions import VERSION as __version__

if TYPE_CHECKING:
    from settled.results.loaded import Results

SNAKEFILE = str(resources.SNAKEFILE)

__all__ = ["SNAKEFILE", "Results", "SettledError", "__version__", "load", "model", "replay", "run"]


def __getattr__(name: str) -> object:
    if name == "Results":  # it needs pandas, which no job does
        return import_safely("settled.results.loaded").Results
    raise AttributeError(name)
