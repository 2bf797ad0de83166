"""Finds the config that a Snakefile's `config` stands for."""

from pathlib import Path
from typing import Any

from snakemake.common.configfile import load_configfile

from settled.config.overrides import merged, read_config

PROJECT_CONFIG = Path("config/config.yaml")


def config_of(workflow: Any, config: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The config's content, and a name for it in messages."""
    given = [Path(path) for path in workflow.overwrite_configfiles]
    files = [path for path in map(Path, workflow.configfiles) if path not in given] + given
    overrides = dict(workflow.config_settings.config or {})
    as_snakemake_read_it: dict[str, Any] = {}
    for path in files:
        as_snakemake_read_it = merged(as_snakemake_read_it, load_configfile(path))
    if merged(as_snakemake_read_it, overrides) != config or "__use_yte__" in config:
        return config, "the config"  # the workflow has built it, or picked it out of its own

    # Not a `configfile:` directive, into which Snakemake would merge a user's own config.
    if not files and "model" not in overrides:
        files = [PROJECT_CONFIG]
    # Read again, because Snakemake's reading drops repeated keys and misreads 010 and `no`.
    content = read_config(files, workflow.config_settings.config_args or ())
    if not workflow.config_settings.config_args:
        content = merged(content, overrides)
    return content, ", ".join(map(_shortened, files)) or "the config"


def _shortened(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
