"""Monte Carlo parameter sweeps on GPUs, from Snakemake."""

from typing import TYPE_CHECKING

from settled import resources
from settled.decorator import model
from settled.errors import SettledError
from settled.versions import VERSION as __version__

if TYPE_CHECKING:
    from settled.api import Results, load, replay, run

SNAKEFILE = str(resources.SNAKEFILE)

__all__ = ["SNAKEFILE", "Results", "SettledError", "__version__", "load", "model", "replay", "run"]


def __getattr__(name: str) -> object:
    # Every job and every start of Snakemake imports this package, and neither needs pandas.
    if name in ("Results", "load", "replay", "run"):
        from concurrent.futures import ThreadPoolExecutor
        from importlib import import_module

        # Ctrl-C reaches only the main thread. In an import, it can leave Python's import lock held.
        with ThreadPoolExecutor(1) as thread:
            return getattr(thread.submit(import_module, "settled.api").result(), name)
    raise AttributeError(name)
