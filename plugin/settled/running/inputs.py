"""The files that a sweep reads, any of which another rule may make."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from settled.errors import SettledError
from settled.frontends.registry import front_end_of
from settled.spec.config.schema import Config
from settled.store.folders import Folders


def input_stages(config: Config) -> Iterator[list[Path]]:
    """Each stage has the files that earlier ones name. Ask for it once those are up to date."""
    tables = [Path(config.points).expanduser()] if isinstance(config.points, str) else []
    merged = [Folders(Path(name).expanduser()).output("manifest") for name in config.merge]
    stages = front_end_of(config.model).inputs(config)
    yield list(dict.fromkeys([*next(stages), *tables, *merged]))
    with suppress(SettledError):  # resolving the sweep will say what is wrong
        yield from (list(dict.fromkeys(stage)) for stage in stages)
