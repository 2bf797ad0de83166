"""Monte Carlo parameter sweeps on GPUs, from Snakemake."""

from typing import TYPE_CHECKING

from settled import resources
from settled.errors import SettledError
from settled.versions import VERSION as __version__

if TYPE_CHECKING:
    from settled.api import Results, load, run

SNAKEFILE = str(resources.SNAKEFILE)

__all__ = ["SNAKEFILE", "Results", "SettledError", "__version__", "load", "run"]


def __getattr__(name: str) -> object:
    # Every job and every start of Snakemake imports this package, and neither needs pandas.
    if name in ("Results", "load", "run"):
        from settled import api

        return getattr(api, name)
    raise AttributeError(name)
