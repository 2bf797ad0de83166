"""Finds the config that a Snakefile's `config` stands for."""

from functools import reduce
from pathlib import Path
from typing import Any

from settled.errors import SettledError
from settled.notes import note
from settled.running.snakemake.private.workflow import ConfigSources, config_sources, role_of
from settled.running.snakemake.respelling import Respelling
from settled.spec.config.overrides import merged, overlaid, read_config
from settled.spec.text.limits import refuse_oversized

PROJECT_CONFIG = Path("config/config.yaml")


def _read_again(files: list[Path], sources: ConfigSources) -> dict[str, Any]:
    """Snakemake's reading drops repeated keys, and misreads 010 and `no`."""
    content = read_config(files, sources.override_texts)
    return content if sources.override_texts else merged(content, sources.overrides)


def _as_written(
    config: dict[str, Any], whole: dict[str, Any], sources: ConfigSources
) -> tuple[dict[str, Any], list[str]]:
    """A config that the workflow has built, or picked out of its own; and doubts about it."""
    if "__use_yte__" in whole:
        return config, []  # the files are templates
    try:
        respelling = Respelling(whole, _read_again(list(sources.files), sources))
    except SettledError as error:  # perhaps in a part that is not ours
        return config, [f"the sweep's config is taken as Snakemake read it, because of {error}"]
    return respelling.restored(config), respelling.doubts


def config_of(workflow: Any, config: dict[str, Any]) -> tuple[dict[str, Any], str]:
    """The config's content, and a name for it in messages."""
    refuse_oversized(config, "the config")
    if (sources := config_sources(workflow)) is None:
        if "model" in config:
            return config, "the config"
        return merged(read_config([PROJECT_CONFIG]), config), str(PROJECT_CONFIG)
    whole = reduce(overlaid, [{}, *sources.files.values(), sources.overrides])
    if whole != config or "__use_yte__" in config:
        content, doubts = _as_written(config, whole, sources)
        for doubt in doubts if role_of(workflow).is_head else ():
            note("warning", doubt)
        return content, "the config"

    # Not a `configfile:` directive, into which Snakemake would merge a user's own config.
    files = list(sources.files) or ([] if "model" in sources.overrides else [PROJECT_CONFIG])
    return _read_again(files, sources), ", ".join(map(_shortened, files)) or "the config"


def _shortened(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
