"""Finds the config that a Snakefile's `config` stands for."""

from functools import reduce
from pathlib import Path
from typing import Any

from settled.config.overrides import merged, read_config
from settled.glue.private import config_sources

PROJECT_CONFIG = Path("config/config.yaml")


def config_of(workflow: Any, config: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The config's content, and a name for it in messages."""
    if (sources := config_sources(workflow)) is None:
        if "model" in config:
            return config, "the config"
        return merged(read_config([PROJECT_CONFIG]), config), str(PROJECT_CONFIG)
    if (
        reduce(merged, [{}, *sources.files.values(), sources.overrides]) != config
        or "__use_yte__" in config
    ):
        return config, "the config"  # the workflow has built it, or picked it out of its own

    # Not a `configfile:` directive, into which Snakemake would merge a user's own config.
    files = list(sources.files) or ([] if "model" in sources.overrides else [PROJECT_CONFIG])
    # Read again, because Snakemake's reading drops repeated keys and misreads 010 and `no`.
    content = read_config(files, sources.override_texts)
    if not sources.override_texts:
        content = merged(content, sources.overrides)
    return content, ", ".join(map(_shortened, files)) or "the config"


def _shortened(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
