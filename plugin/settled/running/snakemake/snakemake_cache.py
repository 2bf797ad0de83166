"""Snakemake cannot start without a cache folder, and a cluster's home is often read-only."""

import os
import tempfile
from pathlib import Path

import platformdirs


def move_cache_if_unwritable() -> None:
    """Into the working folder, which a cluster's nodes see too. Snakemake makes it there."""
    folder = Path(
        platformdirs.user_cache_dir("snakemake"), "snakemake/source-cache/snakemake-runtime-cache"
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake/cache").absolute())
